// VTK's own writer wants the whole grid in memory, which would be a second copy of the mesh.

#include <bit>
#include <limits>

#include "formats.hpp"
#include "vtk/write/encodings.hpp"

namespace tetrefine::io {
namespace vtk {
namespace {

enum class Encoding { text, raw, compressed };

std::string xml_escaped(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    const bool is_markup = std::string_view("<>&\"").find(c) != std::string_view::npos;
    escaped += is_markup ? fmt::format("&#{};", int{c}) : std::string(1, c);
  }
  return escaped;
}

/// VTK warns of global ids of any other type.
bool can_be_marked_as_ids(const Array& array) {
  const auto type = static_cast<StoredType>(array.type.index());
  return array.is_global_ids &&
         (type == StoredType::int16 || type == StoredType::int32 || type == StoredType::int64);
}

std::string mark_of_ids(std::span<const Array> arrays) {
  const auto ids = std::ranges::find_if(arrays, can_be_marked_as_ids);
  return ids == arrays.end() ? "" : fmt::format(" GlobalIds=\"{}\"", xml_escaped(ids->name));
}

class XmlWriter {
 public:
  XmlWriter(OutputFile& output, Encoding encoding) : output_(output), encoding_(encoding) {}

  void write(Contents contents, const Attributes& attributes) {
    const std::array points{describe_points(contents)};
    const std::array cells{describe_connectivity(contents), describe_offsets(contents),
                           describe_types(contents)};
    // The piece's values lie in the reverse order of their elements. Otherwise meshio, which
    // renumbers the offsets while it looks them up, can take one array for another.
    append(attributes.field_data);
    append(cells);
    append(points);
    append(attributes.cell_data);
    append(attributes.point_data);

    write_opening();
    if (!attributes.field_data.empty()) write_section("FieldData", attributes.field_data);
    put(fmt::format("<Piece NumberOfPoints=\"{}\" NumberOfCells=\"{}\">\n", contents.vertex_count(),
                    count_cells(contents)));
    write_section("PointData", attributes.point_data);
    write_section("CellData", attributes.cell_data);
    write_section("Points", points);
    write_section("Cells", cells);
    put("</Piece>\n</UnstructuredGrid>\n");
    if (encoding_ != Encoding::text) write_appended();
    put("</VTKFile>\n");
  }

 private:
  struct Appended {
    const Array* array;
    std::size_t offset;
    /// Empty unless compressed. They are held, since their size must be written before them.
    std::vector<std::string> blocks;
  };

  void put(std::string_view bytes) {
    output_.write(bytes);
    bytes_put_ += bytes.size();
  }

  /// Gives the arrays their places in the appended data, last one first.
  void append(std::span<const Array> arrays) {
    for (auto array = arrays.rbegin(); array != arrays.rend(); ++array) {
      Appended& entry = appended_.emplace_back(Appended{&*array, appended_bytes_});
      if (encoding_ == Encoding::compressed) {
        entry.blocks = compress(*array);
        for (const std::string& block : entry.blocks) appended_bytes_ += block.size();
      } else {
        appended_bytes_ += sizeof(std::uint64_t) + array->size_in_bytes();
      }
    }
  }

  void write_opening() {
    put(fmt::format(
        "<?xml version=\"1.0\"?>\n"
        "<VTKFile type=\"UnstructuredGrid\" version=\"1.0\" byte_order=\"{}\" "
        "header_type=\"UInt64\"{}>\n<UnstructuredGrid>\n",
        std::endian::native == std::endian::little ? "LittleEndian" : "BigEndian",
        encoding_ == Encoding::compressed ? " compressor=\"vtkZLibDataCompressor\"" : ""));
  }

  void write_section(std::string_view name, std::span<const Array> arrays) {
    put(fmt::format("<{}{}>\n", name, mark_of_ids(arrays)));
    for (const Array& array : arrays) write_element(array, name == "FieldData");
    put(fmt::format("</{}>\n", name));
  }

  void write_element(const Array& array, bool states_rows) {
    std::string element = fmt::format(R"(  <DataArray type="{}" Name="{}")",
                                      xml_type_names[array.type.index()], xml_escaped(array.name));
    if (array.width > 1) element += fmt::format(" NumberOfComponents=\"{}\"", array.width);
    if (states_rows) element += fmt::format(" NumberOfTuples=\"{}\"", array.rows);
    if (encoding_ == Encoding::text) {
      put(element + " format=\"ascii\">\n");
      write_text(output_, array);
      put("\n  </DataArray>\n");
    } else {
      const std::size_t offset = std::ranges::find(appended_, &array, &Appended::array)->offset;
      put(fmt::format("{} format=\"appended\" offset=\"{}\"/>\n", element, offset));
    }
  }

