#include <numbers>

#include "kernels/device/words.hpp"
#include "kernels/measure/size_probe.hpp"
#include "kernels/measure/size_survey.hpp"
#include "kernels/mesh/part.hpp"
#include "kernels/operations/refine/budget.hpp"
#include "kernels/round/settle.hpp"
#include "tetrefine/errors.hpp"

namespace tetrefine::BACKEND {
namespace {

DEVICE double size_inside(const SizeFunction& function, Index cell) {
  const Four<double> weights = generic_weights();
  const Simplex vertices = function.mesh.cells[cell].vertices;
  Point position{};
  for (int i = 0; i < 4; ++i) position = position + weights[i] * function.mesh.points[vertices[i]];
  return function.between({position, cell}, vertices, weights, vertices[3]);
}

/// `SizeFunction::stored`, for the kernel that is too busy to carry the evaluator.
struct StoredSizes {
  Span<const double> sizes;
  DEVICE double operator()(Index vertex, Index /*cell*/) const { return sizes[vertex]; }
};

/// Returns the first corner, as `4 * cell + corner`, at which the size is not valid.
template <class Sizes>
Index assess_sizes(Device& device, const MeasureView& measure, const CellSet& cells,
                   BisectionView state, Sizes size_at) {
  Buffer<Index> result = all_ones<Index>(device, 1);
  const Span<Index> first_invalid = result.span();
  for_each(device, "assess", cells.size(), [=] DEVICE(Index i) {
    const Index cell = cells[i];
    const Simplex vertices = measure.cells[cell].vertices;
    const MeasuredCell measured = measure.cell(vertices);
    Four<double> sizes{};
    UNROLL
    for (int corner = 0; corner < 4; ++corner) {
      sizes.set(corner, size_at(vertices[corner], cell));
      if (!is_valid_size(sizes[corner])) atomic_min(first_invalid[0], half_face(cell, corner));
    }
    bool is_due = measured.is_too_large();
    UNROLL
    for (int k = 0; k < 6; ++k) is_due |= measured.edge(k, sizes).is_too_long();
    state.set(cell, measured.longest_edge(), is_due);
  });
  return result.read(0);
}

/// `limits` has one for each of the cells.
void want_cells_over_limits(Device& device, const MeasureView& measure, const CellSet& cells,
                            Span<const double> limits, BisectionView state) {
  for_each(device, "assess", cells.size(), [=] DEVICE(Index i) {
    if (limits[i] < any_size && measure.cell(cells[i]).diameter() > limits[i])
      state.needs[cells[i]] = BisectionView::wanted;
  });
}

/// Sizes count as no less than `floor`. `limits` has one for each of the cells, or none.
void rank_by_excess(Device& device, const MeasureView& measure, const SizeFunction& function,
                    double floor, const CellSet& cells, Span<const double> limits,
                    BisectionView state, Span<Urgency> urgencies) {
  for_each(device, "budget", cells.size(), [=] DEVICE(Index i) {
    const Index cell = cells[i];
    urgencies[cell] = 0;
    if (state.needs[cell] == BisectionView::idle) return;
    const Simplex vertices = measure.cells[cell].vertices;
    const MeasuredCell measured = measure.cell(vertices);
    const double longest = measured.diameter();
    // Round a point where the size is 0, a vertex would land on it in the end.
    if (longest < 0x1p-20 * floor) return;

    double excess = limits.empty() ? 0 : longest / std::max(limits[i], floor);
    excess = std::max(excess, measured.excess_of_volume());
    Four<double> sizes{};
    NO_UNROLL
    for (int k = 0; k < 4; ++k) sizes.set(k, function.at_corner(vertices[k], cell));
    for (int k = 0; k < 6; ++k) excess = std::max(excess, measured.edge(k, sizes).excess(floor));
    urgencies[cell] = urgency_of(excess);
  });
}

bool fits(const DeviceMesh& mesh, size_t cells) {
  try {
    mesh.check_fits(static_cast<double>(cells) / 5, static_cast<double>(cells));
    return true;
  } catch (const TooLarge&) {
    return false;
  }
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

CellForecast forecast_cells(Device& device, const SizeFunction& function, double max_volume,
                            Span<const Byte> needs) {
  const auto cells_in = [=] DEVICE(Index cell) -> CellForecast {
    const double inside = size_inside(function, cell);
    if (!is_valid_size(inside)) return {.fewest = 1, .other_cells = 1};
    const Simplex vertices = function.mesh.cells[cell].vertices;
    const double space = volume(function.mesh.tetrahedron(vertices));
    const auto cubes = [&](double size) { return space / size / size / size; };
    if (needs[cell] == BisectionView::idle)
      return {.fewest = 1, .other_cells = 1, .met_cubes = cubes(inside), .met_cells = 1};
    double largest = inside;
    for (int corner = 0; corner < 4; ++corner)
      largest = std::max(largest, function.at_corner(vertices[corner], cell));
    const double fewest =
        std::max(1.0, std::max(6 * std::numbers::sqrt2 * cubes(largest), space / max_volume));
    const double halves = std::max(2.0, 2 * space / max_volume);
    if (halves > CellForecast::least_density * cubes(inside))
      return {.fewest = fewest, .other_cells = halves};
    return {.fewest = fewest, .cubes = cubes(inside)};
  };
  return reduce<CellForecast>(device, "forecast", needs.size(), cells_in);
}

class SizeGoal final : public Goal {
 public:
  SizeGoal(DeviceMesh& mesh, Measure& measure, size_t max_cells)
      : mesh_(mesh), measure_(measure), max_cells_(max_cells) {
    measure.restart();
    if (max_cells > cells_in_all_parts(mesh) &&
        max_cells <= (mesh.peers ? ~size_t{1} : max_mesh_size))
      budget_.emplace(mesh, max_cells);
  }

  MeasureView measure(const MeshView& /*mesh*/) const override { return measure_.view(); }
  Budget* budget() override { return budget_ ? &*budget_ : nullptr; }

  void assess(const CellSet& cells, BisectionView state) override {
    const SizeFunction function = measure_.function();
    Device& device = mesh_.device;
    const MeasureView view = measure_.view();
    const Index invalid =
        measure_.depends_on_cell()
            ? assess_sizes(device, view, cells, state, function)
            : assess_sizes(device, view, cells, state, StoredSizes{function.stored});
    if (invalid != no_index) refuse_size(device, function, invalid);

    if (!survey_ && measure_.can_dip())
      check_for_zero(survey_.emplace(device, function, mesh_.peers.get()), function);
    Buffer<double> limits;
    if (survey_ && survey_->is_steep()) {
      // A cell that is wanted already needs a search only for its rank.
      limits = survey_->limits(function, cells, budget_ ? Span<Byte>() : state.needs);
      want_cells_over_limits(device, view, cells, limits.view(), state);
    }
    if (budget_) {
      rank_by_excess(device, view, function, floor_, cells, limits.view(), state,
                     budget_->urgencies());
    }

    // A finer mesh samples the size better, so the forecast is repeated as the mesh grows.
    if (mesh_.cells.size() < next_forecast_at_) return;
    next_forecast_at_ = 8 * mesh_.cells.size();
    prepare_for(forecast_cells(device, function, view.max_volume, state.needs));
  }

 private:
  void check_for_zero(const SizeSurvey& survey, const SizeFunction& function) {
    const std::optional<Point> zero = survey.find_zero(function);
    if (!zero) return;
    if (!fits(mesh_, max_cells_)) {
      throw InvalidInput("the size tends to 0 at " + in_words(*zero) +
                         ", so no mesh can meet it; give it a lower bound, or limit the cells");
    }
    // The budget could not cover a plane more finely. Without this it would go to a few spots.
    floor_ = survey.width() / std::sqrt(static_cast<double>(max_cells_));
  }

  /// Moving the buffers early, while they are small, keeps the peak of memory low.
  void prepare_for(const CellForecast& forecast) {
    const auto most = static_cast<double>(max_cells_);
    mesh_.check_fits(0, std::min(forecast.fewest, most));
    const double foreseen = 4.0 * static_cast<double>(next_forecast_at_);
    if (forecast.likely() > foreseen) return;
    const auto cells = static_cast<size_t>(std::min(forecast.likely(), most));
    mesh_.try_to_reserve(cells / 5, cells);
    next_forecast_at_ = std::max(next_forecast_at_, cells);
  }

  DeviceMesh& mesh_;
  Measure& measure_;
  size_t max_cells_;
  size_t next_forecast_at_ = 0;
  std::optional<SizeSurvey> survey_;
  std::optional<Budget> budget_;
  double floor_ = 0;
};

}  // namespace

std::unique_ptr<Goal> size_goal(DeviceMesh& mesh, Measure& measure, size_t max_cells) {
  compact(mesh);
  return std::make_unique<SizeGoal>(mesh, measure, max_cells);
}

}  // namespace tetrefine::BACKEND
