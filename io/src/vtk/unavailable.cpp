// Takes the place of the other sources under this folder when VTK is turned off.

#include "formats.hpp"

namespace tetrefine::io {
namespace {

[[noreturn]] void refuse(const FileContext& file) {
  file.fail("this build has no VTK; install VTK and configure with -DTETREFINE_VTK=ON");
}

}  // namespace

void require_vtk(const FileContext& file) { refuse(file); }

MeshData read_vtk_xml(const FileContext& file, const ReadOptions&) { refuse(file); }

MeshData read_vtk_legacy(const FileContext& file, const ReadOptions&) { refuse(file); }

MeshData read_vtk_pieces(const FileContext& file, const ReadOptions&) { refuse(file); }

Paths list_vtk_pieces(const FileContext& file, Access) { refuse(file); }

PointCloud read_vtk_points(const FileContext& file, const PointOptions&) { refuse(file); }

std::vector<OutputFile> stage_vtk_xml(const FileContext& file, const MeshData&,
                                      const WriteOptions&) {
  refuse(file);
}

std::vector<OutputFile> stream_vtk_xml(const FileContext& file, const MeshStream&,
                                       const WriteOptions&) {
  refuse(file);
}

std::vector<OutputFile> stage_vtk_legacy(const FileContext& file, const MeshData&,
                                         const WriteOptions&) {
  refuse(file);
}

}  // namespace tetrefine::io
