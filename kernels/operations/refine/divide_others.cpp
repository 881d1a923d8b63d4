#include "kernels/operations/refine/divide_others.hpp"

#include "kernels/constraints/freezing.hpp"
#include "tetrefine/errors.hpp"

namespace tetrefine::BACKEND {
namespace {

/// A prism is a triangle times a line, and a quadrangle a line times a line. So a node of either
/// is a pair of sets of corners, one of each factor.
struct Product {
  Span<const Index> nodes;
  /// The corners of the first factor.
  int base;

  [[nodiscard]] HOST_DEVICE size_t size() const { return nodes.size() / (2 * base); }
  [[nodiscard]] HOST_DEVICE int children() const { return 4 * (base - 1); }
  /// Of a cell: its edges, and its quadrangles.
  [[nodiscard]] HOST_DEVICE int parts() const { return base == 3 ? 18 : 9; }

  /// Ascending.
  [[nodiscard]] DEVICE Simplex corners(Index cell, unsigned across, unsigned along) const {
    Simplex found = lone_vertex(no_index);
    int count = 0;
    for (int k = 0; k < 2 * base; ++k) {
      // The corners of a quadrangle run round it.
      const int column = base == 2 && k >= 2 ? 3 - k : k % base;
      if (has_bit(across, column) && has_bit(along, k / base))
        found.set(count++, nodes[size_t{cell} * 2 * base + k]);
    }
    return sorted(found);
  }
  [[nodiscard]] DEVICE Simplex part(Index i) const {
    const int k = static_cast<int>(i % parts());
    return corners(i / parts(), 1 + k / 3, 1 + k % 3);
  }

