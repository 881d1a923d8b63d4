#include "collisions.hpp"

#include <algorithm>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include <fmt/core.h>

#include "errors.hpp"
#include "round_series.hpp"
#include "tetrefine/io.hpp"

namespace tetrefine::app {
namespace {

namespace fs = std::filesystem;

/// Also follows a link to a file that does not exist yet, as writing does.
fs::path resolved(fs::path path) {
  std::error_code error;
  while (fs::status(path, error).type() == fs::file_type::not_found && is_symlink(path, error)) {
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  const fs::path canonical = fs::weakly_canonical(fs::absolute(path), error);
  return error ? path : canonical;
}

/// A part of the command line, and the files that it stands for. The first is the one it names.
class Claim {
 public:
  Claim(std::string_view role, const std::vector<fs::path>& files)
      : name_(fmt::format("{} {}", role, files.front().string())), files_(files) {
    for (const fs::path& file : files) places_.push_back(resolved(file));
  }

  [[nodiscard]] bool includes_named_file_of(const Claim& other) const {
    return std::ranges::count(places_, other.places_.front()) > 0;
  }

  void require_apart_from(const Claim& other) const {
    const auto shared = std::ranges::find_first_of(other.places_, places_);
    if (shared == other.places_.end()) return;
    throw UsageError(fmt::format("{} would overwrite {}", name_,
                                 other.describe(shared - other.places_.begin())));
  }

  void require_outside_series(const fs::path& collection) const {
    const fs::path folder = RoundSeries::folder_of(collection);
    const auto inside = std::ranges::find(places_, resolved(folder), &fs::path::parent_path);
    if (inside == places_.end()) return;
    throw UsageError(fmt::format("--rounds {} fills {}, and so could overwrite {}",
                                 collection.string(), folder.string(),
                                 describe(inside - places_.begin())));
  }

 private:
  [[nodiscard]] std::string describe(std::size_t file) const {
    return file == 0 ? name_ : fmt::format("{}, a file of {}", files_[file].string(), name_);
  }

  std::string name_;
  std::vector<fs::path> files_;
  std::vector<fs::path> places_;
};

/// The meshes of `-o` come first.
std::vector<Claim> claims_of_outputs(const Options& options) {
  std::vector<Claim> claims;
  claims.reserve(options.outputs.size());
  for (const fs::path& mesh : options.outputs) {
    claims.emplace_back("-o", io::files_of(mesh, io::Access::write));
  }
  if (options.point_map) claims.push_back({"--point-map", {*options.point_map}});
  if (options.report) claims.push_back({"--report", {*options.report}});
  if (options.rounds) claims.push_back({"--rounds", {*options.rounds}});
  if (options.bad_cells) {
    claims.emplace_back("--bad-cells", io::files_of(*options.bad_cells, io::Access::write));
  }
  return claims;
}

}  // namespace

void check_for_collisions(const Options& options) {
  const std::vector<Claim> outputs = claims_of_outputs(options);
  if (outputs.empty()) return;
  const Claim input("the input", io::files_of(options.input, io::Access::read));
  std::vector<Claim> taken;
  if (options.insert)
    taken.emplace_back("--insert", io::files_of(*options.insert, io::Access::read));

  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const Claim& output = outputs[i];
    const bool refines_in_place =
        i < options.outputs.size() && output.includes_named_file_of(input);
    if (!refines_in_place) output.require_apart_from(input);
    for (const Claim& other : taken) output.require_apart_from(other);
    taken.push_back(output);
  }
  if (!options.rounds) return;
  input.require_outside_series(*options.rounds);
  for (const Claim& claim : taken) claim.require_outside_series(*options.rounds);
}

}  // namespace tetrefine::app
