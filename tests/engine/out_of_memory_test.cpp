// Fails each allocation of each call in turn: those of the back end, and those on the host's heap.

#include "tests/support/backend_test.hpp"
#include "tests/support/failing_new.hpp"
#include "tests/support/matching.hpp"
#include "tests/support/test_allocator.hpp"

namespace tetrefine::testing {
namespace {

ON_BOTH_BACKENDS(OutOfMemory);

class Saboteur {
 public:
  explicit Saboteur(const Context& source)
      : allocator_(std::make_shared<TestAllocator>(source)),
        context_({.backend = source.backend(), .threads = 1, .allocator = allocator_}) {}

  [[nodiscard]] const Context& context() const { return context_; }

  /// Calls `attempt(sabotage)` until every allocation has had its turn. `sabotage(work)` returns
  /// whether the work got through.
  template <class Attempt>
  void try_each_allocation(Attempt attempt) {
    for (std::optional<size_t>* left : {&allocator_->until_failure, &news_until_failure}) {
      bool has_failed = true;
      size_t turn = 0;
      for (; has_failed && !::testing::Test::HasFailure(); ++turn) {
        SCOPED_TRACE((left == &news_until_failure ? "host allocation " : "allocation ") +
                     std::to_string(turn));
        attempt([&](const auto& work) {
          *left = turn;
          const bool got_through = gets_through(work);
          has_failed = !std::exchange(*left, std::nullopt);
          return got_through;
        });
        EXPECT_EQ(allocator_->held(), 0U);
      }
      EXPECT_GT(turn, 2U);
    }
  }

 private:
  template <class Work>
  static bool gets_through(const Work& work) {
    try {
      work();
    } catch (const TooLarge& error) {
      EXPECT_GT(error.bytes_needed(), 0U);
      return false;
    }
    return true;
  }

