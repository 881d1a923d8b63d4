#pragma once

#include <optional>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/judge.hpp"
#include "tests/support/samples.hpp"
#include "tetrefine/tetrefine.hpp"

namespace tetrefine::testing {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::ThrowsMessage;

/// A test that runs on each back end, and is skipped visibly on one that is not there.
class BackendTest : public ::testing::TestWithParam<Backend> {
 protected:
  void SetUp() override {
    if (const auto reason = why_unavailable(GetParam())) GTEST_SKIP() << "No GPU: " << *reason;
    context_.emplace(ContextOptions{.backend = GetParam()});
  }

  [[nodiscard]] const Context& context() const { return *context_; }

  /// Runs `step` on the mesh, and on a twin on one CPU thread. Expects the two to come out the
  /// same, bit for bit, and soundly linked. Returns the new mesh and the step's result.
  template <class Step>
  auto run_step(const MeshData& before, Step step) const {
    Mesh mesh(context(), before);
    auto result = step(mesh);
    mesh.validate();
    MeshData after = mesh.to_host();
    Mesh twin(Context({.threads = 1}), before);
    EXPECT_EQ(step(twin).rounds, result.rounds);
    EXPECT_TRUE(twin.to_host() == after) << "the mesh differs from that of one CPU thread";
    return std::pair(std::move(after), std::move(result));
  }

  [[nodiscard]] auto insert(const MeshData& before, const std::vector<Point>& points,
                            const InsertOptions& options = {}) const {
    return run_step(before, [&](Mesh& mesh) { return mesh.insert(points, options); });
  }

 private:
  std::optional<Context> context_;
};

inline void expect_weights_give_positions(const MeshData& before, const MeshData& after,
                                          const Transfer& transfer) {
  const SparseRows rows = transfer.vertex_weights();
  ASSERT_EQ(rows.offsets.size(), after.vertices.size() + 1);
  for (std::size_t v = 0; v < after.vertices.size(); ++v) {
    double value = 0;
    for (std::size_t k = rows.offsets[v]; k < rows.offsets[v + 1]; ++k) {
      value += rows.weights[k] * linear_function(before.vertices.at(rows.columns[k]));
    }
    ASSERT_NEAR(value, linear_function(after.vertices[v]), 1e-14);
  }
}

/// Bit for bit.
inline void expect_transfer_gives_fields(const MeshData& before, const MeshData& after,
                                         const Transfer& transfer) {
  const auto expect_carried = [&](const Field& old, const Field& carried, auto carry) {
    std::visit(
        [&]<class T>(const std::vector<T>& values) {
          const MatrixView rows(values.data(), values.size() / old.width, old.width);
          EXPECT_EQ((transfer.*carry)(rows).template to_host<T>(),
                    std::get<std::vector<T>>(carried.values))
              << old.name;
        },
        old.values);
  };
  for (size_t i = 0; i < before.point_fields.size(); ++i) {
    expect_carried(before.point_fields[i], after.point_fields[i], &Transfer::vertex_values);
  }
  for (size_t i = 0; i < before.cells.fields.size(); ++i) {
    expect_carried(before.cells.fields[i], after.cells.fields[i], &Transfer::cell_values);
  }
}

/// Splits, cavities, collapses, flips and moves, twice over, in the unit cube.
inline Transfer run_mixed_step(Mesh& mesh, const StepOptions& step = {}) {
  const Pins free{.inserted = false};
  const auto calls = [&] {
    for (const unsigned seed : {1, 2}) {
      mesh.refine_to_size({"0.2 + x"}, {.step = step});
      mesh.insert(shapes::random_points(20, seed), {.delaunay = seed == 1, .step = step});
      mesh.coarsen({"0.7"}, {.pins = free, .step = step});
      mesh.improve({.quality = 0.6, .pins = free, .step = step});
    }
  };
  return mesh.in_one_step(calls, step.record_cell_weights);
}

inline double largest_bucket(const StepResult& result) {
  double largest = 0;
  for (const auto& round : result.rounds) largest = std::max(largest, round.bucket_size.max);
  return largest;
}

inline std::string backend_name(const ::testing::TestParamInfo<Backend>& info) {
  return info.param == Backend::cpu ? "cpu" : "cuda";
}

}  // namespace tetrefine::testing

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name.
#define ON_BOTH_BACKENDS(Suite) \
  using Suite = BackendTest;    \
  INSTANTIATE_TEST_SUITE_P(, Suite, ::testing::Values(Backend::cpu, Backend::cuda), backend_name)
// NOLINTEND(bugprone-macro-parentheses)
