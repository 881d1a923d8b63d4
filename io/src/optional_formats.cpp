// Takes the place of the formats that are turned off.

#include "formats.hpp"

namespace tetrefine::io {
namespace {

[[noreturn]] void refuse_format(const FileContext& file, std::string_view name) {
  file.fail(
      "this build has no {}; install VTK's development files and configure with -DTETREFINE_{}=ON",
      name, upper_case(name));
}

}  // namespace

void require_exodus(const FileContext& file) {
  if (!TETREFINE_HAS_EXODUS) refuse_format(file, "Exodus");
}

void require_cgns(const FileContext& file) {
  if (!TETREFINE_HAS_CGNS) refuse_format(file, "CGNS");
}

void require_xdmf(const FileContext& file) {
  if (!TETREFINE_HAS_XDMF) refuse_format(file, "XDMF");
}

#if !TETREFINE_HAS_EXODUS
MeshData read_exodus(const FileContext& file, const ReadOptions&) { refuse_format(file, "Exodus"); }
std::vector<OutputFile> stage_exodus(const FileContext& file, const MeshData&,
                                     const WriteOptions&) {
  refuse_format(file, "Exodus");
}
#endif

#if !TETREFINE_HAS_CGNS
MeshData read_cgns(const FileContext& file, const ReadOptions&) { refuse_format(file, "CGNS"); }
std::vector<OutputFile> stage_cgns(const FileContext& file, const MeshData&, const WriteOptions&) {
  refuse_format(file, "CGNS");
}
#endif

#if !TETREFINE_HAS_XDMF
MeshData read_xdmf(const FileContext& file, const ReadOptions&) { refuse_format(file, "XDMF"); }
std::vector<OutputFile> stage_xdmf(const FileContext& file, const MeshData&, const WriteOptions&) {
  refuse_format(file, "XDMF");
}
Paths list_xdmf_files(const FileContext& file, Access) { refuse_format(file, "XDMF"); }
#endif

}  // namespace tetrefine::io
