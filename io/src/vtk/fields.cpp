#include "vtk/fields.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include <vtkDataArray.h>
#include <vtkStringArray.h>

#include "common/text/text.hpp"

namespace tetrefine::io::vtk {
namespace {

std::string name_of(vtkAbstractArray& array) {
  const char* name = array.GetName();
  return name != nullptr && *name != '\0' ? as_utf8(name) : "unnamed";
}

template <typename Value>
std::vector<Value> values_of(vtkDataArray& array) {
  const auto count = static_cast<std::size_t>(array.GetNumberOfValues());
  const void* first = array.GetVoidPointer(0);
  switch (array.GetDataType()) {
    vtkTemplateMacro(return std::vector<Value>(static_cast<const VTK_TT*>(first),
                                               static_cast<const VTK_TT*>(first) + count));
  }
  std::vector<Value> bits;  // the one type that is packed
  for (vtkIdType row = 0; row < array.GetNumberOfTuples(); ++row) {
    for (int i = 0; i < array.GetNumberOfComponents(); ++i) {
      bits.push_back(array.GetComponent(row, i) != 0);
    }
  }
  return bits;
}

bool holds_integers(vtkDataArray* array) {
  return array != nullptr && array->GetDataType() != VTK_FLOAT &&
         array->GetDataType() != VTK_DOUBLE;
}

StoredType stored_type_of(vtkDataArray& array) {
  if (array.GetDataType() == VTK_FLOAT) return StoredType::float32;
  if (array.GetDataType() == VTK_DOUBLE) return StoredType::float64;
  const bool is_signed = array.GetDataTypeMin() < 0;
  switch (array.GetDataTypeSize()) {
    case 8:
      return is_signed ? StoredType::int64 : StoredType::uint64;
    case 4:
      return is_signed ? StoredType::int32 : StoredType::uint32;
    case 2:
      return is_signed ? StoredType::int16 : StoredType::uint16;
    default:
      return is_signed ? StoredType::int8 : StoredType::uint8;
  }
}

Field to_field(const FileContext& file, vtkDataArray& array) {
  Field field{.name = name_of(array),
              .width = array.GetNumberOfComponents(),
              .stored_as = stored_type_of(array)};
  if (!holds_integers(&array)) {
    field.values = values_of<double>(array);
    return field;
  }
  Field::Integers values = values_of<std::int64_t>(array);
  if (field.stored_as == StoredType::uint64 &&
      std::ranges::any_of(values, [](std::int64_t value) { return value < 0; })) {
    file.warn("in the array {}, values from 2^63 on become negative, except in VTK files",
              excerpt(field.name));
  }
  field.values = std::move(values);
  return field;
}

}  // namespace

std::vector<Field> read_fields(const FileContext& file, vtkDataSetAttributes& data,
                               vtkIdType rows) {
  std::vector<Field> fields;
  std::vector<std::string> with_names;
  for (int i = 0; i < data.GetNumberOfArrays(); ++i) {
    vtkAbstractArray& array = *data.GetAbstractArray(i);
    const std::string name = excerpt(name_of(array));
    if (array.GetNumberOfTuples() != rows) {
      file.fail("the array {} has {} rows, not {}", name, array.GetNumberOfTuples(), rows);
    }
    vtkDataArray* numbers = vtkDataArray::SafeDownCast(&array);
    if (numbers == nullptr) {
      file.leave_out("the array {}, which holds no numbers", name);
      continue;
    }
    fields.push_back(to_field(file, *numbers));
    if (numbers == data.GetGlobalIds()) give_kind(fields.back(), FieldKind::ids);
    if (numbers->GetLookupTable() != nullptr) file.leave_out("the colour table of {}", name);
    if (array.HasAComponentName()) with_names.push_back(name);
  }
  if (!with_names.empty()) file.leave_out("the component names of {}", listed(with_names));
  return fields;
}

std::vector<Labels> take_texts(vtkFieldData& data, vtkIdType rows) {
  std::vector<Labels> texts;
  for (int i = 0; i < data.GetNumberOfArrays(); ++i) {
    vtkStringArray* array = vtkStringArray::SafeDownCast(data.GetAbstractArray(i));
    if (array == nullptr || array->GetNumberOfValues() != rows) continue;
    Labels& labels = texts.emplace_back(Labels{name_of(*array)});
    for (vtkIdType row = 0; row < rows; ++row)
      labels.values.push_back(as_utf8(array->GetValue(row)));
    data.RemoveArray(i--);
  }
  return texts;
}

Annotations take_annotations(const FileContext& file, vtkFieldData& data) {
  vtkDataArray* array = data.GetArray(annotation_array);
  if (!holds_integers(array)) return {};
  const std::vector<std::int64_t> codes = values_of<std::int64_t>(*array);
  data.RemoveArray(annotation_array);
  return parse_annotations(file, std::string(codes.begin(), codes.end()));
}

std::optional<double> take_time(vtkFieldData& data) {
  vtkDataArray* array = data.GetArray(time_array);
  if (array == nullptr || array->GetNumberOfValues() != 1) return std::nullopt;
  const double time = array->GetComponent(0, 0);
  data.RemoveArray(time_array);
  return time;
}

void leave_out_arrays(const FileContext& file, vtkFieldData& data, std::string_view kind) {
  std::vector<std::string> names(static_cast<std::size_t>(data.GetNumberOfArrays()));
  for (std::size_t i = 0; i < names.size(); ++i) {
    names[i] = excerpt(name_of(*data.GetAbstractArray(static_cast<int>(i))));
  }
  // PyVista's notes on the types of its arrays are nobody's data.
  std::erase_if(names,
                [](const std::string& name) { return name.starts_with("\"_PYVISTA_BITARRAY"); });
  if (!names.empty()) file.leave_out("the {} {}", kind, listed(names));
}

bool make_integers(Field& field) {
  const auto* reals = std::get_if<Field::Reals>(&field.values);
  if (reals == nullptr) return true;
  const auto is_whole = [](double v) { return v == std::trunc(v) && std::abs(v) < 0x1p63; };
  if (!std::ranges::all_of(*reals, is_whole)) return false;
  field.values = Field::Integers(reals->begin(), reals->end());
  return true;
}

void give_kind(Field& field, FieldKind kind) {
  if (kind == FieldKind::ids && field.width != 1) return;
  if ((kind == FieldKind::ids || kind == FieldKind::boundary_label) && !make_integers(field))
    return;
  const auto* integers = std::get_if<Field::Integers>(&field.values);
  if (kind == FieldKind::extensive && integers != nullptr) {
    field.values = Field::Reals(integers->begin(), integers->end());
  }
  field.kind = kind;
}

}  // namespace tetrefine::io::vtk
