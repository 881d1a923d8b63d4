#pragma once

// The whole as it was. Its cells stay on the ranks that had them, and answer for vertices that are
// made or moved anywhere. So values do not blur or drift from pass to pass.

#include "kernels/geometry/box.hpp"
#include "mpi/parts/distribution.hpp"

namespace tetrefine::mpi {

/// For each vertex, a number that all of its body have, on any rank.
[[nodiscard]] std::vector<std::int64_t> label_bodies(const Distribution& mesh);

class Background {
 public:
  Background(const Distribution& mesh, const std::vector<std::int64_t>& bodies);

  /// For these vertices, which are at these points. One outside its body takes the nearest point.
  [[nodiscard]] Resampling locate(const std::vector<Index>& vertices,
                                  const std::vector<detail::Locator::Sought>& points) const;

 private:
  struct Answer {
    detail::Locator::Found found;
    int rank = 0;
  };

  /// Asks the ranks that are within reach of each point that has no answer yet.
  void ask(const std::vector<detail::Locator::Sought>& points, double reach,
           std::vector<Answer>& answers) const;

  Ranks& ranks_;
  std::unique_ptr<detail::Locator> locator_;
  /// One for each rank.
  std::vector<cpu::Box> boxes_;
  double diagonal_;
  std::size_t vertex_count_;
};

}  // namespace tetrefine::mpi
