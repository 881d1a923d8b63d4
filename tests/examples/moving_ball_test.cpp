#include "moving_ball.hpp"

#include <algorithm>
#include <span>
#include <vector>

#include <gtest/gtest.h>

namespace moving_ball {
namespace {

using tetrefine::Backend;

template <class T>
double mean(std::span<const Figures> steps, T Figures::*figure) {
  double sum = 0;
  for (const Figures& step : steps) sum += static_cast<double>(step.*figure);
  return sum / static_cast<double>(steps.size());
}

void expect_no_drift(std::span<const Figures> early, std::span<const Figures> late) {
  EXPECT_NEAR(mean(late, &Figures::cells) / mean(early, &Figures::cells), 1, 0.05);
  EXPECT_NEAR(mean(late, &Figures::least_quality), mean(early, &Figures::least_quality), 0.03);
  EXPECT_NEAR(mean(late, &Figures::mean_quality), mean(early, &Figures::mean_quality), 0.03);
}

void expect_sound(const Figures& step, double usual_cells) {
  EXPECT_NEAR(static_cast<double>(step.cells) / usual_cells, 1, 0.1);
  EXPECT_GT(step.unit_edges, 0.85);
  EXPECT_GT(step.least_quality, 0.3);
  EXPECT_NEAR(step.mass, 1.5, 1e-10);
  EXPECT_GE(step.least_density, 1);
  EXPECT_LE(step.greatest_density, 2);
}

class MovingBall : public testing::TestWithParam<Backend> {};

INSTANTIATE_TEST_SUITE_P(, MovingBall, testing::Values(Backend::cpu, Backend::cuda),
                         [](const auto& test) {
                           return test.param == Backend::cpu ? "cpu" : "cuda";
                         });

TEST_P(MovingBall, KeepsTheCellCountTheQualityAndTheMass) {
  if (const auto reason = why_unavailable(GetParam())) GTEST_SKIP() << "No GPU: " << *reason;
  const auto check = [](int step, const Figures&, const tetrefine::Mesh& mesh) {
    mesh.validate();
    if (step != step_count / 2) return;
    // Half way round, the ball is on the other side from where it began.
    const auto marks = mesh.mark_where("x < 0.5").to_host();
    EXPECT_GT(std::ranges::count(marks, 1), 2 * std::ranges::count(marks, 0));
  };
  const std::vector<Figures> steps = run(tetrefine::Context({.backend = GetParam()}), check);

  ASSERT_EQ(steps.size(), 50U);
  const auto early = std::span(steps).first(10);
  expect_no_drift(early, std::span(steps).last(10));
  for (const Figures& step : steps) expect_sound(step, mean(early, &Figures::cells));
}

}  // namespace
}  // namespace moving_ball
