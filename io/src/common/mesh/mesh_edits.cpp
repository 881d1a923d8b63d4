#include "common/mesh/mesh_edits.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <map>
#include <tuple>
#include <utility>

#include "common/files/parallel.hpp"
#include "common/mesh/element_lookup.hpp"
#include "common/mesh/periods.hpp"
#include "common/text/text.hpp"

namespace tetrefine::io {
namespace {

/// An empty array stands for one that is absent, and stays empty.
template <typename Value>
std::vector<Value> select_rows(const std::vector<Value>& values, std::size_t width,
                               const std::vector<bool>& keep) {
  std::vector<Value> selected;
  if (values.empty()) return selected;
  selected.reserve(width * static_cast<std::size_t>(std::count(keep.begin(), keep.end(), true)));
  for (std::size_t row = 0; row < keep.size(); ++row) {
    if (!keep[row]) continue;
    for (std::size_t i = 0; i < width; ++i) selected.push_back(values[row * width + i]);
  }
  return selected;
}

void check_fields(const FileContext& file, const std::vector<Field>& fields, std::size_t rows) {
  for (const Field& field : fields) {
    const std::size_t size = std::visit([](const auto& v) { return v.size(); }, field.values);
    if (field.width < 1 || size != rows * static_cast<std::size_t>(field.width)) {
      file.fail("the field {} has {} for {} of width {}", excerpt(field.name),
                counted(size, "value"), counted(rows, "row"), field.width);
    }
  }
}

bool all_below(const std::vector<Index>& indices, std::size_t limit) {
  std::atomic<bool> are_below = true;
  for_each_range(indices.size(), std::size_t{1} << 20, [&](std::size_t begin, std::size_t end) {
    Index highest = 0;
    for (std::size_t i = begin; i < end; ++i) highest = std::max(highest, indices[i]);
    if (highest >= limit) are_below = false;
  });
  return are_below;
}

/// Fills the gaps of each first listing from its repeats. Returns whether they all agree.
template <typename Value>
bool merge_rows(std::vector<Value>& values, std::size_t width, const std::vector<Index>& firsts) {
  bool agree = true;
  for (std::size_t i = 0; i < values.size(); ++i) {
    Value& kept = values[firsts[i / width] * width + i % width];
    if (std::isnan(kept)) kept = values[i];
    if (kept != values[i] && !std::isnan(values[i])) agree = false;
  }
  return agree;
}

struct Repeat {
  Index first_listing;
  Index tag;
};

/// All of an element's tags at once: one by one, each step would leave a longer tag behind.
void unite_tags(std::vector<Repeat> repeats, std::vector<Index>& tags, TagTable& table) {
  std::ranges::stable_sort(repeats, {}, &Repeat::first_listing);
  std::vector<Index> last_owners(table.tags().size(), no_index);
  std::vector<Index> parts;
  for (auto next = repeats.begin(); next != repeats.end();) {
    const Index element = next->first_listing;
    parts.assign(1, tags[element]);
    for (; next != repeats.end() && next->first_listing == element; ++next) {
      if (std::exchange(last_owners[next->tag], element) != element) parts.push_back(next->tag);
    }
    tags[element] = table.unite(parts);
  }
}

Elements select_elements(const Elements& elements, std::size_t width,
                         const std::vector<bool>& keep) {
  Elements selected{select_rows(elements.nodes, width, keep), select_rows(elements.tags, 1, keep),
                    select_rows(elements.numbers, 1, keep)};
  if (selected.nodes.empty()) return selected;
  for (const Field& field : elements.fields)
    selected.fields.push_back(io::select_rows(field, keep));
  return selected;
}

/// For each tag, the type that it gives an element of the dimension; mostly none.
std::vector<std::string_view> types_of_tags(const MeshData& mesh, int dimension,
                                            const TagTable& table) {
  // Each type costs a pass over its block. The rest still have their groups.
  constexpr std::size_t max_types = 64;
  std::map<std::int32_t, std::string_view> names;
  for (const Group& group : mesh.groups) {
    if (group.dimension == dimension && group.name.starts_with(type_prefix) &&
        names.size() < max_types)
      names[group.number] = std::string_view(group.name).substr(type_prefix.size());
  }
  std::vector<std::string_view> types(table.tags().size());
  for (std::size_t tag = 0; tag < types.size(); ++tag) {
    for (const std::int32_t group : table.tags()[tag].groups) {
      if (types[tag].empty() && names.contains(group)) types[tag] = names.at(group);
    }
  }
  return types;
}

void check_others_and_periods(const FileContext& file, const MeshData& mesh) {
  for (const OtherCells& cells : mesh.others) {
    if (facts_of(cells.shape).can_have(cells.nodes_per_cell)) continue;
    file.fail("a {} cannot have {}", facts_of(cells.shape).noun,
              counted(cells.nodes_per_cell, "node"));
  }
  check_rigid(file, mesh.periods);
  for (const Period& period : mesh.periods) {
    for (const auto& [vertex, image] : period.pairs) {
      if (std::max(vertex, image) >= mesh.vertices.size())
        file.fail("a periodic vertex does not exist");
    }
  }
}

}  // namespace

void check_arrays(const FileContext& file, const MeshData& mesh) {
  if (mesh.order != 1 && mesh.order != 2) file.fail("the mesh is of order {}", mesh.order);
  check_fields(file, mesh.point_fields, mesh.vertices.size());
  if (!all_below(mesh.inserted_vertices, mesh.vertices.size())) {
    file.fail("an inserted vertex does not exist");
  }
  check_others_and_periods(file, mesh);
  for (int block = 0; block < block_count(mesh); ++block) {
    const Elements& elements = elements_of(mesh, block);
    const std::size_t count = count_of(mesh, block);
    const int dimension = dimension_of(mesh, block);
    if (elements.nodes.size() != count * width_of(mesh, block) ||
        (!elements.tags.empty() && elements.tags.size() != count) ||
        (!elements.numbers.empty() && elements.numbers.size() != count)) {
      file.fail("the arrays of the elements of dimension {} disagree in length", dimension);
    }
    if (!all_below(elements.nodes, mesh.vertices.size()) ||
        !all_below(elements.tags, mesh.tags.size())) {
      file.fail("an element of dimension {} has a vertex or tag that does not exist", dimension);
    }
    check_fields(file, elements.fields, count);
  }
}

std::int64_t highest_value(const Field& field) {
  const auto* integers = std::get_if<Field::Integers>(&field.values);
  if (integers == nullptr || integers->empty()) return field.highest_id;
  return std::max(field.highest_id, std::ranges::max(*integers));
}

Field select_rows(const Field& field, const std::vector<bool>& keep) {
  const auto select = [&](const auto& values) {
    return field.with_values(select_rows(values, static_cast<std::size_t>(field.width), keep));
  };
  Field selected = std::visit(select, field.values);
  selected.highest_id = highest_value(field);
  return selected;
}

void keep_elements(MeshData& mesh, int block, const std::vector<bool>& keep) {
  Elements& elements = elements_of(mesh, block);
  elements = select_elements(elements, width_of(mesh, block), keep);
}

void sort_other_cells(MeshData& mesh, const TagTable& table) {
  for (const OtherCells& cells : std::exchange(mesh.others, {})) {
    const std::vector<std::string_view> types = types_of_tags(mesh, cells.dimension(), table);
    std::map<std::string_view, std::vector<bool>> members;
    for (std::size_t i = 0, count = cells.size(); i < count; ++i) {
      members.try_emplace(types[cells.elements.tags[i]], count).first->second[i] = true;
    }
    for (const auto& [type, keep] : members) {
      mesh.others.push_back({cells.shape, cells.nodes_per_cell, std::string(type),
                             select_elements(cells.elements, cells.nodes_per_cell, keep)});
    }
  }
  std::ranges::sort(mesh.others, {}, [](const OtherCells& cells) {
    return std::tie(cells.shape, cells.nodes_per_cell, cells.type);
  });
}

std::size_t remove_unused_vertices(MeshData& mesh, std::vector<bool> candidates) {
  std::vector<bool> keep = std::move(candidates);
  keep.resize(mesh.vertices.size());
  keep.flip();
  for (int block = 0; block < block_count(mesh); ++block) {
    for (const Index node : elements_of(mesh, block).nodes) keep[node] = true;
  }
  for (const Index vertex : mesh.inserted_vertices) keep[vertex] = true;

  std::vector<Index> old_to_new(keep.size());
  Index kept = 0;
  for (std::size_t vertex = 0; vertex < keep.size(); ++vertex) {
    if (keep[vertex]) old_to_new[vertex] = kept++;
  }
  for (int block = 0; block < block_count(mesh); ++block) {
    for (Index& node : elements_of(mesh, block).nodes) node = old_to_new[node];
  }
  for (Period& period : mesh.periods) {
    std::erase_if(period.pairs, [&](const auto& pair) { return !keep[pair[0]] || !keep[pair[1]]; });
    for (auto& pair : period.pairs) pair = {old_to_new[pair[0]], old_to_new[pair[1]]};
  }
  for (Index& vertex : mesh.inserted_vertices) vertex = old_to_new[vertex];
  mesh.vertices = select_rows(mesh.vertices, 1, keep);
  mesh.vertex_numbers = select_rows(mesh.vertex_numbers, 1, keep);
  for (Field& field : mesh.point_fields) field = select_rows(field, keep);
  return keep.size() - kept;
}

void merge_repeats(const FileContext& file, MeshData& mesh, int block, TagTable& table) {
  Elements& elements = elements_of(mesh, block);
  const std::vector<Index> firsts = find_first_listings(mesh, block);
  std::vector<bool> keep(firsts.size(), true);
  std::vector<Repeat> repeats;
  for (std::size_t i = 0; i < firsts.size(); ++i) {
    if (firsts[i] == i) continue;
    repeats.push_back({firsts[i], elements.tags[i]});
    keep[i] = false;
  }
  if (repeats.empty()) return;

  unite_tags(std::move(repeats), elements.tags, table);
  for (Field& field : elements.fields) {
    const auto width = static_cast<std::size_t>(field.width);
    if (!std::visit([&](auto& v) { return merge_rows(v, width, firsts); }, field.values)) {
      file.note_left_out("the repeated values of " + excerpt(field.name));
      file.warn("elements that are listed twice differ in {}; each keeps its first value",
                excerpt(field.name));
    }
  }
  keep_elements(mesh, block, keep);
}

void adopt_tags(MeshData& mesh, const TagTable& table) {
  std::vector<Index> old_to_new(table.tags().size(), no_index);
  const auto is_blank_tag = [&](Index tag) { return table.tags()[tag] == Tag{}; };
  for (const int block : blocks_in(mesh, {3, 2, 1, 0})) {
    std::vector<Index>& tags = elements_of(mesh, block).tags;
    if (std::ranges::all_of(tags, is_blank_tag)) tags = std::vector<Index>();
    for (Index& tag : tags) {
      if (old_to_new[tag] == no_index) {
        old_to_new[tag] = static_cast<Index>(mesh.tags.size());
        mesh.tags.push_back(table.tags()[tag]);
      }
      tag = old_to_new[tag];
    }
  }
}

}  // namespace tetrefine::io
