// VTK's own writer rounds reals in text, and wants a copy of the mesh.

#include <cmath>
#include <utility>

#include "common/text/text.hpp"
#include "formats.hpp"
#include "vtk/write/encodings.hpp"

namespace tetrefine::io {
namespace vtk {
namespace {

std::string encoded_name(const FileContext& file, std::string_view name) {
  std::string encoded;
  const bool is_keyword = name == "METADATA" || name == "NULL_ARRAY";
  for (const char c : name) {
    const auto code = static_cast<unsigned char>(c);
    const bool is_plain =
        code > ' ' && code <= '~' && c != '"' && c != '%' && !(is_keyword && encoded.empty());
    encoded += is_plain ? std::string(1, c) : fmt::format("%{:02X}", code);
  }
  // VTK reads back no more.
  if (encoded.size() > 255) {
    file.fail("the name {} is too long for this format; use .vtu", excerpt(name));
  }
  return encoded;
}

Array describe_wide_types(const MeshData& mesh) {
  Array array = describe_types({mesh});
  array.type = type_of<std::int32_t>;
  array.stream = [source = std::move(array.stream)](const Sink& sink) {
    source([&](Values values) {
      const auto types = std::get<std::span<const std::uint8_t>>(values);
      generate<std::int32_t>(sink, types.size(), [&](std::size_t i) { return types[i]; });
    });
  };
  return array;
}

class LegacyWriter {
 public:
  LegacyWriter(const FileContext& file, OutputFile& output, bool is_text)
      : file_(file), output_(output), is_text_(is_text) {}

  void write(const MeshData& mesh, const Attributes& attributes) {
    const std::size_t points = mesh.vertices.size();
    const std::size_t cells = count_cells({mesh});
    const std::size_t list_values = cells + describe_connectivity({mesh}).rows;
    if (!std::in_range<std::int32_t>(list_values)) {
      file_.fail("the mesh is too large for this format; use .vtu");
    }
    // Many solvers that read this format do not know version 5.
    output_.write(
        fmt::format("# vtk DataFile Version 4.2\ntetrefine\n{}\nDATASET UNSTRUCTURED_GRID\n",
                    is_text_ ? "ASCII" : "BINARY"));
    write_array(fmt::format("POINTS {} double\n", points), describe_points({mesh}));
    write_cells(fmt::format("CELLS {} {}\n", cells, list_values), mesh);
    write_array(fmt::format("CELL_TYPES {}\n", cells), describe_wide_types(mesh));
    // Gmsh wants nothing before the points and cells.
    write_fields("", attributes.field_data);
    write_fields(fmt::format("CELL_DATA {}\n", cells), attributes.cell_data);
    write_fields(fmt::format("POINT_DATA {}\n", points), attributes.point_data);
  }

 private:
  void write_array(std::string_view heading, const Array& array) {
    output_.write(heading);
    (is_text_ ? write_text : write_big_endian)(output_, array);
    output_.write("\n");
  }

  /// In text, each cell has its own line: simple readers count on it.
  void write_cells(std::string_view heading, const MeshData& mesh) {
    output_.write(heading);
    for (const int block : Contents{mesh}.blocks()) {
      const Array lists = describe_cell_lists(mesh, block);
      (is_text_ ? write_text : write_big_endian)(output_, lists);
      if (is_text_ && lists.rows > 0) output_.write("\n");
    }
    if (!is_text_) output_.write("\n");
  }

  void write_fields(std::string_view heading, const std::vector<Array>& arrays) {
    if (arrays.empty()) return;
    output_.write(fmt::format("{}FIELD FieldData {}\n", heading, arrays.size()));
    for (const Array& array : arrays) {
      // VTK would take such a name for the start of the previous array's metadata.
      if (&array != arrays.data() && lower_case(array.name).starts_with("metadata")) {
        output_.write("METADATA\nINFORMATION 0\n\n");
      }
      write_array(fmt::format("{} {} {} {}\n", encoded_name(file_, array.name), array.width,
                              array.rows, legacy_type_names[array.type.index()]),
                  array);
    }
  }

  const FileContext& file_;
  OutputFile& output_;
  bool is_text_;
};

}  // namespace
}  // namespace vtk

std::vector<OutputFile> stage_vtk_legacy(const FileContext& file, const MeshData& mesh,
                                         const WriteOptions& options) {
  std::vector<OutputFile> outputs;
  OutputFile& output = outputs.emplace_back(file.path());
  // Many readers of this format know no integers of 64 bits.
  const vtk::Attributes attributes = vtk::describe_attributes(file, {mesh}, StoredType::int32);
  const bool is_text = options.ascii && vtk::fits_text(file, attributes, [](double value) {
                         return std::isfinite(value);
                       });
  vtk::LegacyWriter(file, output, is_text).write(mesh, attributes);
  return outputs;
}

}  // namespace tetrefine::io
