#pragma once

#include "common/file_context.hpp"
#include "tetrefine/io.hpp"

/// The entry points of each format. io.cpp picks among them by extension.
namespace tetrefine::io {

[[nodiscard]] MeshData read_gmsh(const FileContext& file, const ReadOptions& options);

[[nodiscard]] MeshData read_vtk_xml(const FileContext& file, const ReadOptions& options);
[[nodiscard]] MeshData read_vtk_legacy(const FileContext& file, const ReadOptions& options);
[[nodiscard]] std::vector<OutputFile> stage_vtk_xml(const FileContext& file, const MeshData& mesh,
                                                    const WriteOptions& options);
[[nodiscard]] std::vector<OutputFile> stage_vtk_legacy(const FileContext& file,
                                                       const MeshData& mesh,
                                                       const WriteOptions& options);
/// Throws if this build has no VTK.
void require_vtk(const FileContext& file);

[[nodiscard]] PointCloud read_ply(const FileContext& file, const PointOptions& options);
[[nodiscard]] PointCloud read_table(const FileContext& file, const PointOptions& options);

}  // namespace tetrefine::io
