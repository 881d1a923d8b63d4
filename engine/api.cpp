// The public classes, which pass each call on to their back end.

#include <array>

#include "engine/backend.hpp"
#include "engine/check_data.hpp"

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

Context::Context(const ContextOptions& options) {
  if (options.threads < 0) throw InvalidInput("the number of threads is negative");
  if (const auto reason = why_unavailable(options.backend)) {
    throw BackendError("no GPU can be used: " + *reason);
  }
  backend_ = entry_of(options.backend).make_context(options);
}

Backend Context::backend() const { return backend_->backend(); }
std::string Context::description() const { return backend_->description(); }
std::size_t Context::peak_bytes() const { return backend_->peak_bytes(); }
void Context::start_profile() { backend_->start_profile(); }
std::vector<KernelTime> Context::stop_profile() { return backend_->stop_profile(); }

std::shared_ptr<const detail::Storage> Context::upload_bytes(const void* data,
                                                             std::size_t bytes) const {
  return backend_->upload(data, bytes);
}

Array<Index> Transfer::cell_parents() const {
  return backend_ ? backend_->cell_parents() : Array<Index>();
}
Summary Transfer::children_per_parent() const {
  return backend_ ? backend_->children_per_parent() : Summary();
}
SparseRows Transfer::vertex_weights() const {
  return backend_ ? backend_->vertex_weights() : SparseRows();
}

Mesh::Mesh(const Context& context, const MeshData& data) {
  detail::check_lengths_and_tags(data);
  backend_ = context.backend_->make_mesh(data);
}

Mesh::Mesh(std::unique_ptr<detail::MeshBackend> backend) : backend_(std::move(backend)) {}

std::pair<Mesh, InsertResult> Mesh::delaunay(const Context& context, ArrayView<Point> points,
                                             const CloudOptions& options) {
  detail::check_fields(options.fields, points.size);
  InsertResult result;
  Mesh mesh(context.backend_->make_delaunay(points, options, result));
  return {std::move(mesh), std::move(result)};
}

Mesh::Mesh(Mesh&& other) noexcept = default;
Mesh& Mesh::operator=(Mesh&& other) noexcept = default;
Mesh::~Mesh() = default;

std::size_t Mesh::vertex_count() const { return backend_->vertex_count(); }
std::size_t Mesh::cell_count() const { return backend_->cell_count(); }
MeshData Mesh::to_host() const { return backend_->to_host(); }
MeshStatistics Mesh::statistics() const { return backend_->statistics(); }
Array<double> Mesh::cell_qualities() const { return backend_->cell_qualities(); }
void Mesh::validate() const { backend_->validate(); }
void Mesh::start_history() { backend_->start_history(); }
History Mesh::history() const { return backend_->history(); }

InsertResult Mesh::insert(ArrayView<Point> points, const InsertOptions& options) {
  return backend_->insert(points, options);
}

RefineResult Mesh::refine_uniformly(int levels, const RefineOptions& options) {
  return backend_->refine_uniformly(levels, options);
}

RefineResult Mesh::refine_marked(ArrayView<std::uint8_t> marks, const RefineOptions& options) {
  return backend_->refine_marked(marks, options);
}

RefineResult Mesh::refine_to_size(const SizeTarget& target, const RefineOptions& options) {
  return backend_->refine_to_size(target, options);
}

Array<std::uint8_t> Mesh::mark_where(const std::string& condition) const {
  return backend_->mark_where(condition);
}

Array<std::uint8_t> Mesh::mark_top(const std::string& value, double fraction) const {
  return backend_->mark_top(value, fraction);
}

Array<std::uint8_t> Mesh::mark_bulk(const std::string& value, double fraction) const {
  return backend_->mark_bulk(value, fraction);
}

}  // namespace tetrefine
