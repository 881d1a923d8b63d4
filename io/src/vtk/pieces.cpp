// A .pvtu file lists the .vtu pieces of one mesh.

#include <sstream>

#include <vtkNew.h>
#include <vtkXMLDataElement.h>
#include <vtkXMLDataParser.h>

#include "formats.hpp"
#include "vtk/grid.hpp"
#include "vtk/join.hpp"
#include "vtk/message_trap.hpp"

namespace tetrefine::io {
namespace {

std::vector<std::filesystem::path> list_pieces(const FileContext& file) {
  std::istringstream text(file.read_all());
  const vtk::MessageTrap trap;
  vtkNew<vtkXMLDataParser> parser;
  parser->SetStream(&text);
  parser->Parse();
  trap.check(file, "list of pieces");
  vtkXMLDataElement* root = parser->GetRootElement();
  vtkXMLDataElement* list =
      root == nullptr ? nullptr : root->FindNestedElementWithName("PUnstructuredGrid");
  if (list == nullptr) file.fail("the file has no PUnstructuredGrid");

  std::vector<std::filesystem::path> paths;
  for (int i = 0; i < list->GetNumberOfNestedElements(); ++i) {
    vtkXMLDataElement& element = *list->GetNestedElement(i);
    if (std::string_view(element.GetName()) != "Piece") continue;
    const char* source = element.GetAttribute("Source");
    if (source == nullptr) file.fail("piece {} names no file", paths.size());
    const std::filesystem::path path = file.path().parent_path() / source;
    if (std::error_code error; !std::filesystem::exists(path, error)) {
      file.fail("piece {}, {}, is missing", paths.size(), path.string());
    }
    paths.push_back(path);
  }
  return paths;
}

}  // namespace

MeshData read_vtk_pieces(const FileContext& file, const ReadOptions& options) {
  std::vector<vtk::Piece> pieces;
  for (const std::filesystem::path& path : list_pieces(file)) {
    vtk::Piece piece{FileContext(path, options.on_warning)};
    piece.grid = vtk::read_xml_grid(piece.file);
    if (piece.grid->GetNumberOfPoints() > 0) pieces.push_back(std::move(piece));
  }
  if (pieces.empty()) file.fail("the mesh holds no tetrahedra");
  return vtk::from_grid(file, *vtk::join(file, pieces), options);
}

}  // namespace tetrefine::io
