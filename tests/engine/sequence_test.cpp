// Random sequences of all the steps, alone and mixed, on awkward meshes at awkward scales.
// TETREFINE_STEPS sets how many steps to take, TETREFINE_SEED the first sequence, and
// TETREFINE_JOBS how many run at once.

#include <atomic>
#include <cmath>
#include <cstdlib>
#include <future>

#include "tests/support/backend_test.hpp"
#include "tests/support/matching.hpp"
#include "tests/support/round_parts.hpp"

namespace tetrefine::testing {
namespace {

ON_BOTH_BACKENDS(Sequences);

constexpr size_t steps_in_sequence = 10;
constexpr size_t cell_budget = 1500;

size_t setting(const char* name, size_t otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stoull(text) : otherwise;
}

class Adventure {
 public:
  using Step = std::function<StepResult(Mesh&)>;

  explicit Adventure(size_t seed)
      : random_(seed),
        mixing_(~seed),
        scale_(random_.below(3) == 0 ? 1 : std::pow(10, 60 * random_() - 30)),
        offset_(random_.below(3) == 0 ? std::pow(10, 6 * random_()) : 0) {}

  /// What rounding, and snapping to within a multiple of it, can change of a total.
  [[nodiscard]] double tolerance() const { return 1e-11 * (1 + offset_); }

  [[nodiscard]] double scale() const { return scale_; }
  [[nodiscard]] double widest_gap() const { return 0.05 * scale_; }

  MeshData first_mesh() {
    const shapes::PointMap place = placing();
    const auto hull_of = [&](const std::vector<Point>& points) {
      return Mesh::delaunay(Context({.threads = 1}), shapes::mapped(points, place)).first.to_host();
    };
    const auto scattered = [&](Index i, Index j, Index k) {
      return i + j + k == 0 || random_.below(3) > 0;
    };
    const size_t kind = random_.below(9);
    if (kind == 0)
      return hull_of(shapes::mapped(
          shapes::lattice(4), [](const Point& p) { return shapes::between({}, p, 1.0 / 3); }));
    if (kind == 1) return hull_of(shapes::random_points(30, random_.below(1000)));
    return shapes::mapped(kind == 2   ? tagged_cube(2)
                          : kind == 3 ? jittered_cube(4)
                          : kind == 4 ? cracked_cube(4)
                          : kind == 5 ? chequered_cube(3)
                          : kind == 6 ? bouquet(3 + random_.below(40))
                                      : shapes::kuhn(3, scattered),
                          place);
  }

  MeshData first_round_mesh() {
    const RoundPart part = std::array{pipe(), shell(), bend()}.at(random_.below(3));
    const size_t kind = random_.below(4);
    const MeshData cube = kind == 0   ? cracked_cube(4)
                          : kind == 1 ? chequered_cube(3)
                                      : jittered_cube(4);
    return shapes::mapped(shapes::mapped(cube, part.from_cube), placing());
  }

  /// Periodic, with a crack, with prisms or with frozen groups; and some of these at once.
  MeshData first_matching_mesh() {
    const size_t kind = random_.below(5);
    const auto n = static_cast<Index>(1 + random_.below(3));
    MeshData mesh = kind == 0   ? periodic_quarter(n)
                    : kind == 1 ? cracked_cube(4)
                    : kind == 2 ? tagged_cube(2)
                                : periodic_cube(n, 1 + static_cast<int>(random_.below(3)));
    if (kind == 1 || kind == 2) mesh.periods = {{{0, 1, 0}}};
    if (random_.below(4) == 0) mesh = with_prisms(mesh, 0.02);
    const shapes::PointMap place =
        kind == 0 ? [&](const Point& p) { return shapes::between({}, p, scale_); } : placing();
    for (Period& period : mesh.periods) {
      const auto [from, to] = std::pair(place({}), place(period.shift));
      period.shift = {to.x - from.x, to.y - from.y, to.z - from.z};
    }
    return shapes::mapped(mesh, place);
  }

  /// Those of `next_calls`, or one that changes the surfaces or the order.
  Step next_curved_step(const MeshData& mesh) {
    const size_t kind = mixing_.below(12);
    if (kind < 2) return [order = 3 - mesh.order](Mesh& m) { return m.set_order(order); };
    if (kind == 2) return [gap = widest_gap()](Mesh& m) { return m.curve({.tolerance = gap}); };
    if (kind > 3) return next_calls(mesh).front();
    const std::vector<Point> corners = corners_of(mesh, 3, random_.below(mesh.element_count(3)));
    const auto [x, y, z] = corners[0];
    const std::string ball = "sqrt((x - " + number(x) + ")^2 + (y - " + number(y) + ")^2 + (z - " +
                             number(z) + ")^2) - " + number(scale_ * (0.3 + 0.4 * random_()));
    return [=](Mesh& m) { return m.cut(ball); };
  }

