#pragma once

// What a mesh needs of the other parts, if it is one part of a whole. The engine knows no MPI.

#include <array>
#include <cstddef>
#include <cstring>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "tetrefine/mesh_data.hpp"

namespace tetrefine::detail {

/// Its ends ascend.
using Edge = std::array<Index, 2>;

/// On splitting a shared edge in this round. The last of those that are cast decides.
enum class Vote : Index { ready, waits, never };

/// Of rows: their sum, or the one whose first entry is the largest.
enum class Combination { sum, largest };

/// The corners of a simplex, of which the last is repeated if it has under four.
using Shape = std::array<Point, 4>;

/// The copies of a vertex that several parts have are *shared*. The faces between parts are *cuts*.
class Peers {
 public:
  virtual ~Peers() = default;

  // --- Of the whole ---

  int count = 1;
  Point low{};
  Point high{};
  double volume = 0;
  std::size_t cells = 0;
  /// By dimension, those that have elements.
  std::array<std::set<std::int32_t>, 4> groups;
  /// Of the groups that distances were last measured to, in step.
  std::map<std::string, std::vector<Shape>> shapes;

  /// Parts either run *in step*, and all make the calls below in one order; or each runs alone,
  /// and what it shares is frozen.
  bool are_in_step = true;

  /// What an adaptation in several passes keeps from one to the next.
  struct Pass {
    /// A `SizeSource`.
    using Source = std::array<double, 5>;

    /// The vertices that it starts from, if not all.
    std::optional<std::vector<Index>> awake;
    /// A factor for all lengths.
    double stretch = 1;
    /// The bytes of the size sources of all parts so far, and of those that this one has added.
    std::vector<std::byte> sources;
    std::vector<std::byte> new_sources;
  } pass;

  /// Each becomes its sum over the parts.
  virtual void sum(std::span<double> values) = 0;
  /// Those of all parts, in turn.
  [[nodiscard]] virtual std::vector<std::byte> gather(std::span<const std::byte> bytes) = 0;
  /// Each of the shared vertices, which ascend, has a row. Its copies all get the same one.
  virtual void combine(std::span<const Index> vertices, std::span<double> rows,
                       Combination how) = 0;

  /// For each of some edges between shared vertices, 0 if a lower part has it too.
  [[nodiscard]] virtual std::vector<std::uint8_t> owns(std::span<const Edge> edges) = 0;

  /// Tells of edges that this part would split, which ascend. Returns the others that it is asked
  /// to, if it has them.
  [[nodiscard]] virtual std::vector<Edge> offer(std::span<const Edge> edges) = 0;
  /// Replaces this part's votes with the outcome.
  virtual void vote(std::map<Edge, Vote>& votes) = 0;
  /// Tells of edges that are being split, at these vertices. Returns those that are shared.
  [[nodiscard]] virtual std::vector<Index> share(const std::map<Edge, Index>& midpoints) = 0;
};

template <class T>
[[nodiscard]] std::vector<T> from_bytes(std::span<const std::byte> bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  if (!values.empty()) std::memcpy(static_cast<void*>(values.data()), bytes.data(), bytes.size());
  return values;
}

template <class T>
[[nodiscard]] std::vector<T> of_all_parts(Peers& peers, const std::vector<T>& own) {
  return from_bytes<T>(peers.gather(std::as_bytes(std::span(own))));
}

}  // namespace tetrefine::detail
