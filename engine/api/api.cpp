// The public classes, which pass each call on to their back end.

#include <array>
#include <mutex>

#include "engine/arrays/check_data.hpp"
#include "engine/backend.hpp"

namespace tetrefine {
namespace {

detail::BackendEntry entry_of(Backend backend) {
  if (backend == Backend::cpu) return cpu::entry();
#if TETREFINE_HAS_CUDA
  return cuda::entry();
#else
  return {[] { return std::optional<std::string>("this build has no CUDA back end"); }, nullptr};
#endif
}

/// Does `work`, and gives a failure of the host's small allocations a type of ours.
template <class Work>
auto with_typed_errors(Work work) {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    throw TooLarge::on_host("out of memory on the host", 1);
  }
}

/// Calls a back end's method in its context's turn.
template <class Pointer, class Method, class... Arguments>
auto call(const Pointer& backend, Method method, Arguments&&... arguments) {
  return with_typed_errors([&] {
    if (!backend) throw InvalidInput("the object is empty, or has been moved from");
    const std::lock_guard<const detail::TakesTurns> turn(*backend);
    return ((*backend).*method)(std::forward<Arguments>(arguments)...);
  });
}

using detail::ContextBackend;
using detail::MeshBackend;
using detail::TransferBackend;

}  // namespace

const char* version() { return TETREFINE_VERSION; }

const char* name_of(PointStatus status) {
  constexpr std::array<const char*, point_status_count> names{"interior", "face",    "edge",
                                                              "merged",   "outside", "failed"};
  return names.at(static_cast<std::size_t>(status));
}

std::optional<std::string> why_unavailable(Backend backend) {
  return entry_of(backend).why_unavailable();
}

int gpu_count() { return entry_of(Backend::cuda).gpu_count(); }

Context::Context(const ContextOptions& options) {
  if (options.threads < 0) throw InvalidInput("the number of threads is negative");
  if (options.backend == Backend::cpu && (options.gpu || options.stream)) {
    throw InvalidInput("a GPU or a stream is given, but the back end is the CPU");
  }
  if (const auto reason = why_unavailable(options.backend)) {
    throw BackendError("no GPU can be used: " + *reason);
  }
  backend_ = with_typed_errors([&] { return entry_of(options.backend).make_context(options); });
}

Backend Context::backend() const { return backend_->backend(); }
int Context::gpu() const { return backend_->gpu(); }
Stream Context::stream() const { return backend_->stream(); }
std::string Context::description() const { return call(backend_, &ContextBackend::description); }
void Context::wait_for(Stream other) const { call(backend_, &ContextBackend::wait_for, other); }
MemoryUse Context::memory_use() const { return call(backend_, &ContextBackend::memory_use); }
void Context::start_profile() { call(backend_, &ContextBackend::start_profile); }
std::vector<KernelTime> Context::stop_profile() {
  return call(backend_, &ContextBackend::stop_profile);
}

Matrix Context::zeros(Scalar type, std::size_t rows, std::size_t columns) const {
  return call(backend_, &ContextBackend::zeros, type, rows, columns);
}
void Context::copy(const MatrixView& from, const MatrixSpan& to) const {
  call(backend_, &ContextBackend::copy, from, to);
}
Matrix Context::copy(const MatrixView& from, std::optional<Scalar> type) const {
  Matrix result = zeros(type.value_or(from.scalar), from.rows, from.columns);
  copy(from, result);
  return result;
}
KeyStatistics Context::statistics_by_key(const MatrixView& keys, const MatrixView& values) const {
  return call(backend_, &ContextBackend::statistics_by_key, keys, values);
}

Matrix Transfer::vertex_values(const MatrixView& old_values) const {
  return call(backend_, &TransferBackend::vertex_values, old_values);
}
Matrix Transfer::cell_values(const MatrixView& old_values) const {
  return call(backend_, &TransferBackend::cell_values, old_values);
}
Array<Index> Transfer::vertex_map() const { return call(backend_, &TransferBackend::vertex_map); }
Array<Index> Transfer::cell_parents() const {
  return call(backend_, &TransferBackend::cell_parents);
}
Summary Transfer::children_per_parent() const {
  return call(backend_, &TransferBackend::children_per_parent);
}
SparseRows Transfer::vertex_weights() const {
  return call(backend_, &TransferBackend::vertex_weights);
}

Mesh::Mesh(const Context& context, std::unique_ptr<detail::MeshBackend> backend)
    : context_(context), backend_(std::move(backend)) {}

