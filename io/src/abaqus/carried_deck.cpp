#include "abaqus/carried_deck.hpp"

namespace tetrefine {
namespace io::abaqus {

std::size_t fingerprint_of(const MeshData& mesh) {
  std::size_t sum = mesh.groups.size();
  const auto mix = [&](std::size_t value) { sum = sum * 1'000'003 + value; };
  const auto mix_all = [&](const auto& values) {
    const auto bytes = std::as_bytes(std::span(values));
    mix(std::hash<std::string_view>()({reinterpret_cast<const char*>(bytes.data()), bytes.size()}));
  };
  mix_all(mesh.vertices);
  mix_all(mesh.vertex_numbers);
  mix_all(mesh.inserted_vertices);
  mix_all(mesh.cells.nodes);
  for (const Index tag : mesh.cells.tags) mix_all(mesh.tags[tag].groups);
  mix(mesh.points.nodes.size());
  mix(mesh.periods.size());
  return sum;
}

std::vector<bool> flag_nodes_of_cells(const MeshData& mesh) {
  std::vector<bool> flags(mesh.vertices.size());
  for (const Index node : mesh.cells.nodes) flags[node] = true;
  return flags;
}

}  // namespace io::abaqus

/// Past the last for a new number.
std::size_t Deck::instance_of(bool is_node, std::int64_t number) const {
  return std::ranges::partition_point(
             instances,
             [&](const io::abaqus::Instance& instance) {
               return (is_node ? instance.nodes : instance.elements).highest < number;
             }) -
         instances.begin();
}

}  // namespace tetrefine
