#include "kernels/refine/size_goal.hpp"

#include <numbers>

#include "kernels/geometry/measures.hpp"
#include "kernels/geometry/ordering.hpp"

namespace tetrefine::BACKEND {
namespace {

/// At a point of the cell that no lattice shares.
DEVICE double size_inside(const SizeFunction& function, Index cell) {
  const Four<double> weights{0.2360679775, 0.2679491924, 0.2071067812, 0.2888760489};
  const Simplex vertices = function.mesh.cells[cell].vertices;
  Point position{};
  for (int i = 0; i < 4; ++i) position = position + weights[i] * function.mesh.points[vertices[i]];
  return function.between({position, cell}, vertices, weights, vertices[3]);
}

/// Returns the first corner, as `4 * cell + corner`, at which the size is not valid.
template <class Sizes>
Index assess_sizes(Device& device, const MeshView& mesh, const CellSet& cells, BisectionView state,
                   Sizes size_at, double max_volume) {
  Buffer<Index> result = all_ones<Index>(device, 1);
  const Span<Index> first_invalid = result.span();
  for_each(device, "assess", cells.size(), [=] DEVICE(Index i) {
    const Index cell = cells[i];
    const Simplex vertices = mesh.cells[cell].vertices;
    const Tetrahedron tet = mesh.tetrahedron(vertices);
    Four<double> sizes{};
    UNROLL
    for (int corner = 0; corner < 4; ++corner) {
      sizes.set(corner, size_at(vertices[corner], cell));
      if (!is_valid_size(sizes[corner])) atomic_min(first_invalid[0], half_face(cell, corner));
    }
    bool is_too_large =
        max_volume < infinity && fabs(volume(in_coordinate_order(tet))) > max_volume;
    UNROLL
    for (int edge = 0; edge < 6; ++edge) {
      const double size = 0.5 * (sizes[edge_corner(edge, 0)] + sizes[edge_corner(edge, 1)]);
      is_too_large |= is_longer_than(tet[edge_corner(edge, 0)] - tet[edge_corner(edge, 1)], size);
    }
    state.set(cell, longest_edge(tet), is_too_large);
  });
  return result.read(0);
}

/// How many cells the target takes.
struct CellForecast {
  /// Bisection fills a cube whose side is the size with so many cells, by the shapes that it has.
  static constexpr double least_density = 44;
  static constexpr double most_density = 53;

  /// If each were regular, and as large as the largest size sampled in the cell that it replaces.
  double fewest = 0;
  /// The cubes still to fill, and the cells foreseen elsewhere.
  double cubes = 0;
  double other_cells = 0;
  /// The cells that meet the target show the density.
  double met_cubes = 0;
  double met_cells = 0;

  /// It errs on the high side, since a full buffer that has to move takes twice its memory.
  [[nodiscard]] double likely() const {
    const double density = met_cubes > 0 ? 1.1 * met_cells / met_cubes : most_density;
    return other_cells + cubes * std::clamp(density, least_density, most_density);
  }

  DEVICE void add(const CellForecast& other) {
    fewest += other.fewest;
    cubes += other.cubes;
    other_cells += other.other_cells;
    met_cubes += other.met_cubes;
    met_cells += other.met_cells;
  }
};

template <class Sizes>
CellForecast forecast_cells(Device& device, const SizeFunction& function, Sizes size_at,
                            double max_volume, Span<const Byte> needs) {
  const auto cells_in = [=] DEVICE(Index cell) -> CellForecast {
    const double inside = size_inside(function, cell);
    if (!is_valid_size(inside)) return {.fewest = 1, .other_cells = 1};
    const Simplex vertices = function.mesh.cells[cell].vertices;
    const double room = volume(function.mesh.tetrahedron(vertices));
    const auto cubes = [&](double size) { return room / size / size / size; };
    if (needs[cell] == BisectionView::idle)
      return {.fewest = 1, .other_cells = 1, .met_cubes = cubes(inside), .met_cells = 1};
    double largest = inside;
    for (int corner = 0; corner < 4; ++corner)
      largest = std::max(largest, size_at(vertices[corner], cell));
    const double fewest =
        std::max(1.0, std::max(6 * std::numbers::sqrt2 * cubes(largest), room / max_volume));
    const double halves = std::max(2.0, 2 * room / max_volume);
    if (halves > CellForecast::least_density * cubes(inside))
      return {.fewest = fewest, .other_cells = halves};
    return {.fewest = fewest, .cubes = cubes(inside)};
  };
  return reduce<CellForecast>(device, "forecast", needs.size(), cells_in);
}

class SizeGoal final : public Goal {
 public:
  SizeGoal(DeviceMesh& mesh, const SizeRequest& request, size_t max_cells)
      : mesh_(mesh), target_(request.target), field_(mesh, request), max_cells_(max_cells) {}

  void assess(const CellSet& cells, BisectionView state) override {
    const SizeFunction function = field_.update();
    if (field_.depends_on_region()) return assess_with(function, function, cells, state);
    assess_with(function, field_.stored(), cells, state);
  }

 private:
  template <class Sizes>
  void assess_with(const SizeFunction& function, Sizes size_at, const CellSet& cells,
                   BisectionView state) {
    Device& device = mesh_.device;
    const double max_volume = target_.max_volume.value_or(infinity);
    const Index invalid = assess_sizes(device, function.mesh, cells, state, size_at, max_volume);
    if (invalid != no_index) refuse_size(device, function, invalid);

    // A finer mesh samples the size better, so the forecast is repeated as the mesh grows.
    if (mesh_.cells.size() < next_forecast_at_) return;
    next_forecast_at_ = 8 * mesh_.cells.size();
    prepare_for(forecast_cells(device, function, size_at, max_volume, state.needs));
  }

  /// Moving the buffers early, while they are small, keeps the peak of memory low.
  void prepare_for(const CellForecast& forecast) {
    const auto budget = static_cast<double>(max_cells_);
    mesh_.check_fits(0, std::min(forecast.fewest, budget));
    const double foreseen = 4.0 * static_cast<double>(next_forecast_at_);
    if (forecast.likely() > foreseen) return;
    const auto cells = static_cast<size_t>(std::min(forecast.likely(), budget));
    mesh_.try_to_reserve(cells / 5, cells);
    next_forecast_at_ = std::max(next_forecast_at_, cells);
  }

  DeviceMesh& mesh_;
  const SizeTarget& target_;
  SizeField field_;
  size_t max_cells_;
  size_t next_forecast_at_ = 0;
};

}  // namespace

std::unique_ptr<Goal> size_goal(DeviceMesh& mesh, const SizeRequest& request, size_t max_cells) {
  return std::make_unique<SizeGoal>(mesh, request, max_cells);
}

}  // namespace tetrefine::BACKEND
