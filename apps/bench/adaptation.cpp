#include "apps/bench/adaptation.hpp"

#include <cmath>

#include <fmt/core.h>

#include "apps/bench/meshes.hpp"
#include "apps/bench/sizes.hpp"

namespace tetrefine::bench {
namespace {

/// The sizes are given along the radius from the z axis, round that axis, and along it.
AdaptTarget polar_metric(double fineness) {
  const std::string gap = "abs(hypot(x, y) - 0.5)";
  const auto eigenvalue = [&](const std::string& size) {
    return fmt::format("({} / ({}))^2", fineness, size);
  };
  const std::string radial = eigenvalue("0.001 + 0.198 * " + gap);
  const std::string around = eigenvalue("0.025 + 0.075 * min(10 * " + gap + ", 1)");
  // On the axis the two are equal.
  const std::string excess = fmt::format("({} - {}) / max(x^2 + y^2, 1e-30)", radial, around);
  return {.metric = fmt::format("{0} + {1} * x^2; {0} + {1} * y^2; {2}; {1} * x * y; 0; 0", around,
                                excess, eigenvalue("0.1"))};
}

void add_fields(Mesh& mesh) {
  const MeshData data = mesh.to_host();
  std::vector<double> potential;
  for (const Point& p : data.vertices) potential.push_back(p.x * p.y + p.z);
  std::vector<double> density(mesh.cell_count());
  for (std::size_t cell = 0; cell < density.size(); ++cell) {
    density[cell] = 1 + potential[data.cells.nodes[4 * cell]];
  }
  mesh.set_field(Domain::vertices, "potential", potential);
  mesh.set_field(Domain::cells, "density", density);
}

}  // namespace

Job front_job(double scale) {
  Job job{.mesh = scaled_kuhn(16, scale),
          .prepare = [scale](Mesh& mesh) { mesh.adapt(front_at(0.3, scale)); }};
  for (const double centre : {0.31, 0.32, 0.33, 0.34}) {
    job.adaptations.push_back(front_at(centre, scale));
  }
  return job;
}

Job tagged_front_job(double scale) {
  Job job = front_job(scale);
  job.mesh = tagged_cube(std::move(job.mesh));
  job.prepare = [form_front = job.prepare](Mesh& mesh) {
    add_fields(mesh);
    form_front(mesh);
  };
  return job;
}

Job polar_job(Index n, double fineness, double scale) {
  return {.mesh = scaled_kuhn(n, scale),
          .adaptations = {polar_metric(fineness * std::cbrt(scale))}};
}

}  // namespace tetrefine::bench