Mesh::Mesh(const Context& context, const MeshData& data) : context_(context) {
  with_typed_errors([&] { detail::check_lengths_and_tags(data); });
  backend_ = call(context.backend_, &ContextBackend::mesh_from_data, data);
}

Mesh::Mesh(const Context& context, const MeshArrays& arrays)
    : Mesh(context, call(context.backend_, &ContextBackend::mesh_from_arrays, arrays)) {}

Mesh::Mesh(const Context& context, const MatrixView& vertices, const MatrixView& cells)
    : Mesh(context, MeshArrays{.vertices = vertices, .cells = cells}) {}

std::pair<Mesh, InsertResult> Mesh::delaunay(const Context& context, const MatrixView& points,
                                             const CloudOptions& options) {
  InsertResult result;
  Mesh mesh(context,
            call(context.backend_, &ContextBackend::make_delaunay, points, options, result));
  return {std::move(mesh), std::move(result)};
}

Mesh::Mesh(Mesh&& other) noexcept = default;
Mesh& Mesh::operator=(Mesh&& other) noexcept = default;
Mesh::~Mesh() = default;

InsertResult Mesh::insert(const MatrixView& points, const InsertOptions& options) {
  return call(backend_, &MeshBackend::insert, points, options);
}
RefineResult Mesh::refine_uniformly(int levels, const RefineOptions& options) {
  return call(backend_, &MeshBackend::refine_uniformly, levels, options);
}
RefineResult Mesh::refine_marked(const MatrixView& marks, const RefineOptions& options) {
  return call(backend_, &MeshBackend::refine_marked, marks, options);
}
RefineResult Mesh::refine_to_size(const SizeTarget& target, const RefineOptions& options) {
  return call(backend_, &MeshBackend::refine_to_size, target, options);
}
StepResult Mesh::coarsen(const SizeTarget& target, const CoarsenOptions& options) {
  return call(backend_, &MeshBackend::coarsen, target, options);
}
ImproveResult Mesh::improve(const ImproveOptions& options) {
  return call(backend_, &MeshBackend::improve, options);
}
AdaptResult Mesh::adapt(const AdaptTarget& target, const AdaptOptions& options) {
  return call(backend_, &MeshBackend::adapt, target, options);
}
StepResult Mesh::curve(const CurveOptions& options) {
  return call(backend_, &MeshBackend::curve, options);
}
StepResult Mesh::cut(const std::string& expression, const CutOptions& options) {
  return call(backend_, &MeshBackend::cut, expression, options);
}
StepResult Mesh::set_order(int order, const RefineOptions& options) {
  return call(backend_, &MeshBackend::set_order, order, options);
}
std::map<std::int32_t, double> Mesh::region_volumes() const {
  return call(backend_, &MeshBackend::region_volumes);
}
void Mesh::add_period(const Period& period) { call(backend_, &MeshBackend::add_period, period); }
std::vector<Period> Mesh::periods() const { return call(backend_, &MeshBackend::periods); }
std::size_t Mesh::doubled_faces() const { return call(backend_, &MeshBackend::doubled_faces); }
void Mesh::freeze(const std::vector<std::string>& groups) {
  call(backend_, &MeshBackend::freeze, groups);
}
std::vector<WallCells> Mesh::wall_cells() const { return call(backend_, &MeshBackend::wall_cells); }
int Mesh::order() const { return call(backend_, &MeshBackend::order); }
SurfaceFit Mesh::surface_fit() const { return call(backend_, &MeshBackend::surface_fit); }
StepResult Mesh::weld() { return call(backend_, &MeshBackend::weld); }
StepResult Mesh::renumber() { return call(backend_, &MeshBackend::renumber); }
Transfer Mesh::in_one_step(const std::function<void()>& calls, bool record_cell_weights) {
  return call(backend_, &MeshBackend::in_one_step, calls, record_cell_weights);
}
Transfer Mesh::recover_transfer() { return call(backend_, &MeshBackend::recover_transfer); }

Array<std::uint8_t> Mesh::mark_where(const std::string& condition) const {
  return call(backend_, &MeshBackend::mark_where, condition);
}
Array<std::uint8_t> Mesh::mark_top(const std::string& value, double fraction) const {
  return call(backend_, &MeshBackend::mark_top, value, fraction);
}
Array<std::uint8_t> Mesh::mark_top(const MatrixView& values, double fraction) const {
  return call(backend_, &MeshBackend::mark_top, values, fraction);
}
Array<std::uint8_t> Mesh::mark_bulk(const std::string& value, double fraction) const {
  return call(backend_, &MeshBackend::mark_bulk, value, fraction);
}
Array<std::uint8_t> Mesh::mark_bulk(const MatrixView& values, double fraction) const {
  return call(backend_, &MeshBackend::mark_bulk, values, fraction);
}

