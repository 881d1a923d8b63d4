#pragma once

// The stack machine that runs a compiled expression.

#include "kernels/device/span.hpp"
#include "kernels/expression/elementary.hpp"
#include "kernels/expression/program.hpp"

namespace tetrefine::BACKEND {
namespace stack_machine {

using expression::Opcode;

/// Out of line, so that kernels do not pay in registers for what most expressions never call.
DEVICE OUT_OF_LINE inline double call(Opcode opcode, double a, double b = 0) {
  switch (opcode) {
    case Opcode::cbrt:
      return elementary::cbrt(a);
    case Opcode::exp:
      return elementary::exp(a);
    case Opcode::log:
      return elementary::log(a);
    case Opcode::log2:
      return elementary::log2(a);
    case Opcode::log10:
      return elementary::log10(a);
    case Opcode::sin:
      return elementary::sin(a);
    case Opcode::cos:
      return elementary::cos(a);
    case Opcode::tan:
      return elementary::tan(a);
    case Opcode::asin:
      return elementary::asin(a);
    case Opcode::acos:
      return elementary::acos(a);
    case Opcode::atan:
      return elementary::atan(a);
    case Opcode::sinh:
      return elementary::sinh(a);
    case Opcode::cosh:
      return elementary::cosh(a);
    case Opcode::tanh:
      return elementary::tanh(a);
    case Opcode::remainder:
      return fmod(a, b);
    case Opcode::pow:
      return elementary::pow(a, b);
    default:
      assert(opcode == Opcode::atan2);
      return elementary::atan2(a, b);
  }
}

/// `result`, unless a NaN took part in the comparison that gave it.
DEVICE inline double if_ordered(double a, double b, double result) {
  return a == a && b == b ? result : elementary::not_a_number;
}

DEVICE inline double smaller(double a, double b) { return if_ordered(a, b, b < a ? b : a); }
DEVICE inline double larger(double a, double b) { return if_ordered(a, b, b > a ? b : a); }

DEVICE inline double unary(const expression::Instruction& instruction, double a) {
  switch (instruction.opcode) {
    case Opcode::negate:
      return -a;
    case Opcode::logical_not:
      return if_ordered(a, 0, a == 0);
    case Opcode::integer_power:
      return elementary::integer_power(a, static_cast<int>(instruction.constant));
    case Opcode::abs:
      return fabs(a);
    case Opcode::sqrt:
      return sqrt(a);
    case Opcode::floor:
      return floor(a);
    case Opcode::ceil:
      return ceil(a);
    case Opcode::round:
      return ::round(a);
    case Opcode::sign:
      return a > 0 ? 1 : a < 0 ? -1 : a;
    default:
      return call(instruction.opcode, a);
  }
}

DEVICE inline double binary(Opcode opcode, double a, double b) {
  switch (opcode) {
    case Opcode::add:
      return a + b;
    case Opcode::subtract:
      return a - b;
    case Opcode::multiply:
      return a * b;
    case Opcode::divide:
      return a / b;
    case Opcode::equal:
      return if_ordered(a, b, a == b);
    case Opcode::not_equal:
      return if_ordered(a, b, a != b);
    case Opcode::less:
      return if_ordered(a, b, a < b);
    case Opcode::less_equal:
      return if_ordered(a, b, a <= b);
    case Opcode::greater:
      return if_ordered(a, b, a > b);
    case Opcode::greater_equal:
      return if_ordered(a, b, a >= b);
    case Opcode::min:
      return smaller(a, b);
    case Opcode::max:
      return larger(a, b);
    default:
      return call(opcode, a, b);
  }
}

DEVICE inline double ternary(Opcode opcode, double a, double b, double c) {
  return opcode == Opcode::hypot ? elementary::hypot(a, b, c) : smaller(larger(a, b), c);
}

/// The top value is kept apart, so that it can stay in a register.
struct Stack {
  DEVICE void push(double value) {
    assert(size < expression::stack_capacity);
    below[size++] = top;
    top = value;
  }

  DEVICE double pop() {
    const double value = top;
    top = below[--size];
    return value;
  }

  double* below;
  int size = 0;
  double top = 0;
};

DEVICE inline void operate(const expression::Instruction& instruction, Stack& stack) {
  const int operands = expression::operand_count(instruction.opcode);
  if (operands == 1) {
    stack.top = unary(instruction, stack.top);
  } else if (operands == 2) {
    const double b = stack.pop();
    stack.top = binary(instruction.opcode, stack.top, b);
  } else {
    const double c = stack.pop();
    const double b = stack.pop();
    stack.top = ternary(instruction.opcode, stack.top, b, c);
  }
}

/// How many instructions a `branch` skips. A condition that is NaN stays as the result, and
/// lands on the `jump` so as to pass both values.
DEVICE inline size_t branch(const expression::Instruction& instruction, Stack& stack) {
  if (stack.top != stack.top) return instruction.skip;
  return stack.pop() != 0 ? 0 : instruction.skip + 1;
}

}  // namespace stack_machine

/// Runs a program from `expression::compile`. `read(variable, component)` gives a variable's value.
template <class Read>
DEVICE double evaluate(Span<const expression::Instruction> program, Read read) {
  using expression::Opcode;
  double storage[expression::stack_capacity];
  stack_machine::Stack stack{storage};
  for (size_t next = 0; next < program.size(); ++next) {
    const expression::Instruction& instruction = program[next];
    switch (instruction.opcode) {
      case Opcode::constant:
        stack.push(instruction.constant);
        break;
      case Opcode::variable:
        stack.push(read(instruction.variable, instruction.component));
        break;
      case Opcode::branch:
        next += stack_machine::branch(instruction, stack);
        break;
      case Opcode::jump:
        next += instruction.skip;
        break;
      default:
        stack_machine::operate(instruction, stack);
    }
  }
  return stack.top;
}

}  // namespace tetrefine::BACKEND
