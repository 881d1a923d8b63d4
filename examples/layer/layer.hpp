#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include <tetrefine/tetrefine.hpp>

namespace layer {

struct Settings {
  /// Each step doubles the vertices, until there are about this many.
  std::size_t vertices = 10'000;
  std::size_t steps = 6;
  /// Forbids stretched cells.
  bool isotropic = false;
};

/// What came of solving on one mesh.
struct Figures {
  std::size_t vertices = 0;
  std::size_t cells = 0;
  /// Against the exact solution.
  double energy_error = 0;
  double l2_error = 0;
  /// Of conjugate gradients, from the previous step's solution.
  std::size_t iterations = 0;
};

/// Sees each step, and its mesh with the field `u`.
using Observer = std::function<void(const Figures&, const tetrefine::Mesh&)>;

/// Solves on a uniform mesh, and then `steps` times on a mesh adapted to the last solution.
std::vector<Figures> solve_adaptively(const tetrefine::Context& context, const Settings& settings,
                                      const Observer& observe = {});

}  // namespace layer
