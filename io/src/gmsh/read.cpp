#include <string>

#include "common/files/limits.hpp"
#include "common/files/line_ends.hpp"
#include "common/mesh/cell_faces.hpp"
#include "common/mesh/element_lookup.hpp"
#include "common/mesh/mesh_builder.hpp"
#include "common/mesh/mesh_queries.hpp"
#include "common/mesh/notes.hpp"
#include "common/records/number_index.hpp"
#include "common/text/distinct_names.hpp"
#include "formats.hpp"
#include "gmsh/elements.hpp"
#include "gmsh/entities.hpp"
#include "gmsh/input.hpp"
#include "gmsh/nodes.hpp"
#include "gmsh/periodic.hpp"
#include "gmsh/views.hpp"

namespace tetrefine::io {
namespace gmsh {
namespace {

/// Whether a line or face is listed again, in another group and the other way round.
bool is_listed_both_ways(const MeshData& mesh) {
  for (const int block : blocks_in(mesh, {1, 2})) {
    const Elements& elements = elements_of(mesh, block);
    const std::vector<Index> firsts = find_first_listings(mesh, block);
    for (std::size_t i = 0; i < firsts.size(); ++i) {
      if (elements.tags[i] == elements.tags[firsts[i]]) continue;
      const std::span<const Index> first = element_corners(mesh, block, firsts[i]);
      const Index* again = element_nodes(mesh, block, i).data();
      if (first.size() == 2 ? first[0] != *again : !turn_alike(first.data(), again, first.size()))
        return true;
    }
  }
  return false;
}

/// Reads versions 1.0, 2.2 and 4.1, after chapter "Gmsh file formats" of the Gmsh manual.
class Reader {
 public:
  Reader(const FileContext& file, std::string_view bytes, const ReadOptions& options)
      : input_(file, bytes),
        allowance_(file, bytes.size()),
        builder_(file, options),
        views_(builder_, allowance_) {}

  MeshData read() && {
    for (std::string_view title = input_.word(); !title.empty(); title = input_.word()) {
      read_section(title);
    }
    if (input_.version() == 0) input_.file().fail("this is no Gmsh mesh: it has no $MeshFormat");
    if (input_.version() <= 2) builder_.merge_repeated_cells();
    const FileContext& file = input_.file();
    if (input_.version() == 4 ? entities_.faces_both_ways()
                              : is_listed_both_ways(builder_.mesh())) {
      file.leave_out("the directions of groups that oppose an earlier group of the same elements");
    }
    builder_.settle_order();
    std::move(views_).finish(notes_);
    add_periods(file, std::move(links_), nodes_, notes_, builder_);
    builder_.mesh().inserted_vertices = notes_.vertices("inserted", file, builder_.mesh());
    MeshData mesh = std::move(builder_).finish();
    warn_of_gaps(file, mesh);
    file.leave_out_sections(skipped_);
    return mesh;
  }

 private:
  void read_section(std::string_view title) {
    if (title == "$NOD") input_.assume_version_1();
    if (input_.version() == 0) refuse_other_format(title);
    if (!title.starts_with('$') || title.starts_with("$End")) {
      input_.fail("expected a Gmsh section such as ${}, found {}",
                  input_.version() == 0 ? "MeshFormat" : "Nodes", excerpt(title));
    }
    const bool is_old = title == "$NOD" || title == "$ELM";
    const std::string end = fmt::format("${}{}", is_old ? "END" : "End", title.substr(1));
    if (title == "$MeshFormat") {
      input_.read_format();
    } else if (!read_body(title)) {
      skip_section(title, end);
      return;
    }
    input_.expect(end);
  }

  /// Other programs use the extension too.
  void refuse_other_format(std::string_view first_word) const {
    if (first_word.starts_with('*')) {
      input_.fail(
          "this is no Gmsh mesh but Abaqus text, as CalculiX's cgx writes it; "
          "give the file the extension .inp");
    }
    if (first_word.starts_with('(')) {
      input_.fail("this is no Gmsh mesh but one of Fluent, which cannot be read");
    }
  }

