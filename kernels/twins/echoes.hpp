#pragma once

// A change at a twin face is made at all its twins, or at none. The one that was proposed *leads*
// a family, and the others *echo* it. Each is a candidate with a bucket of its own.

#include "kernels/mesh/device_mesh.hpp"

namespace tetrefine::BACKEND {

/// What a change does to a surface.
struct Lead {
  /// What it splits, moves or takes away, and a cell on that. With no vertex it has no echo.
  Simplex pivot{no_index, no_index, no_index, no_index};
  Index cell = no_index;
  /// Where the new or the moving vertex goes.
  Point position{};
  /// Vertices that span an edge or a face with the pivot, which must have the same twins.
  Index riders[2] = {no_index, no_index};
  /// See `Orbit::image_of`.
  bool is_given = false;
};

struct Echo : Lead {
  /// Among the leads.
  Index leader;
  bool leads;
  /// If not, the change cannot be made at the twins.
  bool is_possible;
  /// The members of its family.
  Index count;
};

struct Echoes {
  /// Each lead, followed by its echoes.
  Buffer<Echo> members;
  /// Family `i` is the members from `starts[i]` up to `starts[i + 1]`.
  Buffer<Index> starts;
};

[[nodiscard]] Echoes find_echoes(DeviceMesh& mesh, const Buffer<Lead>& listed);

/// Puts after each candidate what `follow(echo, candidate)` gives for its echoes, and returns the
/// starts of the families. A candidate's `bucket_size` is 0 if it cannot be made.
template <class Candidate, class LeadOf, class Follow>
[[nodiscard]] Buffer<Index> add_echoes(DeviceMesh& mesh, Buffer<Candidate>& candidates,
                                       LeadOf lead_of, Follow follow) {
  const Span<const Candidate> leaders = candidates.view();
  Echoes found =
      find_echoes(mesh, tabulate<Lead>(mesh.device, "echoes", leaders.size(),
                                       [=] DEVICE(Index i) { return lead_of(leaders[i]); }));
  const Span<const Echo> echoes = found.members.view();
  candidates = tabulate<Candidate>(mesh.device, "echoes", echoes.size(), [=] DEVICE(Index i) {
    const Echo echo = echoes[i];
    if (echo.is_possible && echo.leads) return leaders[echo.leader];
    Candidate candidate = leaders[echo.leader];
    candidate.bucket_size = 0;
    return echo.is_possible ? follow(echo, leaders[echo.leader]) : candidate;
  });
  return std::move(found.starts);
}

}  // namespace tetrefine::BACKEND
