// Random sequences of steps on awkward meshes and partitions, each held against one rank's.
// TETREFINE_SEQUENCES sets how many to run, and TETREFINE_SEED the first.

#include <cmath>
#include <iomanip>
#include <set>
#include <sstream>

#include "tests/mpi/support.hpp"

namespace tetrefine::testing {
namespace {

constexpr std::size_t many_cells = 2500;

std::size_t setting(const char* name, std::size_t otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stoull(text) : otherwise;
}

std::multiset<std::array<double, 3>> places_of(const MeshData& mesh) {
  std::multiset<std::array<double, 3>> places;
  for (const auto& [x, y, z] : mesh.vertices) places.insert({x, y, z});
  return places;
}

class Sequence {
 public:
  explicit Sequence(std::size_t seed)
      : random_(seed),
        own_random_(1000 * seed + own_rank()),
        scale_(random_.below(2) == 0 ? 1 : std::pow(10, 12 * random_() - 6)),
        mesh_(all_on_last_rank(with_fields(first_mesh()))) {}

  void take_step() {
    if (random_.below(2) == 0) move_cells();
    before_ = whole_of(mesh_);
    const MeshData own = mesh_.to_host();
    const double least_quality = mesh_.statistics().whole.quality.min;
    const std::size_t kind = before_.element_count(3) > many_cells ? 5 : random_.below(9);
    SCOPED_TRACE("a step of kind " + std::to_string(kind));
    const Transfer transfer = kind < 3 ? bisect(kind) : kind < 5 ? insert() : remesh(kind);
    EXPECT_NO_THROW(mesh_.validate());
    EXPECT_THAT(conservation_faults(before_, whole_of(mesh_), 1e-10), IsEmpty());
    expect_fields_follow(own, transfer);
    // A rounded midpoint can lie well outside a sliver.
    if (kind < 3 && least_quality > 0.01) {
      EXPECT_THAT(nesting_faults(own, mesh_.to_host(), transfer.cell_parents().to_host()),
                  IsEmpty());
    } else if (kind < 5) {
      EXPECT_EQ(transfer.cell_parents().size(), mesh_.cell_count());
    }
  }

 private:
  MeshData first_mesh() {
    const auto scattered = [&](Index i, Index j, Index k) {
      return i + j + k == 0 || random_.below(3) > 0;
    };
    const std::size_t kind = random_.below(7);
    const MeshData mesh =
        kind == 0 ? Mesh::delaunay(Context(), shapes::random_points(40, random_.below(999)))
                        .first.to_host()
        : kind == 1 ? tagged_cube(4)
        : kind == 2 ? renumbered(jittered_cube(4))
        : kind == 3 ? chequered_cube(3)
        : kind == 4 ? bouquet(3 + random_.below(20))
        : kind == 5 ? single_cell()
                    : shapes::kuhn(4, scattered);
    const bool is_turned = random_.below(2) == 0;
    return shapes::mapped(mesh, [&](const Point& given) {
      return shapes::between({}, is_turned ? shapes::rotated(given) : given, scale_);
    });
  }

  /// Evenly, or at random among some of the ranks.
  void move_cells() {
    const MeshData own = mesh_.to_host();
    const std::size_t takers = 1 + random_.below(rank_count());
    std::vector<std::size_t> destinations(mesh_.cell_count());
    for (std::size_t& rank : destinations) rank = rank_count() - 1 - own_random_.below(takers);
    expect_fields_follow(
        own, (random_.below(3) == 0 ? mesh_.migrate(destinations) : mesh_.rebalance()).transfer);
  }

  std::string length(double factor) const {
    std::ostringstream text;
    text << std::setprecision(17) << scale_ * factor;
    return text.str();
  }

  Transfer bisect(std::size_t kind) {
    const double share = 0.3 * random_();
    const bool is_bulk = random_.below(2) == 0;
    const std::string size = length(0.1 + 0.2 * random_()) + " + " +
                             std::to_string(0.3 + 2 * random_()) + " * abs(x - " +
                             length(random_()) + ")";
    const auto step = [&](Mesh& mesh) {
      if (kind == 0) return mesh.refine_uniformly(1);
      if (kind == 1) return mesh.refine_to_size({size});
      return mesh.refine_marked(is_bulk ? mesh.mark_bulk("volume", share)
                                        : mesh.mark_top("edge", share));
    };
    Mesh serial = on_one_rank(before_);
    const RefineResult expected = step(serial);
    const RefineResult result = step(mesh_);
    EXPECT_EQ(summed(result.unmet_cells.size()), expected.unmet_cells.size());
    EXPECT_TRUE(cells_by_coordinates(whole_of(mesh_)) == cells_by_coordinates(serial.to_host()));
    return result.transfer;
  }

