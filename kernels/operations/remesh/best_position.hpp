#pragma once

// The place where a vertex gives its cells the best least shape.
//
// The least of several functions has kinks, at which a gradient method stalls. So this minimises
// the sum of the shapes to the power -8, which is smooth and which the worst few dominate, by
// Gauss-Newton steps, and keeps the position at which the least shape was best.

#include "kernels/operations/remesh/proposals.hpp"
#include "kernels/operations/remesh/sliding.hpp"

namespace tetrefine::BACKEND {

/// The item with the highest score, and among equals the first.
struct Best {
  double score = -infinity;
  Word item = no_index;

  DEVICE void add(const Best& other) {
    if (other.score > score || (other.score == score && other.item < item)) *this = other;
  }
};

/// One team's search. Each lane has its share of the cells, and all take the same steps.
class PositionSearch {
 public:
  /// `cells` has space for those of the star.
  DEVICE PositionSearch(const Team& team, const MeshView& mesh, const MeasureView& measure,
                        const Star& star, const Leeway& leeway, Simplex* cells)
      : team_(team),
        mesh_(mesh),
        measure_(measure),
        cells_(cells),
        count_(star.size()),
        leeway_(leeway),
        position_(mesh.points[star.vertex()]),
        best_position_(position_) {
    // A lane reads only the cells that it has written.
    const auto extent = reduce_by<Extent>(team, count_, [&](Index k) {
      cells[k] = star.vertices_of(mesh, k);
      const Triangle t = base(k);
      return Extent{(t.a - position_) + (t.b - position_) + (t.c - position_),
                    squared_distance(t.a, position_)};
    });
    reach_ = sqrt(extent.nearest);
    try_position(position_);
    try_position(position_ + leeway_((1.0 / (3 * count_)) * extent.sum));
    if (best_least_ < 0.01) leave_flat_cell();
    for (int steps = 0; steps < 8 && cost_ < infinity && descend(); ++steps) {
    }
  }

  [[nodiscard]] DEVICE const Point& best() const { return best_position_; }

 private:
  struct Extent {
    Point sum{};
    double nearest = infinity;

    DEVICE void add(const Extent& other) {
      *this = {sum + other.sum, std::min(nearest, other.nearest)};
    }
  };

  struct Score {
    double cost = 0;
    double least = 1;

    DEVICE void add(const Score& other) {
      *this = {cost + other.cost, std::min(least, other.least)};
    }
  };

  /// The gradient, and the diagonal and the other entries of a symmetric matrix.
  struct NewtonSystem {
    Point gradient{};
    Point diagonal{};
    Point mixed{};

    DEVICE void add(const NewtonSystem& other) {
      *this = {gradient + other.gradient, diagonal + other.diagonal, mixed + other.mixed};
    }
  };

  DEVICE static double weight_of(double shape) {
    const double square = 1 / (shape * shape);
    return (square * square) * (square * square);
  }

  [[nodiscard]] DEVICE Triangle base(Index k) const {
    return mesh_.triangle({cells_[k][1], cells_[k][2], cells_[k][3], no_index});
  }

  [[nodiscard]] DEVICE MeasuredCell cell_at(Index k, const Point& position) const {
    return measure_.cell(cells_[k]).with(0, position);
  }

  /// Goes there if that lowers the cost.
  DEVICE bool try_position(const Point& position) {
    // Once one cell alone rules the position out, the rest cannot change the verdict.
    bool is_hopeless = false;
    const auto [cost, least] = reduce_by<Score>(team_, count_, [&](Index k) {
      if (is_hopeless) return Score{};
      const double value = cell_at(k, position).shape();
      const Score score{weight_of(std::max(value, +least_new_shape)), value};
      is_hopeless = value < least_new_shape || (score.cost >= cost_ && value <= best_least_);
      return score;
    });
    if (least < least_new_shape) return false;
    if (least > best_least_) {
      best_least_ = least;
      best_position_ = position;
    }
    if (cost >= cost_) return false;
    cost_ = cost;
    position_ = position;
    return true;
  }

  /// Newton's steps are as short as the worst cell is flat, so first lift the vertex off its base.
  DEVICE void leave_flat_cell() {
    const Point start = position_;
    const auto flattest = reduce_by<Best>(team_, count_, [&](Index k) {
      return Best{-cell_at(k, start).shape(), k};
    });
    team_.sync();
    const Point inward = -1.0 * normal(base(static_cast<Index>(flattest.item)));
    Point step = leeway_((reach_ / length(inward)) * inward);
    for (int tries = 0; tries < 6; ++tries) {
      step = 0.25 * step;
      try_position(start + step);
    }
  }

  /// In units of `reach_`, so that no scale overflows.
  [[nodiscard]] DEVICE Point newton_step() const {
    const double unit = 1 / reach_;
    const double share = 1 / cost_;
    const auto [gradient, diagonal, mixed] = reduce_by<NewtonSystem>(team_, count_, [&](Index k) {
      const ShapeSlope slope = cell_at(k, position_).slope(unit);
      const double weight = share * weight_of(std::max(slope.shape, +least_new_shape));
      const double bend = slope.curvature;
      const Point g = leeway_(slope.gradient);
      return NewtonSystem{
          weight * g, (9 * weight) * Point{g.x * g.x + bend, g.y * g.y + bend, g.z * g.z + bend},
          (9 * weight) * Point{g.y * g.z, g.z * g.x, g.x * g.y}};
    });
    const Point rows[3] = {{diagonal.x, mixed.z, mixed.y},
                           {mixed.z, diagonal.y, mixed.x},
                           {mixed.y, mixed.x, diagonal.z}};
    const Point solved{dot(gradient, cross(rows[1], rows[2])),
                       dot(gradient, cross(rows[2], rows[0])),
                       dot(gradient, cross(rows[0], rows[1]))};
    return leeway_((1 / dot(rows[0], cross(rows[1], rows[2]))) * solved);
  }

  /// Returns whether it is worth going on.
  DEVICE bool descend() {
    const Point start = position_;
    const double old_cost = cost_;
    Point step = reach_ * newton_step();
    if (try_position(start + step)) {
      for (int tries = 0; tries < 6 && try_position(start + 2 * step); ++tries) step = 2 * step;
    } else {
      for (int tries = 0; tries < 3 && !try_position(start + 0.5 * step); ++tries)
        step = 0.5 * step;
    }
    return cost_ < 0.98 * old_cost;
  }

  const Team& team_;
  const MeshView& mesh_;
  const MeasureView& measure_;
  const Simplex* cells_;
  Index count_;
  Leeway leeway_;
  /// About the length of the shortest edge.
  double reach_ = infinity;
  Point position_;
  double cost_ = infinity;
  Point best_position_;
  double best_least_ = 0;
};

}  // namespace tetrefine::BACKEND
