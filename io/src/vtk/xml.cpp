#include <string>

#include <vtkFieldData.h>
#include <vtkIntArray.h>
#include <vtkNew.h>
#include <vtkXMLUnstructuredGridReader.h>
#include <vtkXMLUnstructuredGridWriter.h>

#include "formats.hpp"
#include "vtk/grid.hpp"
#include "vtk/message_trap.hpp"

namespace tetrefine::io {
namespace {

std::string xml_escaped(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    const bool is_markup = std::string_view("<>&\"").find(c) != std::string_view::npos;
    escaped += is_markup ? fmt::format("&#{};", int{c}) : std::string(1, c);
  }
  return escaped;
}

/// Some releases of VTK put an array's name into the XML as it is, and others escape it.
bool writer_escapes_names() {
  vtkNew<vtkIntArray> array;
  array->SetName("&");
  vtkNew<vtkUnstructuredGrid> grid;
  grid->GetFieldData()->AddArray(array);
  vtkNew<vtkXMLUnstructuredGridWriter> writer;
  writer->SetInputData(grid);
  writer->WriteToOutputStringOn();
  writer->Write();
  return writer->GetOutputString().find("Name=\"&\"") == std::string::npos;
}

void escape_names(vtkUnstructuredGrid& grid) {
  for (vtkAbstractArray* array : vtk::attribute_arrays(grid)) {
    const std::string escaped = xml_escaped(array->GetName());
    if (escaped != array->GetName() && !writer_escapes_names()) array->SetName(escaped.c_str());
  }
}

vtkSmartPointer<vtkUnstructuredGrid> read_xml_grid(const FileContext& file) {
  file.require_readable();
  const vtk::MessageTrap trap;
  vtkNew<vtkXMLUnstructuredGridReader> reader;
  reader->SetFileName(file.path().c_str());
  trap.read(file, *reader);
  return reader->GetOutput();
}

}  // namespace

void require_vtk(const FileContext&) {}

MeshData read_vtk_xml(const FileContext& file, const ReadOptions& options) {
  return vtk::from_grid(file, *read_xml_grid(file), options);
}

std::vector<OutputFile> stage_vtk_xml(const FileContext& file, const MeshData& mesh,
                                      const WriteOptions&) {
  std::vector<OutputFile> outputs;
  const OutputFile& output = outputs.emplace_back(file.path());
  const vtkSmartPointer<vtkUnstructuredGrid> grid = vtk::to_grid(file, mesh);

  const vtk::MessageTrap trap;
  escape_names(*grid);
  vtkNew<vtkXMLUnstructuredGridWriter> writer;
  writer->SetInputData(grid);
  writer->SetFileName(output.temporary_path().c_str());
  writer->SetDataModeToAppended();
  writer->EncodeAppendedDataOff();
  writer->SetCompressorTypeToNone();
  writer->SetHeaderTypeToUInt64();
  trap.check_write(file, *writer, writer->Write() != 0);
  return outputs;
}

}  // namespace tetrefine::io
