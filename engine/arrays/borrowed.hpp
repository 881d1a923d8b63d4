#pragma once

// The caller's arrays on their way to the kernels.

#include <optional>

#include "engine/arrays/matrix_copy.hpp"
#include "kernels/measure/measure.hpp"
#include "kernels/mesh/attributes.hpp"
#include "tetrefine/remesh.hpp"

namespace tetrefine::BACKEND {

/// A copy of a matrix, row after row. `T` is a number, or `Point` for three columns.
template <class T>
[[nodiscard]] Buffer<T> copy_in(Device& device, const MatrixView& view, const std::string& name) {
  check_address(device, view, name);
  Buffer<T> copy(device, view.rows * view.columns / detail::RowOf<T>::size);
  copy_entries(device, view, {copy.data(), view.rows, view.columns, own_location}, name);
  return copy;
}

/// The matrix itself if kernels can read it as it is, or else a copy.
template <class T>
class Borrowed {
 public:
  Borrowed() = default;
  explicit Borrowed(Buffer<T> copy) : copy_(std::move(copy)), view_(copy_.view()) {}

  Borrowed(Device& device, const MatrixView& view, const std::string& name) {
    using Row = detail::RowOf<T>;
    if (view.location == own_location && view.scalar == scalar_of<typename Row::Entry> &&
        detail::is_dense(view)) {
      check_address(device, view, name);
      view_ = {static_cast<const T*>(view.data), view.rows * view.columns / Row::size};
    } else {
      *this = Borrowed(copy_in<T>(device, view, name));
    }
  }

  [[nodiscard]] Span<const T> view() const { return view_; }

 private:
  Buffer<T> copy_;
  Span<const T> view_;
};

/// A copy as doubles or as 64-bit integers, with one row for each of `count` items.
[[nodiscard]] DeviceField copy_field(Device& device, const MatrixView& values, size_t count,
                                     const char* items, const std::string& name);

/// One byte for each of `count` items, which is 0 where the caller's mark is.
[[nodiscard]] Borrowed<Byte> borrow_marks(Device& device, const MatrixView& marks, size_t count,
                                          const char* items, const std::string& name);

/// The marks of `pins.vertices`, if it has any.
[[nodiscard]] Borrowed<Byte> borrow_pins(DeviceMesh& mesh, const Pins& pins);

/// Checks a caller's points, and the distance that they are to snap by.
[[nodiscard]] Borrowed<Point> borrow_points(Device& device, const MatrixView& points,
                                            std::optional<double> snap_distance = {});

/// The same for a step, which must copy points that are a view of the mesh that it changes.
[[nodiscard]] Borrowed<Point> borrow_points(DeviceMesh& mesh, const MatrixView& points,
                                            std::optional<double> snap_distance = {});

/// Throws `InvalidInput`, with `name_of(i)`, for the first point that the predicates cannot take.
void check_coordinates(Device& device, Span<const Point> points,
                       const std::function<std::string(Index)>& name_of);

/// A target that has been checked.
class BorrowedTarget {
 public:
  BorrowedTarget(DeviceMesh& mesh, const SizeTarget& target);

  [[nodiscard]] const SizeRequest& request() const { return request_; }

 private:
  Borrowed<Point> points_;
  Borrowed<double> vertex_sizes_;
  SizeRequest request_;
};

}  // namespace tetrefine::BACKEND
