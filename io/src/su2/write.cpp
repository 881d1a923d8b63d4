#include "common/mesh/notes.hpp"
#include "common/records/sink.hpp"
#include "formats.hpp"
#include "listing/output_sets.hpp"
#include "listing/zones.hpp"
#include "su2/element_types.hpp"

namespace tetrefine::io {
namespace su2 {
namespace {

Role role_of(const Group& group) {
  return group.dimension == 2 && (group.number != 0 || !group.name.empty()) ? Role::elements
                                                                            : Role::left_out;
}

void write_elements(Sink& sink, const MeshData& mesh, std::span<const Member> members) {
  sink.write_rows(members.size(), [&](Rows& rows, std::size_t i) {
    const Member member = members[i];
    rows.add(written_type(element_types, mesh, member.block)->code);
    for (const Index node : element_nodes(mesh, member.block, member.element)) rows.add(node);
  });
}

/// SU2 refuses a point that no solid has. Nothing if there is none.
std::optional<MeshData> without_loose_parts(const FileContext& file, const MeshData& mesh) {
  const std::vector<bool> is_loose = flag_loose_vertices(mesh);
  const auto count = static_cast<std::size_t>(std::count(is_loose.begin(), is_loose.end(), true));
  if (count == 0) return std::nullopt;
  file.warn("left out {} in no cell, so later nodes have lower numbers", counted(count, "node"));
  MeshData rest = mesh;
  remove_vertices(rest, is_loose);
  return rest;
}

/// Returns its notes. So many vertices came before it, and its own are added.
std::string write_zone(const FileContext& file, Sink& sink, const MeshData& mesh,
                       std::size_t& earlier) {
  // These end a name in SU2's configuration file.
  const std::vector<OutputSet> sets =
      find_output_sets(file, mesh, {role_of, 199, " ()[]{}:,;=%\\"});
  sink.print("NDIME= 3\nNELEM= {}\n", sets[0].members.size());
  write_elements(sink, mesh, sets[0].members);
  sink.print("NPOIN= {}\n", mesh.vertices.size());
  sink.write_rows(mesh.vertices.size(), [&](Rows& rows, std::size_t i) {
    const auto [x, y, z] = mesh.vertices[i];
    for (const double value : {x, y, z}) rows.add(value);
  });
  sink.print("NMARK= {}\n", sets.size() - 1);
  std::string notes = inserted_notes(mesh, std::exchange(earlier, earlier + mesh.vertices.size()));
  for (const OutputSet& set : std::span(sets).subspan(1)) {
    sink.print("MARKER_TAG= {}\nMARKER_ELEMS= {}\n", set.label, set.members.size());
    write_elements(sink, mesh, set.members);
    notes += set.notes(set.label);
  }
  return notes;
}

void warn_of_fields(const FileContext& file, const MeshData& mesh) {
  DistinctNames names;
  for (const Field& field : mesh.point_fields) names.add(excerpt(field.name));
  for (int block = 0; block < block_count(mesh); ++block) {
    for (const Field& field : elements_of(mesh, block).fields) names.add(excerpt(field.name));
  }
  if (!names.empty())
    file.warn("left out the fields, which the format cannot hold: {}", names.list());
}

}  // namespace
}  // namespace su2

std::vector<OutputFile> stage_su2(const FileContext& file, const MeshData& mesh,
                                  const WriteOptions& options) {
  if (mesh.order == 2)
    file.fail("the format cannot hold second order; {} keeps only the corners",
              the_option("linear"));
  require_cells(file, mesh);
  check_written_types(file, su2::element_types, mesh);
  if (const auto rest = su2::without_loose_parts(file, mesh))
    return stage_su2(file, *rest, options);
  su2::warn_of_fields(file, mesh);

  std::vector<OutputFile> outputs;
  Sink sink(outputs.emplace_back(file.path()));
  const std::size_t zones = zone_count(mesh);
  if (zones > 1) sink.print("NZONE= {}\n", zones);
  std::string notes = remark_notes(mesh) + period_notes(mesh, note_prefix);
  std::size_t zone = 0, earlier = 0;
  for_each_zone(file, mesh, [&](const MeshData& part, const std::string& /*name*/) {
    if (zones > 1) sink.print("IZONE= {}\n", ++zone);
    notes += su2::write_zone(file, sink, part, earlier);
  });
  for (std::string_view rest = notes; !rest.empty();) sink.print("% {}\n", take_until(rest, '\n'));
  sink.flush();
  return outputs;
}

}  // namespace tetrefine::io