  std::shared_ptr<TestAllocator> allocator_;
  Context context_;
};

using Step = std::function<void(Mesh&, const StepOptions&)>;

/// The step is cut short, since its later rounds allocate as the first do.
void expect_a_finished_round(const Context& source, const MeshData& before, const Step& step) {
  constexpr size_t rounds = 3;
  Mesh undisturbed(source, before);
  std::vector<MeshData> states{undisturbed.to_host()};
  step(undisturbed, {.on_round = [&](const Progress& progress) {
         states.push_back(undisturbed.to_host());
         return progress.rounds < rounds;
       }});
  ASSERT_GT(states.size(), 1U);

  const StepOptions options{
      .on_round = [](const Progress& progress) { return progress.rounds < rounds; },
      .record_cell_weights = true};
  const auto density_of = [](const MeshData& mesh) {
    return std::get<Field::Reals>(mesh.cells.fields[0].values);
  };
  Saboteur saboteur(source);
  saboteur.try_each_allocation([&](const auto& sabotage) {
    Mesh mesh(saboteur.context(), before);
    const bool got_through = sabotage([&] { step(mesh, options); });
    mesh.validate();
    const MeshData after = mesh.to_host();
    if (got_through) {
      EXPECT_TRUE(after == states.back());
      return;
    }
    EXPECT_NE(std::find(states.begin(), states.end(), after), states.end());
    const Transfer transfer = mesh.recover_transfer();
    expect_weights_give_positions(before, after, transfer);
    EXPECT_EQ(transfer.cell_values(density_of(before)).to_host(), density_of(after));
  });
}

TEST_P(OutOfMemory, InsertionStopsAtAFinishedRound) {
  const std::vector<Point> points{{0.2, 0.3, 1}, {0.25, 0, 0}, {0.3, 0.2, 0.1}, {2, 2, 2}};
  for (const bool delaunay : {false, true}) {
    expect_a_finished_round(context(), with_fields(tagged_cube(2)), [&](Mesh& mesh, auto& step) {
      mesh.insert(points, {.delaunay = delaunay, .step = step});
    });
  }
}

TEST_P(OutOfMemory, RefinementStopsAtAFinishedRound) {
  const MeshData pinched = with_fields(chequered_cube(2));
  for (const MeshData& before : {pinched, with_fields(with_edge_nodes(single_cell()))}) {
    expect_a_finished_round(context(), before, [](Mesh& mesh, auto& step) {
      mesh.refine_uniformly(1, {.step = step});
    });
    expect_a_finished_round(context(), before, [](Mesh& mesh, auto& step) {
      mesh.refine_to_size({"0.3 + x"}, {.step = step});
    });
  }
}

TEST_P(OutOfMemory, RemeshingStopsAtAFinishedRound) {
  const MeshData before = with_fields(jittered_cube(2));
  expect_a_finished_round(context(), before,
                          [](Mesh& mesh, auto& step) { mesh.coarsen({"9"}, {.step = step}); });
  Mesh rough(context(), before);
  rough.insert(std::vector<Point>{{0.03, 0.1, 1}});
  expect_a_finished_round(context(), rough.to_host(), [](Mesh& mesh, auto& step) {
    mesh.improve({.size = {"9"}, .step = step});
  });
}

TEST_P(OutOfMemory, AdaptationStopsAtAFinishedRound) {
  expect_a_finished_round(context(), with_fields(single_cell()), [](Mesh& mesh, auto& step) {
    mesh.adapt({.metric = "4;4;9;0;0;0"}, {.step = step});
  });
}

TEST_P(OutOfMemory, ASecondOrderMeshIsRemeshedWhollyOrNotAtAll) {
  const MeshData before = with_fields(with_edge_nodes(single_cell()));
  const std::vector<Point> points{{0.1, 0.2, 0.3}};
  const MeshData given = Mesh(context(), before).to_host();
  const MeshData done = insert(before, points).first;
  Saboteur saboteur(context());
  saboteur.try_each_allocation([&](const auto& sabotage) {
    Mesh mesh(saboteur.context(), before);
    const bool got_through = sabotage([&] { mesh.insert(points); });
    mesh.validate();
    EXPECT_TRUE(mesh.to_host() == done || (!got_through && mesh.to_host() == given));
  });
}

TEST_P(OutOfMemory, CuttingAndCurvingLeaveAMeshThatCanGoOn) {
  const MeshData before = with_fields(single_cell());
  const std::string ball = "x^2 + y^2 + z^2 - 0.2";
  Saboteur saboteur(context());
  saboteur.try_each_allocation([&](const auto& sabotage) {
    Mesh mesh(saboteur.context(), before);
    sabotage([&] {
      mesh.cut(ball);
      mesh.set_order(2);
    });
    mesh.refine_uniformly(1);
    EXPECT_NO_THROW(mesh.validate());
  });
}

TEST_P(OutOfMemory, PeriodicSidesStopAtAFinishedRound) {
  expect_a_finished_round(context(), with_fields(periodic_cube(1, 3)), [](Mesh& mesh, auto& step) {
    mesh.refine_to_size({"0.6 + x"}, {.step = step});
  });
}

TEST_P(OutOfMemory, FieldsOfEveryKindFollowAFinishedRound) {
  MeshData before = with_fields(single_cell());
  before.vertex_numbers = {2, 4, 6, 8};
  before.cells.numbers = {5};
  before.point_fields.push_back({"force", 1, Field::Reals{0, 1, 2, 3}, FieldKind::extensive});
  before.point_fields.push_back({"wall", 1, Field::Integers(4, 1), FieldKind::boundary_label});
  before.cells.fields.push_back({"id", 1, Field::Integers{7}, FieldKind::ids});
  before.cells.fields.push_back({"E", 1, Field::Reals{2e11}, FieldKind::material});
  expect_a_finished_round(context(), before,
                          [](Mesh& mesh, auto& step) { mesh.refine_uniformly(1, {.step = step}); });
}

TEST_P(OutOfMemory, OtherCallsLeakNothing) {
  const MeshData cube = with_fields(tagged_cube(2));
  const std::vector<Point> points = shapes::random_points(6);
  Saboteur saboteur(context());
  saboteur.try_each_allocation([&](const auto& sabotage) {
    sabotage([&] {
      const Mesh hull = Mesh::delaunay(saboteur.context(), points).first;
      Mesh mesh(saboteur.context(), cube);
      mesh.set_field(Domain::vertices, "mean", mesh.mean_at_vertices(mesh.cell_volumes()));
      (void)mesh.sample(mesh.locate(points), Domain::cells, mesh.mark_bulk("density", 0.5));
      (void)mesh.context().statistics_by_key(mesh.cell_regions(), mesh.cell_qualities());
      (void)mesh.surface_faces();
      (void)mesh.statistics();
      (void)mesh.to_host();
    });
  });
}

}  // namespace
}  // namespace tetrefine::testing
