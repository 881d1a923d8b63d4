#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "tetrefine/output_file.hpp"

/// ADF, the tree of arrays in which CGNS is stored. Its library reads all of a node's children to
/// add one, which takes a minute for 30,000 sections, and it records the time.
namespace tetrefine::io::cgns {

struct AdfNode {
  /// Of 32 bytes at most. The name must differ from those of its siblings.
  std::string name, label;
  std::variant<std::monostate, std::string, std::vector<std::int32_t>, std::vector<std::int64_t>,
               std::vector<float>, std::vector<double>>
      values;
  /// The n values have the shape (1, n), as the indices of an unstructured zone do.
  bool is_row = false;
  std::vector<AdfNode> children;

  /// The reference holds until the next call.
  AdfNode& add(AdfNode child) { return children.emplace_back(std::move(child)); }
};

/// Writes a whole file, whose root has these children.
void write_adf(OutputFile& output, std::vector<AdfNode> nodes);

}  // namespace tetrefine::io::cgns
