#pragma once

// An expression as instructions for a stack machine, the same for every back end.

#include <cstdint>
#include <string>
#include <vector>

namespace tetrefine::expression {

enum class Opcode : std::uint8_t { constant, variable };

struct Instruction {
  Opcode opcode;
  /// For `variable`: its position in the list given to `compile`, and which component to read.
  std::uint32_t variable = 0;
  std::uint32_t component = 0;
  double constant = 0;
};

/// A name that an expression may use, with `width` components.
struct Variable {
  std::string name;
  int width = 1;
};

/// Where two variables have one name, the first is meant.
/// @throws InvalidExpression
[[nodiscard]] std::vector<Instruction> compile(const std::string& text,
                                               const std::vector<Variable>& variables);

}  // namespace tetrefine::expression
