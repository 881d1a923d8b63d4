#pragma once

// C's structs of options, read by the tables of ../options.hpp.

#include <cstdint>
#include <iterator>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

#include "../options.hpp"
#include "arguments.hpp"

namespace tetrefine::c {

/// `name` is the struct's, for messages.
template <class Options, class Struct>
Options read_options(const Struct& given, const std::string& name);

template <class Option, class Value>
void assign(Option& option, Value value, const std::string& name) {
  if constexpr (std::is_same_v<Option, Pins>) {
    option = read_options<Pins>(read_struct(value, "pins"), "pins");
  } else if constexpr (std::is_same_v<Option, Backend>) {
    option = either(value, Backend::cpu, Backend::cuda, name, "TETREFINE_CPU or TETREFINE_CUDA");
  } else if constexpr (std::is_same_v<Option, Nomination>) {
    option = either(value, Nomination::priority, Nomination::race, name,
                    "TETREFINE_PRIORITY or TETREFINE_RACE");
  } else if constexpr (std::is_same_v<Value, std::int64_t> && !std::is_same_v<Option, bool>) {
    option = read_count(value, name);
  } else {
    option = value;
  }
}

// One for each way in which C gives an option: alone, with a flag, as a view, with a count, or with
// its data.

template <class Value>
void read_option(auto& option, const std::string& name, Value value) {
  if (value != Value{}) assign(option, value, name);
}

template <class Value>
void read_option(auto& option, const std::string& name, Value value, std::int32_t is_given) {
  if (is_given) return assign(option, value, name);
  if (value == Value{}) return;
  throw InvalidInput("`" + name + "` is set without `has_" + name.substr(name.find('.') + 1) + "`");
}

inline void read_option(MatrixView& option, const std::string& name, tetrefine_view view) {
  option = read_view(view, name);
}

inline void read_option(std::vector<std::int32_t>& option, const std::string& name,
                        const std::int32_t* regions, std::int64_t count) {
  if (regions && count == 0) throw InvalidInput("`" + name + "` is set without `region_count`");
  if (read_count(count, "pins.region_count") == 0) return;
  required(regions, name);
  option.assign(regions, regions + count);
}

inline void read_option(std::vector<ImplicitSurface>& option, const std::string& name,
                        const tetrefine_implicit_surface* surfaces, std::int64_t count) {
  if (surfaces && count == 0) throw InvalidInput("`" + name + "` is set without `surface_count`");
  for (std::size_t i = 0; i < read_count(count, "options.surface_count"); ++i) {
    const auto& [group, expression] = required(surfaces, name)[i];
    const std::string entry = name + "[" + std::to_string(i) + "].";
    option.push_back(
        {required(group, entry + "group"), required(expression, entry + "expression")});
  }
}

inline void read_option(decltype(CurveOptions::project)& option, const std::string& /*name*/,
                        tetrefine_project project, void* data) {
  if (!project) return;
  option = [=](const SurfacePoints& batch) {
    const std::int32_t status =
        project(std::ssize(batch.points), reinterpret_cast<double*>(batch.points.data()),
                batch.groups.data(), batch.entities.data(), data);
    if (status != 0) throw Error("`project` failed, and returned " + std::to_string(status));
  };
}

template <class Options, class Struct>
Options read_options(const Struct& given, const std::string& name) {
  Options options;
  bindings::for_each_option(options, [&](const char* member, auto& option, auto in_c) {
    std::apply([&](auto... values) { read_option(option, name + "." + member, values...); },
               in_c(given));
  });
  return options;
}

}  // namespace tetrefine::c
