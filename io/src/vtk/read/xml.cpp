// .vtu and .vtp files, and the .pvtu file that lists the .vtu pieces of one mesh.

#include <algorithm>
#include <set>
#include <utility>

#include "formats.hpp"
#include "vtk/read/grid.hpp"
#include "vtk/read/xml_file.hpp"

namespace tetrefine::io {
namespace vtk {
namespace {

/// All of them, or those of one name.
std::vector<XmlElement*> children_of(XmlElement& parent, std::string_view name = {}) {
  std::vector<XmlElement*> children;
  for (int i = 0; i < parent.GetNumberOfNestedElements(); ++i) {
    XmlElement* child = parent.GetNestedElement(i);
    if (name.empty() || child->GetName() == name) children.push_back(child);
  }
  return children;
}

bool names_components(XmlElement& array) {
  for (int i = 0; i < array.GetNumberOfAttributes(); ++i) {
    if (std::string_view(array.GetAttributeName(i)).starts_with("ComponentName")) return true;
  }
  return false;
}

class XmlReader {
 public:
  XmlReader(const FileContext& file, const char* type) : file_(file), xml_(file, type) {}

  /// Adds those that are not empty. Of poly data, the cells are only counted.
  void read_pieces(std::vector<Grid>& pieces) {
    const bool is_poly_data = xml_.data_set().GetName() == std::string_view("PolyData");
    for (XmlElement* piece : children_of(xml_.data_set(), "Piece")) {
      const std::size_t points = size(*piece, "NumberOfPoints");
      const std::size_t shapes = size(*piece, "NumberOfLines") + size(*piece, "NumberOfStrips") +
                                 size(*piece, "NumberOfPolys");
      const std::size_t cells =
          is_poly_data ? size(*piece, "NumberOfVerts") + shapes : size(*piece, "NumberOfCells");
      if (points + cells == 0) continue;
      Grid& grid = pieces.emplace_back(Grid{file_});
      if (pieces.size() == 1) grid.field_data = read_section(xml_.data_set(), "FieldData", {});
      grid.point_data = read_section(*piece, "PointData", points);
      grid.cell_data = read_section(*piece, "CellData", cells);
      read_points(*piece, points, grid);
      if (!is_poly_data && cells > 0) read_cells(*piece, cells, grid);
      shape_count_ += shapes;
    }
  }

  /// The lines, strips and polygons of poly data.
  [[nodiscard]] std::size_t shape_count() const { return shape_count_; }

 private:
  std::size_t size(XmlElement& element, const char* name, std::size_t absent = 0) const {
    const char* text = element.GetAttribute(name);
    if (text == nullptr) return absent;
    const std::int64_t value = parse<std::int64_t>(trimmed(text)).value_or(-1);
    if (value < 0 || value > VTK_INT_MAX) {
      file_.fail("{} is {}, which is out of range", name, excerpt(text));
    }
    return static_cast<std::size_t>(value);
  }

  std::size_t width_of(XmlElement& array) const {
    const std::size_t width = size(array, "NumberOfComponents", 1);
    if (width < 1 || width > max_field_width) {
      file_.fail("the array {} has {} components, not 1 to {}", excerpt(attribute(array, "Name")),
                 width, max_field_width);
    }
    return width;
  }

  /// None if there is no such section.
  std::vector<XmlElement*> arrays_of(XmlElement& parent, const char* section) const {
    const std::vector<XmlElement*> found = children_of(parent, section);
    if (found.empty()) return {};
    if (found.size() > 1) file_.fail("a {} has {} twice", parent.GetName(), section);
    std::vector<XmlElement*> arrays = children_of(*found.front());
    check_field_count(file_, arrays.size(), "array");
    std::set<std::string> names;
    for (XmlElement* array : arrays) {
      const std::string name = attribute(*array, "Name");
      if (!names.insert(name).second)
        file_.fail("{} has two arrays named {}", section, excerpt(name));
    }
    return arrays;
  }

  static std::string name_of(XmlElement& array) {
    const std::string name = attribute(array, "Name");
    return name.empty() ? "unnamed" : name;
  }

  Field read_field(XmlElement& array, std::size_t rows) {
    const std::string name = name_of(array), type_name = attribute(array, "type");
    const std::size_t width = width_of(array);
    Field field{.name = name, .width = static_cast<int>(width), .stored_as = StoredType::uint8};
    if (const auto* type = std::ranges::find(xml_type_names, type_name);
        type != xml_type_names.end()) {
      field.stored_as = static_cast<StoredType>(type - xml_type_names.begin());
      field.values = xml_.numbers(array, *field.stored_as, rows * width);
    } else if (type_name == "Bit") {
      field.values = xml_.bits(array, rows * width);
    } else {
      file_.fail("the array {} cannot have the type {}", excerpt(name), excerpt(type_name));
    }
    return field;
  }

