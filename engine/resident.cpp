// A context and a mesh on one back end.

#include "engine/backend.hpp"
#include "engine/exchange.hpp"
#include "engine/insertion.hpp"
#include "engine/refinement.hpp"
#include "engine/storage.hpp"
#include "kernels/mesh/cell_statistics.hpp"
#include "kernels/parallel/algorithms.hpp"
#include "kernels/refine/marking.hpp"

namespace tetrefine::BACKEND {
namespace {

class ResidentMesh final : public detail::MeshBackend {
 public:
  ResidentMesh(std::shared_ptr<Device> device, const MeshData& data)
      : device_(std::move(device)),
        mesh_(upload_mesh(*device_, data)),
        host_part_(host_part_of(data)) {}

  [[nodiscard]] size_t vertex_count() const override { return mesh_.points.size(); }
  [[nodiscard]] size_t cell_count() const override { return mesh_.cells.size(); }

  InsertResult insert(ArrayView<Point> points, const InsertOptions& options) override {
    return insert_points(mesh_, claims_, points, options);
  }

  RefineResult refine_uniformly(int levels, const RefineOptions& options) override {
    return BACKEND::refine_uniformly(mesh_, claims_, levels, options);
  }

  RefineResult refine_marked(ArrayView<Byte> marks, const RefineOptions& options) override {
    return BACKEND::refine_marked(mesh_, claims_, marks, options);
  }

  RefineResult refine_to_size(const SizeTarget& target, const RefineOptions& options) override {
    return BACKEND::refine_to_size(mesh_, claims_, target, options);
  }

  Array<Byte> mark_where(const std::string& condition) override {
    return publish(*device_, BACKEND::mark_where(mesh_, condition));
  }

  Array<Byte> mark_top(const std::string& value, double fraction) override {
    return publish(*device_, BACKEND::mark_top(mesh_, value, fraction));
  }

  Array<Byte> mark_bulk(const std::string& value, double fraction) override {
    return publish(*device_, BACKEND::mark_bulk(mesh_, value, fraction));
  }

  MeshData to_host() override { return download_mesh(mesh_, host_part_); }

  MeshStatistics statistics() override { return measure_mesh(mesh_); }

  Array<double> cell_qualities() override { return publish(*device_, measure_qualities(mesh_)); }

  void validate() override {
    if (const auto defect = find_defect(*device_, mesh_.points.view(), mesh_.cells.view())) {
      refuse(*defect, host_part_);
    }
  }

  void start_history() override {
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
    return {mesh_.cell_attributes[Label::origin].to_host(),
            mesh_.cell_attributes[Label::round].to_host(),
            mesh_.vertex_attributes[Label::round].to_host(),
            mesh_.vertex_attributes[Label::bucket_size].to_host()};
  }

 private:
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
    return std::make_unique<ResidentMesh>(device_, data);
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
