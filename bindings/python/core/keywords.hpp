#pragma once

// Python's keywords, read by the tables of ../../options.hpp.

#include <cstring>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "../../options.hpp"
#include "binding.hpp"

namespace tetrefine::python {

using Keywords = const nb::dict&;

/// Calls `visit(keyword, option)`. Pins are keywords of their step, with a prefix.
void for_each_keyword(auto& options, const auto& visit, const std::string& prefix = "") {
  bindings::for_each_option(options, [&]<class T>(const char* name, T& option, auto /*in_c*/) {
    if constexpr (std::is_same_v<T, Pins>) {
      for_each_keyword(option, visit, "pin_");
    } else {
      visit((prefix + name).c_str(), option);
    }
  });
}

bool read_keyword(nb::handle given, auto& option) { return nb::try_cast(given, option); }

inline bool read_keyword(nb::handle given, std::vector<ImplicitSurface>& option) {
  for (const nb::handle pair : given) {
    option.push_back({nb::cast<std::string>(pair[0]), nb::cast<std::string>(pair[1])});
  }
  return true;
}

/// Borrows the `Curving` of _curving.py, which the mesh keeps alive.
inline bool read_keyword(nb::handle given, decltype(CurveOptions::project)& option) {
  if (given.is_none()) return true;
  option = [given](const SurfacePoints& batch) {
    const GilRetaken held;
    const auto copy = [](auto span) { return nb::bytearray(span.data(), span.size_bytes()); };
    const auto moved = nb::cast<nb::bytes>(
        call_back(given, copy(batch.points), copy(batch.groups), copy(batch.entities)));
    if (moved.size() != batch.points.size_bytes()) throw Error("the points are not all there");
    std::memcpy(batch.points.data(), moved.data(), moved.size());
  };
  return true;
}

/// Needs the GIL. The result's views hold as long as the keywords.
template <class Options>
Options read_options(Keywords keywords) {
  Options options;
  for_each_keyword(options, [&]<class T>(const char* name, T& option) {
    if (!keywords.contains(name) || read_keyword(keywords[name], option)) return;
    const std::string message = std::string(name) + " must be " +
                                nb::detail::make_caster<T>::Name.text + ", not " +
                                nb::inst_name(keywords[name]).c_str();
    throw nb::type_error(message.c_str());
  });
  return options;
}

/// By keyword. That of an array, a function or the surfaces is None.
nb::dict defaults_of(auto... options) {
  nb::dict defaults;
  const auto add = [&]<class T>(const char* name, const T& option) {
    constexpr bool is_none =
        AnyOf<T, MatrixView, decltype(CurveOptions::project), std::vector<ImplicitSurface>>;
    defaults[name] = is_none ? nb::none() : nb::cast(option);
  };
  (for_each_keyword(options, add), ...);
  return defaults;
}

}  // namespace tetrefine::python
