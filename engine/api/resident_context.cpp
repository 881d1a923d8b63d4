// A context on one back end.

#include "engine/api/resident_mesh.hpp"
#include "engine/arrays/storage.hpp"
#include "engine/exchange/queries.hpp"
#include "engine/steps/tetrahedralization.hpp"

namespace tetrefine::BACKEND {
namespace {

class ResidentContext final : public OnDevice<detail::ContextBackend> {
 public:
  using OnDevice::OnDevice;

  [[nodiscard]] Backend backend() const override { return Backend::BACKEND; }
  [[nodiscard]] std::string description() const override { return device().description(); }
  [[nodiscard]] int gpu() const override { return device().gpu(); }
  [[nodiscard]] Stream stream() const override { return device().stream(); }
  [[nodiscard]] MemoryUse memory_use() const override { return device().memory_use(); }
  void wait_for(Stream other) override { device().wait_for(other); }
  void start_profile() override { device().start_profile(); }
  std::vector<KernelTime> stop_profile() override { return device().stop_profile(); }

  Matrix zeros(Scalar type, size_t rows, size_t columns) override {
    const size_t bytes = detail::bytes_of(type, rows, columns);
    return detail::Maker::make<Matrix>(share(device(), BACKEND::zeros<Byte>(device(), bytes)), type,
                                       rows, columns);
  }

  void copy(const MatrixView& from, const MatrixSpan& to) override {
    copy_for_caller(device(), from, to);
  }

  std::shared_ptr<const detail::Storage> upload(std::span<const std::byte> bytes) override {
    Buffer<Byte> buffer(device(), bytes.size());
    device().upload(buffer.data(), bytes.data(), bytes.size());
    return share(device(), std::move(buffer));
  }

  KeyStatistics statistics_by_key(const MatrixView& keys, const MatrixView& values) override {
    return BACKEND::statistics_by_key(device(), keys, values);
  }

  Matrix with_sums(const MatrixView& values, const detail::WeightedSums& sums,
                   const MatrixView& terms) override {
    return BACKEND::with_sums(device(), values, sums, terms);
  }

  std::unique_ptr<detail::MeshBackend> mesh_from_data(const MeshData& data) override {
    return make_resident(upload_mesh(device(), data));
  }

  std::unique_ptr<detail::PartBackend> make_part(const MeshData& data,
                                                 const detail::Part& part) override {
    return make_resident(upload_mesh(device(), data, &part));
  }

  std::unique_ptr<detail::MeshBackend> mesh_from_arrays(const MeshArrays& arrays) override {
    return make_resident(BACKEND::mesh_from_arrays(device(), arrays));
  }

  std::unique_ptr<detail::MeshBackend> make_delaunay(const MatrixView& points,
                                                     const CloudOptions& options,
                                                     InsertResult& result) override {
    return make_resident({tetrahedralize(device(), points, options, result), {}});
  }
};

std::shared_ptr<detail::ContextBackend> make_context(const ContextOptions& options) {
  return std::make_shared<ResidentContext>(*std::make_shared<Device>(options));
}

}  // namespace

detail::BackendEntry entry() { return {Device::why_unavailable, make_context, Device::gpu_count}; }

}  // namespace tetrefine::BACKEND
