#include "kernels/twins/echoes.hpp"

#include "kernels/twins/orbit.hpp"

namespace tetrefine::BACKEND {
namespace {

/// Gives each member its image of a rider. Returns whether all have one.
DEVICE bool carry_rider(const TwinsView& twins, const Lead& lead, int rider, Span<Echo> family) {
  const int place = vertex_count_of(lead.pivot);
  const Orbit spanned(twins, lead.pivot.with(place, lead.riders[rider]), lead.cell);
  if (!spanned.is_whole() || spanned.size() != static_cast<int>(family.size())) return false;
  for (Echo& echo : family) {
    echo.riders[rider] = no_index;
    for (int k = 0; k < spanned.size(); ++k) {
      if (spanned[k].vertices.with(place, +no_index) == echo.pivot)
        echo.riders[rider] = spanned[k].vertices[place];
    }
    if (echo.riders[rider] == no_index) return false;
  }
  return true;
}

}  // namespace

Echoes find_echoes(DeviceMesh& mesh, const Buffer<Lead>& listed) {
  Device& device = mesh.device;
  const Twins found = find_twins(mesh);
  const TwinsView twins = found.view();
  const Span<const Lead> leads = listed.view();
  Offsets<Index> offsets = lay_out<Index>(device, "echoes", leads.size(), [=] DEVICE(Index i) {
    return static_cast<Index>(Orbit(twins, leads[i].pivot, leads[i].cell).size());
  });
  Echoes echoes{{device, offsets.total}, std::move(offsets.starts)};
  const Span<Echo> members = echoes.members.span();
  const Span<const Index> starts = echoes.starts.view();
  for_each(device, "echoes", leads.size(), [=] DEVICE(Index i) {
    const Lead lead = leads[i];
    const Orbit orbit(twins, lead.pivot, lead.cell);
    const auto count = static_cast<Index>(orbit.size());
    const Span<Echo> family = members.subspan(starts[i], count);
    for (int k = 0; k < orbit.size(); ++k) {
      family[k] = {lead, i, k == 0, true, count};
      if (k == 0) continue;
      family[k].pivot = orbit[k].vertices;
      family[k].cell = orbit[k].cell;
      family[k].position = orbit.image_of(k, lead.position, lead.is_given);
    }
    const bool moves = vertex_count_of(lead.pivot) == 1 && lead.riders[0] == no_index;
    bool is_possible = orbit.is_whole() && !(moves && orbit.is_on_axis());
    for (int k = 0; k < 2 && lead.riders[k] != no_index; ++k)
      is_possible = is_possible && carry_rider(twins, lead, k, family);
    for (Echo& echo : family) echo.is_possible = is_possible;
  });
  return echoes;
}

}  // namespace tetrefine::BACKEND