  /// At corners, and on edges and faces, where the cuts are; and outside.
  Transfer insert() {
    std::vector<Point> points(1 + random_.below(40));
    for (Point& point : points) {
      const std::vector<Point> corners =
          corners_of(before_, 3, random_.below(before_.element_count(3)));
      point = corners[0];
      for (std::size_t k = random_.below(5); k > 0; --k)
        point = shapes::between(point, corners[k % 4],
                                random_.below(2) == 0 ? 0.5 : 0.1 + 0.8 * random_());
      if (random_.below(10) == 0) point.z += 3 * scale_;
    }
    const InsertOptions options{.delaunay = random_.below(2) == 0,
                                .step = {.record_cell_weights = true}};
    Mesh serial = on_one_rank(before_);
    const std::vector<PointReceipt> expected = serial.insert(points, options).receipts.to_host();
    const InsertResult result = mesh_.insert(points, options);
    const std::vector<PointReceipt> receipts = result.receipts.to_host();
    const std::vector<Point> own = mesh_.to_host().vertices;
    const std::vector<Point> all = serial.to_host().vertices;
    EXPECT_EQ(mesh_.whole_vertex_count(), all.size());
    for (std::size_t i = 0; i < points.size(); ++i) {
      const bool is_in = expected[i].vertex != no_index;
      EXPECT_EQ(summed(receipts[i].vertex != no_index ? 1 : 0) > 0, is_in)
          << "point " << i << " is " << name_of(receipts[i].status);
      EXPECT_NEAR(receipts[i].distance, expected[i].distance, 1e-12 * scale_) << "point " << i;
      if (!is_in || receipts[i].vertex == no_index) continue;
      EXPECT_LE(distance(own[receipts[i].vertex], all[expected[i].vertex]), 1e-12 * scale_);
    }
    return result.transfer;
  }

  Transfer remesh(std::size_t kind) {
    const StepOptions step{.record_cell_weights = true};
    const Pins pins{.inserted = random_.below(2) == 0};
    if (kind == 5)
      return mesh_.coarsen({length(0.5 + 2 * random_())}, {0.2, {.inserted = false}, step})
          .transfer;
    if (kind == 6) return mesh_.improve({0.6 * random_(), {}, pins, step}).transfer;
    AdaptTarget target;
    if (kind == 7) target.size.size = length(0.15 + 0.5 * random_());
    if (kind == 8 && random_.below(2) == 0)
      target.metric = length(0.1) + "^-2;" + length(0.4) + "^-2;" + length(0.3) + "^-2; 0; 0; 0";
    if (random_.below(3) == 0) target.bounds.gradation = 1.3 + random_();
    return mesh_.adapt(target, {many_cells, false, pins, step}).transfer;
  }

  void expect_fields_follow(const MeshData& own, const Transfer& transfer) const {
    const auto expect_same = [&](Domain domain, const Field& field, std::size_t count) {
      const auto& old = std::get<Field::Reals>(field.values);
      const MatrixView rows(old.data(), count, field.width);
      const Matrix values =
          domain == Domain::cells ? transfer.cell_values(rows) : transfer.vertex_values(rows);
      EXPECT_TRUE(values.to_host() == copied<double>(mesh_, mesh_.field(domain, field.name)))
          << field.name;
    };
    expect_same(Domain::vertices, own.point_fields.at(0), own.vertices.size());
    expect_same(Domain::cells, own.cells.fields.at(0), own.element_count(3));
  }

