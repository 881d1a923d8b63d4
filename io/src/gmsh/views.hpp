#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common/files/limits.hpp"
#include "common/mesh/mesh_builder.hpp"
#include "common/mesh/notes.hpp"
#include "common/records/number_index.hpp"
#include "gmsh/input.hpp"

namespace tetrefine::io::gmsh {

struct Step {
  std::string view;
  std::int32_t number = 0;
};

/// The step that a field such as `u (step 2)` stands for.
[[nodiscard]] std::optional<Step> step_named(std::string_view field);

/// What the notes on a block's fields start with: `triangle`, or `prism2` for second order.
[[nodiscard]] std::string owner_name(const MeshData& mesh, int block);

/// The values of one name and time step, with a row for each node or listed element.
struct View {
  std::string name;
  std::int32_t step = 0;
  std::size_t width = 1;
  double time = 0;
  /// NaN where the file gives none.
  std::vector<double> values;
};

/// The views of the nodes, or of the elements, in the order in which they first come.
struct ViewList {
  std::vector<View> all;
  /// By name, then by step and width.
  std::map<std::string, std::map<std::pair<std::int32_t, std::size_t>, std::size_t>> positions;
};

/// Gathers the $NodeData and $ElementData sections into fields.
class Views {
 public:
  Views(MeshBuilder& builder, Allowance& allowance) : builder_(builder), allowance_(allowance) {}

  void read_node_data(Input& input, const NumberIndex& nodes);
  void read_element_data(Input& input);
  /// Hands the fields to the builder.
  void finish(const Notes& notes) &&;

 private:
  MeshBuilder& builder_;
  Allowance& allowance_;
  ViewList node_views_;
  ViewList element_views_;
  /// Built when first needed: without element data, element numbers may repeat.
  NumberIndex elements_;
  std::size_t indexed_elements_ = 0;
};

/// Warns of each field that lacks values.
void warn_of_gaps(const FileContext& file, const MeshData& mesh);

}  // namespace tetrefine::io::gmsh