  void write_appended() {
    // Older VTK, on expat 2.6 or later, reads on into the bytes as XML unless the tag's name
    // ends one of its 4096-byte reads and the tag is about this long.
    constexpr std::string_view name = "<AppendedData";
    const std::size_t end = bytes_put_ + name.size();
    put(fmt::format("{:{}}{}{:17}encoding=\"raw\">\n_", "", (4096 - end % 4096) % 4096, name, ""));
    for (const auto& [array, offset, blocks] : appended_) {
      if (encoding_ == Encoding::compressed) {
        for (const std::string& block : blocks) put(block);
      } else {
        const auto size = std::bit_cast<std::array<char, 8>>(std::uint64_t{array->size_in_bytes()});
        put({size.data(), size.size()});
        write_raw(output_, *array);
      }
    }
    put("\n</AppendedData>\n");
  }

  OutputFile& output_;
  Encoding encoding_;
  std::vector<Appended> appended_;
  std::size_t appended_bytes_ = 0;
  /// In a binary file, this is the position until the appended data begin.
  std::size_t bytes_put_ = 0;
};

Encoding choose_encoding(const FileContext& file, const Attributes& attributes,
                         const WriteOptions& options) {
  // VTK reads "-inf" without its sign.
  const auto is_readable = [](double v) { return v != -std::numeric_limits<double>::infinity(); };
  if (options.ascii && fits_text(file, attributes, is_readable)) return Encoding::text;
  return options.compress ? Encoding::compressed : Encoding::raw;
}

std::string name_of_piece(const std::filesystem::path& index, int piece) {
  return fmt::format("{}_piece{}.vtu", index.stem().string(), piece);
}

std::string declare_arrays(std::string_view section, std::span<const Array> arrays) {
  std::string text = fmt::format("<{}{}>\n", section, mark_of_ids(arrays));
  for (const Array& array : arrays) {
    text += fmt::format("  <PDataArray type=\"{}\" Name=\"{}\" NumberOfComponents=\"{}\"/>\n",
                        xml_type_names[array.type.index()], xml_escaped(array.name), array.width);
  }
  return fmt::format("{}</{}>\n", text, section);
}

std::string list_pieces(const FileContext& file, Contents contents, const Attributes& attributes,
                        const std::vector<int>& pieces) {
  std::string text =
      "<?xml version=\"1.0\"?>\n<VTKFile type=\"PUnstructuredGrid\" version=\"1.0\">\n"
      "<PUnstructuredGrid GhostLevel=\"0\">\n" +
      declare_arrays("PPointData", attributes.point_data) +
      declare_arrays("PCellData", attributes.cell_data) +
      declare_arrays("PPoints", std::array{describe_points(contents)});
  for (const int piece : pieces)
    text += fmt::format("<Piece Source=\"{}\"/>\n", xml_escaped(name_of_piece(file.path(), piece)));
  return text + "</PUnstructuredGrid>\n</VTKFile>\n";
}

std::vector<OutputFile> stage_xml(const FileContext& file, Contents contents,
                                  const WriteOptions& options) {
  std::vector<OutputFile> outputs;
  OutputFile& output = outputs.emplace_back(
      contents.is_piece ? file.path().parent_path() / name_of_piece(file.path(), options.piece)
                        : file.path());
  const Attributes attributes = describe_attributes(file, contents, StoredType::int64);
  XmlWriter(output, choose_encoding(file, attributes, options)).write(contents, attributes);
  if (contents.is_piece && options.piece == options.pieces.at(0))
    outputs.emplace_back(file.path())
        .write(list_pieces(file, contents, attributes, options.pieces));
  return outputs;
}

}  // namespace
}  // namespace vtk

std::vector<OutputFile> stage_vtk_xml(const FileContext& file, const MeshData& mesh,
                                      const WriteOptions& options) {
  return vtk::stage_xml(file, {mesh}, options);
}

std::vector<OutputFile> stage_vtk_piece(const FileContext& file, const MeshData& mesh,
                                        const WriteOptions& options) {
  return vtk::stage_xml(file, {.mesh = mesh, .is_piece = true}, options);
}

std::vector<OutputFile> stream_vtk_xml(const FileContext& file, const MeshStream& stream,
                                       const WriteOptions& options) {
  return vtk::stage_xml(file, {stream.rest, &stream}, options);
}

}  // namespace tetrefine::io
