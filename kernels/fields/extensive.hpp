#pragma once

// An extensive field follows a step as a density, since steps keep a density's integral.
//
// An element's value is spread over its size. A vertex's is spread over its share of the cells
// whose corners all have a value or, failing that, of such surface triangles. So a force on a face
// stays on that face. Other values, such as point loads, stay at their vertices.

#include "kernels/mesh/device_mesh.hpp"

namespace tetrefine::BACKEND {

/// Where a field of vertices is not 0. Its density tells that in its last
/// column: a new vertex is loaded if all its sources are, which leaves it their 1 but for rounding.
class Loads {
 public:
  explicit Loads(const DeviceField& field)
      : values_(std::get<DeviceField::Reals>(field.values).view()),
        width_(field.width),
        is_density_(field.is_density) {}

  [[nodiscard]] DEVICE bool are_at(Index vertex) const {
    if (is_density_) return values_[vertex * width_ + width_ - 1] > 1 - 0x1p-30;
    bool found = false;
    for (size_t k = 0; k < width_; ++k) found = found || values_[vertex * width_ + k] != 0;
    return found;
  }

  [[nodiscard]] DEVICE bool are_at_all(const Simplex& vertices) const {
    bool all = true;
    for (int k = 0; k < vertex_count_of(vertices); ++k) all = all && are_at(vertices[k]);
    return all;
  }

 private:
  Span<const double> values_;
  size_t width_;
  bool is_density_;
};

/// What it takes to bring an extensive field back after a step.
struct Spread {
  /// The field's items, and its position among their fields.
  int dimension;
  size_t field;
  /// The position of its density. On vertices that has one more column: 1 where there is a value.
  size_t density;
  /// For vertices, the dimension of what they are spread over, or 0.
  int support;
  /// Of each column's finite values.
  std::vector<double> sums;
};

/// Appends the density to the fields.
[[nodiscard]] Spread spread_out(DeviceMesh& mesh, int dimension, size_t field);

/// Writes the field from its density. The vertices must have `Label::parent`.
void gather_up(DeviceMesh& mesh, const Spread& spread);

}  // namespace tetrefine::BACKEND