  /// In field data, each array tells its own `rows`.
  Section read_section(XmlElement& parent, const char* name, std::optional<std::size_t> rows) {
    Section section;
    for (XmlElement* array : arrays_of(parent, name)) {
      const std::size_t count = rows ? *rows : size(*array, "NumberOfTuples");
      if (attribute(*array, "type") == "String") {
        section.texts.push_back({name_of(*array), xml_.strings(*array, count * width_of(*array))});
        continue;
      }
      Field& field = section.fields.emplace_back(read_field(*array, count));
      if (field.name == attribute(*array->GetParent(), "GlobalIds"))
        give_kind(field, FieldKind::ids);
      if (names_components(*array)) section.with_component_names.push_back(excerpt(field.name));
    }
    return section;
  }

  void read_points(XmlElement& piece, std::size_t count, Grid& grid) {
    const std::vector<XmlElement*> arrays = arrays_of(piece, "Points");
    if (arrays.size() != 1 || width_of(*arrays.front()) != 3) {
      file_.fail("the points are not one array of numbers with 3 components");
    }
    grid.set_points(read_field(*arrays.front(), count));
  }

  void read_cells(XmlElement& piece, std::size_t count, Grid& grid) {
    const std::vector<XmlElement*> arrays = arrays_of(piece, "Cells");
    const auto read_list = [&](std::string_view name, std::size_t length) {
      const auto array = std::ranges::find(arrays, name, [](auto* each) { return name_of(*each); });
      if (array == arrays.end()) file_.fail("the cells have no {}", name);
      Field list = read_field(**array, length);
      if (list.width != 1 || !make_integers(list.values)) {
        file_.fail("the array {} is no plain list of whole numbers", excerpt(name));
      }
      return std::get<Field::Integers>(std::move(list.values));
    };
    const Field::Integers types = read_list("types", count), ends = read_list("offsets", count);
    if (ends.back() < 0 || ends.back() > std::int64_t{1} << 40) {
      file_.fail("the last offset, {}, is out of range", ends.back());
    }
    grid.set_cells(types, ends, read_list("connectivity", static_cast<std::size_t>(ends.back())));
  }

  const FileContext& file_;
  XmlFile xml_;
  std::size_t shape_count_ = 0;
};

MeshData read_xml_mesh(const FileContext& file, const Paths& paths, const ReadOptions& options) {
  std::vector<Grid> pieces;
  for (const std::filesystem::path& path : paths) {
    XmlReader(file.other(path), "UnstructuredGrid").read_pieces(pieces);
  }
  if (pieces.empty() && options.shares > 1) return {};
  return to_mesh(join(file, std::move(pieces), options.shares == 1), options);
}

Paths list_pieces(const FileContext& file) {
  const XmlFile xml(file, "PUnstructuredGrid");
  Paths paths;
  std::set<std::filesystem::path> distinct;
  for (XmlElement* piece : children_of(xml.data_set(), "Piece")) {
    const char* source = piece->GetAttribute("Source");
    if (source == nullptr) file.fail("piece {} names no file", paths.size());
    const std::filesystem::path path = file.path().parent_path() / source;
    std::error_code error;
    if (!is_regular_file(path, error)) {
      file.fail("piece {}, {}, is missing", paths.size(), path.string());
    }
    if (!distinct.insert(canonical(path, error)).second) {
      file.fail("piece {}, {}, is listed twice", paths.size(), path.string());
    }
    paths.push_back(path);
  }
  return paths;
}

}  // namespace
}  // namespace vtk

MeshData read_vtk_xml(const FileContext& file, const ReadOptions& options) {
  return vtk::read_xml_mesh(file, {file.path()}, options);
}

MeshData read_vtk_pieces(const FileContext& file, const ReadOptions& options) {
  if (options.share >= options.shares) file.fail("there is no such share of its pieces");
  const Paths all = vtk::list_pieces(file);
  const auto start_of = [&](std::size_t share) {
    return all.begin() + static_cast<std::ptrdiff_t>(share * all.size() / options.shares);
  };
  return vtk::read_xml_mesh(file, {start_of(options.share), start_of(options.share + 1)}, options);
}

Paths list_vtk_pieces(const FileContext& file, Access access) {
  return access == Access::read ? vtk::list_pieces(file) : Paths{};
}

PointCloud read_vtk_points(const FileContext& file, const PointOptions& options) {
  if (!options.columns.empty()) {
    file.warn("{} is ignored: the file names its coordinates", the_option("columns"));
  }
  vtk::XmlReader reader(file, "PolyData");
  std::vector<vtk::Grid> pieces;
  reader.read_pieces(pieces);
  if (reader.shape_count() > 0) {
    file.warn("took only the points, and left out {}", counted(reader.shape_count(), "cell"));
  }
  return vtk::to_cloud(vtk::concatenate(file, std::move(pieces)));
}

}  // namespace tetrefine::io
