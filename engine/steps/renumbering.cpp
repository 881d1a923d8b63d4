#include "engine/steps/renumbering.hpp"

#include <numeric>

#include "kernels/mesh/removed_vertices.hpp"
#include "kernels/search/cell_order.hpp"
#include "kernels/search/curve_order.hpp"
#include "tetrefine/errors.hpp"

namespace tetrefine::BACKEND {
namespace {

Buffer<Index> order_cells(Device& device, const MeshView& mesh) {
  const Buffer<Point> centroids =
      tabulate<Point>(device, "renumber", mesh.cells.size(),
                      [=] DEVICE(Index cell) { return centroid(mesh.tetrahedron(cell)); });
  return order_along_curve(device, centroids.view());
}

Buffer<Cell> cells_in_order(Device& device, Span<const Cell> cells, Span<const Index> order,
                            Span<const Index> vertex_numbers) {
  const Buffer<Index> inverse = inverse_of(device, order);
  const Span<const Index> numbers = inverse.view();
  return tabulate<Cell>(device, "renumber", cells.size(), [=] DEVICE(Index i) {
    const Cell cell = cells[order[i]];
    return Cell{renumbered(cell.vertices, vertex_numbers), relinked(cell.neighbours, numbers)};
  });
}

/// The numbers that files are to show, for the items that have any.
class FileNumbers {
 public:
  FileNumbers(DeviceMesh& mesh, const MeshData& old) : host_part_{.provenance = old.provenance} {
    std::int64_t& last_node = host_part_.provenance.highest_vertex_number = 0;
    std::int64_t& last_element = host_part_.provenance.highest_element_number = 0;
    for (int dimension = 3; dimension >= of_vertices; --dimension) {
      const size_t count = mesh.attributes(dimension)[Label::first_position].size();
      positions_.push_back(sequence(mesh.device, count, 1));
      if (dimension == of_vertices) {
        host_part_.vertex_numbers = count_on(last_node, count);
        continue;
      }
      host_part_.elements(dimension).numbers = count_on(last_element, count);
      if (dimension == 3) number_others(mesh, last_element);
    }
  }

  /// It cannot fail.
  void apply(DeviceMesh& mesh, MeshData& host_part) {
    for (int dimension = 3; dimension >= of_vertices; --dimension)
      mesh.attributes(dimension)[Label::first_position] = std::move(positions_[3 - dimension]);
    for (size_t i = 0; i < others_.size(); ++i) mesh.others[i].block = others_[i];
    host_part = std::move(host_part_);
  }

 private:
  static std::vector<std::int64_t> count_on(std::int64_t& last, size_t count) {
    std::vector<std::int64_t> numbers(count);
    std::iota(numbers.begin(), numbers.end(), last + 1);
    last += std::ssize(numbers);
    return numbers;
  }

  void number_others(const DeviceMesh& mesh, std::int64_t& last) {
    for (const CarriedCells& carried : mesh.others) {
      OtherCells block = *carried.block;
      block.elements.numbers = count_on(last, block.elements.numbers.size());
      others_.push_back(std::make_shared<const OtherCells>(std::move(block)));
    }
  }

  MeshData host_part_;
  std::vector<Buffer<Index>> positions_;
  std::vector<std::shared_ptr<const OtherCells>> others_;
};

}  // namespace

StepResult renumber(DeviceMesh& mesh, MeshData& host_part) {
  if (host_part.provenance.deck) {
    throw InvalidInput(
        {"a deck's cards name nodes and elements by number, so it cannot be "
         "renumbered. Read it with ",
         "mesh_only", ""});
  }
  Device& device = mesh.device;
  Buffer<Index> vertex_order = order_along_curve(device, mesh.points.view());
  const Buffer<Index> vertex_numbers = inverse_of(device, vertex_order.view());
  const Buffer<Index> cell_order = order_cells(device, mesh.view());
  Buffer<Cell> cells =
      cells_in_order(device, mesh.cells.view(), cell_order.view(), vertex_numbers.view());
  Attributes cell_attributes = mesh.cell_attributes.gathered(cell_order.view());
  FileNumbers numbers(mesh, host_part);

  keep_vertices(mesh, std::move(vertex_order), vertex_numbers.view());
  mesh.cells = std::move(cells);
  mesh.cell_attributes = std::move(cell_attributes);
  numbers.apply(mesh, host_part);
  ++mesh.revision;
  return {};
}

}  // namespace tetrefine::BACKEND