  /// One of these in three mixes several operations.
  std::vector<Step> next_calls(const MeshData& mesh) {
    const auto any_step = [&] {
      return mixing_.below(8) == 0 ? next_adaptation() : next_step(mesh);
    };
    std::vector<Step> calls{any_step()};
    for (size_t more = mixing_.below(3) == 0 ? 1 + mixing_.below(3) : 0; more > 0; --more) {
      calls.push_back(any_step());
    }
    return calls;
  }

  Step next_step(const MeshData& mesh) {
    const RefineOptions budget{cell_budget};
    const std::string size = number(scale_ * (0.15 + 2 * random_() * random_()));
    switch (mesh.element_count(3) > cell_budget ? 4 : random_.below(8)) {
      case 0:
        return [=](Mesh& m) { return m.refine_uniformly(1, budget); };
      case 1:
        return [=, share = 0.2 * random_()](Mesh& m) {
          return m.refine_marked(m.mark_top("density", share), budget);
        };
      case 2:
        return [=](Mesh& m) { return m.refine_to_size({size}, budget); };
      case 3:
      case 4:
        return [=, floor = 0.4 * random_() * random_()](Mesh& m) {
          return m.coarsen({"2 * " + size}, {.min_quality = floor, .pins = {.inserted = false}});
        };
      case 5:
        return [aim = 0.7 * random_(), stay = random_.below(2) == 0](Mesh& m) {
          return m.improve({.quality = aim, .pins = {.inserted = stay}});
        };
      default:
        return [points = awkward_points(mesh), delaunay = random_.below(2) == 0](Mesh& m) {
          return m.insert(points, {.snap_distance = 0, .delaunay = delaunay});
        };
    }
  }

 private:
  shapes::PointMap placing() {
    return [this, is_turned = random_.below(2) == 0](const Point& given) {
      const Point p = is_turned ? shapes::rotated(given) : given;
      return Point{scale_ * (p.x + offset_), scale_ * (p.y - offset_), scale_ * p.z};
    };
  }

  Step next_adaptation() {
    const auto size = [&] { return number(scale_ * (0.2 + random_())); };
    AdaptTarget target;
    const size_t kind = random_.below(3);
    if (kind == 1) target.size.size = size();
    if (kind == 2) target.metric = "";
    for (int axis = 0; kind == 2 && axis < 3; ++axis)
      *target.metric += size() + (axis < 2 ? "^-2;" : "^-2 * 9; 0; 0; 0");
    if (random_.below(3) == 0) target.bounds.gradation = 1.2 + random_();
    return [=, stay = random_.below(2) == 0](Mesh& m) {
      return m.adapt(target, {.max_cells = cell_budget, .pins = {.inserted = stay}});
    };
  }

  static std::string number(double value) {
    std::array<char, 32> text{};
    std::snprintf(text.data(), text.size(), "%.17g", value);
    return text.data();
  }

  /// At or near the corners, edges and faces of cells, by anything from nothing to a hundredth.
  std::vector<Point> awkward_points(const MeshData& mesh) {
    std::vector<Point> points(1 + random_.below(40));
    for (Point& point : points) {
      const std::vector<Point> corners = corners_of(mesh, 3, random_.below(mesh.element_count(3)));
      point = corners[random_.below(4)];
      for (size_t k = random_.below(5); k > 0; --k) {
        point = shapes::between(point, corners[random_.below(4)],
                                random_.below(2) == 0 ? 0.5 : random_());
      }
      const double away = random_.below(2) == 0 ? 0 : scale_ * std::pow(10, -2 - 15 * random_());
      point = {point.x + away * (random_() - 0.5), point.y + away * (random_() - 0.5),
               point.z + away * (random_() - 0.5)};
    }
    return points;
  }

