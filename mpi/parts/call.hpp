#pragma once

// Ranks that made different calls, or gave different options, would wait at different exchanges.

#include <array>
#include <charconv>
#include <string>

#include "mpi/ranks/ranks.hpp"
#include "tetrefine/tetrefine.hpp"

namespace tetrefine::mpi {

/// A call in words, but for what is each rank's own: its arrays and its `on_round`.
class Call {
 public:
  template <class... Options>
  explicit Call(const char* name, const Options&... options) : words_(name) {
    (add(options), ...);
  }

  Call& with(const char* name, const std::string& value);
  template <class Number>
  requires std::is_arithmetic_v<Number> Call& with(const char* name, Number value) {
    std::array<char, 32> text{};
    std::to_chars(text.data(), &text.back(), +value);
    return with(name, text.data());
  }
  template <class T>
  Call& with(const char* name, const std::optional<T>& value) {
    return value ? with(name, *value) : with(name, "none");
  }
  template <class T>
  Call& with(const char* name, const std::vector<T>& values) {
    with((std::string("the count of ") + name).c_str(), values.size());
    for (const T& value : values) with(name, value);
    return *this;
  }
  /// They are read only by `compare`.
  Call& with_points(const MatrixView& points);

  /// The first exchange of the call. Make it `together`.
  /// @throws InvalidInput on all ranks, naming the first difference.
  void compare(Ranks& ranks, const Context& context) const;

 private:
  void add(const StepOptions& options);
  void add(const Pins& pins);
  void add(const SizeBounds& bounds);
  void add(const SizeTarget& target);
  void add(const AdaptTarget& target);
  void add(const InsertOptions& options);
  void add(const RefineOptions& options);
  void add(const CoarsenOptions& options);
  void add(const ImproveOptions& options);
  void add(const AdaptOptions& options);
  void add(const CurveOptions& options);
  void add(const ErrorMetricOptions& options);

  /// The name and the options, with nulls between them.
  std::string words_;
  MatrixView points_;
};

}  // namespace tetrefine::mpi
