#include "kernels/fields/ledger.hpp"

#include "kernels/fields/numbering.hpp"
#include "kernels/parallel/algorithms.hpp"

namespace tetrefine::BACKEND {
namespace {

bool has_kind(const Attributes& items, FieldKind kind) {
  return std::any_of(items.fields().begin(), items.fields().end(),
                     [&](const DeviceField& field) { return field.kind == kind; });
}

bool is_numbered(const Attributes& items) {
  return has_kind(items, FieldKind::ids) || !items[Label::first_position].empty();
}

Buffer<Simplex> copy_elements(DeviceMesh& mesh, int dimension) {
  if (dimension < 3) return mesh.stored(dimension).simplices.clone();
  const Span<const Cell> cells = mesh.cells.view();
  return tabulate<Simplex>(mesh.device, "ledger", cells.size(),
                           [=] DEVICE(Index i) -> Simplex { return cells[i].vertices; });
}

/// For each element its ancestor, from 1, if it has the vertices that this had `before`; else 0.
Buffer<Index> find_untouched(DeviceMesh& mesh, int dimension, Span<const Simplex> before) {
  const Span<const Index> parents = mesh.attributes(dimension)[Label::parent].view();
  const Span<const Index> old_vertices = mesh.vertex_attributes[Label::parent].view();
  const Span<const Cell> cells = mesh.cells.view();
  const Span<const Simplex> stored =
      dimension == 3 ? Span<const Simplex>() : mesh.stored(dimension).simplices.view();
  return tabulate<Index>(mesh.device, "ledger", parents.size(), [=] DEVICE(Index i) -> Index {
    const Index ancestor = dimension == 3 ? parents[i] + 1 : parents[i];
    if (ancestor == 0) return 0;
    const Simplex now = dimension == 3 ? Simplex(cells[i].vertices) : stored[i];
    const Simplex then = before[ancestor - 1];
    for (int k = 0; k <= dimension; ++k) {
      if (old_vertices[now[k]] == 0 || !then.contains(old_vertices[now[k]] - 1)) return 0;
    }
    return ancestor;
  });
}

void look_up_positions(Device& device, Span<const Index> positions, Span<Index> ancestors) {
  for_each(device, "ledger", ancestors.size(), [=] DEVICE(Index i) {
    if (ancestors[i] != 0) ancestors[i] = positions[ancestors[i] - 1];
  });
}

/// Calls `visit(depths, field, column)` for each column of a boundary label.
template <class Visit>
void for_each_boundary_label(DeviceMesh& mesh, Visit visit) {
  std::optional<Depths> depths;
  for (DeviceField& field : mesh.vertex_attributes.fields()) {
    if (field.kind != FieldKind::boundary_label) continue;
    if (!depths) depths.emplace(mesh);
    for (size_t column = 0; column < field.width; ++column) visit(*depths, field, column);
  }
}

}  // namespace

std::optional<Ledger> Ledger::open(DeviceMesh& mesh, bool keeps_cells) {
  Ledger ledger;
  ledger.keeps_cells_ = keeps_cells;
  ledger.revision_ = mesh.revision;
  bool is_needed =
      has_kind(mesh.vertex_attributes, FieldKind::boundary_label) || !mesh.others.empty();
  for (int dimension = of_vertices; dimension <= 3; ++dimension) {
    const Attributes& items = mesh.attributes(dimension);
    ledger.before(dimension).field_count = items.fields().size();
    is_needed = is_needed || is_numbered(items) || has_kind(items, FieldKind::extensive);
  }
  if (!is_needed) return std::nullopt;
  try {
    ledger.note(mesh);
  } catch (...) {
    ledger.tidy(mesh);
    throw;
  }
  for (int dimension = of_vertices; dimension <= 3; ++dimension) {
    std::swap(ledger.before(dimension).positions,
              mesh.attributes(dimension)[Label::first_position]);
  }
  return ledger;
}

void Ledger::note(DeviceMesh& mesh) {
  for_each_boundary_label(mesh, [&](const Depths& depths, const DeviceField& field, size_t column) {
    inner_labels_.push_back(depths.inner_labels(field, column));
  });
  for (const CarriedCells& carried : mesh.others) {
    others_.push_back(carried.block);
    for (const Field& field : carried.block->elements.fields) {
      const auto* ids = std::get_if<Field::Integers>(&field.values);
      if (field.kind != FieldKind::ids || ids == nullptr || ids->empty()) continue;
      std::int64_t& highest = highest_ids_.try_emplace({false, field.name}, -1).first->second;
      highest = std::max({highest, field.highest_id, std::ranges::max(*ids)});
    }
  }
  for (int dimension = of_vertices; dimension <= 3; ++dimension) {
    Attributes& items = mesh.attributes(dimension);
    const bool copies_elements = dimension != of_vertices && is_numbered(items);
    if (copies_elements) before(dimension).elements = copy_elements(mesh, dimension);
    if (dimension == of_vertices || (copies_elements && dimension < 3)) {
      items[Label::parent] = sequence(mesh.device, items.count(), 1);
    }
    for (size_t i = 0; i < before(dimension).field_count; ++i) {
      const DeviceField& field = items.fields()[i];
      if (field.kind == FieldKind::ids) {
        std::int64_t& highest =
            highest_ids_.try_emplace({dimension == of_vertices, field.name}, -1).first->second;
        highest = std::max(highest, field.highest_id);
      }
      // No step changes a stored point.
      if (field.kind == FieldKind::extensive && dimension != 0 && !keeps_cells_) {
        spreads_.push_back(spread_out(mesh, dimension, i));
      }
    }
  }
}

void Ledger::close(DeviceMesh& mesh) const {
  renumber(mesh);
  if (mesh.revision != revision_) {
    auto inner = inner_labels_.begin();
    for_each_boundary_label(mesh, [&](const Depths& depths, DeviceField& field, size_t column) {
      depths.confine(field, column, *inner++, mesh.vertex_attributes[Label::parent].view());
    });
    for (const Spread& spread : spreads_) gather_up(mesh, spread);
  }
  mesh.device.synchronize();
  tidy(mesh);
}

void Ledger::renumber(DeviceMesh& mesh) const {
  auto highest_ids = highest_ids_;
  for (int dimension = 3; dimension >= of_vertices; --dimension) {
    Attributes& items = mesh.attributes(dimension);
    const Span<const Index> positions = before(dimension).positions.view();
    if (positions.empty() && !has_kind(items, FieldKind::ids)) continue;
    Buffer<Index> old = dimension == of_vertices
                            ? items[Label::parent].clone()
                            : find_untouched(mesh, dimension, before(dimension).elements.view());
    for (DeviceField& field : items.fields()) {
      if (field.kind != FieldKind::ids) continue;
      std::int64_t& highest = highest_ids.at({dimension == of_vertices, field.name});
      number_new_items(mesh.device, old.view(),
                       std::get<DeviceField::Integers>(field.values).span(), highest,
                       "in the field '" + field.name + "', the id");
      field.highest_id = highest;
    }
    if (positions.empty()) continue;
    look_up_positions(mesh.device, positions, old.span());
    items[Label::first_position] = std::move(old);
  }
  for (size_t i = 0; i < others_.size(); ++i) {
    if (mesh.others[i].block == others_[i]) continue;
    auto children = std::make_shared<OtherCells>(*mesh.others[i].block);
    for (Field& field : children->elements.fields) {
      auto* ids = std::get_if<Field::Integers>(&field.values);
      if (field.kind != FieldKind::ids || ids == nullptr) continue;
      for (std::int64_t& id : *ids) id = ++highest_ids.at({false, field.name});
    }
    mesh.others[i].block = std::move(children);
  }
}

void Ledger::tidy(DeviceMesh& mesh) const {
  for (int dimension = of_vertices; dimension <= 3; ++dimension) {
    Attributes& items = mesh.attributes(dimension);
    items.fields().resize(std::min(items.fields().size(), before(dimension).field_count));
    if (dimension < 3) items[Label::parent] = {};
  }
}

}  // namespace tetrefine::BACKEND
