#pragma once

// Between the host, where ranks talk, and a context's memory.

#include "engine/arrays/matrix_shape.hpp"
#include "engine/part.hpp"

namespace tetrefine::mpi {

using detail::on_host;

[[nodiscard]] inline std::vector<Point> points_on_host(const Context& context,
                                                       const MatrixView& view) {
  std::vector<Point> points = detail::host_vector<Point>(view.rows);
  if (!points.empty()) context.copy(view, MatrixSpan(points.data(), view.rows));
  return points;
}

/// In the context's turn.
template <class T>
[[nodiscard]] Array<T> in_context(const Context& context, const std::vector<T>& values) {
  return detail::Maker::make<Array<T>>(
      detail::Access::backend_of(context).upload(std::as_bytes(std::span(values))));
}

inline void add_to(Summary& total, const Summary& more) {
  if (more.count == 0) return;
  const Summary& first = total.count == 0 ? more : total;
  total = {total.count + more.count, total.sum + more.sum, std::min(first.min, more.min),
           std::max(first.max, more.max)};
}

}  // namespace tetrefine::mpi
