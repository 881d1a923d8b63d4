#include "kernels/refine/size_goal.hpp"

#include <numbers>

#include "kernels/geometry/measures.hpp"
#include "kernels/geometry/ordering.hpp"
#include "kernels/refine/formula.hpp"
#include "kernels/search/box_tree.hpp"
#include "kernels/words.hpp"
#include "tetrefine/errors.hpp"

namespace tetrefine::BACKEND {
namespace {

/// Stands for no limit. Its square is finite, and no edge is as long.
constexpr double any_size = 1e100;

DEVICE bool is_valid_size(double size) { return size > 0 && size < infinity; }

/// The size that the target asks for, anywhere.
struct SizeFunction {
  MeshView mesh;
  /// Its program is empty if there is none.
  FormulaView formula;
  BoxTreeView tree;
  Span<const Point> points;
  double size_at_points;
  double grade;

  template <class Read>
  DEVICE double at(const Site& site, Read read) const {
    const double size = formula.program.empty() ? any_size : formula.at(site, read);
    if (points.empty() || !is_valid_size(size)) return size;
    const Nearest nearest = tree.nearest(site.position, infinity, [&](Index i) {
      return squared_distance(points[i], site.position);
    });
    return std::min(size, size_at_points + grade * sqrt(nearest.squared_distance));
  }

  DEVICE double operator()(Index vertex, Index cell) const {
    return at({mesh.points[vertex], cell},
              [&](const FieldView& field, Index k) { return field.at(vertex, k); });
  }

  /// At a point of the cell that no lattice shares.
  [[nodiscard]] DEVICE double inside(Index cell) const {
    const Four<double> weights{0.2360679775, 0.2679491924, 0.2071067812, 0.2888760489};
    const Simplex vertices = mesh.cells[cell].vertices;
    Point position{};
    for (int i = 0; i < 4; ++i) position = position + weights[i] * mesh.points[vertices[i]];
    return at({position, cell}, [&](const FieldView& field, Index k) {
      if (field.reals == nullptr) return field.at(vertices[3], k);
      double value = 0;
      for (int i = 0; i < 4; ++i) value += weights[i] * field.at(vertices[i], k);
      return value;
    });
  }
};

/// The sizes at the vertices, where they do not depend on the region.
struct StoredSizes {
  Span<const double> sizes;
  DEVICE double operator()(Index vertex, Index /*cell*/) const { return sizes[vertex]; }
};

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
      is_too_large = is_too_large || squared_edge_length(tet, edge) > size * size;
    }
    state.set(cell, longest_edge(tet), is_too_large);
  });
  return result.read(0);
}

struct Sample {
  Point position;
  double size;
};

std::string describe_bad_size(Device& device, const SizeFunction& function, Index corner) {
  const auto sample_at = [=] DEVICE(Index /*only*/) -> Sample {
    const Index vertex = function.mesh.cells[cell_of(corner)].vertices[face_of(corner)];
    return {function.mesh.points[vertex], function(vertex, cell_of(corner))};
  };
  const Sample sample = tabulate<Sample>(device, "assess", 1, sample_at).read(0);
  return "the size is " + in_words(sample.size) + " at " + in_words(sample.position) +
         ", but must be positive and finite";
}

/// How many cells the target takes.
struct CellForecast {
  /// If each were regular, and as large as the largest size sampled in the cell that it replaces.
  double fewest = 0;
  /// Bisection makes several times as many. This errs on the high side.
  double likely = 0;

  DEVICE void add(const CellForecast& other) {
    fewest += other.fewest;
    likely += other.likely;
  }
};

template <class Sizes>
CellForecast forecast_cells(Device& device, const SizeFunction& function, Sizes size_at,
                            double max_volume, Span<const Byte> needs) {
  const auto cells_in = [=] DEVICE(Index cell) -> CellForecast {
    const double inside = needs[cell] == BisectionView::idle ? 0 : function.inside(cell);
    if (!is_valid_size(inside)) return {1, 1};
    const Simplex vertices = function.mesh.cells[cell].vertices;
    double largest = inside;
    for (int corner = 0; corner < 4; ++corner)
      largest = std::max(largest, size_at(vertices[corner], cell));
    const double room = volume(function.mesh.tetrahedron(vertices));
    const auto cubes = [&](double size) { return room / size / size / size; };
    return {std::max(1.0, std::max(6 * std::numbers::sqrt2 * cubes(largest), room / max_volume)),
            std::max(2.0, std::max(56 * cubes(inside), 2 * room / max_volume))};
  };
  return reduce<CellForecast>(device, "forecast", needs.size(), cells_in);
}

void evaluate_sizes(Device& device, const SizeFunction& function, Span<double> sizes,
                    size_t first) {
  for_each(device, "sizes", sizes.size() - first, [=] DEVICE(Index i) {
    sizes[first + i] = function(static_cast<Index>(first + i), no_index);
  });
}

BoxTree build_point_tree(Device& device, Span<const Point> points) {
  return build_box_tree(device, sequence(device, points.size()),
                        [=] DEVICE(Index i) -> Box { return box_of(points[i]); });
}

class SizeGoal final : public Goal {
 public:
  SizeGoal(DeviceMesh& mesh, const SizeTarget& target, Span<const Point> points, size_t max_cells)
      : mesh_(mesh),
        target_(target),
        points_(points),
        max_cells_(max_cells),
        tree_(build_point_tree(mesh.device, points)),
        sizes_(mesh.device, 0) {
    if (target.size) formula_.emplace(mesh, *target.size, Formula::Domain::vertices);
  }

  void assess(const CellSet& cells, BisectionView state) override {
    const SizeFunction function{mesh_.view(),
                                formula_ ? formula_->view() : FormulaView{},
                                tree_.view,
                                points_,
                                target_.size_at_points,
                                target_.grade};
    if (formula_ && formula_->uses_region()) return assess_with(function, function, cells, state);
    const size_t known = sizes_.size();
    sizes_.reserve(mesh_.points.capacity());
    sizes_.resize(mesh_.points.size());
    evaluate_sizes(mesh_.device, function, sizes_.span(), known);
    assess_with(function, StoredSizes{sizes_.view()}, cells, state);
  }

 private:
  template <class Sizes>
  void assess_with(const SizeFunction& function, Sizes size_at, const CellSet& cells,
                   BisectionView state) {
    Device& device = mesh_.device;
    const double max_volume = target_.max_volume.value_or(infinity);
    const Index invalid = assess_sizes(device, function.mesh, cells, state, size_at, max_volume);
    if (invalid != no_index) throw InvalidInput(describe_bad_size(device, function, invalid));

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
    if (forecast.likely > foreseen) return;
    const auto cells = static_cast<size_t>(std::min(forecast.likely, budget));
    mesh_.try_to_reserve(cells / 6, cells);
  }

  DeviceMesh& mesh_;
  const SizeTarget& target_;
  Span<const Point> points_;
  size_t max_cells_;
  std::optional<Formula> formula_;
  BoxTree tree_;
  Buffer<double> sizes_;
  size_t next_forecast_at_ = 0;
};

}  // namespace

std::unique_ptr<Goal> size_goal(DeviceMesh& mesh, const SizeTarget& target,
                                Span<const Point> points, size_t max_cells) {
  return std::make_unique<SizeGoal>(mesh, target, points, max_cells);
}

}  // namespace tetrefine::BACKEND
