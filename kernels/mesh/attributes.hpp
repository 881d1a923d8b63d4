#pragma once

// The values that vertices and elements carry, and how new ones get theirs.

#include <array>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "kernels/mesh/vertex_rows.hpp"

namespace tetrefine::BACKEND {

struct DeviceField {
  using Reals = Buffer<double>;
  using Integers = Buffer<std::int64_t>;

  /// Empty for a step's own.
  std::string name;
  Index width = 1;
  std::variant<Reals, Integers> values;
  FieldKind kind = FieldKind::plain;
  std::optional<StoredType> stored_as;
  std::optional<double> time;
  std::int64_t highest_id = -1;
  /// For diagnostics: whether the mesh has changed under them.
  bool is_outdated = false;
  bool is_inferred = false;
  /// Whether it stands for an extensive field during a step.
  bool is_density = false;

  /// Whether it tells items apart, or describes them, but marks none.
  [[nodiscard]] bool only_identifies() const {
    return kind == FieldKind::ids || kind == FieldKind::diagnostic ||
           ((kind == FieldKind::blended || kind == FieldKind::varying) &&
            std::holds_alternative<Integers>(values));
  }

  [[nodiscard]] DeviceField with_values(std::variant<Reals, Integers> others) const {
    return {name, width,      std::move(others), kind,        stored_as,
            time, highest_id, is_outdated,       is_inferred, is_density};
  }
};

/// The engine's own integers on vertices and elements. Each takes memory only while in use.
enum class Label {
  /// See `TagList`.
  tag,
  /// The item's ancestor at the start of the current step. Those of vertices and stored elements
  /// count from 1, and are only kept for a `Ledger`.
  parent,
  /// In a step of several calls, a cell's ancestor at the start of the current one. For a vertex,
  /// see `CornerWork`.
  start,
  /// Whether a vertex was inserted, or has been removed.
  fate,
  /// If the items have numbers: the position among the given ones, from 1, or 0 for a new item.
  first_position,
  /// A hash of a triangle's or a line's tag and integer fields.
  patch,
  /// What a vertex may do; see `ConstraintsView`.
  constraints,
  /// Whether a vertex of a curved mesh is on its surface; see `Lining`.
  landing,
  /// Whether a vertex is an end of an edge whose node must stay; see `CornerWork`.
  holds_node,
  /// Whether another part has the vertex too; see `Peers`.
  shared,
  /// The rest are the `History`.
  origin,
  round,
  bucket_size,
};

/// The fields and labels of one kind of item.
class Attributes {
 public:
  Attributes(Device& device, size_t count, const std::vector<Field>& fields = {});

  [[nodiscard]] size_t count() const { return count_; }
  [[nodiscard]] size_t bytes_per_item() const;

  [[nodiscard]] Buffer<Index>& operator[](Label label) {
    return labels_[static_cast<size_t>(label)];
  }
  [[nodiscard]] const Buffer<Index>& operator[](Label label) const {
    return labels_[static_cast<size_t>(label)];
  }
  [[nodiscard]] const std::vector<DeviceField>& fields() const { return fields_; }
  [[nodiscard]] std::vector<DeviceField>& fields() { return fields_; }
  /// The sizes that a step was given for the vertices. They change as a field does, but never show.
  [[nodiscard]] Buffer<double>& given_sizes() { return given_sizes_; }
  /// Null if there is none.
  [[nodiscard]] DeviceField* find(const std::string& name);
  /// All but the outdated ones.
  [[nodiscard]] std::vector<Field> fields_to_host() const;
  [[nodiscard]] bool has_real_fields() const;

  /// Makes room, so that the changes below cannot fail.
  void reserve(size_t capacity);
  /// Appends a copy of each source.
  void append_copies(Span<const Index> sources);
  /// Appends an item for each row. Reals are weighted sums, integers come from the heaviest
  /// source, and labels are 0.
  void append_interpolated(const VertexRows& rows);
  /// Gives each of `items` the reals of its row, whose sources include no other of them.
  void interpolate_anew(Span<const Index> items, const VertexRows& rows);
  /// The fields, with no labels, of an item for each row.
  [[nodiscard]] Attributes interpolated(const VertexRows& rows) const;
  /// Appends so many items, whose labels are 0, and then gives each of `items` its `values`. Those
  /// before `first_new` keep their integers, which may be their names.
  void resample(Span<const Index> items, const Attributes& values, size_t first_new,
                size_t appended);

  /// Writes `values`, gathered from these attributes, to `slots`, and makes the items `count`.
  void overwrite(Span<const Index> slots, const Attributes& values, size_t count);

  /// The attributes of new items that are each a copy of their source.
  [[nodiscard]] Attributes gathered(Span<const Index> sources) const;
  /// The attributes of `times` copies of each item in turn.
  [[nodiscard]] Attributes repeated(Index times) const;

 private:
  [[nodiscard]] Attributes copies(size_t count, Span<const Index> sources, Index times) const;

  /// Calls `visit(width, buffer, the same of the others...)` for each column that `self` uses.
  template <class Visit, class Self, class... Others>
  static void for_each_column(Visit visit, Self& self, Others&... others);

  Device* device_;
  size_t count_;
  std::vector<DeviceField> fields_;
  Buffer<double> given_sizes_;
  std::array<Buffer<Index>, static_cast<size_t>(Label::bucket_size) + 1> labels_;
};

/// Fills a column that only one step needs, and empties it when the step ends or throws.
template <class T>
struct StepColumn {
  Buffer<T>& column;

  StepColumn(Buffer<T>& place, Buffer<T> values) : column(place) { column = std::move(values); }
  StepColumn(const StepColumn&) = delete;
  StepColumn& operator=(const StepColumn&) = delete;
  ~StepColumn() { column = {}; }
};

}  // namespace tetrefine::BACKEND
