#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tetrefine/mesh_data.hpp"
#include "tetrefine/output_file.hpp"

/// Mesh and point files. A file's format is that of its extension, in any letter case.
/// Failures are thrown as `Error` or `InvalidInput`, and name the file, the place and the cause.
namespace tetrefine::io {

/// Receives one sentence for each thing that is left out or changed.
using WarningHandler = std::function<void(const std::string&)>;

struct ReadOptions {
  /// Drop the nodes on the edges of second-order elements.
  bool linear = false;
  /// Drop hexahedra, prisms and pyramids, which are refused otherwise.
  bool tets_only = false;
  /// The cell field that holds the regions, in place of those that the file gives. Its values must
  /// be whole numbers of 32 bits.
  std::optional<std::string> region_field;
  WarningHandler on_warning;
};

[[nodiscard]] MeshData read_mesh(const std::filesystem::path& path,
                                 const ReadOptions& options = {});

struct WriteOptions {
  WarningHandler on_warning;
};

/// Writes the file whole or not at all: on failure, a file of that name is untouched.
void write_mesh(const std::filesystem::path& path, const MeshData& mesh,
                const WriteOptions& options = {});

/// Writes as `write_mesh` does but commits nothing, so that several outputs can appear together.
[[nodiscard]] std::vector<OutputFile> stage_mesh(const std::filesystem::path& path,
                                                 const MeshData& mesh,
                                                 const WriteOptions& options = {});

/// Throws what `write_mesh` would for an unknown format or a folder that cannot be written.
void check_mesh_output(const std::filesystem::path& path);

/// The numbers that `write_mesh` gives the vertices in a file of this name.
class NodeNumbers {
 public:
  /// The mesh must outlive this.
  NodeNumbers(const std::filesystem::path& path, const MeshData& mesh);

  [[nodiscard]] std::int64_t of(Index vertex) const;

 private:
  const std::vector<std::int64_t>& given_;
  bool format_has_numbers_;
};

struct PointCloud {
  std::vector<Point> points;
  /// The other numeric columns, or vertex properties.
  std::vector<Field> fields;
  /// The line of each point in a table, for messages. Empty for other files.
  std::vector<std::int64_t> lines;
};

struct PointOptions {
  WarningHandler on_warning;
};

/// Whether the extension is one that `read_points` takes.
[[nodiscard]] bool is_point_file(const std::filesystem::path& path);

[[nodiscard]] PointCloud read_points(const std::filesystem::path& path,
                                     const PointOptions& options = {});

}  // namespace tetrefine::io
