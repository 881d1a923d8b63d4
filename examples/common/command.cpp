#include "command.hpp"

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <exception>
#include <stdexcept>
#include <utility>

namespace examples {

Command::Command(std::vector<std::string> words, std::string usage)
    : words_(std::move(words)), usage_(std::move(usage)) {}

bool Command::take_flag(const std::string& option) { return std::erase(words_, option) > 0; }

std::optional<std::string> Command::take_value(const std::string& option) {
  const auto word = std::ranges::find(words_, option);
  if (words_.end() - word < 2) return std::nullopt;
  std::string value = word[1];
  words_.erase(word, word + 2);
  return value;
}

std::optional<std::size_t> Command::take_count(const std::string& option) {
  const std::optional<std::string> text = take_value(option);
  if (!text) return std::nullopt;
  std::size_t count = 0;
  const char* end = text->data() + text->size();
  const auto [stop, error] = std::from_chars(text->data(), end, count);
  if (error != std::errc{} || stop != end) throw std::runtime_error("not a count: " + *text);
  return count;
}

Stage Command::take_rest() {
  using tetrefine::Backend;
  const std::optional<std::string> folder = take_value("--series");
  const Backend backend = take_flag("--cuda") ? Backend::cuda : Backend::cpu;
  if (!words_.empty()) {
    throw std::runtime_error("unknown or incomplete option " + words_.front() + "\n" + usage_);
  }
  Stage stage{tetrefine::Context({.backend = backend})};
  if (folder) stage.series.emplace(*folder);
  return stage;
}

int run_example(const std::string& name, const std::string& options, int argc, char** argv,
                void (*run)(Command&)) {
  try {
    Command command({argv + 1, argv + argc},
                    "usage: " + name + " [--cuda] [--series FOLDER]" + options);
    run(command);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", name.c_str(), error.what());
    return 1;
  }
}

}  // namespace examples
