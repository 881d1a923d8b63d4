#pragma once

// What a size does between the vertices.
//
// If it changes by at most `gentle_slope` of the distance, a cell whose edges meet it is nowhere
// more than twice as long as it. So the mesh is sampled once, and only where a sample shows a
// steeper slope, or a jump, need cells be searched.

#include <optional>

#include "kernels/measure/size_function.hpp"
#include "kernels/mesh/peers.hpp"

namespace tetrefine::BACKEND {

class SizeSurvey {
 public:
  /// The size must be valid at the vertices. With `peers` it is that of the whole, and the cells of
  /// its seeds mean nothing.
  SizeSurvey(Device& device, const SizeFunction& function, detail::Peers* peers = nullptr);

  /// The side of a cube of the mesh's volume.
  [[nodiscard]] double width() const { return width_; }
  [[nodiscard]] bool is_steep() const { return !seeds_.empty(); }

  /// A place where the size tends to 0, if one is found. The mesh must not have changed.
  [[nodiscard]] std::optional<Point> find_zero(const SizeFunction& function) const;

  /// For each of the cells, the longest that its inside allows it to be, or `any_size`. It passes
  /// over those that are flagged in `skipped`, unless that is empty.
  [[nodiscard]] Buffer<double> limits(const SizeFunction& function, const CellSet& cells,
                                      Span<const Byte> skipped = {}) const;

  /// The lower of two samples that lie close together.
  struct Sample {
    Point position;
    double size;
    Four<double> weights;
    /// As wide as the rest, so that no padding is downloaded.
    Word cell;
  };

  /// The samples on steep slopes.
  [[nodiscard]] Span<const Sample> seeds() const { return seeds_.view(); }

  /// Takes the samples anew, and keeps those that matter.
  void sample(const SizeFunction& function);

 private:
  Device* device_;
  detail::Peers* peers_;
  double width_ = 0;
  /// Of a grid with as many points as there are samples. Those of a pair are this far apart.
  double spacing_ = 0;
  /// The lowest of the samples from which the size could fall to 0.
  Buffer<Sample> falls_;
  Buffer<Sample> seeds_;
  BoxTree seed_tree_;
  double least_seed_ = 0;
};

}  // namespace tetrefine::BACKEND
