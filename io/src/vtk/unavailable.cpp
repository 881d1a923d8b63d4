// Takes the place of the readers of XML files, which alone need VTK, when that is turned off.

#include "formats.hpp"

namespace tetrefine::io {
namespace {

[[noreturn]] void refuse(const FileContext& file) {
  file.fail(
      "this build has no VTK to read it with; install VTK (libvtk9-dev) and build again, "
      "with -DTETREFINE_VTK=ON");
}

}  // namespace

MeshData read_vtk_xml(const FileContext& file, const ReadOptions&) { refuse(file); }

MeshData read_vtk_pieces(const FileContext& file, const ReadOptions&) { refuse(file); }

Paths list_vtk_pieces(const FileContext& file, Access access) {
  if (access == Access::read) refuse(file);
  return {};
}

PointCloud read_vtk_points(const FileContext& file, const PointOptions&) { refuse(file); }

}  // namespace tetrefine::io
