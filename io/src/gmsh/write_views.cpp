#include "gmsh/write_views.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <optional>
#include <set>

#include "common/mesh/mesh_builder.hpp"
#include "common/mesh/notes.hpp"
#include "gmsh/parts.hpp"
#include "gmsh/views.hpp"

namespace tetrefine::io::gmsh {
namespace {

/// The fields of one name and width, by block; null where there is none.
struct SharedField {
  const Field* first = nullptr;
  std::vector<const Field*> by_block;
};

std::vector<SharedField> join_blocks(const MeshData& mesh) {
  std::vector<SharedField> joined;
  for (const int block : blocks_in(mesh, {3, 2, 1, 0})) {
    for (const Field& field : elements_of(mesh, block).fields) {
      const auto found = std::ranges::find_if(joined, [&](const SharedField& other) {
        return other.first->name == field.name && other.first->width == field.width &&
               other.by_block[block] == nullptr;
      });
      SharedField& shared =
          found != joined.end() ? *found : joined.emplace_back(SharedField{&field});
      shared.by_block.resize(block_count(mesh));
      shared.by_block[block] = &field;
    }
  }
  return joined;
}

/// The names whose fields are the steps of one view, which the reader would name as they are.
std::set<std::string> find_series(const std::vector<SharedField>& fields) {
  std::map<std::string, std::set<std::int32_t>> steps;
  for (const SharedField& field : fields) {
    const std::optional<Step> step = step_named(held_name(field.first->name));
    if (step && field.first->time) steps[step->view].insert(step->number);
  }
  for (const SharedField& field : fields) steps.erase(held_name(field.first->name));
  std::set<std::string> series;
  for (const auto& [view, numbers] : steps) {
    if (numbers.size() > 1) series.insert(view);
  }
  return series;
}

/// Without a field, the row is NaN.
void write_row(Output& output, std::int64_t number, const Field* field, std::size_t row,
               const Part& part) {
  output.is_binary() ? output.int32(static_cast<std::int32_t>(number)) : output.size(number);
  for (const int column : part.columns) {
    const auto value = [&](const auto& values) {
      return column == Part::zero ? 0 : static_cast<double>(values[row * field->width + column]);
    };
    output.add(field != nullptr ? std::visit(value, field->values)
                                : std::numeric_limits<double>::quiet_NaN());
  }
  output.end_row();
}

/// Writes a section for each part, whose body is left to `write_rows(field, part)`.
template <typename WriteRows>
void write_sections(const FileContext& file, Output& output, std::string_view title,
                    const std::vector<SharedField>& fields, std::size_t row_count,
                    WriteRows write_rows) {
  const std::set<std::string> series = find_series(fields);
  for (const SharedField& field : fields) {
    warn_if_renamed(file, field.first->name);
    for (int i = 0; i < part_count(*field.first); ++i) {
      const Part part = part_of(*field.first, i);
      std::optional<Step> step = step_named(part.name);
      if (!step || !series.contains(step->view)) step = {part.name, 0};
      // One string, the name; one real, the time; three integers: the step, width and length.
      output.print("${}\n1\n\"{}\"\n1\n{}\n3\n{}\n{}\n{}\n", title, step->view,
                   field.first->time.value_or(0), step->number, part.columns.size(), row_count);
      write_rows(field, part);
      output.end_section(title);
    }
  }
}

std::string notes_on(const std::vector<Field>& fields, std::string_view owner,
                     std::span<const Listing> listings) {
  const std::string prefix = prefix_for(owner);
  std::string notes;
  std::vector<Index> rows;
  for (const Field& field : fields) {
    if (!needs_notes(field) && fits_a_view(field)) continue;
    rows.resize(listings.size());
    std::ranges::transform(listings, rows.begin(), &Listing::element);
    notes += field_notes(prefix, field) + large_value_notes(prefix, field, rows);
  }
  return notes;
}

}  // namespace

void write_views(const FileContext& file, const MeshData& mesh, const NodeNumbers& numbers,
                 const Layout& layout, Output& output) {
  std::vector<SharedField> point_fields;
  for (const Field& field : mesh.point_fields) point_fields.push_back({&field});
  const auto write_node_rows = [&](const SharedField& field, const Part& part) {
    for (Index vertex = 0; vertex < mesh.vertices.size(); ++vertex) {
      write_row(output, numbers.of(vertex), field.first, vertex, part);
    }
  };
  write_sections(file, output, "NodeData", point_fields, mesh.vertices.size(), write_node_rows);

  // Every element gets a row, since some readers go by position and ignore the numbers.
  const auto write_element_rows = [&](const SharedField& field, const Part& part) {
    std::size_t place = 0;
    for (const Layer& layer : layout.layers) {
      for (const auto& [block, listings] : layer.runs) {
        for (const Listing& listing : listings) {
          write_row(output, layout.number_at(place++), field.by_block[block], listing.element,
                    part);
        }
      }
    }
    for (std::size_t i = 0; i < layout.anchors.size(); ++i) {
      write_row(output, layout.number_at(place++), nullptr, 0, part);
    }
  };
  write_sections(file, output, "ElementData", join_blocks(mesh), layout.listing_count(),
                 write_element_rows);
}

std::string view_notes(const MeshData& mesh, const Layout& layout) {
  std::string notes = notes_on(mesh.point_fields, "node", {});
  for (int dimension = 3; dimension >= 0; --dimension) {
    for (const auto& [block, listings] : layout.layers[dimension].runs) {
      notes += notes_on(elements_of(mesh, block).fields, owner_name(mesh, block), listings);
    }
  }
  return notes;
}

}  // namespace tetrefine::io::gmsh