  /// The first is the same on all ranks.
  shapes::Random random_;
  shapes::Random own_random_;
  double scale_;
  mpi::Mesh mesh_;
  MeshData before_;
};

TEST(Sequences, GiveWhatOneRankDoes) {
  const std::size_t first = setting("TETREFINE_SEED", 1);
  for (std::size_t seed = first; seed < first + setting("TETREFINE_SEQUENCES", 8); ++seed) {
    Sequence sequence(seed);
    for (int step = 0; step < 6; ++step) {
      SCOPED_TRACE("seed " + std::to_string(seed) + ", step " + std::to_string(step));
      sequence.take_step();
    }
  }
}

TEST(Refining, FollowsGroupsAndFineZonesOnOtherRanks) {
  const MeshData cube = jittered_cube(6);
  for (const char* size : {"0.07 + 0.5 * distance(\"30\")", "0.1 + 0.6 * distance(\"20\")",
                           "min(1, 0.01 + 9 * sqrt((x - 0.49)^2 + (y - 0.52)^2 + (z - 0.3)^2))"}) {
    mpi::Mesh mesh = balanced(cube);
    Mesh serial = on_one_rank(cube);
    mesh.refine_to_size({size});
    serial.refine_to_size({size});
    EXPECT_GT(serial.cell_count(), cube.element_count(3));
    EXPECT_TRUE(cells_by_coordinates(whole_of(mesh)) == cells_by_coordinates(serial.to_host()))
        << size;
  }
}

TEST(Refining, SpendsOneBudgetAndStopsOnAllRanks) {
  for (const int levels : {0, 2}) {
    mpi::Mesh mesh = balanced(jittered_cube(4));
    const RefineResult result = levels > 0 ? mesh.refine_uniformly(levels, {5000})
                                           : mesh.refine_to_size({"0.02 + 0.2 * x"}, {5000});
    EXPECT_TRUE(result.reached_max_cells);
    EXPECT_LE(mesh.whole_cell_count(), 5000);
    EXPECT_GE(mesh.whole_cell_count(), 4700);
    EXPECT_THAT(conservation_faults(jittered_cube(4), whole_of(mesh)), IsEmpty());
  }
  mpi::Mesh mesh = balanced(jittered_cube(4));
  RefineOptions options;
  if (own_rank() == 0) options.step.on_round = [](const Progress& now) { return now.cells < 1000; };
  EXPECT_TRUE(mesh.refine_to_size({"0.01"}, options).cancelled);
  EXPECT_LT(mesh.whole_cell_count(), 2000);
  EXPECT_THAT(conservation_faults(jittered_cube(4), whole_of(mesh)), IsEmpty());
}

TEST(Refining, LeavesWhatAnyRankHasFrozen) {
  const MeshData cube = jittered_cube(4);
  const auto frozen_triangles = [](const MeshData& mesh) {
    return std::ranges::count_if(mesh.triangles.tags,
                                 [&](Index tag) { return mesh.tags[tag].region() == 13; });
  };
  mpi::Mesh mesh = balanced(cube);
  mesh.freeze({"13"});
  const RefineResult result = mesh.refine_to_size({"0.15"});
  EXPECT_GT(summed(result.held_cells.size()), 0);
  EXPECT_EQ(result.unmet_cells.size(), 0);
  mesh.refine_uniformly(1);
  mesh.adapt({{"0.12"}});
  const MeshData after = whole_of(mesh);
  EXPECT_EQ(frozen_triangles(after), frozen_triangles(cube));
  EXPECT_THAT(conservation_faults(cube, after), IsEmpty());
}

TEST(Inserting, SnapsToSurfacesOfOtherRanksButNotToCuts) {
  std::vector<Point> points;
  for (const double x : {0.3, 0.49, 0.51})
    points.insert(points.end(), {{x, 0.13 + x, 1.015}, {x, 0.27, x - 0.13}});
  const InsertOptions options{.snap_distance = 0.02, .group = "probes"};
  mpi::Mesh mesh = balanced(shapes::kuhn(4));
  Mesh serial = on_one_rank(shapes::kuhn(4));
  mesh.insert(points, options);
  serial.insert(points, options);
  const MeshData whole = whole_of(mesh);
  EXPECT_EQ(places_of(whole), places_of(serial.to_host()));
  EXPECT_EQ(whole.points.nodes.size(), points.size());
  EXPECT_EQ(whole.inserted_vertices.size(), points.size());
  EXPECT_EQ(whole.groups, serial.to_host().groups);
}

}  // namespace
}  // namespace tetrefine::testing
