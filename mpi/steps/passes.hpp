#pragma once

// A step in which the parts run alone, with their cuts frozen, and cells change ranks in between.

#include <deque>

#include "mpi/parts/background.hpp"

namespace tetrefine::mpi {

/// Appends rounds, of which the k-th is the sum of all ranks' k-th.
void add_rounds(Ranks& ranks, const std::vector<RoundStatistics>& own,
                std::vector<RoundStatistics>& whole);

/// Whether some rank has clearly more than its share of the weights, among so many parts.
[[nodiscard]] bool is_uneven(Ranks& ranks, const std::vector<double>& weights, int parts);

class Passes {
 public:
  /// It is not called on a rank with no cells.
  using Work = std::function<StepResult(const StepOptions&)>;

  /// Where vertices that are made or moved get their real values.
  enum class Values { from_each_pass, from_the_input };

  explicit Passes(Distribution& whole, StepOptions options = {},
                  Values values = Values::from_each_pass);

  Distribution& mesh;

  /// Makes values follow all changes from now on, in the matrix that it returns.
  Matrix& carry_along(Domain domain, const MatrixView& values);
  /// The same for the step's target, which replaces any earlier one. If fields come from the input,
  /// it comes from the mesh as it is now.
  const Matrix& carry_target(const MatrixView& at_vertices);

  /// One pass. A part that comes to over `most_cells` stops short. Returns whether any has.
  bool run_alone(const Work& work, std::size_t most_cells = ~std::size_t{0});

  /// Gives all ranks the size sources that any has found. Every pass ends so.
  void share_sources();

  /// Runs passes and moves the cuts, until every vertex has been free and the cuts are no longer
  /// much changed when they are. Returns false if it has stopped short.
  bool run_everywhere(const Work& work, std::size_t most_cells = ~std::size_t{0});

  /// The same, but only near the corners of these cells.
  void run_near(const std::vector<Index>& cells, const Work& work);

  void move(Piece own, const std::vector<std::int32_t>& destinations);
  /// Over the first `parts` ranks.
  void rebalance(const std::vector<double>& weights, int parts);

  /// The same if they are uneven, or on more ranks than that.
  void balance(const std::vector<double>& weights, int parts);

  [[nodiscard]] bool is_cancelled() const { return result_.cancelled; }
  [[nodiscard]] StepResult finish();

 private:
  void add(Link link);
  /// After a pass, whose vertices had these places.
  void resample(const std::vector<Point>& old_places, const std::vector<Index>& old_to_new);
  bool run_until_free(std::vector<std::uint8_t> has_been_free, bool moves_first, const Work& work,
                      std::size_t most_cells);
  /// Gives the cells round the other vertices to one rank each. Returns false if there are none.
  bool move_cuts(const std::vector<std::uint8_t>& has_been_free);

  StepOptions options_;
  Chain chain_;
  std::deque<std::pair<Domain, Matrix>> carried_;
  /// Null unless values come from the input. Its `fields_` are the real ones.
  std::shared_ptr<const Background> input_;
  std::vector<Field> fields_;
  const Matrix* bodies_ = nullptr;
  struct Target {
    std::shared_ptr<const Background> background;
    Matrix given;
    Matrix* present = nullptr;
  } target_;
  StepResult result_;
  /// The vertices that came or went in the last pass, on all ranks.
  std::size_t turnover_ = 0;
};

}  // namespace tetrefine::mpi
