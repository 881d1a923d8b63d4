#pragma once

// C's constants, views and structs, checked and translated. `name` is for the message.

#include <cstddef>
#include <cstdint>
#include <string>

#include "handles.hpp"

namespace tetrefine::c {

[[noreturn]] void refuse(const std::string& name, std::int64_t value, const char* expected);

template <class T>
T* required(T* pointer, const std::string& name) {
  if (!pointer) throw InvalidInput("`" + name + "` is null");
  return pointer;
}

/// For the enumerations whose two constants are 0 and 1.
template <class Enum>
Enum either(std::int32_t value, Enum zero, Enum one, const std::string& name,
            const char* expected) {
  if (value != 0 && value != 1) refuse(name, value, expected);
  return value == 0 ? zero : one;
}

[[nodiscard]] std::size_t read_count(std::int64_t count, const std::string& name);
[[nodiscard]] Domain read_domain(tetrefine_domain domain);
[[nodiscard]] Scalar read_scalar(tetrefine_scalar scalar, const std::string& name);
[[nodiscard]] MatrixSpan read_span(const tetrefine_view& view, const std::string& name);
[[nodiscard]] MatrixView read_view(const tetrefine_view& view, const std::string& name);
[[nodiscard]] tetrefine_view lend(const MatrixView& view);

/// See `read_struct` and `write_struct`.
void read_sized(const void* given, void* known, std::size_t known_size, const std::string& name);
void write_sized(const void* known, std::size_t known_size, void* given, const std::string& name);

/// Reads the struct of an older or a newer header. The members that it lacks are zero, as are all
/// for null. Those that this library lacks must be.
template <class Struct>
[[nodiscard]] Struct read_struct(const Struct* given, const std::string& name) {
  Struct known{};
  if (given) read_sized(given, &known, sizeof known, name);
  return known;
}

/// Writes as many members as the caller's struct has, and zeroes those that this library lacks.
template <class Struct>
void write_struct(const Struct& known, Struct* given, const std::string& name) {
  write_sized(&known, sizeof known, given, name);
}

}  // namespace tetrefine::c
