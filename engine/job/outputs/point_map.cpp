#include <algorithm>
#include <cmath>
#include <iterator>
#include <set>

#include <fmt/compile.h>

#include "engine/job/outputs/csv.hpp"
#include "engine/job/outputs/outputs.hpp"

namespace tetrefine::job {
namespace {

constexpr std::size_t bytes_a_write = std::size_t{1} << 20;

/// Scripts look columns up by name, so no label may take one that is in use.
std::string header_line(const std::vector<io::Labels>& labels) {
  std::string line = "point,vertex,node,status,distance";
  std::set<std::string> taken{"point", "vertex", "node", "status", "distance"};
  for (const io::Labels& column : labels) {
    const std::string wanted = column.name.empty() ? "label" : column.name;
    std::string name = wanted;
    for (int copy = 2; !taken.insert(name).second; ++copy)
      name = fmt::format("{}_{}", wanted, copy);
    line += ',' + csv_text(name);
  }
  return line + '\n';
}

/// With the fewest digits that read back as the value that the file holds.
std::string as_text(double value, std::optional<StoredType> type) {
  if (std::isnan(value)) return "nan";
  const auto single = static_cast<float>(value);
  return type == StoredType::float32 && single == value ? fmt::to_string(single)
                                                        : fmt::to_string(value);
}

std::string as_text(std::int64_t value, std::optional<StoredType> type) {
  return type == StoredType::uint64 ? fmt::to_string(static_cast<std::uint64_t>(value))
                                    : fmt::to_string(value);
}

io::Labels column_of_component(const Field& field, int component) {
  io::Labels column{field.width == 1 ? field.name : fmt::format("{}_{}", field.name, component)};
  std::visit(
      [&](const auto& values) {
        for (std::size_t i = component; i < values.size(); i += field.width) {
          column.values.push_back(as_text(values[i], field.stored_as));
        }
      },
      field.values);
  return column;
}

}  // namespace

std::vector<io::Labels> columns_to_repeat(const io::PointCloud& cloud) {
  std::vector<io::Labels> columns = cloud.labels;
  for (const Field& field : cloud.fields) {
    if (std::ranges::count(cloud.labels, field.name, &io::Labels::name) > 0) continue;
    for (int component = 0; component < field.width; ++component) {
      columns.push_back(column_of_component(field, component));
    }
  }
  return columns;
}

io::OutputFile stage_point_map(const Job& job, const MeshData& mesh,
                               const std::vector<PointReceipt>& receipts,
                               const std::vector<io::Labels>& labels) {
  io::OutputFile file(*job.point_map);
  file.write(header_line(labels));

  std::optional<io::NodeNumbers> in_output;
  if (!job.outputs.empty()) in_output.emplace(job.outputs.front(), mesh);
  const auto node_of = [&](Index vertex) -> std::int64_t {
    if (in_output) return in_output->of(vertex);
    return mesh.vertex_numbers.empty() ? vertex : mesh.vertex_numbers[vertex];
  };

  fmt::memory_buffer rows;
  for (std::size_t point = 0; point < receipts.size(); ++point) {
    const auto& [vertex, status, distance] = receipts[point];
    const bool has_vertex = vertex != no_index;
    // The distance is given the fewest digits that read back as the same double.
    fmt::format_to(std::back_inserter(rows), FMT_COMPILE("{},{},{},{},{}"), point,
                   has_vertex ? std::int64_t{vertex} : -1, has_vertex ? node_of(vertex) : -1,
                   name_of(status), distance);
    for (const io::Labels& column : labels) {
      rows.push_back(',');
      rows.append(csv_text(column.values[point]));
    }
    rows.push_back('\n');
    if (rows.size() >= bytes_a_write || point + 1 == receipts.size()) {
      file.write({rows.data(), rows.size()});
      rows.clear();
    }
  }
  return file;
}

}  // namespace tetrefine::job