std::size_t Mesh::vertex_count() const { return vertices().rows; }
std::size_t Mesh::cell_count() const { return cells().rows; }
MatrixView Mesh::vertices() const { return call(backend_, &MeshBackend::vertices); }
MatrixView Mesh::cells() const { return call(backend_, &MeshBackend::cells); }
MatrixView Mesh::neighbours() const { return call(backend_, &MeshBackend::neighbours); }
MatrixView Mesh::field(Domain domain, const std::string& name) const {
  return call(backend_, &MeshBackend::field, domain, name);
}

void Mesh::set_field(Domain domain, const std::string& name, const MatrixView& values,
                     FieldKind kind) {
  call(backend_, &MeshBackend::set_field, domain, name, values, kind);
}
void Mesh::set_field_kind(Domain domain, const std::string& name, FieldKind kind) {
  call(backend_, &MeshBackend::set_field_kind, domain, name, kind);
}
FieldKind Mesh::field_kind(Domain domain, const std::string& name) const {
  return call(backend_, &MeshBackend::field_kind, domain, name);
}
TakenFields Mesh::fields_from(const MeshData& other) {
  with_typed_errors([&] { detail::check_lengths_and_tags(other); });
  return call(backend_, &MeshBackend::fields_from, other);
}
void Mesh::release_inserted() { call(backend_, &MeshBackend::release_inserted); }
void Mesh::remove_field(Domain domain, const std::string& name) {
  call(backend_, &MeshBackend::remove_field, domain, name);
}
std::vector<std::string> Mesh::field_names(Domain domain) const {
  return call(backend_, &MeshBackend::field_names, domain);
}
void Mesh::move_vertices(const MatrixView& positions) {
  call(backend_, &MeshBackend::move_vertices, positions);
}

MeshData Mesh::to_host() const { return call(backend_, &MeshBackend::to_host); }
Mesh::operator MeshStream() const { return call(backend_, &MeshBackend::stream); }
Array<std::int32_t> Mesh::cell_regions() const {
  return call(backend_, &MeshBackend::cell_regions);
}
Array<double> Mesh::cell_volumes() const { return call(backend_, &MeshBackend::cell_volumes); }
Array<double> Mesh::cell_qualities() const { return call(backend_, &MeshBackend::cell_qualities); }
SurfaceFaces Mesh::surface_faces() const { return call(backend_, &MeshBackend::surface_faces); }
MeshStatistics Mesh::statistics() const { return call(backend_, &MeshBackend::statistics); }
MeshCheck Mesh::check() const { return call(backend_, &MeshBackend::check); }
Array<Index> Mesh::unmet_cells(const SizeTarget& target) {
  return call(backend_, &MeshBackend::unmet_cells, target);
}
void Mesh::check_expression(const std::string& text) const {
  call(backend_, &MeshBackend::check_expression, text);
}
PointLocations Mesh::locate(const MatrixView& points, std::optional<double> snap_distance) const {
  return call(backend_, &MeshBackend::locate, points, snap_distance);
}
PointLocations Mesh::locate_nearest(const MatrixView& points) const {
  return call(backend_, &MeshBackend::locate_nearest, points);
}
Matrix Mesh::sample(const PointLocations& points, Domain domain, const MatrixView& values) const {
  return call(backend_, &MeshBackend::sample, points, domain, values);
}
Matrix Mesh::sum_at_vertices(const MatrixView& cell_values) const {
  return call(backend_, &MeshBackend::sum_at_vertices, cell_values);
}
Matrix Mesh::mean_at_vertices(const MatrixView& cell_values, const MatrixView& cell_weights) const {
  return call(backend_, &MeshBackend::mean_at_vertices, cell_values, cell_weights);
}
Matrix Mesh::error_metric(const MatrixView& values, const ErrorMetricOptions& options) const {
  return joint_error_metric({&values, 1}, options);
}
Matrix Mesh::joint_error_metric(std::span<const MatrixView> fields,
                                const ErrorMetricOptions& options) const {
  return call(backend_, &MeshBackend::error_metric, fields, options);
}
void Mesh::validate() const { call(backend_, &MeshBackend::validate); }
void Mesh::start_history() { call(backend_, &MeshBackend::start_history); }
History Mesh::history() const { return call(backend_, &MeshBackend::history); }

}  // namespace tetrefine
