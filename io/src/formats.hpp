#pragma once

#include "common/files/file_context.hpp"
#include "tetrefine/io.hpp"

/// The entry points of each format. io.cpp picks among them by extension.
namespace tetrefine::io {

/// What the `list_` functions give for `files_of`. The named file may be among them.
using Paths = std::vector<std::filesystem::path>;

[[nodiscard]] MeshData read_gmsh(const FileContext& file, const ReadOptions& options);
[[nodiscard]] std::vector<OutputFile> stage_gmsh(const FileContext& file, const MeshData& mesh,
                                                 const WriteOptions& options);

[[nodiscard]] MeshData read_medit(const FileContext& file, const ReadOptions& options);
[[nodiscard]] std::vector<OutputFile> stage_medit(const FileContext& file, const MeshData& mesh,
                                                  const WriteOptions& options);
[[nodiscard]] Paths list_medit_files(const FileContext& file, Access access);

[[nodiscard]] MeshData read_tetgen(const FileContext& file, const ReadOptions& options);
[[nodiscard]] std::vector<OutputFile> stage_tetgen(const FileContext& file, const MeshData& mesh,
                                                   const WriteOptions& options);
[[nodiscard]] Paths list_tetgen_files(const FileContext& file, Access access);
[[nodiscard]] PointCloud read_tetgen_points(const FileContext& file, const PointOptions& options);
/// Whether a .node file has its .ele beside it.
[[nodiscard]] bool has_tetgen_cells(const std::filesystem::path& path);

[[nodiscard]] MeshData read_abaqus(const FileContext& file, const ReadOptions& options);
[[nodiscard]] std::vector<OutputFile> stage_abaqus(const FileContext& file, const MeshData& mesh,
                                                   const WriteOptions& options);
[[nodiscard]] Paths list_abaqus_files(const FileContext& file, Access access);

[[nodiscard]] MeshData read_calculix_result(const FileContext& file, const ReadOptions& options);

[[nodiscard]] MeshData read_su2(const FileContext& file, const ReadOptions& options);
[[nodiscard]] std::vector<OutputFile> stage_su2(const FileContext& file, const MeshData& mesh,
                                                const WriteOptions& options);

[[nodiscard]] MeshData read_exodus(const FileContext& file, const ReadOptions& options);
[[nodiscard]] std::vector<OutputFile> stage_exodus(const FileContext& file, const MeshData& mesh,
                                                   const WriteOptions& options);

[[nodiscard]] MeshData read_cgns(const FileContext& file, const ReadOptions& options);
[[nodiscard]] std::vector<OutputFile> stage_cgns(const FileContext& file, const MeshData& mesh,
                                                 const WriteOptions& options);

[[nodiscard]] MeshData read_xdmf(const FileContext& file, const ReadOptions& options);
[[nodiscard]] std::vector<OutputFile> stage_xdmf(const FileContext& file, const MeshData& mesh,
                                                 const WriteOptions& options);
[[nodiscard]] Paths list_xdmf_files(const FileContext& file, Access access);

/// Each vertex's position in its first zone, or -1 if it is in none or is to be left out.
[[nodiscard]] std::vector<std::int64_t> positions_in_zones(const MeshData& mesh, bool drops_loose);

/// Each throws if this build lacks the format.
void require_exodus(const FileContext& file);
void require_cgns(const FileContext& file);
void require_xdmf(const FileContext& file);

[[nodiscard]] MeshData read_vtk_pieces(const FileContext& file, const ReadOptions& options);
[[nodiscard]] std::vector<OutputFile> stage_vtk_piece(const FileContext& file, const MeshData& mesh,
                                                      const WriteOptions& options);
[[nodiscard]] Paths list_vtk_pieces(const FileContext& file, Access access);
[[nodiscard]] PointCloud read_vtk_points(const FileContext& file, const PointOptions& options);
[[nodiscard]] MeshData read_vtk_xml(const FileContext& file, const ReadOptions& options);
[[nodiscard]] MeshData read_vtk_legacy(const FileContext& file, const ReadOptions& options);
[[nodiscard]] std::vector<OutputFile> stage_vtk_xml(const FileContext& file, const MeshData& mesh,
                                                    const WriteOptions& options);
[[nodiscard]] std::vector<OutputFile> stream_vtk_xml(const FileContext& file,
                                                     const MeshStream& stream,
                                                     const WriteOptions& options);
[[nodiscard]] std::vector<OutputFile> stage_vtk_legacy(const FileContext& file,
                                                       const MeshData& mesh,
                                                       const WriteOptions& options);

[[nodiscard]] PointCloud read_npy(const FileContext& file, const PointOptions& options);
[[nodiscard]] PointCloud read_ply(const FileContext& file, const PointOptions& options);
[[nodiscard]] PointCloud read_table(const FileContext& file, const PointOptions& options);

}  // namespace tetrefine::io
