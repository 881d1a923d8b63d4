#pragma once

#include "tetrefine/job.hpp"

namespace tetrefine::job {

[[nodiscard]] inline bool has_marks(const Job& job) {
  return !job.mark.empty() || !job.mark_top.empty() || !job.mark_bulk.empty();
}

[[nodiscard]] inline bool has_target(const Job& job) {
  const SizeTarget& target = job.target;
  return target.size || !target.vertex_sizes.empty() || target.size_at_points != 0 ||
         target.max_volume;
}

[[nodiscard]] inline bool remeshes(const Job& job) {
  return job.adapt || job.coarsen || job.improve;
}

[[nodiscard]] inline bool bisects_to_size(const Job& job) {
  return !job.adapt && (has_target(job) || (job.curve && job.curve->tolerance));
}

/// @throws InvalidJob with the option's name and the reason, if it is given.
void forbid(bool is_given, const std::string& name, std::vector<Message> reason);

/// @throws InvalidJob if an option lacks another that it needs, or does not suit the kind of input.
void check_combination(const Job& job);

}  // namespace tetrefine::job
