#pragma once

// C and Python have no `MeshData`, which alone holds the nodes on edges, entities and other
// cells.

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "tetrefine/tetrefine.hpp"

namespace tetrefine::bindings {

/// With ten nodes a cell, it is of second order.
struct MeshInput : MeshArrays {
  MatrixView triangle_entities;
  std::vector<OtherCells> others;
};

using detail::on_host;

inline void keep_corners(MatrixView& nodes, std::size_t corners, const std::string& name) {
  if (nodes.empty()) return;
  if (const std::size_t count = corners * (corners + 1) / 2; nodes.columns != count) {
    throw InvalidInput("the cells have 10 nodes each, so the " + name + " must have " +
                       std::to_string(count) + ", not " + std::to_string(nodes.columns));
  }
  nodes.columns = corners;
}

inline void add_entities(MeshData& data, const std::vector<std::int32_t>& entities) {
  if (entities.size() != data.element_count(2)) {
    throw InvalidInput("there are " + std::to_string(data.element_count(2)) + " triangles, but " +
                       std::to_string(entities.size()) + " entities for them");
  }
  std::vector<Index>& tags = data.triangles.tags;
  if (tags.empty()) {
    tags.assign(entities.size(), data.tags.size());
    data.tags.emplace_back();
  }
  std::map<std::pair<Index, std::int32_t>, Index> known;
  for (std::size_t i = 0; i < tags.size(); ++i) {
    if (entities[i] == 0) continue;
    const auto [entry, is_new] = known.try_emplace({tags[i], entities[i]}, data.tags.size());
    if (is_new) data.tags.push_back({data.tags[tags[i]].groups, entities[i]});
    tags[i] = entry->second;
  }
}

inline Mesh make_mesh(const Context& context, const MeshInput& input) {
  const bool has_nodes = input.cells.columns == 10;
  if (!has_nodes && input.triangle_entities.empty() && input.others.empty())
    return {context, input};

  // The mesh of the corners checks the arrays, and makes tags of the regions.
  MeshInput corners = input;
  if (has_nodes) {
    keep_corners(corners.cells, 4, "cells");
    keep_corners(corners.triangles, 3, "triangles");
    keep_corners(corners.lines, 2, "lines");
  }
  MeshData data = Mesh(context, corners).to_host();
  if (has_nodes) {
    data.order = 2;
    data.cells.nodes = on_host<Index>(context, input.cells);
    data.triangles.nodes = on_host<Index>(context, input.triangles);
    data.lines.nodes = on_host<Index>(context, input.lines);
  }
  if (!input.triangle_entities.empty()) {
    add_entities(data, on_host<std::int32_t>(context, input.triangle_entities));
  }
  data.others = input.others;
  return {context, data};
}

/// Four or ten `Index` a cell, in the context's memory.
inline Matrix cell_nodes(const Mesh& mesh) {
  if (mesh.order() == 1) return mesh.context().copy(mesh.cells());
  const std::vector<Index> nodes = mesh.to_host().cells.nodes;
  return mesh.context().copy(MatrixView(nodes.data(), nodes.size() / 10, 10));
}

/// Two `Index` a row, in the context's memory.
inline Matrix pairs_of(const Context& context, const Period& period) {
  const auto* first = reinterpret_cast<const Index*>(period.pairs.data());
  return context.copy(MatrixView(first, period.pairs.size(), 2));
}

}  // namespace tetrefine::bindings
