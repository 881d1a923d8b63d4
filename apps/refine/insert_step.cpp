#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "errors.hpp"
#include "point_map.hpp"
#include "steps.hpp"
#include "text.hpp"

namespace tetrefine::app {
namespace {

constexpr std::size_t most_points_named = 5;

std::string describe_point(const io::PointCloud& cloud, std::size_t point,
                           const PointReceipt& receipt) {
  const std::string place = cloud.lines.empty() ? fmt::format("point {}", point)
                                                : fmt::format("line {}", cloud.lines[point]);
  const std::string cause = receipt.status == PointStatus::outside
                                ? fmt::format("is {:.3g} outside the mesh", receipt.distance)
                                : "has no split that leaves every cell positive";
  const Point& position = cloud.points[point];
  return fmt::format("\n{}: ({}, {}, {}) {}", place, position.x, position.y, position.z, cause);
}

/// A line for each of the first few points that have no vertex, each after a line break.
std::string list_left_out(const io::PointCloud& cloud, const std::vector<PointReceipt>& receipts) {
  std::string list;
  std::size_t found = 0;
  for (std::size_t point = 0; point < receipts.size(); ++point) {
    if (receipts[point].vertex != no_index) continue;
    if (++found <= most_points_named) list += describe_point(cloud, point, receipts[point]);
  }
  if (found > most_points_named)
    list += fmt::format("\nand {} more", grouped(found - most_points_named));
  return list;
}

/// The next number of two digits that is clearly above a positive length.
double round_up(double length) {
  const double unit = std::pow(10.0, std::floor(std::log10(length)) - 1);
  return std::ceil(1.001 * length / unit) * unit;
}

std::string suggest_remedy(const std::vector<PointReceipt>& receipts) {
  double farthest = 0;
  for (const PointReceipt& receipt : receipts) {
    if (receipt.status == PointStatus::outside) farthest = std::max(farthest, receipt.distance);
  }
  if (farthest == 0) return "Use a larger --snap to merge them, or --outside skip to go without.";
  return fmt::format(
      "Use --snap {:g} to move points that far onto the mesh, or --outside skip to go without.",
      round_up(farthest));
}

void handle_left_out(Workspace& workspace, std::size_t count) {
  const Options& options = workspace.options;
  const std::vector<PointReceipt>& receipts = workspace.outcome.insertion->receipts;
  const std::string message = fmt::format("{}: {} of {} {}:{}", options.insert->string(),
                                          grouped(count), counted(receipts.size(), "point"),
                                          options.skip_outside ? "skipped" : "cannot be inserted",
                                          list_left_out(workspace.cloud, receipts));
  if (options.skip_outside) {
    workspace.console.warn(message);
    return;
  }
  if (options.point_map) stage_point_map(options, workspace.mesh.to_host(), receipts).commit();
  throw InvalidInput(message + "\n" + suggest_remedy(receipts));
}

}  // namespace

void insert_points(Workspace& workspace) {
  const Options& options = workspace.options;
  const InsertResult result = workspace.run_step("insert", [&](const StepOptions& shared) {
    return naming_in_errors(*options.insert, [&] {
      return workspace.mesh.insert(workspace.cloud.points, {shared, options.snap});
    });
  });
  workspace.outcome.insertion = {result.receipts.to_host(), result.status_counts};

  const auto left_out = result.count(PointStatus::outside) + result.count(PointStatus::failed);
  if (left_out > 0) handle_left_out(workspace, left_out);
}

}  // namespace tetrefine::app
