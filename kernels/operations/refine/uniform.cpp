#include "kernels/operations/refine/uniform.hpp"

#include "kernels/constraints/constraints_view.hpp"
#include "kernels/mesh/part.hpp"
#include "kernels/operations/refine/divide_others.hpp"
#include "kernels/operations/refine/midpoints.hpp"
#include "kernels/operations/refine/octasection.hpp"
#include "kernels/operations/refine/quarter_stored.hpp"
#include "kernels/operations/refine/seam.hpp"
#include "kernels/parallel/algorithms.hpp"
#include "kernels/topology/shell.hpp"

namespace tetrefine::BACKEND {
namespace {

/// So that a small local step after this one need not move the whole mesh.
size_t with_headroom(size_t count) { return std::min(count + count / 128, max_mesh_size); }

/// Each cell's diagonal, or nothing if some cell has none or may not be split.
std::optional<Buffer<Byte>> choose_diagonals(Device& device, const MeshView& mesh) {
  Buffer<Byte> result(device, mesh.cells.size());
  const Span<Byte> diagonals = result.span();
  const Index failed = find_first(device, "diagonals", diagonals.size(), [=] DEVICE(Index cell) {
    const Simplex vertices = mesh.cells[cell].vertices;
    Point middles[6];
    bool is_allowed = true;
    UNROLL
    for (int edge = 0; edge < 6; ++edge) {
      const Simplex ends =
          edge_between(vertices[edge_corner(edge, 0)], vertices[edge_corner(edge, 1)]);
      middles[edge] = mesh.midpoint(ends);
      is_allowed = is_allowed && may_split(mesh, ends);
    }
    const int diagonal = choose_diagonal([&](int a, int b) {
      return a == b ? mesh.points[vertices[a]] : middles[edge_of_corners(a, b)];
    });
    diagonals[cell] = static_cast<Byte>(diagonal);
    return diagonal < 0 || !is_allowed;
  });
  if (failed != no_index) return std::nullopt;
  return result;
}

struct NumberedEdges {
  Buffer<Simplex> edges;
  /// Six for each cell.
  Buffer<Index> cell_to_edges;
};

/// The first cell round each edge numbers it, and tells the others.
NumberedEdges number_edges(Device& device, const MeshView& mesh) {
  const size_t cells = mesh.cells.size();
  Buffer<Byte> masks(device, cells);
  const Span<Byte> owned = masks.span();
  const auto offsets = lay_out<Index>(device, "own edges", cells, [=] DEVICE(Index cell) {
    const Cell record = mesh.cells[cell];
    // An edge on a face shared with an earlier cell needs no walk.
    unsigned earlier = 0;
    for (int face = 0; face < 4; ++face) {
      if (cell_of(record.neighbours[face]) < cell) earlier |= 1U << face;
    }
    unsigned mask = 0;
    for (int edge = 0; edge < 6; ++edge) {
      const Corners ends = corners_of_edge(edge);
      if ((earlier & ~ends) == 0 &&
          visit_shell(mesh, cell, subsimplex(record.vertices, ends),
                      [&](Index other, const Cell& /*record*/) { return other >= cell; })) {
        mask |= 1U << edge;
      }
    }
    owned[cell] = static_cast<Byte>(mask);
    return count_bits(mask);
  });

  NumberedEdges result{{device, offsets.total}, {device, 6 * cells}};
  const Span<const Index> starts = offsets.starts.view();
  const Span<Simplex> edges = result.edges.span();
  Buffer<Index> owner_cells(device, offsets.total);
  const Span<Index> owners = owner_cells.span();
  for_each(device, "list edges", cells, [=] DEVICE(Index cell) {
    Index number = starts[cell];
    for (unsigned left = owned[cell]; left != 0; left &= left - 1, ++number) {
      edges[number] = subsimplex(mesh.cells[cell].vertices, corners_of_edge(lowest_bit(left)));
      owners[number] = cell;
    }
  });
  const Span<Index> cell_to_edges = result.cell_to_edges.span();
  for_each(device, "number edges", edges.size(), [=] DEVICE(Index number) {
    const Simplex edge = edges[number];
    visit_shell(mesh, owners[number], edge, [&](Index cell, const Cell& record) {
      const int local =
          edge_of_corners(record.vertices.find(edge[0]), record.vertices.find(edge[1]));
      cell_to_edges[6 * size_t{cell} + local] = number;
      return true;
    });
  });
  return result;
}

struct Parents {
  Span<const Cell> cells;
  Span<const Byte> diagonals;
  Span<const Index> cell_to_edges;
  Span<const Index> edge_to_vertex;
};

DEVICE HalfFace face_of_child(Index parent, int face) { return 32 * parent + face; }

DEVICE Four<HalfFace> corner_links(const Parents& parents, Index parent, const Cell& cell,
                                   int corner) {
  Four<HalfFace> links = cell.neighbours;
  UNROLL
  for (int face = 0; face < 4; ++face) {
    const HalfFace other = cell.neighbours[face];
    if (face == corner || other == no_index) continue;
    const Simplex theirs = parents.cells[cell_of(other)].vertices;
    links.set(face, face_of_child(cell_of(other),
                                  4 * theirs.find(cell.vertices[corner]) + face_of(other)));
  }
  const Octasection split(parents.diagonals[parent]);
  return links.with(corner, face_of_child(parent, split.facing_corner(corner)));
}

DEVICE Four<HalfFace> inner_links(const Parents& parents, Index parent, const Cell& cell,
                                  int child) {
  const Octasection split(parents.diagonals[parent]);
  Four<HalfFace> links{no_index, no_index, face_of_child(parent, 4 * (4 + (child + 1) % 4) + 3),
                       face_of_child(parent, 4 * (4 + (child + 3) % 4) + 2)};
  UNROLL
  for (int k = 0; k < 4; ++k) {
    if (split.facing_corner(k) / 4 == child) {
      links.set(split.facing_corner(k) % 4, face_of_child(parent, 4 * k + k));
    }
    const HalfFace other = cell.neighbours[k];
    if (split.middle_of_face(k) / 4 == child && other != no_index) {
      const Octasection theirs(parents.diagonals[cell_of(other)]);
      links.set(split.middle_of_face(k) % 4,
                face_of_child(cell_of(other), theirs.middle_of_face(face_of(other))));
    }
  }
  return links;
}

/// The children of cell `c` are `8c` to `8c + 7`.
Buffer<Cell> make_children(Device& device, const Parents& parents) {
  Buffer<Cell> result(device, with_headroom(8 * parents.cells.size()));
  result.resize(8 * parents.cells.size());
  const Span<Cell> children = result.span();
  for_each(device, "write children", children.size(), [=] DEVICE(Index i) {
    const Index parent = i / 8;
    const auto child = static_cast<int>(i % 8);
    const Cell cell = parents.cells[parent];
    const auto middle = [&](int a, int b) {
      if (a == b) return cell.vertices[a];
      return parents
          .edge_to_vertex[parents.cell_to_edges[6 * size_t{parent} + edge_of_corners(a, b)]];
    };
    store(children[i], {Octasection(parents.diagonals[parent]).child<Index>(child, middle),
                        child < 4 ? corner_links(parents, parent, cell, child)
                                  : inner_links(parents, parent, cell, child)});
  });
  return result;
}

}  // namespace

bool split_all_cells(DeviceMesh& mesh) {
  Device& device = mesh.device;
  const Device::Phase proposing(device, "propose");
  const MeshView view = mesh.view();
  const std::optional<Buffer<Byte>> diagonals = choose_diagonals(device, view);
  if (over_all_parts(mesh, diagonals ? 0 : 1) > 0 || !diagonals) return false;
  NumberedEdges numbered = number_edges(device, view);
  Division division;
  division.prepare(mesh, numbered.edges);
  const StoredEdges stored_edges(mesh, numbered.edges.view());

  const Device::Phase rewriting(device, "rewrite");
  const size_t vertex_count =
      mesh.points.size() + (mesh.edge_nodes.empty() ? numbered.edges.size() : 0);
  mesh.check_fits(static_cast<double>(vertex_count), 8.0 * static_cast<double>(view.cells.size()));
  mesh.reserve(with_headroom(vertex_count), 0);
  const std::vector<Index> shared = share_midpoints(mesh, numbered.edges.view());
  Midpoints midpoints = make_midpoints(mesh, std::move(numbered.edges));
  const Span<const Index> middles = midpoints.vertices.view();
  Buffer<Cell> children = make_children(
      device, {view.cells, diagonals->view(), numbered.cell_to_edges.view(), middles});
  numbered = {};
  std::vector<CarriedCells> others = division.children(mesh, middles);
  StoredChange stored = stored_edges.quarter(middles);
  commit(mesh,
         {{CellEdit::Kind::split_all, children.size()},
          std::move(midpoints.edit),
          std::move(stored),
          middles},
         [&] {
           mesh.cells = std::move(children);
           mesh.others = std::move(others);
         });
  flag_shared(mesh, shared);
  return true;
}

}  // namespace tetrefine::BACKEND
