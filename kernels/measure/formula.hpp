#pragma once

// An expression bound to a mesh's coordinates, groups and fields.

#include <optional>
#include <string>

#include "kernels/expression/evaluate.hpp"
#include "kernels/measure/groups.hpp"
#include "kernels/search/simplex_tree.hpp"
#include "tetrefine/mesh_arrays.hpp"

namespace tetrefine::BACKEND {

struct FieldView {
  /// What there is a row for. A parent is a cell as it was when the call began.
  enum class Rows { vertices, cells, parents, tags };

  /// One of the two is null.
  const double* reals;
  const std::int64_t* integers;
  size_t width;
  Rows rows = Rows::vertices;
  /// For the distances to a group, its position in `FormulaView::groups`.
  Index group = no_index;

  [[nodiscard]] DEVICE double at(Index item, Index component) const {
    const size_t i = item * width + component;
    return reals != nullptr ? reals[i] : static_cast<double>(integers[i]);
  }

  /// At the point that `weights` give on some vertices. Integers count as at `nearest`.
  [[nodiscard]] DEVICE double between(Index component, const Simplex& vertices,
                                      const Four<double>& weights, Index nearest) const {
    if (reals == nullptr) return at(nearest, component);
    double value = 0;
    for (int i = 0; i < vertex_count_of(vertices); ++i)
      value += weights[i] * at(vertices[i], component);
    return value;
  }
};

/// Where a formula is evaluated.
struct Site {
  Point position;
  /// The cell whose values count.
  Index cell;
  double volume = 0;
};

struct FormulaView {
  static constexpr Index region_variable = 3;
  static constexpr Index volume_variable = 4;

  Span<const expression::Instruction> program;
  /// The variables from this one on are the fields, and then what has been worked out like them.
  Index first_field;
  Span<const FieldView> fields;
  Span<const Index> tags;
  Span<const std::int32_t> tag_to_region;
  Span<const Index> parents;
  Span<const SimplexTreeView> groups;

  /// `read(field, component)` gives the value at the site of a field on the vertices.
  template <class Read>
  DEVICE double at(const Site& site, Read read) const {
    return evaluate(program, [&](Index variable, Index component) -> double {
      if (variable >= first_field) {
        const FieldView& field = fields[variable - first_field];
        if (field.rows == FieldView::Rows::vertices) return read(field, component);
        return field.at(row_of(field.rows, site.cell), component);
      }
      if (variable == volume_variable) return site.volume;
      if (variable == region_variable) return tags.empty() ? 0 : tag_to_region[tags[site.cell]];
      return coordinate(site.position, static_cast<int>(variable));
    });
  }

  /// With the fields of one vertex.
  [[nodiscard]] DEVICE double at_item(const Site& site, Index vertex) const {
    return at(site, [&](const FieldView& field, Index k) { return field.at(vertex, k); });
  }

  /// As `FieldView::between`, but it measures the distances to groups.
  [[nodiscard]] DEVICE double read_between(const Site& site, const FieldView& field, Index k,
                                           const Simplex& vertices, const Four<double>& weights,
                                           Index nearest) const {
    if (field.group < groups.size()) return groups[field.group].distance_to(site.position);
    return field.between(k, vertices, weights, nearest);
  }

 private:
  [[nodiscard]] DEVICE Index row_of(FieldView::Rows rows, Index cell) const {
    if (rows == FieldView::Rows::cells) return cell;
    if (rows == FieldView::Rows::parents) return parents.empty() ? cell : parents[cell];
    return tags.empty() ? 0 : tags[cell];
  }
};

class Formula {
 public:
  /// It is for the centroids of the cells as they are, or for the vertices throughout a step that
  /// has not yet changed the mesh.
  /// @throws InvalidExpression
  Formula(DeviceMesh& mesh, const std::string& text, Domain domain);

  /// Whether it reads anything of a cell, so that each cell gives a vertex a value of its own.
  [[nodiscard]] bool uses_region() const { return reads_cells_; }
  [[nodiscard]] bool reads_only_position() const { return !reads_cells_ && !reads_fields_; }
  /// Whether it has `edge` or `quality`, which a later step would measure anew.
  [[nodiscard]] bool reads_shapes() const { return reads_shapes_; }
  /// Whether it can be lower inside a cell than at all its corners.
  [[nodiscard]] bool can_dip() const { return can_dip_; }
  /// It holds until the mesh is next rewritten.
  [[nodiscard]] FormulaView view();
  /// It follows new vertices by itself, but not those that move or are renumbered.
  void forget_vertices();

 private:
  /// A value that is worked out ahead, so that the kernels which evaluate only look it up.
  struct Term {
    FieldView::Rows rows = FieldView::Rows::cells;
    DeviceField column;
    Selection members;
    std::optional<SimplexTree> tree;
  };

  [[nodiscard]] Term group_term(expression::GroupFunction function, const std::string& group);
  [[nodiscard]] std::vector<FieldView> field_views() const;

  DeviceMesh& mesh_;
  Domain domain_;
  Index first_field_ = 0;
  bool reads_cells_ = false;
  bool reads_fields_ = false;
  bool reads_shapes_ = false;
  bool can_dip_ = false;
  /// `quality` and `edge`, which are empty unless they are read, and then the calls on groups.
  std::vector<Term> terms_;
  Buffer<expression::Instruction> program_;
  Buffer<std::int32_t> tag_to_region_;
  Buffer<FieldView> fields_;
  Buffer<SimplexTreeView> groups_;
};

}  // namespace tetrefine::BACKEND
