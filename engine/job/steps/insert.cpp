// The step that inserts points, and what it tells of those that moved far or stayed out.

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <tuple>

#include "engine/job/common/errors.hpp"
#include "engine/job/common/words.hpp"
#include "engine/job/outputs/outputs.hpp"
#include "engine/job/steps/steps.hpp"

namespace tetrefine::job {
namespace {

/// Its vertex may be on another rank.
bool has_vertex(const PointReceipt& receipt) { return receipt.status < PointStatus::outside; }

/// The edge of a regular cell of the mean volume before the insertion.
double typical_edge(const Workspace& workspace) {
  const double volume = workspace.mesh.statistics().whole.volume.sum;
  const auto cells = static_cast<double>(workspace.report.steps.back().cells_before);
  return std::cbrt(6 * std::numbers::sqrt2 * volume / cells);
}

/// Single-precision coordinates can let points move farther than they would by default.
void warn_of_raised_snap(const Workspace& workspace, const Report::Points& points) {
  const double epsilon = workspace.inputs.coordinate_epsilon;
  if (epsilon < std::numeric_limits<float>::epsilon() || points.largest_move == 0) return;
  const auto& [low, high] = workspace.inputs.bounds;
  const double floor = epsilon * std::max({-low.x, -low.y, -low.z, high.x, high.y, high.z});
  const double usual = 1e-6 * typical_edge(workspace);
  if (floor <= usual || points.largest_move <= usual) return;

  const auto moved = std::ranges::count_if(points.receipts, [&](const PointReceipt& receipt) {
    return has_vertex(receipt) && receipt.distance > usual;
  });
  const std::string cause = fmt::format(
      "{} has single-precision coordinates, which raise the default snap distance to {:.3g}.\n"
      "That moved or merged {}, by up to {:.3g}. Use ",
      workspace.job.input.string(), floor, counted(moved, "point"), points.largest_move);
  workspace.job.on_warning({cause, "snap_distance", " to set a smaller one."});
}

/// Whether the point is in the hull of the corners, and so in a tetrahedron of some four.
bool is_among(const Point& point, const std::vector<Point>& corners) {
  const auto side = [&](const Point& a, const Point& b, const Point& c) {
    const auto from = [&](const Point& p) {
      return Point{p.x - point.x, p.y - point.y, p.z - point.z};
    };
    const auto [u, v, w] = std::array{from(a), from(b), from(c)};
    return u.x * (v.y * w.z - v.z * w.y) + u.y * (v.z * w.x - v.x * w.z) +
           u.z * (v.x * w.y - v.y * w.x);
  };
  const Point& a = corners[0];
  for (std::size_t i = 1; i < corners.size(); ++i) {
    for (std::size_t j = 1; j < i; ++j) {
      for (std::size_t k = 1; k < j; ++k) {
        const auto& [b, c, d] = std::tie(corners[i], corners[j], corners[k]);
        const auto [low, high] =
            std::minmax({side(b, c, d), side(a, d, c), side(a, b, d), side(a, c, b)});
        if ((low >= 0) != (high <= 0)) return true;
      }
    }
  }
  return false;
}

std::optional<CellShape> other_cell_at(const MeshData& mesh, const Point& point) {
  for (const OtherCells& block : mesh.others) {
    std::vector<Point> corners(block.corner_count());
    for (std::size_t cell = 0; cell < block.size() && block.dimension() == 3; ++cell) {
      for (std::size_t k = 0; k < corners.size(); ++k)
        corners[k] = mesh.vertices[block.elements.nodes[cell * block.nodes_per_cell + k]];
      if (is_among(point, corners)) return block.shape;
    }
  }
  return std::nullopt;
}

/// A line for each of the first few points that have no vertex, each after a line break.
std::string list_left_out(const Workspace& workspace, const std::vector<PointReceipt>& receipts) {
  const io::PointCloud& cloud = workspace.inputs.cloud;
  const bool has_frozen_parts = workspace.report.input.has_frozen_parts;
  const MeshData mesh = has_frozen_parts ? workspace.mesh.to_host() : MeshData();
  std::string list;
  std::size_t found = 0;
  for (std::size_t point = 0; point < receipts.size(); ++point) {
    const auto& [vertex, status, distance] = receipts[point];
    if (has_vertex(receipts[point]) || ++found > most_named) continue;
    const std::string place = cloud.lines.empty() ? fmt::format("point {}", point)
                                                  : fmt::format("line {}", cloud.lines[point]);
    std::string cause =
        status == PointStatus::outside ? fmt::format("is {:.3g} outside the mesh", distance)
        : has_frozen_parts ? "would split a frozen part, or leave a cell that is not positive"
                           : "has no split that leaves every cell positive";
    if (const std::optional<CellShape> shape = other_cell_at(mesh, cloud.points[point]);
        shape && status == PointStatus::outside)
      cause = fmt::format("lies in a {}, and only tetrahedra take points", name_of(*shape));
    list += fmt::format("\n{}: {} {}", place, spelled(cloud.points[point]), cause);
  }
  return list + and_more(found);
}

/// The next number of two digits that is clearly above a positive length.
double round_up(double length) {
  const double unit = std::pow(10.0, std::floor(std::log10(length)) - 1);
  return std::ceil(1.001 * length / unit) * unit;
}

/// How to get the points in. The words lead up to the other choice, which is to skip them.
Message suggest_remedy(const Workspace& workspace, const std::vector<PointReceipt>& receipts) {
  double farthest = 0;
  for (const PointReceipt& receipt : receipts) {
    if (receipt.status == PointStatus::outside) farthest = std::max(farthest, receipt.distance);
  }
  if (farthest == 0) return {"Use a larger ", "snap_distance", " to merge them, or "};
  if (farthest <= typical_edge(workspace)) {
    return {"Use ", "snap_distance",
            fmt::format(" {:g} to move points that far onto the mesh, or ", round_up(farthest))};
  }
  // Such a snap distance would merge every point with a vertex.
  const Bounds points = bounds_of(workspace.inputs.cloud.points);
  const Bounds& mesh = workspace.inputs.bounds;
  return fmt::format(
      "The points span {} to {},\nand the mesh {} to {}.\n"
      "Check their units, origin and order of axes, or use ",
      spelled(points.low), spelled(points.high), spelled(mesh.low), spelled(mesh.high));
}

void handle_left_out(const Workspace& workspace, std::size_t count) {
  const Job& job = workspace.job;
  const std::vector<PointReceipt>& receipts = workspace.report.points->receipts;
  const std::string message = fmt::format(
      "{}: {} of {} {}:{}", job.insert->string(), fmt::group_digits(count),
      counted(receipts.size(), "point"), job.skip_outside ? "skipped" : "cannot be inserted",
      list_left_out(workspace, receipts));
  if (job.skip_outside) return job.on_warning(message);
  if (job.point_map) {
    stage_point_map(job, workspace.mesh.to_host(), receipts, workspace.inputs.labels).commit();
  }
  fail<InvalidInput>({message + "\n", suggest_remedy(workspace, receipts), option("skip_outside"),
                      " to go without."});
}

}  // namespace

Report::Points summarize_points(const InsertResult& result) {
  Report::Points points{result.receipts.to_host(), result.status_counts};
  for (const PointReceipt& receipt : points.receipts) {
    if (has_vertex(receipt)) points.largest_move = std::max(points.largest_move, receipt.distance);
  }
  return points;
}

void renumber_receipts(Report& report, const Transfer& transfer) {
  if (!report.points) return;
  const std::vector<Index> old_to_new = transfer.vertex_map().to_host();
  for (PointReceipt& receipt : report.points->receipts) {
    if (receipt.vertex != no_index) receipt.vertex = old_to_new[receipt.vertex];
  }
}

void insert_points(Workspace& workspace) {
  const Job& job = workspace.job;
  const InsertResult result = workspace.run_step("insert", job.insertion, [&](const auto& options) {
    return blaming_file(
        *job.insert, [&] { return workspace.mesh.insert(workspace.inputs.cloud.points, options); });
  });
  const Report::Points& points = workspace.report.points.emplace(summarize_points(result));

  if (!job.insertion.snap_distance) warn_of_raised_snap(workspace, points);
  const auto left_out = result.count(PointStatus::outside) + result.count(PointStatus::failed);
  if (left_out > 0) handle_left_out(workspace, left_out);
  warn_if_over_max_cells(workspace);

  if (job.target.size_at_points == 0) return;
  const std::vector<Point> vertices = workspace.mesh.to_host().vertices;
  for (const PointReceipt& receipt : points.receipts) {
    if (receipt.vertex != no_index) workspace.inserted.push_back(vertices[receipt.vertex]);
  }
  workspace.inserted = workspace.team.gather(std::move(workspace.inserted));
}

}  // namespace tetrefine::job
