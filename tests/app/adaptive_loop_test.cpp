// Ten passes of marking and refining through files, as a solver would drive them.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "command.hpp"
#include "measures.hpp"
#include "tetrefine/context.hpp"

namespace tetrefine::app_test {
namespace {

constexpr int passes = 10;

/// The second is there because map coordinates would hide a small error in the first.
std::vector<double> linear_values(const Point& at) {
  return {at.x + 2 * at.y - 3 * at.z, 1 + 2 * at.z};
}

/// The ground, with a linear field, a density, and each element's own position as `origin`.
MeshData ground_with_fields() {
  MeshData mesh = io::read_mesh(ground());
  Field::Reals linear;
  for (const Point& vertex : mesh.vertices) {
    for (const double value : linear_values(vertex)) linear.push_back(value);
  }
  mesh.point_fields.push_back({"linear", 2, linear});
  for (int dimension = 0; dimension <= 3; ++dimension) {
    Field::Integers origins(mesh.element_count(dimension));
    std::iota(origins.begin(), origins.end(), 0);
    mesh.elements(dimension).fields.push_back({"origin", 1, origins});
  }
  Field::Reals density(mesh.element_count(3));
  for (std::size_t cell = 0; cell < density.size(); ++cell) density[cell] = 2 + std::sin(cell);
  mesh.cells.fields.push_back({"density", 1, density});
  return mesh;
}

/// Like the error of a potential that is singular at the current source.
void estimate_error(MeshData& mesh) {
  const Point source = corner_of(mesh, 0, 0, 0);
  Field::Reals error(mesh.element_count(3));
  for (std::size_t cell = 0; cell < error.size(); ++cell) {
    const Point offset = between(source, centroid_of(mesh, 3, cell));
    error[cell] = measure_of(mesh, 3, cell) / dot(offset, offset);
  }
  std::erase_if(mesh.cells.fields, [](const Field& field) { return field.name == "error"; });
  mesh.cells.fields.push_back({"error", 1, std::move(error)});
}

double least_quality(const MeshData& mesh) {
  const auto& qualities = values_named<Field::Reals>(mesh.cells.fields, "quality");
  return *std::min_element(qualities.begin(), qualities.end());
}

double mass_of(const MeshData& mesh) {
  const auto& density = values_named<Field::Reals>(mesh.cells.fields, "density");
  long double mass = 0;
  for (std::size_t cell = 0; cell < density.size(); ++cell)
    mass += density[cell] * measure_of(mesh, 3, cell);
  return static_cast<double>(mass);
}

void expect_linear_field(const MeshData& mesh) {
  const auto& found = values_named<Field::Reals>(mesh.point_fields, "linear");
  std::size_t at = 0;
  for (const Point& vertex : mesh.vertices) {
    for (const double expected : linear_values(vertex))
      ASSERT_NEAR(found.at(at++), expected, 1e-12 * expected);
  }
}

/// Expects the pieces of each element to have its tag, and together its measure and centroid.
void expect_elements_in_place(const MeshData& before, const MeshData& after, int dimension) {
  // Ten units in the last place of the northing.
  constexpr double rounding = 1e-8;
  const auto& origins = values_named<Field::Integers>(after.elements(dimension).fields, "origin");
  std::vector<double> measures(before.element_count(dimension));
  std::vector<Point> moments(measures.size());
  for (std::size_t piece = 0; piece < origins.size(); ++piece) {
    const std::size_t origin = origins[piece];
    ASSERT_EQ(region_of(after, dimension, piece), region_of(before, dimension, origin));
    const double measure = measure_of(after, dimension, piece);
    const Point arm =
        between(centroid_of(before, dimension, origin), centroid_of(after, dimension, piece));
    measures.at(origin) += measure;
    Point& sum = moments.at(origin);
    sum = {sum.x + measure * arm.x, sum.y + measure * arm.y, sum.z + measure * arm.z};
  }
  for (std::size_t origin = 0; origin < measures.size(); ++origin) {
    const double measure = measure_of(before, dimension, origin);
    ASSERT_NEAR(measures[origin], measure, 1e-9 * measure) << origin;
    ASSERT_LE(length(moments[origin]) / measure, rounding) << origin;
  }
}

class AdaptiveLoop : public CommandTest, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "cuda") {
      if (const auto obstacle = why_unavailable(Backend::cuda)) GTEST_SKIP() << *obstacle;
    }
    io::write_mesh(file_, ground_with_fields());
    ASSERT_THAT(refine_in_place({"--diagnostics"}), Succeeds());
    input_ = output();
  }

  [[nodiscard]] ProcessResult refine_in_place(Arguments arguments) const {
    arguments.insert(arguments.end(), {file_, "-o", file_, "--backend", GetParam()});
    return refine(arguments);
  }

  void expect_everything_kept() const {
    const MeshData mesh = output();
    EXPECT_GT(static_cast<double>(mesh.element_count(3)),
              std::pow(1.1, passes) * static_cast<double>(input_.element_count(3)));
    EXPECT_GT(least_quality(mesh), 0.4 * least_quality(input_));
    EXPECT_NEAR(mass_of(mesh), mass_of(input_), 1e-12 * mass_of(input_));
    expect_linear_field(mesh);
    expect_refinement_of(input_, mesh);
    for (int dimension = 0; dimension < 3; ++dimension) {
      SCOPED_TRACE(dimension);
      expect_elements_in_place(input_, mesh, dimension);
    }
  }

  const std::string file_ = folder.path("out.vtu");
  MeshData input_;
};

TEST_P(AdaptiveLoop, OverTheWorstShapesKeepsQualityFieldsAndTags) {
  for (int pass = 0; pass < passes; ++pass) {
    ASSERT_THAT(refine_in_place({"--mark-top", "-quality:0.1", "--diagnostics"}), Succeeds());
  }
  expect_everything_kept();
}

TEST_P(AdaptiveLoop, OverTheLargestErrorsKeepsQualityFieldsAndTags) {
  for (int pass = 0; pass < passes; ++pass) {
    MeshData mesh = output();
    estimate_error(mesh);
    io::write_mesh(file_, mesh);
    ASSERT_THAT(refine_in_place({"--mark-top", "error:0.1", "--diagnostics"}), Succeeds());
  }
  expect_everything_kept();
}

INSTANTIATE_TEST_SUITE_P(Backends, AdaptiveLoop, testing::Values("cpu", "cuda"),
                         [](const auto& backend) { return backend.param; });

}  // namespace
}  // namespace tetrefine::app_test