  [[nodiscard]] DEVICE Simplex node_of_child(Index cell, int child, int k) const {
    const int column = base == 2 && k >= 2 ? 3 - k : k % base;
    const int piece = child / 2;
    const unsigned across = piece == 3 ? 7 ^ (1U << column) : 1U << column | 1U << piece;
    return corners(cell, across, 1U << (k / base) | 1U << (child % 2));
  }
};

Product product_of(const CarriedCells& carried) {
  return {carried.nodes.view(), carried.block->shape == CellShape::prism ? 3 : 2};
}

DEVICE Simplex key_of(const Simplex& corners) {
  return corners[1] == no_index ? lone_vertex(no_index) : corners.with(3, +no_index);
}

/// Each child has the values of its parent, or its share of them, and no number yet.
OtherCells divided(const OtherCells& block, size_t times) {
  const auto repeat = [&](auto& values, size_t width) {
    const auto old = values;
    values.clear();
    for (size_t i = 0; i < old.size() * times; ++i)
      values.push_back(old[i / (width * times) * width + i % width]);
  };
  OtherCells result = block;
  repeat(result.elements.tags, 1);
  repeat(result.elements.numbers, 1);
  // Faces that only stand for a part of a set have 0.
  for (std::int64_t& number : result.elements.numbers)
    number = number == 0 ? 0 : CarriedCells::unnumbered;
  for (Field& field : result.elements.fields) {
    std::visit([&](auto& values) { repeat(values, field.width); }, field.values);
    auto* reals = std::get_if<Field::Reals>(&field.values);
    if (reals == nullptr || field.kind != FieldKind::extensive) continue;
    for (double& value : *reals) value /= static_cast<double>(times);
  }
  return result;
}

/// Gives places from `first` on to the parts with so many corners that have none, and lists them.
Buffer<Simplex> number_new_parts(Device& device, Span<const Simplex> all, SimplexTableView table,
                                 Span<Index> places, int corners, size_t first) {
  const Buffer<Index> listed = select(device, "divide", all.size(), [=] DEVICE(Index i) {
    return vertex_count_of(all[i]) == corners && table.find(table.keys[i]) == i &&
           places[i] == no_index;
  });
  scatter(device, sequence(device, listed.size(), first).view(), listed.view(), places);
  return gather(device, all, listed.view());
}

void add_centres(DeviceMesh& mesh, Span<const Simplex> quadrangles) {
  const Span<Point> positions = mesh.room_for_vertices(quadrangles.size());
  const Span<const Point> points = mesh.points.view();
  VertexRows rows{4, {mesh.device, 4 * quadrangles.size()}, {}};
  const Span<Index> sources = rows.sources.span();
  for_each(mesh.device, "divide", quadrangles.size(), [=] DEVICE(Index i) {
    const Simplex v = quadrangles[i];
    for (int k = 0; k < 4; ++k) sources[4 * size_t{i} + k] = v[k];
    positions[i] = 0.25 * ((points[v[0]] + points[v[1]]) + (points[v[2]] + points[v[3]]));
  });
  mesh.change_vertices({std::move(rows)});
  ++mesh.revision;
}

bool has_no_thickness(DeviceMesh& mesh, const CarriedCells& carried) {
  const Span<const Index> nodes = carried.nodes.view();
  const Span<const Point> points = mesh.points.view();
  return carried.block->type.starts_with("COH") ||
         find_first(mesh.device, "divide", nodes.size() / 6, [=] DEVICE(Index i) {
           const auto at = [&](int k) { return points[nodes[6 * size_t{i} + k]]; };
           return distance(at(0), at(3)) + distance(at(1), at(4)) <= 1e-9 * distance(at(0), at(1));
         }) != no_index;
}

}  // namespace

void check_divisible(DeviceMesh& mesh) {
  for (const CarriedCells& carried : mesh.others) {
    const OtherCells& block = *carried.block;
    if (is_divisible(block)
            ? mesh.edge_nodes.empty() && (block.dimension() < 3 || !has_no_thickness(mesh, carried))
            : block.dimension() < 3)
      continue;
    throw InvalidInput(
        {"uniform refinement divides only tetrahedra, and at first order solid prisms and "
         "quadrangles; ",
         "size", " refines the tetrahedra beside other cells"});
  }
}

void Division::prepare(DeviceMesh& mesh, Buffer<Simplex>& edges) {
  Device& device = mesh.device;
  Buffer<Simplex> listed(device, 0);
  for (const CarriedCells& carried : mesh.others) {
    if (!is_divided(mesh, *carried.block)) continue;
    const Product cells = product_of(carried);
    const Buffer<Simplex> own = tabulate<Simplex>(device, "divide", cells.size() * cells.parts(),
                                                  [=] DEVICE(Index i) { return cells.part(i); });
    listed = concatenated<Simplex>(device, listed.view(), own.view());
  }
  const Span<const Simplex> all = listed.view();
  if (all.empty()) return;
  parts_ = {device, tabulate<Simplex>(device, "divide", all.size(),
                                      [=] DEVICE(Index i) { return key_of(all[i]); })};
  const SimplexTableView table = parts_.view();
  places_ = all_ones<Index>(device, all.size());
  const Span<Index> places = places_.span();
  const Span<const Simplex> old = edges.view();
  for_each(device, "divide", old.size(), [=] DEVICE(Index i) {
    if (const Index entry = table.find(old[i]); entry != no_index) places[entry] = i;
  });
  const auto take_new = [&](int corners, size_t first) {
    return number_new_parts(device, all, table, places, corners, first);
  };
  edges = concatenated<Simplex>(device, old, take_new(2, old.size()).view());
  add_centres(mesh, take_new(4, mesh.points.size()).view());
}

std::vector<CarriedCells> Division::children(DeviceMesh& mesh, Span<const Index> middles) const {
  const SimplexTableView table = parts_.view();
  const Span<const Index> places = places_.view();
  std::vector<CarriedCells> result;
  for (const CarriedCells& carried : mesh.others) {
    if (!is_divided(mesh, *carried.block)) {
      result.push_back({carried.block, carried.nodes.clone()});
      continue;
    }
    const Product cells = product_of(carried);
    const auto node_at = [=] DEVICE(Index i) -> Index {
      const Index child = i / (2 * cells.base);
      const Simplex corners =
          cells.node_of_child(child / cells.children(), static_cast<int>(child % cells.children()),
                              static_cast<int>(i % (2 * cells.base)));
      if (corners[1] == no_index) return corners[0];
      const Index place = places[table.find(key_of(corners))];
      return corners[2] == no_index ? middles[place] : place;
    };
    auto block = std::make_shared<const OtherCells>(divided(*carried.block, cells.children()));
    result.push_back(
        {std::move(block),
         tabulate<Index>(mesh.device, "divide", cells.nodes.size() * cells.children(), node_at)});
  }
  return result;
}

}  // namespace tetrefine::BACKEND
