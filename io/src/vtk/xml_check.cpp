#include "vtk/xml_check.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <vector>

#include <vtkAbstractArray.h>
#include <vtkSmartPointer.h>

#include "common/files/limits.hpp"
#include "common/text/numbers.hpp"
#include "common/text/text.hpp"

namespace tetrefine::io::vtk {
namespace {

using Element = vtkXMLDataElement;

std::vector<Element*> children_of(Element& parent) {
  std::vector<Element*> children(static_cast<std::size_t>(parent.GetNumberOfNestedElements()));
  for (int i = 0; Element * &child : children) child = parent.GetNestedElement(i++);
  return children;
}

/// All at once: VTK's way to remove one child moves all the others.
template <typename IsUnwanted>
void remove_children(Element& parent, const IsUnwanted& is_unwanted) {
  std::vector<vtkSmartPointer<Element>> kept;
  for (Element* child : children_of(parent)) {
    if (!is_unwanted(*child)) kept.emplace_back(child);
  }
  parent.RemoveAllNestedElements();
  for (Element* child : kept) parent.AddNestedElement(child);
}

std::string attribute(Element& element, const char* name) {
  const char* value = element.GetAttribute(name);
  return value == nullptr ? "" : value;
}

bool is_named(Element& element, std::string_view name) { return element.GetName() == name; }

/// What the arrays of all pieces must have in common.
struct ArrayKind {
  std::string name;
  int type = 0;
  std::size_t width = 1;

  friend bool operator==(const ArrayKind&, const ArrayKind&) = default;
};

/// By the name of their section.
using ArrayKinds = std::map<std::string, std::vector<ArrayKind>>;

class XmlChecker {
 public:
  XmlChecker(const FileContext& file, XmlParser& parser, std::size_t file_bytes)
      : file_(file), parser_(parser), file_bytes_(file_bytes), allowance_(file, file_bytes) {}

  void check(Element& data_set) {
    data_set.RemoveAttribute("TimeValues");
    is_poly_data_ = is_named(data_set, "PolyData");
    const auto is_piece = [](Element* child) { return is_named(*child, "Piece"); };
    const auto is_full = [&](Element* child) {
      return is_piece(child) && size(*child, "NumberOfPoints") + cell_count(*child) > 0;
    };
    if (std::ranges::any_of(children_of(data_set), is_full)) {
      remove_children(data_set,
                      [&](Element& child) { return is_piece(&child) && !is_full(&child); });
    }
    for (Element* child : children_of(data_set)) {
      if (is_piece(child)) check_piece(*child);
      if (is_named(*child, "FieldData")) check_field_data(*child);
    }
    // VTK takes a data set without pieces for its own piece.
    if (!first_kinds_) check_piece(data_set);
  }

 private:
  std::size_t size(Element& element, const std::string& name, vtkIdType absent = 0) const {
    vtkIdType value = absent;
    if (element.GetAttribute(name.c_str()) != nullptr &&
        (element.GetScalarAttribute(name.c_str(), value) == 0 || value < 0 ||
         value > VTK_INT_MAX)) {
      file_.fail("{} is {}, which is out of range", name,
                 excerpt(attribute(element, name.c_str())));
    }
    return static_cast<std::size_t>(value);
  }

  [[nodiscard]] std::vector<std::string> cell_sections() const {
    if (is_poly_data_) return {"Verts", "Lines", "Strips", "Polys"};
    return {"Cells"};
  }

  std::size_t cell_count(Element& piece) const {
    std::size_t count = 0;
    for (const std::string& name : cell_sections()) count += size(piece, "NumberOf" + name);
    return count;
  }

  void check_piece(Element& piece) {
    const std::size_t points = size(piece, "NumberOfPoints"), cells = cell_count(piece);
    const std::vector<std::string> lists = cell_sections();
    std::set<std::string> seen;
    ArrayKinds kinds;
    for (Element* section : children_of(piece)) {
      const std::string name = section->GetName();
      const bool is_cells = std::ranges::count(lists, name) > 0;
      if (!is_cells && name != "Points" && name != "PointData" && name != "CellData") continue;
      if (!seen.insert(name).second) file_.fail("a piece has {} twice", name);
      check_names(*section);
      if (is_cells) {
        check_cells(*section, size(piece, "NumberOf" + name));
        continue;
      }
      for (Element* array : children_of(*section)) {
        kinds[name].push_back(check_array(*array, name == "CellData" ? cells : points));
      }
    }
    if (points > 0) check_coordinates(kinds["Points"]);
    allowance_.spend(cells, sizeof(vtkIdType), "its cells");
    if (!first_kinds_) first_kinds_ = kinds;
    if (kinds != *first_kinds_) file_.fail("the pieces differ in their arrays");
  }

  void check_coordinates(std::vector<ArrayKind>& arrays) const {
    if (arrays.size() != 1 || arrays[0].width != 3 || !is_number(arrays[0].type)) {
      file_.fail("the points are not one array of numbers with 3 components");
    }
    arrays[0].name.clear();
  }

  static bool is_number(int type) {
    switch (type) { vtkTemplateMacro(return sizeof(VTK_TT) > 0); }
    return false;
  }

  void check_names(Element& section) const {
    check_field_count(file_, static_cast<std::size_t>(section.GetNumberOfNestedElements()),
                      "array");
    std::set<std::string> names;
    for (Element* array : children_of(section)) {
      const std::string name = attribute(*array, "Name");
      if (array->GetAttribute("Name") == nullptr || names.insert(name).second) continue;
      file_.fail("{} has two arrays named {}", section.GetName(), excerpt(name));
    }
  }

