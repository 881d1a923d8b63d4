#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "abaqus/conventions.hpp"
#include "abaqus/element_types.hpp"
#include "abaqus/groups_to_sets.hpp"
#include "common/mesh/element_numbers.hpp"
#include "common/records/sink.hpp"
#include "common/sets/faces.hpp"

namespace tetrefine::io::abaqus {

struct ListedElement {
  int block;
  Index index;

  friend auto operator<=>(const ListedElement&, const ListedElement&) = default;
};

struct ListedFace {
  ListedElement element;
  /// Such as S1, SPOS or E2.
  std::string label;
};

/// A mesh as a deck lists it: its elements by type, their numbers, and the members of its sets.
class Listing {
 public:
  struct Run {
    int block;
    /// As the mesh names it, which may be for another order.
    std::string type;
    std::vector<Index> elements;
  };

  Listing(const FileContext& file, const MeshData& mesh, OutputSets all_sets);

  [[nodiscard]] std::int64_t node_number(Index node) const { return node_numbers_.of(node); }
  /// 0 for a face or line that only carries a set.
  [[nodiscard]] std::int64_t number_of(ListedElement element) const {
    return numbers_[element.block][element.index];
  }
  [[nodiscard]] const PlainType& plain_type(int block) const;
  [[nodiscard]] bool has_own_order(const Run& run) const;

  /// These two are in the set's own order, if it has one, and otherwise ascend.
  [[nodiscard]] std::vector<Index> nodes_of(const OutputSet& set, bool may_be_unsorted = false);
  [[nodiscard]] std::vector<ListedElement> elements_of(const OutputSet& set);
  [[nodiscard]] bool is_unsorted(const OutputSet& set, bool of_nodes) const;
  [[nodiscard]] std::vector<ListedFace> faces_of(const OutputSet& set);

  /// With the notes of their exact places, and of which were inserted. The offsets are subtracted.
  void write_nodes(Sink& sink, std::span<const Index> nodes, std::span<const Point> points,
                   std::int64_t offset = 0) const;
  void write_element(Sink& sink, ListedElement element, std::int64_t offset = 0,
                     std::int64_t node_offset = 0) const;
  /// Of the fields that no set has used, and of elements that were not written.
  void warn_of_losses() const;

  const OutputSets sets;
  std::vector<Run> runs;
  /// Fields whose values are in the deck.
  std::set<const Field*> written_fields;

 private:
  void add_runs(int block);
  void add_run(int block, std::string_view type, const std::vector<Index>& elements);
  [[nodiscard]] std::vector<Index> free_standing(int block);
  [[nodiscard]] const SolidFaces& solid_faces();
  [[nodiscard]] std::optional<ListedFace> find_face(ListedElement carrier, Facet facet);
  [[nodiscard]] std::optional<ListedFace> find_edge(ListedElement carrier, Facet facet);
  [[nodiscard]] std::size_t count_ungrouped(int block) const;

  const FileContext& file_;
  const MeshData& mesh_;
  NodeNumbers node_numbers_;
  std::vector<std::vector<Index>> numbers_;
  Index element_count_ = 0;
  /// Without them, the elements are counted as they are written.
  std::optional<ElementNumbers> own_numbers_;
  /// From the ends of an edge to its shell and the corner that it starts at.
  std::optional<std::map<std::pair<Index, Index>, std::pair<ListedElement, unsigned>>> shell_edges_;
  std::optional<SolidFaces> solid_faces_;
  std::size_t loose_triangles_ = 0, loose_lines_ = 0;
};

/// A line holds 16 items at most.
inline constexpr std::size_t items_per_line = 16;

[[nodiscard]] std::string lines_of(std::span<const std::int64_t> numbers,
                                   std::size_t per_line = items_per_line,
                                   std::string_view line_start = "");
/// The notes of the groups that a set is written from.
[[nodiscard]] std::string origin_notes(const OutputSet& set);

}  // namespace tetrefine::io::abaqus
