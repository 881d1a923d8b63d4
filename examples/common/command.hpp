#pragma once

// What the examples' command lines share.

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include <tetrefine/tetrefine.hpp>

#include "series.hpp"

namespace examples {

/// What `--cuda` and `--series FOLDER` ask for.
struct Stage {
  tetrefine::Context context;
  std::optional<Series> series;
};

/// Each call takes the words that it knows.
class Command {
 public:
  Command(std::vector<std::string> words, std::string usage);

  [[nodiscard]] bool take_flag(const std::string& option);
  [[nodiscard]] std::optional<std::string> take_value(const std::string& option);
  [[nodiscard]] std::optional<std::size_t> take_count(const std::string& option);
  /// Takes the shared options, and refuses any word that is left.
  [[nodiscard]] Stage take_rest();

 private:
  std::vector<std::string> words_;
  std::string usage_;
};

/// Returns the exit status. `options` lists the example's own, for the usage line.
int run_example(const std::string& name, const std::string& options, int argc, char** argv,
                void (*run)(Command&));

}  // namespace examples
