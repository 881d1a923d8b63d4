#pragma once

// Collects a program's instructions, and follows the height of its stack.

#include <cmath>
#include <utility>
#include <vector>

#include "kernels/expression/program.hpp"

namespace tetrefine::expression {

class Assembler {
 public:
  [[nodiscard]] int stack_height() const { return height_; }
  [[nodiscard]] std::vector<Instruction> finish() && { return std::move(program_); }

  void constant(double value) { push({.opcode = Opcode::constant, .constant = value}); }

  void variable(std::uint32_t index, std::uint32_t component) {
    push({.opcode = Opcode::variable, .variable = index, .component = component});
  }

  /// Applies an operator or a function to the last values.
  void operate(Opcode opcode) {
    height_ -= operand_count(opcode) - 1;
    Instruction& last = program_.back();
    const bool is_constant = last.opcode == Opcode::constant && program_.size() != conditional_end_;
    if (is_constant && opcode == Opcode::negate) {
      last.constant = -last.constant;
    } else if (is_constant && opcode == Opcode::pow && is_small_integer(last.constant)) {
      last.opcode = Opcode::integer_power;
    } else {
      program_.push_back({opcode});
    }
  }

  /// Replaces the last value with one of those that the two functions assemble.
  template <class First, class Second>
  void conditional(const First& if_true, const Second& if_false) {
    --height_;
    skippable(Opcode::branch, if_true);
    --height_;
    skippable(Opcode::jump, if_false);
    conditional_end_ = program_.size();
  }

 private:
  static bool is_small_integer(double value) {
    return std::abs(value) <= 8 && std::floor(value) == value;
  }

  void push(const Instruction& instruction) {
    program_.push_back(instruction);
    ++height_;
  }

  template <class Value>
  void skippable(Opcode opcode, const Value& value) {
    const std::size_t position = program_.size();
    program_.push_back({opcode});
    value();
    program_[position].skip = static_cast<std::uint32_t>(program_.size() - position - 1);
  }

  std::vector<Instruction> program_;
  int height_ = 0;
  /// A constant that ends a conditional is only one of its values, and must not be folded.
  std::size_t conditional_end_ = 0;
};

}  // namespace tetrefine::expression