  void check_field_data(Element& section) {
    check_field_count(file_, static_cast<std::size_t>(section.GetNumberOfNestedElements()),
                      "array");
    for (Element* array : children_of(section)) check_array(*array, size(*array, "NumberOfTuples"));
  }

  void check_cells(Element& section, std::size_t count) {
    // A polyhedron is only counted, so it needs no faces.
    remove_children(section, [](Element& array) {
      const std::string name = attribute(array, "Name");
      return name == "faces" || name == "faceoffsets";
    });
    if (count == 0) return;
    if (!is_poly_data_) check_list(section, "types", count);
    const auto [offsets, type] = check_list(section, "offsets", count);
    const std::optional<double> nodes = parser_.value_at(*offsets, type, count - 1);
    if (!nodes) refuse_short(*offsets, count);
    if (!(*nodes >= 0 && *nodes < 0x1p40))
      file_.fail("the last offset, {}, is out of range", *nodes);
    check_list(section, "connectivity", static_cast<std::size_t>(*nodes));
  }

  /// Returns the array and its type.
  std::pair<Element*, int> check_list(Element& section, const char* name, std::size_t count) {
    Element* array = section.FindNestedElementWithNameAndAttribute("DataArray", "Name", name);
    if (array == nullptr) file_.fail("the cells have no {}", name);
    const ArrayKind kind = check_array(*array, count);
    if (kind.width != 1 || !is_number(kind.type)) {
      file_.fail("the array {} is no plain list of numbers", excerpt(name));
    }
    return {array, kind.type};
  }

  ArrayKind check_array(Element& array, std::size_t rows) {
    // VTK would leave an array of another time step unread, and so unset.
    array.RemoveAttribute("TimeStep");
    array.RemoveAllNestedElements();
    ArrayKind kind{attribute(array, "Name"), 0, size(array, "NumberOfComponents", 1)};
    if (array.GetWordTypeAttribute("type", kind.type) == 0) {
      file_.fail("the array {} has the unknown type {}", excerpt(kind.name),
                 excerpt(attribute(array, "type")));
    }
    if (kind.width < 1 || kind.width > max_field_width) {
      file_.fail("the array {} has {} components, not 1 to {}", excerpt(kind.name), kind.width,
                 max_field_width);
    }
    const std::size_t count = rows * kind.width;
    if (count == 0) {
      // VTK would unpack its first block all the same, whatever size that claims.
      array.RemoveAttribute("offset");
      array.SetAttribute("format", "ascii");
    } else if (least_bytes(array, kind.type, count) > room_for(array)) {
      refuse_short(array, count);
    }
    allowance_.spend(count, kind.type == VTK_STRING ? sizeof(std::string) : sizeof(double),
                     "its arrays");
    // VTK looks for the name of each component, even in an empty array.
    allowance_.spend(kind.width, 64, "its arrays");
    if (XmlParser::is_text(array) && is_number(kind.type)) check_last_value(array, kind, count);
    return kind;
  }

  /// VTK reads 7.5 as the integer 7 and then stops, which shows only if it needs another value.
  void check_last_value(Element& array, const ArrayKind& kind, std::size_t count) {
    if (count == 0) return;
    const std::string last = parser_.word_at(array, count - 1);
    if (last.empty()) return;
    const bool is_real = kind.type == VTK_FLOAT || kind.type == VTK_DOUBLE;
    if (parse<double>(last) && (is_real || std::ranges::all_of(last.substr(1), is_digit))) return;
    file_.fail("the array {} ends in {}, which is not a {}", excerpt(kind.name), excerpt(last),
               is_real ? "number" : "whole number");
  }

  static std::size_t least_bytes(Element& array, int type, std::size_t count) {
    if (type == VTK_BIT) return (count + 7) / 8;
    if (XmlParser::is_text(array) || !is_number(type)) return count;
    return count * static_cast<std::size_t>(vtkAbstractArray::GetDataTypeSize(type));
  }

  std::size_t room_for(Element& array) {
    if (size_of_offset(array) > file_bytes_) return 0;
    if (XmlParser::is_text(array) || parser_.GetCompressor() == nullptr) return file_bytes_;
    const std::optional<double> claimed = parser_.unpacked_bytes(array, file_bytes_);
    if (!claimed) {
      file_.fail(
          "the file is cut short or damaged: the blocks of the compressed array {} do not fit in "
          "it",
          excerpt(attribute(array, "Name")));
    }
    const auto bytes = static_cast<std::size_t>(std::min(*claimed, 0x1p62));
    allowance_.spend(bytes, 1, "its compressed arrays");
    return bytes;
  }

  /// A negative one counts as huge.
  static std::size_t size_of_offset(Element& array) {
    vtkTypeInt64 offset = 0;
    array.GetScalarAttribute("offset", offset);
    return static_cast<std::size_t>(offset);
  }

  [[noreturn]] void refuse_short(Element& array, std::size_t count) const {
    file_.fail("the file is cut short or damaged: the array {} lacks some of its {}",
               excerpt(attribute(array, "Name")), counted(count, "value"));
  }

  const FileContext& file_;
  XmlParser& parser_;
  std::size_t file_bytes_;
  Allowance allowance_;
  bool is_poly_data_ = false;
  std::optional<ArrayKinds> first_kinds_;
};

}  // namespace

void check_data_set(const FileContext& file, XmlParser& parser, vtkXMLDataElement& data_set) {
  std::error_code no_size;
  const std::size_t bytes = std::filesystem::file_size(file.path(), no_size);
  if (no_size) file.fail("cannot be read: VTK needs a regular file");
  XmlChecker(file, parser, bytes).check(data_set);
}

}  // namespace tetrefine::io::vtk
