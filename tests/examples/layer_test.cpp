#include "layer.hpp"

#include <cmath>

#include <gtest/gtest.h>

namespace layer {
namespace {

using tetrefine::Backend;

class Layer : public testing::TestWithParam<Backend> {};

INSTANTIATE_TEST_SUITE_P(, Layer, testing::Values(Backend::cpu, Backend::cuda),
                         [](const auto& test) {
                           return test.param == Backend::cpu ? "cpu" : "cuda";
                         });

TEST_P(Layer, StretchedCellsGiveLessErrorForTheSameVertices) {
  if (const auto reason = why_unavailable(GetParam())) GTEST_SKIP() << "No GPU: " << *reason;
  const tetrefine::Context context({.backend = GetParam()});
  const auto validate = [](const Figures&, const tetrefine::Mesh& mesh) { mesh.validate(); };
  const auto solve = [&](bool isotropic) {
    return solve_adaptively(context, {.vertices = 1000, .steps = 5, .isotropic = isotropic},
                            validate);
  };
  const auto stretched = solve(false);
  const auto isotropic = solve(true);

  ASSERT_EQ(stretched.size(), 6U);
  const Figures& best = stretched.back();
  const Figures& plain = isotropic.back();
  EXPECT_NEAR(static_cast<double>(best.vertices), 1000, 500);
  EXPECT_LT(best.energy_error, stretched.front().energy_error / 2);

  // The energy error falls like the size, and the L2 error like its square.
  const double finer =
      std::cbrt(static_cast<double>(best.vertices) / static_cast<double>(plain.vertices));
  EXPECT_LT(best.energy_error * finer, plain.energy_error / 1.5);
  EXPECT_LT(best.l2_error * finer * finer, plain.l2_error / 3);
}

}  // namespace
}  // namespace layer
