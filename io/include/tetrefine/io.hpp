#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tetrefine/errors.hpp"
#include "tetrefine/mesh_data.hpp"
#include "tetrefine/mesh_stream.hpp"
#include "tetrefine/output_file.hpp"

/// Mesh and point files. A file's format is that of its extension, in any letter case.
/// Failures are thrown as `Error` or `InvalidInput`, and name the file, the place and the cause.
namespace tetrefine::io {

/// Receives one sentence for each thing that is left out or changed.
using WarningHandler = std::function<void(const Message&)>;

struct ReadOptions {
  /// Drop all nodes of elements but their corners.
  bool linear = false;
  /// Drop what would be `MeshData::others`, and shapes such as polyhedra, which are refused
  /// otherwise.
  bool tets_only = false;
  /// The cell field that holds the regions, in place of those that the file gives. Its values must
  /// be whole numbers of 32 bits.
  std::optional<std::string> region_field;
  WarningHandler on_warning;
  /// Point fields whose sum `linear` is to keep, beside those that the file records as extensive.
  std::vector<std::string> extensive;
  /// Leave out the materials, supports, loads and steps of an .inp file.
  bool mesh_only = false;
  /// Of the pieces of a .pvtu file, read only this share, which may be none.
  std::size_t share = 0;
  std::size_t shares = 1;
};

[[nodiscard]] MeshData read_mesh(const std::filesystem::path& path,
                                 const ReadOptions& options = {});

enum class GmshVersion { v2_2, v4_1 };

/// The version nearest to that of a Gmsh file, or nothing if the file is not one.
[[nodiscard]] std::optional<GmshVersion> gmsh_version_of(const std::filesystem::path& path);

/// An option that a format does not have is ignored.
struct WriteOptions {
  /// Write text instead of binary, in a format that has both.
  bool ascii = false;
  /// Compress a binary .vtu file.
  bool compress = false;
  GmshVersion gmsh_version = GmshVersion::v4_1;
  WarningHandler on_warning;
  /// The mesh is this one among the pieces of a .pvtu file, which all have the same tags and
  /// fields. NAME.pvtu is written with the first, and lists each as NAME_pieceN.vtu.
  int piece = 0;
  std::vector<int> pieces{0};
};

/// Writes the file whole or not at all: on failure, a file of that name is untouched. A mesh
/// of several files is committed as by `OutputFile::commit_all`.
/// @throws InvalidInput if it would replace a file that the mesh was read from but does not hold
///         whole, or spoil one that was neither named nor read.
void write_mesh(const std::filesystem::path& path, const MeshData& mesh,
                const WriteOptions& options = {});

/// Writes as `write_mesh` does but commits nothing, so that several outputs can appear together.
[[nodiscard]] std::vector<OutputFile> stage_mesh(const std::filesystem::path& path,
                                                 const MeshData& mesh,
                                                 const WriteOptions& options = {});

/// These take a `Mesh`. They give the same bytes as for `mesh.to_host()`, but write a .vtu file
/// while its vertices and cells are downloaded. No other thread may change the mesh meanwhile.
void write_mesh(const std::filesystem::path& path, MeshStream mesh,
                const WriteOptions& options = {});
[[nodiscard]] std::vector<OutputFile> stage_mesh(const std::filesystem::path& path, MeshStream mesh,
                                                 const WriteOptions& options = {});

/// Throws what `write_mesh` could for an unknown format, or for one of the mesh's files that cannot
/// be written.
void check_mesh_output(const std::filesystem::path& path);

/// Throws what `write_mesh` would for any mesh of this provenance: it lacks a part of a file that
/// it would replace, or a file that goes with the named one is in the way.
void check_replacement(const std::filesystem::path& path, const Provenance& provenance);

enum class Access { read, write };

/// The path itself, and then the other files that reading or writing it may use, whether they exist
/// or not: TetGen's set, Medit's solution, the pieces of a .pvtu and the includes of an Abaqus
/// deck. The last two are found by reading the file; if it is faulty, they are left out.
[[nodiscard]] std::vector<std::filesystem::path> files_of(const std::filesystem::path& path,
                                                          Access access);

/// The numbers that `write_mesh` gives the vertices in a file of this name.
class NodeNumbers {
 public:
  /// The mesh must outlive this.
  NodeNumbers(const std::filesystem::path& path, const MeshData& mesh);

  /// Within its zone, in a file that has several. -1 for a vertex that the file lacks.
  [[nodiscard]] std::int64_t of(Index vertex) const;

 private:
  /// Null unless the file keeps them.
  const std::vector<std::int64_t>* given_ = nullptr;
  /// Empty if they are those in the mesh.
  std::vector<std::int64_t> positions_;
  std::int64_t first_ = 0;
};

/// A column of text in a table.
struct Labels {
  std::string name;
  std::vector<std::string> values;

  friend bool operator==(const Labels&, const Labels&) = default;
};

struct PointCloud {
  std::vector<Point> points;
  /// The other numeric columns, or vertex properties.
  std::vector<Field> fields;
  std::vector<Labels> labels;
  /// The line of each point in a table, for messages. Empty for other files.
  std::vector<std::int64_t> lines;
};

struct PointOptions {
  /// The columns of a table that hold x, y and z, by their names or by their numbers from 1.
  /// If it is empty, they are found from the header or the contents.
  std::vector<std::string> columns;
  WarningHandler on_warning;
  /// Give every column of a table but the coordinates as a label, so that the numeric ones are
  /// there as they were written too.
  bool numbers_as_labels = false;
};

/// Whether the file holds points rather than a mesh. A .node file does unless it has its .ele.
[[nodiscard]] bool is_point_file(const std::filesystem::path& path);

[[nodiscard]] PointCloud read_points(const std::filesystem::path& path,
                                     const PointOptions& options = {});

}  // namespace tetrefine::io
