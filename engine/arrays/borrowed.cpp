#include "engine/arrays/borrowed.hpp"

#include "engine/arrays/check_data.hpp"
#include "kernels/device/words.hpp"

namespace tetrefine::BACKEND {
namespace {

void check_positive(double value, const char* what) {
  if (value > 0 && value < infinity) return;
  throw InvalidInput(what + (" is " + in_words(value)) + ", but must be positive and finite");
}

bool is_view_of(const DeviceMesh& mesh, const void* address) {
  const auto holds = [&](const auto& buffer) {
    return reinterpret_cast<std::uintptr_t>(address) -
               reinterpret_cast<std::uintptr_t>(buffer.data()) <
           buffer.bytes();
  };
  bool found = holds(mesh.points);
  for (const Attributes* attributes : {&mesh.vertex_attributes, &mesh.cell_attributes}) {
    for (const DeviceField& field : attributes->fields())
      found = found || std::visit(holds, field.values);
  }
  return found;
}

Borrowed<double> borrow_vertex_sizes(DeviceMesh& mesh, const MatrixView& sizes) {
  if (sizes.empty()) return {};
  return {mesh.device, detail::as_column(sizes, mesh.points.size(), "vertices", "the sizes"),
          "the sizes"};
}

}  // namespace

DeviceField copy_field(Device& device, const MatrixView& values, size_t count, const char* items,
                       const std::string& name) {
  const MatrixView rows = detail::with_rows(values, count, items, name);
  if (rows.columns > max_field_width) {
    throw InvalidInput(name + ": a row can hold " + std::to_string(max_field_width) +
                       " values at most");
  }
  const auto width = static_cast<Index>(rows.columns);
  if (detail::is_real(rows.scalar)) return {{}, width, copy_in<double>(device, rows, name)};
  return {{}, width, copy_in<std::int64_t>(device, rows, name)};
}

Borrowed<Byte> borrow_marks(Device& device, const MatrixView& marks, size_t count,
                            const char* items, const std::string& name) {
  const MatrixView column = detail::as_column(marks, count, items, name);
  if (column.scalar == Scalar::uint8) return {device, column, name};
  const Borrowed<double> numbers(device, column, name);
  const Span<const double> values = numbers.view();
  const Index stray =
      find_first(device, "validate", count, [=] DEVICE(Index i) { return values[i] != values[i]; });
  if (stray != no_index) throw InvalidInput(name + ": row " + std::to_string(stray) + " is NaN");
  return Borrowed(
      tabulate<Byte>(device, "convert", count, [=] DEVICE(Index i) { return values[i] != 0; }));
}

Borrowed<Byte> borrow_pins(DeviceMesh& mesh, const Pins& pins) {
  if (pins.vertices.empty()) return {};
  return borrow_marks(mesh.device, pins.vertices, mesh.points.size(), "vertices", "the pins");
}

Borrowed<Point> borrow_points(Device& device, const MatrixView& points,
                              std::optional<double> snap_distance) {
  if (snap_distance && !(*snap_distance >= 0 && *snap_distance < infinity)) {
    throw InvalidInput("the snap distance must be finite and not negative");
  }
  const MatrixView rows = detail::with_columns(points, 3, "the points");
  detail::check_count(rows.rows, "points");
  Borrowed<Point> borrowed(device, rows, "the points");
  check_coordinates(device, borrowed.view(), [](Index i) { return "point " + std::to_string(i); });
  return borrowed;
}

Borrowed<Point> borrow_points(DeviceMesh& mesh, const MatrixView& points,
                              std::optional<double> snap_distance) {
  Borrowed<Point> borrowed = borrow_points(mesh.device, points, snap_distance);
  if (!is_view_of(mesh, borrowed.view().data())) return borrowed;
  return Borrowed(copy_of(mesh.device, borrowed.view()));
}

void check_coordinates(Device& device, Span<const Point> points,
                       const std::function<std::string(Index)>& name_of) {
  if (points.empty()) return;
  const Index stray = find_first(device, "validate", points.size(),
                                 [=] DEVICE(Index i) { return !is_in_range(points[i]); });
  if (stray == no_index) return;
  Point point{};
  device.download(&point, points.data() + stray, sizeof(point));
  throw InvalidInput(name_of(stray) + " is at " + in_words(point) +
                     ", but coordinates must be finite and at most " + in_words(max_coordinate) +
                     " in magnitude");
}

BorrowedTarget::BorrowedTarget(DeviceMesh& mesh, const SizeTarget& target)
    : points_(borrow_points(mesh, target.points)),
      vertex_sizes_(borrow_vertex_sizes(mesh, target.vertex_sizes)),
      request_{target, points_.view(), vertex_sizes_.view()} {
  if (target.max_volume) check_positive(*target.max_volume, "the largest volume");
  if (target.points.empty()) return;
  check_positive(target.size_at_points, "the size at the points");
  if (target.grade != 0) check_positive(target.grade, "the grade");
}

}  // namespace tetrefine::BACKEND
