#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "problem.hpp"
#include "quadrature.hpp"
#include "series.hpp"
#include "solver.hpp"
#include "tetrefine/io.hpp"

namespace fichera {
namespace {

using tetrefine::Backend;
using tetrefine::Context;
using tetrefine::Mesh;

/// The p in error ~ cells^-p, fitted by least squares to the levels with at least so many cells.
double rate(const std::vector<Level>& levels, std::size_t from_cells) {
  double n = 0, x = 0, y = 0, xx = 0, xy = 0;
  for (const Level& level : levels) {
    if (level.cells < from_cells) continue;
    const double log_cells = std::log(level.cells);
    const double log_error = std::log(level.error);
    n += 1;
    x += log_cells;
    y += log_error;
    xx += log_cells * log_cells;
    xy += log_cells * log_error;
  }
  return (x * y - n * xy) / (n * xx - x * x);
}

class Fichera : public testing::TestWithParam<Backend> {
 protected:
  void SetUp() override {
    if (const auto reason = why_unavailable(GetParam())) GTEST_SKIP() << "No GPU: " << *reason;
  }

  static std::vector<Level> solve(const Settings& settings) {
    return solve_adaptively(Context({.backend = GetParam()}), settings);
  }
};

INSTANTIATE_TEST_SUITE_P(, Fichera, testing::Values(Backend::cpu, Backend::cuda),
                         [](const auto& test) {
                           return test.param == Backend::cpu ? "cpu" : "cuda";
                         });

TEST_P(Fichera, AdaptingGivesTheOptimalRateAndUniformRefinementDoesNot) {
  const auto adaptive = solve({.cells = 200'000});
  const auto uniform = solve({.cells = 100'000, .uniform = true});

  // Coarser meshes gain faster than the limit allows.
  EXPECT_NEAR(rate(adaptive, 30'000), 1.0 / 3, 0.03);
  EXPECT_NEAR(rate(uniform, 10'000), (2 * exponent + 1) / 6, 0.03);
  EXPECT_TRUE(std::ranges::any_of(adaptive, [&](const Level& level) {
    return level.cells < uniform.back().cells && level.error < uniform.back().error / 4;
  }));
  EXPECT_NEAR(adaptive.back().estimate / adaptive.back().error, 1, 0.2);
}

TEST_P(Fichera, TheProlongedSolutionSavesIterations) {
  std::size_t warm = 0;
  std::size_t cold = 0;
  for (const Level& level : solve({.cells = 20'000})) {
    warm += level.warm_iterations;
    cold += level.cold_iterations;
  }
  EXPECT_LT(warm, 0.8 * cold);
}

// On the cell 1 > x > y > z > 0, the energy density is homogeneous. So its integral follows from
// the one over the face x = 1, where it is smooth and symmetric in y and z.
TEST(FicheraQuadrature, MeasuresTheEnergyAtTheSingularity) {
  const auto density = [](double x, double y, double z) {
    return std::pow(exact_slope(std::hypot(x, y, z)), 2);
  };
  constexpr int n = 200;
  double on_square = 0;
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n; ++j) on_square += density(1, (i + 0.5) / n, (j + 0.5) / n) / (n * n);
  }
  const double expected = on_square / 2 / (2 * exponent + 1);

  double energy = 0;
  for (const auto& [at, weight] : poisson::quadrature) {
    energy += weight / 6 * density(at[1] + at[2] + at[3], at[2] + at[3], at[3]);
  }
  EXPECT_NEAR(energy / expected, 1, 0.01);
}

TEST(FicheraSeries, ListsEachLevelWithItsFields) {
  const std::filesystem::path folder = "fichera-test-series";
  std::filesystem::remove_all(folder);
  examples::Series series(folder);
  double time = 0;
  const auto levels = solve_adaptively(Context(), {.cells = 500},
                                       [&](auto&, const Mesh& mesh) { series.add(mesh, time++); });

  std::ifstream file(series.path());
  const std::string collection(std::istreambuf_iterator<char>(file), {});
  ASSERT_GT(levels.size(), 1U);
  for (std::size_t step = 0; step < levels.size(); ++step) {
    const std::string name = "step_" + std::to_string(step) + ".vtu";
    const std::string entry = "timestep=\"" + std::to_string(step) + "\" file=\"" + name + '"';
    EXPECT_NE(collection.find(entry), std::string::npos) << collection;
    const tetrefine::MeshData mesh = tetrefine::io::read_mesh(folder / name);
    EXPECT_EQ(mesh.element_count(3), levels[step].cells);
    EXPECT_EQ(mesh.point_fields.at(0).name, "u");
    EXPECT_EQ(mesh.cells.fields.at(0).name, "indicator");
  }
  std::filesystem::remove_all(folder);
}

}  // namespace
}  // namespace fichera
