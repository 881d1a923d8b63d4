#include "kernels/fields/cell_soup.hpp"

#include "kernels/geometry/measures.hpp"
#include "kernels/geometry/projection.hpp"
#include "kernels/topology/preimage.hpp"
#include "tetrefine/errors.hpp"

namespace tetrefine::BACKEND {
namespace {

/// The corners of each piece. Those of a quadratic tetrahedron follow its bends.
std::vector<Simplex> division_of(const SoupBlock& block) {
  if (block.shape == CellShape::pyramid) return {{0, 1, 2, 4}, {0, 2, 3, 4}};
  if (block.shape == CellShape::prism) return {{0, 1, 2, 3}, {1, 2, 3, 4}, {2, 3, 4, 5}};
  if (block.shape == CellShape::hexahedron)
    return {{0, 1, 2, 6}, {0, 2, 3, 6}, {0, 3, 7, 6}, {0, 7, 4, 6}, {0, 4, 5, 6}, {0, 5, 1, 6}};
  if (block.nodes_per_cell != 10) return {{0, 1, 2, 3}};
  return {{0, 4, 6, 7}, {1, 4, 5, 8}, {2, 5, 6, 9}, {3, 7, 8, 9},
          {6, 8, 4, 5}, {6, 8, 5, 9}, {6, 8, 9, 7}, {6, 8, 7, 4}};
}

/// A place in a piece.
struct Foot {
  Four<double> weights{};
  double squared_distance = infinity;
};

/// Each distance is that of the place which the weights give, so a flat piece cannot mislead.
DEVICE OUT_OF_LINE Foot foot_in(const Tetrahedron& tet, const Point& point) {
  const Tetrahedron arms{tet[0] - point, tet[1] - point, tet[2] - point, tet[3] - point};
  Foot best;
  const auto consider = [&](const Four<double>& w) {
    const Point offset = w[0] * arms[0] + w[1] * arms[1] + w[2] * arms[2] + w[3] * arms[3];
    if (dot(offset, offset) < best.squared_distance) best = {w, dot(offset, offset)};
  };
  const auto triple = [&](int a, int b, int c) { return dot(arms[a], cross(arms[b], arms[c])); };
  const Four<double> parts{triple(1, 2, 3), triple(0, 3, 2), triple(0, 1, 3), triple(0, 2, 1)};
  const double whole = parts[0] + parts[1] + parts[2] + parts[3];
  const Four<double> shares{parts[0] / whole, parts[1] / whole, parts[2] / whole, parts[3] / whole};
  if (shares[0] >= 0 && shares[1] >= 0 && shares[2] >= 0 && shares[3] >= 0) consider(shares);
  const double size = sum_of_squared_edges(tet);
  const bool is_flat = !(whole * whole > 1e-18 * size * size * size);
  NO_UNROLL
  for (int face = 0; face < 4; ++face) {
    if (is_flat || !(shares[face] >= 0)) consider(weights_of_nearest(tet, face, point));
  }
  return best;
}

struct SoupView {
  Span<const Point> points;
  Span<const Index> nodes;
  Span<const SoupPiece> pieces;

  [[nodiscard]] DEVICE Simplex corners(Index piece) const {
    const SoupPiece& own = pieces[piece];
    const auto at = [&](int k) { return nodes[own.first_node + own.corners[k]]; };
    return {at(0), at(1), at(2), at(3)};
  }

  [[nodiscard]] DEVICE Tetrahedron tetrahedron(Index piece) const {
    const Simplex v = corners(piece);
    return {points[v[0]], points[v[1]], points[v[2]], points[v[3]]};
  }

  /// Infinite if it is clearly over the limit.
  [[nodiscard]] DEVICE double squared_gap(Index piece, const Point& point, double limit) const {
    const Tetrahedron tet = tetrahedron(piece);
    if (box_of(tet).squared_distance_to(point) > limit) return infinity;
    return foot_in(tet, point).squared_distance;
  }

  [[nodiscard]] DEVICE Nearest nearest(const BoxTreeView& tree, const Point& point) const {
    double least = infinity;
    return tree.nearest(point, infinity, [&](Index piece) {
      const double gap = squared_gap(piece, point, least);
      least = std::min(least, gap);
      return gap;
    });
  }

  /// The piece that was found, unless one of another body is as near but for rounding, and nearer
  /// to `side`.
  [[nodiscard]] DEVICE Index on_side(const BoxTreeView& tree, const Nearest& found,
                                     const Point& point, const Point& side, double rounding) const {
    const Tetrahedron tet = tetrahedron(found.item);
    // Round coordinates look rounded, so the cell's own height bounds that.
    const double slack = std::min(rounding, 0.05 * fabs(6 * volume(tet)) / widest_face(tet));
    const double reach = sqrt(found.squared_distance) + slack;
    const double limit = reach * reach;
    Nearest best{found.item, foot_in(tet, side).squared_distance};
    tree.search(point, limit, [&](Index piece) {
      const double gap = squared_gap(piece, side, best.squared_distance);
      if (gap < best.squared_distance && squared_gap(piece, point, limit) <= limit)
        best = {piece, gap};
      return true;
    });
    const bool is_joined = corners_of(corners(found.item), corners(best.item)) != 0;
    return is_joined ? found.item : best.item;
  }

