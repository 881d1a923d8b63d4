#pragma once

// Python's keywords, read by the tables of ../../options.hpp.

#include <string>
#include <type_traits>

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

/// Needs the GIL. The result's views hold as long as the keywords.
template <class Options>
Options read_options(Keywords keywords) {
  Options options;
  for_each_keyword(options, [&]<class T>(const char* name, T& option) {
    if (!keywords.contains(name) || nb::try_cast(keywords[name], option)) return;
    const std::string message = std::string(name) + " must be " +
                                nb::detail::make_caster<T>::Name.text + ", not " +
                                nb::inst_name(keywords[name]).c_str();
    throw nb::type_error(message.c_str());
  });
  return options;
}

/// By keyword. That of an array is None.
nb::dict defaults_of(auto... options) {
  nb::dict defaults;
  const auto add = [&]<class T>(const char* name, const T& option) {
    defaults[name] = std::is_same_v<T, MatrixView> ? nb::none() : nb::cast(option);
  };
  (for_each_keyword(options, add), ...);
  return defaults;
}

}  // namespace tetrefine::python