  /// Returns false for a section that it does not know.
  bool read_body(std::string_view title) {
    const bool is_version_4 = input_.version() == 4;
    if (title == "$PhysicalNames") {
      read_names();
    } else if (title == "$Entities" && is_version_4) {
      begin_entities();
      entities_.read(input_);
    } else if (title == "$PartitionedEntities" && is_version_4) {
      begin_entities();
      entities_.read_partitioned(input_);
    } else if (title == "$Nodes" || title == "$ParametricNodes" || title == "$NOD") {
      read_nodes(title);
    } else if (title == "$Elements" || title == "$ELM") {
      read_elements(title);
    } else if (title == "$Periodic" && input_.version() > 0) {
      read_links(input_, links_);
    } else if (title == "$NodeData") {
      views_.read_node_data(input_, nodes_);
    } else if (title == "$ElementData") {
      views_.read_element_data(input_);
    } else {
      return false;
    }
    return true;
  }

  void read_nodes(std::string_view title) {
    if (input_.version() == 0) input_.fail("$MeshFormat must come before {}", title);
    MeshData& mesh = builder_.mesh();
    // Each section moves and indexes all the nodes before it.
    allowance_.spend(mesh.vertices.size(), 64, "its many sections of nodes");
    if (input_.version() == 4) {
      read_node_blocks(input_, mesh);
    } else {
      read_node_list(input_, mesh, title == "$ParametricNodes");
    }
    nodes_ = NumberIndex(input_.file(), mesh.vertex_numbers, "node");
  }

  void read_elements(std::string_view title) {
    if (builder_.mesh().vertices.empty()) input_.fail("there are no nodes before {}", title);
    if (input_.version() == 4) {
      read_element_blocks(input_, nodes_, entities_, builder_);
    } else {
      read_element_list(input_, nodes_, builder_);
    }
  }

  void skip_section(std::string_view title, const std::string& end) {
    const std::string_view rest = input_.rest();
    const bool holds_notes =
        trimmed(rest.substr(0, 2 * note_prefix.size())).starts_with(note_prefix);
    std::string_view body;
    do {  // a note may hold any name, even that of the end
      if (!input_.skip_past(end)) input_.fail("the section {} has no end", excerpt(title));
      body = rest.substr(0, rest.size() - input_.bytes_left());
    } while (holds_notes && !body.ends_with('\n' + end));
    if (title.starts_with("$Comment")) {
      notes_.add(body);
      if (!holds_notes && !trimmed(body).starts_with(end)) input_.file().note_left_out("comments");
    } else if (title != "$InterpolationScheme") {
      // Gmsh saves its standard scheme with every view, and needs none for the views that we write.
      skipped_.add(title);
    }
  }

  void begin_entities() {
    if (builder_.listed_count() > 0) input_.fail("the entities must come before $Elements");
    input_.begin_values();
  }

  void read_names() {
    for (std::size_t i = input_.text_count(3, "name"); i > 0; --i) {
      const int dimension = input_.checked_dimension(input_.text_int32());
      const std::int32_t number = input_.text_int32();
      builder_.mesh().groups.push_back({dimension, number, as_utf8(input_.quoted_line())});
    }
  }

  Input input_;
  Allowance allowance_;
  MeshBuilder builder_;
  Views views_;
  Entities entities_;
  NumberIndex nodes_;
  std::vector<ReadLink> links_;
  Notes notes_;
  DistinctNames skipped_;
};

}  // namespace
}  // namespace gmsh

MeshData read_gmsh(const FileContext& file, const ReadOptions& options) {
  const std::string bytes = read_with_line_feeds(file);
  return gmsh::Reader(file, without_byte_order_mark(bytes), options).read();
}

}  // namespace tetrefine::io
