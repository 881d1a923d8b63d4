#include <algorithm>
#include <string_view>
#include <utility>

#include <vtkCellData.h>
#include <vtkIntArray.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkTypeInt64Array.h>
#include <vtkUnstructuredGridReader.h>
#include <vtkUnstructuredGridWriter.h>

#include "common/text.hpp"
#include "formats.hpp"
#include "vtk/grid.hpp"
#include "vtk/legacy_check.hpp"
#include "vtk/message_trap.hpp"

namespace tetrefine::io {
namespace {

/// VTK writes a name of any length, but reads back only 255 bytes of its %XX encoding.
void check_name_lengths(const FileContext& file, vtkUnstructuredGrid& grid) {
  const auto is_encoded = [](unsigned char c) {
    return c <= ' ' || c > '~' || c == '"' || c == '%';
  };
  for (vtkAbstractArray* array : vtk::attribute_arrays(grid)) {
    const std::string_view name = array->GetName();
    if (std::ssize(name) + 2 * std::ranges::count_if(name, is_encoded) > 255) {
      file.fail("the name {} is too long for this format; use .vtu", excerpt(name));
    }
  }
}

/// Other readers of this format often know no integers of 64 bits.
void narrow_integers(vtkFieldData& data) {
  for (int i = 0; i < data.GetNumberOfArrays(); ++i) {
    vtkTypeInt64Array* wide = vtkTypeInt64Array::SafeDownCast(data.GetArray(i));
    if (wide == nullptr) continue;
    const auto* values = wide->GetPointer(0);
    const auto fits = [](std::int64_t value) { return std::in_range<int>(value); };
    if (!std::all_of(values, values + wide->GetNumberOfValues(), fits)) continue;
    vtkNew<vtkIntArray> narrow;
    narrow->DeepCopy(wide);
    narrow->SetName(wide->GetName());
    data.AddArray(narrow);  // takes the place of its namesake
  }
}

vtkSmartPointer<vtkUnstructuredGrid> read_legacy_grid(const FileContext& file) {
  vtk::check_legacy_cells(file);
  const vtk::MessageTrap trap;
  vtkNew<vtkUnstructuredGridReader> reader;
  reader->SetFileName(file.path().c_str());
  reader->ReadAllScalarsOn();
  reader->ReadAllColorScalarsOn();
  reader->ReadAllVectorsOn();
  reader->ReadAllNormalsOn();
  reader->ReadAllTensorsOn();
  reader->ReadAllTCoordsOn();
  reader->ReadAllFieldsOn();
  trap.read(file, *reader);
  return reader->GetOutput();
}

}  // namespace

MeshData read_vtk_legacy(const FileContext& file, const ReadOptions& options) {
  return vtk::from_grid(file, *read_legacy_grid(file), options);
}

std::vector<OutputFile> stage_vtk_legacy(const FileContext& file, const MeshData& mesh,
                                         const WriteOptions&) {
  std::vector<OutputFile> outputs;
  const OutputFile& output = outputs.emplace_back(file.path());
  const vtkSmartPointer<vtkUnstructuredGrid> grid = vtk::to_grid(file, mesh);
  check_name_lengths(file, *grid);
  narrow_integers(*grid->GetPointData());
  narrow_integers(*grid->GetCellData());

  const vtk::MessageTrap trap;
  vtkNew<vtkUnstructuredGridWriter> writer;
  writer->SetInputData(grid);
  writer->SetFileName(output.temporary_path().c_str());
  writer->SetHeader("tetrefine");
  writer->SetFileTypeToBinary();
  // Many solvers that read this format do not know version 5.
  writer->SetFileVersion(vtkDataWriter::VTK_LEGACY_READER_VERSION_4_2);
  trap.check_write(file, *writer, writer->Write() != 0);
  return outputs;
}

}  // namespace tetrefine::io
