#include <vtkNew.h>
#include <vtkPolyData.h>
#include <vtkXMLPolyDataReader.h>
#include <vtkXMLUnstructuredGridReader.h>

#include "common/text.hpp"
#include "formats.hpp"
#include "vtk/grid.hpp"
#include "vtk/message_trap.hpp"

namespace tetrefine::io {
namespace {

template <typename Reader, typename Output>
vtkSmartPointer<Output> read_xml(const FileContext& file, std::string_view kind) {
  file.require_readable();
  const vtk::MessageTrap trap;
  vtkNew<Reader> reader;
  reader->SetFileName(file.path().c_str());
  trap.read(file, *reader, kind);
  return reader->GetOutput();
}

}  // namespace

vtkSmartPointer<vtkUnstructuredGrid> vtk::read_xml_grid(const FileContext& file) {
  return read_xml<vtkXMLUnstructuredGridReader, vtkUnstructuredGrid>(file, "unstructured grid");
}

void require_vtk(const FileContext&) {}

MeshData read_vtk_xml(const FileContext& file, const ReadOptions& options) {
  return vtk::from_grid(file, *vtk::read_xml_grid(file), options);
}

PointCloud read_vtk_points(const FileContext& file, const PointOptions& options) {
  if (!options.columns.empty()) file.warn("--columns is ignored: the file names its coordinates");
  const auto data = read_xml<vtkXMLPolyDataReader, vtkPolyData>(file, "poly data set");
  const auto cells = static_cast<std::size_t>(data->GetNumberOfCells() - data->GetNumberOfVerts());
  if (cells > 0) file.warn("took only the points, and left out {}", counted(cells, "cell"));
  return vtk::to_cloud(file, *data);
}

}  // namespace tetrefine::io