  /// Fills a row that is empty.
  DEVICE void weigh(Index piece, const Point& point, Span<Index> sources,
                    Span<double> shares) const {
    const SoupPiece own = pieces[piece];
    const double size = longest_edge_length(tetrahedron(piece));
    auto [weights, squared_gap] = foot_in(tetrahedron(piece), point);
    // So that a node takes its own value, even beside one that has none.
    for (double& weight : weights.values) weight = weight < 1e-13 ? 0 : weight;
    if (own.corner_count == 4 && own.node_count == 10) {
      Four<double> w{};
      for (int k = 0; k < 4; ++k) {
        const int node = own.corners[k];
        for (int end = 0; end < 2; ++end)
          w.values[node < 4 ? node : edge_corner(node - 4, end)] += weights[k] / 2;
      }
      // The pieces follow the bends only roughly, so the point may be just in another cell.
      const auto node_at = [&](int k) { return points[nodes[own.first_node + k]]; };
      const Preimage found = pull_back(node_at, point, w);
      const bool is_inside = sqrt(squared_gap) < rounding_reach * size;
      if (found.distance_outside() < (is_inside ? extrapolating_reach : rounding_reach))
        w = found.weights;
      for (int k = 0; k < 10; ++k) {
        sources[k] = nodes[own.first_node + k];
        shares[k] = quadratic_weight(w, k);
      }
      return;
    }
    // Other cells are linear in their pieces, but for the places of their further nodes.
    const double near = 0.01 * size;
    for (int k = own.corner_count; k < own.node_count; ++k) {
      if (distance(points[nodes[own.first_node + k]], point) > near) continue;
      sources[0] = nodes[own.first_node + k];
      shares[0] = 1;
      return;
    }
    for (int k = 0; k < 4; ++k) {
      sources[k] = corners(piece)[k];
      shares[k] = weights[k];
    }
  }
};

void divide_block(Device& device, const std::vector<Simplex>& division, SoupPiece first,
                  Span<SoupPiece> pieces) {
  const Buffer<Simplex> uploaded(device, division);
  const Span<const Simplex> parts = uploaded.view();
  for_each(device, "soup", pieces.size(), [=] DEVICE(Index i) {
    const Index cell = i / parts.size();
    SoupPiece piece = first;
    piece.cell += cell;
    piece.first_node += cell * piece.node_count;
    for (int k = 0; k < 4; ++k) piece.corners[k] = static_cast<Byte>(parts[i % parts.size()][k]);
    pieces[i] = piece;
  });
}

BoxTree build_piece_tree(Device& device, const SoupView& soup) {
  return build_box_tree(device, sequence(device, soup.pieces.size()),
                        [=] DEVICE(Index i) -> Box { return box_of(soup.tetrahedron(i)); });
}

}  // namespace

CellSoup::CellSoup(Device& device, Span<const Point> points, const std::vector<SoupBlock>& blocks,
                   double rounding)
    : device_(device), points_(points), rounding_(rounding) {
  std::vector<Index> nodes;
  size_t piece_count = 0;
  for (const SoupBlock& block : blocks) {
    nodes.insert(nodes.end(), block.nodes.begin(), block.nodes.end());
    piece_count += block.nodes.size() / block.nodes_per_cell * division_of(block).size();
    if (block.nodes_per_cell == 10) row_width_ = 10;
  }
  if (std::max(nodes.size(), piece_count) >= no_index)
    throw TooLarge("there are too many cells to take values from", 0);
  nodes_ = {device, nodes};
  pieces_ = {device, piece_count};

  SoupPiece next{};
  size_t done = 0;
  for (const SoupBlock& block : blocks) {
    const std::vector<Simplex> division = division_of(block);
    const size_t cells = block.nodes.size() / block.nodes_per_cell;
    next.node_count = static_cast<Byte>(block.nodes_per_cell);
    next.corner_count = static_cast<Byte>(OtherCells{block.shape}.corner_count());
    divide_block(device, division, next, pieces_.span().subspan(done, cells * division.size()));
    done += cells * division.size();
    next.cell += cells;
    next.first_node += block.nodes.size();
  }
  tree_ = build_piece_tree(device, {points, nodes_.view(), pieces_.view()});
}

SoupPlaces CellSoup::find(Span<const Point> queries, Span<const Point> sides) const {
  const size_t count = queries.size();
  const size_t width = row_width_;
  SoupPlaces places{
      {row_width_, all_ones<Index>(device_, width * count), zeros<double>(device_, width * count)},
      {device_, count},
      {device_, count},
      {device_, count}};
  const Span<Index> sources = places.rows.sources.span();
  const Span<double> weights = places.rows.weights.span();
  const Span<Index> cells = places.cells.span();
  const Span<double> distances = places.distances.span();
  const Span<double> sizes = places.sizes.span();
  const SoupView soup{points_, nodes_.view(), pieces_.view()};
  const BoxTreeView tree = tree_.view;
  const double rounding = rounding_;
  for_each(device_, "search soup", count, [=] DEVICE(Index i) {
    const Point point = queries[i];
    const Nearest found = soup.nearest(tree, point);
    const Index piece =
        sides.empty() ? found.item : soup.on_side(tree, found, point, sides[i], rounding);
    const Tetrahedron tet = soup.tetrahedron(piece);
    soup.weigh(piece, point, sources.subspan(i * width, width), weights.subspan(i * width, width));
    cells[i] = soup.pieces[piece].cell;
    distances[i] = sqrt(found.squared_distance);
    sizes[i] = longest_edge_length(tet);
  });
  return places;
}

}  // namespace tetrefine::BACKEND
