#include <algorithm>
#include <system_error>

#include "engine/job/common/errors.hpp"
#include "engine/job/outputs/outputs.hpp"

namespace tetrefine::job {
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

/// A member of the job, and the files that it stands for. The first is the one it names.
class Claim {
 public:
  Claim(Message role, const std::vector<fs::path>& files) : name_(std::move(role)), files_(files) {
    name_ += " " + files.front().string();
    for (const fs::path& file : files) places_.push_back(resolved(file));
  }

  [[nodiscard]] bool includes_named_file_of(const Claim& other) const {
    return std::ranges::count(places_, other.places_.front()) > 0;
  }

  void require_apart_from(const Claim& other) const {
    const auto shared = std::ranges::find_first_of(other.places_, places_);
    if (shared == other.places_.end()) return;
    fail<InvalidJob>({name_, " would overwrite ", other.describe(shared - other.places_.begin())});
  }

  void require_outside_series(const fs::path& collection) const {
    const fs::path folder = folder_of_rounds(collection);
    const auto inside = std::ranges::find(places_, resolved(folder), &fs::path::parent_path);
    if (inside == places_.end()) return;
    fail<InvalidJob>({option("rounds"), " " + collection.string() + " fills " + folder.string(),
                      ", and so could overwrite ", describe(inside - places_.begin())});
  }

 private:
  [[nodiscard]] Message describe(std::size_t file) const {
    return file == 0 ? name_ : name_.after(files_[file].string() + ", a file of ");
  }

  Message name_;
  std::vector<fs::path> files_;
  std::vector<fs::path> places_;
};

/// The meshes come first.
std::vector<Claim> claims_of_outputs(const Job& job) {
  std::vector<Claim> claims;
  claims.reserve(job.outputs.size());
  for (const fs::path& mesh : job.outputs) {
    claims.emplace_back(option("outputs"), io::files_of(mesh, io::Access::write));
  }
  if (job.point_map) claims.push_back({option("point_map"), {*job.point_map}});
  if (job.report) claims.push_back({option("report"), {*job.report}});
  if (job.rounds) claims.push_back({option("rounds"), {*job.rounds}});
  if (job.bad_cells) {
    claims.emplace_back(option("bad_cells"), io::files_of(*job.bad_cells, io::Access::write));
  }
  return claims;
}

}  // namespace

void check_for_collisions(const Job& job) {
  const std::vector<Claim> outputs = claims_of_outputs(job);
  if (outputs.empty()) return;
  const Claim input("the input", io::files_of(job.input, io::Access::read));
  std::vector<Claim> taken;
  if (job.insert) taken.emplace_back(option("insert"), io::files_of(*job.insert, io::Access::read));
  if (job.fields_from)
    taken.emplace_back(option("fields_from"), io::files_of(*job.fields_from, io::Access::read));

  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const Claim& output = outputs[i];
    const bool refines_in_place = i < job.outputs.size() && output.includes_named_file_of(input);
    if (!refines_in_place) output.require_apart_from(input);
    for (const Claim& other : taken) output.require_apart_from(other);
    taken.push_back(output);
  }
  if (!job.rounds) return;
  input.require_outside_series(*job.rounds);
  for (const Claim& claim : taken) claim.require_outside_series(*job.rounds);
}

}  // namespace tetrefine::job