  shapes::Random random_;
  shapes::Random mixing_;
  double scale_;
  double offset_;
};

void expect_sound_sequence(const Context& context, size_t seed, bool mixes = true) {
  Adventure adventure(seed);
  MeshData before = with_fields(adventure.first_mesh());
  Mesh mesh(context, before);
  std::optional<Mesh> twin;
  if (context.backend() == Backend::cuda) twin.emplace(Context({.threads = 1}), before);
  for (size_t taken = 0; taken < steps_in_sequence; ++taken) {
    SCOPED_TRACE("seed " + std::to_string(seed) + ", step " + std::to_string(taken));
    const std::vector<Adventure::Step> calls =
        mixes ? adventure.next_calls(before) : std::vector{adventure.next_step(before)};
    const auto step = [&](Mesh& changed) -> std::optional<Transfer> {
      const auto call_all = [&] {
        for (const Adventure::Step& call : calls) call(changed);
      };
      if (calls.size() > 1) return changed.in_one_step(call_all, true);
      call_all();
      return std::nullopt;
    };
    const std::optional<Transfer> transfer = step(mesh);
    ASSERT_NO_THROW(mesh.validate());
    MeshData after = mesh.to_host();
    if (transfer) expect_transfer_gives_fields(before, after, *transfer);
    if (twin) {
      step(*twin);
      ASSERT_TRUE(twin->to_host() == after) << "the mesh differs from the CPU's";
    }
    EXPECT_THAT(conservation_faults(before, after, adventure.tolerance()), IsEmpty());
    before = std::move(after);
  }
}

void expect_sound_curved_sequence(const Context& context, size_t seed) {
  Adventure adventure(seed);
  MeshData before = with_fields(adventure.first_round_mesh());
  // The triangles of a cut would have NaN, which equals nothing.
  before.triangles.fields = {};
  std::vector<Mesh> meshes;
  meshes.emplace_back(context, before);
  if (context.backend() == Backend::cuda) meshes.emplace_back(Context({.threads = 1}), before);
  if (seed % 4 != 0) {
    for (Mesh& mesh : meshes) mesh.curve();
  }
  const MeshStatistics first = meshes[0].statistics();
  for (size_t taken = 0; taken < steps_in_sequence; ++taken) {
    SCOPED_TRACE("seed " + std::to_string(seed) + ", step " + std::to_string(taken));
    const Adventure::Step step = adventure.next_curved_step(before);
    for (Mesh& mesh : meshes) step(mesh);
    ASSERT_NO_THROW(meshes[0].validate());
    before = meshes[0].to_host();
    ASSERT_TRUE(meshes.back().to_host() == before) << "the mesh differs from the CPU's";
    ASSERT_THAT(validity_faults(before), IsEmpty());
    ASSERT_NEAR(meshes[0].statistics().whole.volume.sum, first.whole.volume.sum,
                adventure.widest_gap() * first.boundary_area);
  }
}

void expect_matching_sequence(const Context& context, size_t seed) {
  Adventure adventure(seed);
  const MeshData first = with_fields(adventure.first_matching_mesh());
  std::vector<Mesh> meshes;
  meshes.emplace_back(context, first);
  if (context.backend() == Backend::cuda) meshes.emplace_back(Context({.threads = 1}), first);
  for (Mesh& mesh : meshes) {
    if (!first.groups.empty()) mesh.freeze({"13"});
  }
  std::vector<Period> periods = first.periods;
  periods.emplace_back();
  const double reach = adventure.tolerance() * adventure.scale();
  MeshData before = first;
  for (size_t taken = 0; taken < steps_in_sequence; ++taken) {
    SCOPED_TRACE("seed " + std::to_string(seed) + ", step " + std::to_string(taken));
    const Adventure::Step step = adventure.next_calls(before).front();
    for (Mesh& mesh : meshes) step(mesh);
    ASSERT_NO_THROW(meshes[0].validate());
    MeshData after = meshes[0].to_host();
    ASSERT_TRUE(meshes.back().to_host() == after) << "the mesh differs from the CPU's";
    ASSERT_THAT(conservation_faults(before, after, adventure.tolerance()), IsEmpty());
    for (const Period& period : periods) {
      ASSERT_NEAR(matched_area(after, period, reach), matched_area(first, period, reach),
                  10 * reach * adventure.scale());
    }
    ASSERT_EQ(first.others.empty() ? 0 : count_loose_prisms(after), 0U);
    before = std::move(after);
  }
}

void run_sequences(const Context& context, size_t steps,
                   const std::function<void(const Context&, size_t)>& run) {
  std::atomic<size_t> next = setting("TETREFINE_SEED", 0);
  const size_t end = next + setting("TETREFINE_STEPS", steps) / steps_in_sequence;
  const auto take_seeds = [&](const Context& own) {
    for (size_t seed = next++; seed < end; seed = next++) run(own, seed);
  };
  std::vector<std::future<void>> others;
  for (size_t job = 1; job < setting("TETREFINE_JOBS", 1); ++job) {
    others.push_back(
        std::async(std::launch::async, take_seeds, Context({.backend = context.backend()})));
  }
  take_seeds(context);
  for (std::future<void>& other : others) other.get();
}

TEST_P(Sequences, KeepTheMeshValidAndItsTotals) {
  run_sequences(context(), 700, [](auto& own, size_t seed) { expect_sound_sequence(own, seed); });
}

TEST_P(Sequences, KeepACurvedMeshValid) {
  run_sequences(context(), 200, expect_sound_curved_sequence);
}

TEST_P(Sequences, KeepSidesMatching) { run_sequences(context(), 200, expect_matching_sequence); }

TEST_P(Sequences, EchoAPointThatAFrozenEdgeKeepsOffItsSurface) {
  expect_matching_sequence(context(), 50556);
}

TEST_P(Sequences, DoNotCollapseARidgeOntoAnother) { expect_sound_curved_sequence(context(), 1513); }

TEST_P(Sequences, DoNotTangleANewCellOfOldEdges) { expect_sound_curved_sequence(context(), 60504); }

TEST_P(Sequences, KeepALinearFieldInANeedle) { expect_matching_sequence(context(), 60390); }

TEST_P(Sequences, DoNotLetAnEchoWaitForItsLeader) { expect_matching_sequence(context(), 80378); }

TEST_P(Sequences, DoNotFoldABoundaryTriangleThatHasNoArea) {
  expect_sound_sequence(context(), 12331, false);
}

}  // namespace
}  // namespace tetrefine::testing
