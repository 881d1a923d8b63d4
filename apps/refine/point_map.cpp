#include "point_map.hpp"

#include <cstdint>
#include <iterator>
#include <optional>

#include <fmt/compile.h>
#include <fmt/format.h>

#include "tetrefine/io.hpp"

namespace tetrefine::app {
namespace {

constexpr std::size_t bytes_a_write = std::size_t{1} << 20;

}  // namespace

io::OutputFile stage_point_map(const Options& options, const MeshData& mesh,
                               const std::vector<PointReceipt>& receipts) {
  io::OutputFile file(*options.point_map);
  file.write("point,vertex,node,status,distance\n");

  std::optional<io::NodeNumbers> in_output;
  if (!options.outputs.empty()) in_output.emplace(options.outputs.front(), mesh);
  const auto node_of = [&](Index vertex) -> std::int64_t {
    if (in_output) return in_output->of(vertex);
    return mesh.vertex_numbers.empty() ? vertex : mesh.vertex_numbers[vertex];
  };

  fmt::memory_buffer rows;
  for (std::size_t point = 0; point < receipts.size(); ++point) {
    const auto& [vertex, status, distance] = receipts[point];
    const bool has_vertex = vertex != no_index;
    // The distance is given the fewest digits that read back as the same double.
    fmt::format_to(std::back_inserter(rows), FMT_COMPILE("{},{},{},{},{}\n"), point,
                   has_vertex ? std::int64_t{vertex} : -1, has_vertex ? node_of(vertex) : -1,
                   name_of(status), distance);
    if (rows.size() >= bytes_a_write || point + 1 == receipts.size()) {
      file.write({rows.data(), rows.size()});
      rows.clear();
    }
  }
  return file;
}

}  // namespace tetrefine::app
