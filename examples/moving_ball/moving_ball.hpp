#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include <tetrefine/tetrefine.hpp>

namespace moving_ball {

inline constexpr int step_count = 50;

/// The mesh at the end of a step.
struct Figures {
  std::size_t cells = 0;
  /// The share of the edges that are within a factor of sqrt(2) of the size.
  double unit_edges = 0;
  double least_quality = 0;
  double mean_quality = 0;
  /// The density's integral, and its bounds.
  double mass = 0;
  double least_density = 0;
  double greatest_density = 0;
};

using Report = std::function<void(int step, const Figures&, const tetrefine::Mesh&)>;

/// Takes a ball of fine cells once round the unit cube. The cell field "density" starts as 2 in
/// the half x < 0.5 and 1 in the other, and then only follows the mesh.
std::vector<Figures> run(const tetrefine::Context& context, const Report& report = {});

}  // namespace moving_ball
