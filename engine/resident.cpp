// A context and a mesh on one back end.

#include "engine/backend.hpp"
#include "engine/exchange.hpp"
#include "engine/insertion.hpp"
#include "engine/refinement.hpp"
#include "engine/storage.hpp"
#include "engine/tetrahedralization.hpp"
#include "kernels/mesh/cell_statistics.hpp"
#include "kernels/mesh/gaps.hpp"
#include "kernels/mesh/second_order.hpp"
#include "kernels/parallel/algorithms.hpp"
#include "kernels/refine/marking.hpp"

namespace tetrefine::BACKEND {
namespace {

class ResidentMesh final : public detail::MeshBackend {
 public:
  ResidentMesh(DeviceMesh mesh, MeshData host_part)
      : device_(mesh.device.shared_from_this()),
        mesh_(std::move(mesh)),
        host_part_(std::move(host_part)) {}

  [[nodiscard]] size_t vertex_count() const override { return mesh_.points.size(); }
  [[nodiscard]] size_t cell_count() override { return (*WithoutGaps(mesh_)).cells.size(); }

  InsertResult insert(ArrayView<Point> points, const InsertOptions& options) override {
    return insert_points(settled(), claims_, points, options);
  }

  RefineResult refine_uniformly(int levels, const RefineOptions& options) override {
    return BACKEND::refine_uniformly(settled(), claims_, levels, options);
  }

  RefineResult refine_marked(ArrayView<Byte> marks, const RefineOptions& options) override {
    return BACKEND::refine_marked(settled(), claims_, marks, options);
  }

  RefineResult refine_to_size(const SizeTarget& target, const RefineOptions& options) override {
    return BACKEND::refine_to_size(settled(), claims_, target, options);
  }

  Array<Byte> mark_where(const std::string& condition) override {
    return publish(*device_, BACKEND::mark_where(*WithoutGaps(mesh_), condition));
  }

  Array<Byte> mark_top(const std::string& value, double fraction) override {
    return publish(*device_, BACKEND::mark_top(*WithoutGaps(mesh_), value, fraction));
  }

  Array<Byte> mark_bulk(const std::string& value, double fraction) override {
    return publish(*device_, BACKEND::mark_bulk(*WithoutGaps(mesh_), value, fraction));
  }

  MeshData to_host() override { return download_mesh(*WithoutGaps(mesh_), host_part_); }

  MeshStatistics statistics() override { return measure_mesh(*WithoutGaps(mesh_)); }

  Array<double> cell_qualities() override {
    return publish(*device_, measure_qualities(*WithoutGaps(mesh_)));
  }

  void validate() override {
    const WithoutGaps whole(mesh_);
    if (const auto defect = find_defect(*device_, mesh_.points.view(), mesh_.cells.view())) {
      refuse(*defect, host_part_);
    }
  }

  void start_history() override {
    settled();
    std::array labels{sequence(*device_, cell_count()), zeros<Index>(*device_, cell_count()),
                      zeros<Index>(*device_, vertex_count()),
                      zeros<Index>(*device_, vertex_count())};
    mesh_.cell_attributes[Label::origin] = std::move(labels[0]);
    mesh_.cell_attributes[Label::round] = std::move(labels[1]);
    mesh_.vertex_attributes[Label::round] = std::move(labels[2]);
    mesh_.vertex_attributes[Label::bucket_size] = std::move(labels[3]);
    mesh_.round = 0;
  }

  History history() override {
    const WithoutGaps whole(mesh_);
    return {mesh_.cell_attributes[Label::origin].to_host(),
            mesh_.cell_attributes[Label::round].to_host(),
            mesh_.vertex_attributes[Label::round].to_host(),
            mesh_.vertex_attributes[Label::bucket_size].to_host()};
  }

 private:
  /// Does what a step that failed has left undone.
  DeviceMesh& settled() {
    close_gaps(mesh_);
    add_missing_edge_nodes(mesh_);
    return mesh_;
  }

  std::shared_ptr<Device> device_;
  DeviceMesh mesh_;
  Claims claims_;
  MeshData host_part_;
};

class ResidentContext final : public detail::ContextBackend {
 public:
  explicit ResidentContext(const ContextOptions& options)
      : device_(std::make_shared<Device>(options)) {}

  [[nodiscard]] Backend backend() const override { return Backend::BACKEND; }
  [[nodiscard]] std::string description() const override { return device_->description(); }
  [[nodiscard]] size_t peak_bytes() const override { return device_->peak_bytes(); }
  void start_profile() override { device_->start_profile(); }
  std::vector<KernelTime> stop_profile() override { return device_->stop_profile(); }

  std::shared_ptr<const detail::Storage> upload(const void* data, size_t bytes) override {
    Buffer<Byte> buffer(*device_, bytes);
    device_->upload(buffer.data(), data, bytes);
    return std::make_shared<SharedBuffer<Byte>>(*device_, std::move(buffer));
  }

  std::unique_ptr<detail::MeshBackend> make_mesh(const MeshData& data) override {
    return std::make_unique<ResidentMesh>(upload_mesh(*device_, data), host_part_of(data));
  }

  std::unique_ptr<detail::MeshBackend> make_delaunay(ArrayView<Point> points,
                                                     const CloudOptions& options,
                                                     InsertResult& result) override {
    return std::make_unique<ResidentMesh>(tetrahedralize(*device_, points, options, result),
                                          MeshData{});
  }

 private:
  std::shared_ptr<Device> device_;
};

std::shared_ptr<detail::ContextBackend> make_context(const ContextOptions& options) {
  return std::make_shared<ResidentContext>(options);
}

}  // namespace

detail::BackendEntry entry() { return {Device::why_unavailable, make_context}; }

}  // namespace tetrefine::BACKEND
