#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include <vtkDataSetAttributes.h>

#include "common/files/file_context.hpp"
#include "vtk/annotations.hpp"

/// From the arrays that VTK's readers give to fields.
namespace tetrefine::io::vtk {

/// The arrays of numbers. Any other is left out.
[[nodiscard]] std::vector<Field> read_fields(const FileContext& file, vtkDataSetAttributes& data,
                                             vtkIdType rows);

/// Removes the arrays with one string for each row, and returns them.
[[nodiscard]] std::vector<Labels> take_texts(vtkFieldData& data, vtkIdType rows);

/// Each removes its array from the field data.
[[nodiscard]] Annotations take_annotations(const FileContext& file, vtkFieldData& data);
[[nodiscard]] std::optional<double> take_time(vtkFieldData& data);

/// `kind` says what the arrays are, such as "field data".
void leave_out_arrays(const FileContext& file, vtkFieldData& data, std::string_view kind);

/// Changes between reals and integers as the kind needs. If another program has changed the array
/// so that the kind no longer suits it, the field stays as it is.
void give_kind(Field& field, FieldKind kind);

/// Turns whole reals into integers. Returns whether the field then holds integers.
bool make_integers(Field& field);

}  // namespace tetrefine::io::vtk
