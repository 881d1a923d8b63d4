#include "common/mesh/region_field.hpp"

#include <algorithm>
#include <limits>
#include <string>

#include "common/text/text.hpp"

namespace tetrefine::io {
namespace {

using RegionNumbers = std::vector<std::int32_t>;

constexpr auto is_label = [](auto value) {
  using Limits = std::numeric_limits<std::int32_t>;
  return value >= Limits::min() && value <= Limits::max() &&
         value == static_cast<std::int32_t>(value);
};

const Field* find_field(const Elements& elements, std::string_view name) {
  const auto found = std::ranges::find(elements.fields, name, &Field::name);
  return found == elements.fields.end() ? nullptr : &*found;
}

[[noreturn]] void refuse_name(const FileContext& file, std::string_view name,
                              std::string_view source, const Elements& cells) {
  std::vector<std::string> names;
  if (!source.empty()) names.push_back(excerpt(source));
  for (const Field& field : cells.fields) names.push_back('"' + printable(field.name) + '"');
  file.fail("there is no cell field {} to take the regions from; the cells have {}", excerpt(name),
            names.empty() ? "no fields" : listed(names));
}

[[noreturn]] void refuse_values(const FileContext& file, const Field& field,
                                const Elements& cells) {
  const auto name_first_misfit = [&](const auto& values) {
    const auto misfit = std::ranges::find_if_not(values, is_label);
    return fmt::format("it is {} on element {}, which is not a whole 32-bit number", *misfit,
                       cells.numbers[static_cast<std::size_t>(misfit - values.begin())]);
  };
  file.fail("the cell field {} cannot hold the regions: {}", excerpt(field.name),
            field.width == 1 ? std::visit(name_first_misfit, field.values)
                             : "it has " + counted(field.width, "component"));
}

bool has_groups(const Elements& elements, const TagTable& table) {
  return std::ranges::any_of(elements.tags,
                             [&](Index tag) { return !table.tags()[tag].groups.empty(); });
}

bool has_regions(const Elements& elements, const RegionNumbers& labels, const TagTable& table) {
  return std::ranges::equal(elements.tags, labels, {},
                            [&](Index tag) { return table.tags()[tag].region(); });
}

/// Gives the elements of the dimension their labels, in the blocks that have any.
void regroup(const FileContext& file, std::string_view name, MeshData& mesh, int dimension,
             TagTable& table) {
  std::vector<std::pair<Elements*, RegionNumbers>> labelled;
  bool is_grouped = false, changes = false;
  for (const int block : blocks_in(mesh, {dimension})) {
    Elements& elements = elements_of(mesh, block);
    is_grouped |= has_groups(elements, table);
    const Field* field = find_field(elements, name);
    if (field == nullptr) continue;
    std::optional<RegionNumbers> labels = as_labels(*field);
    if (!labels && block == 3) refuse_values(file, *field, elements);
    if (!labels) continue;
    changes |= !has_regions(elements, *labels, table);
    labelled.emplace_back(&elements, std::move(*labels));
  }
  if (!changes || (is_grouped && dimension < 3)) return;
  if (is_grouped) {
    file.warn("the cell field {} replaces the file's own regions", excerpt(name));
    file.note_left_out("the file's own regions");
  }
  for (const auto& [elements, labels] : labelled) {
    std::vector<Index>& tags = elements->tags;
    for (std::size_t i = 0; i < tags.size(); ++i) {
      tags[i] = table.add(labels[i], table.tags()[tags[i]].entity);
    }
  }
  // The names belong to the old numbers.
  std::erase_if(mesh.groups, [&](const Group& group) { return group.dimension == dimension; });
}

}  // namespace

std::optional<RegionNumbers> as_labels(const Field& field) {
  const auto convert = [](const auto& values) -> std::optional<RegionNumbers> {
    if (!std::ranges::all_of(values, is_label)) return std::nullopt;
    return RegionNumbers(values.begin(), values.end());
  };
  return field.width == 1 ? std::visit(convert, field.values) : std::nullopt;
}

void apply_region_field(const FileContext& file, std::string_view name, std::string_view source,
                        MeshData& mesh, TagTable& table) {
  if (!source.empty() && name == source) return;
  if (find_field(mesh.cells, name) == nullptr) refuse_name(file, name, source, mesh.cells);
  for (const int dimension : {3, 0, 1, 2}) regroup(file, name, mesh, dimension, table);
}

}  // namespace tetrefine::io
