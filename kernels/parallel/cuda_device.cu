#include <cstring>

#include "kernels/parallel/device.hpp"
#include "tetrefine/errors.hpp"

namespace tetrefine::cuda {
namespace {

/// Downloads up to this size pass through pinned memory, which halves their latency.
constexpr size_t staging_bytes = 4096;

/// Never launched: it tells whether the build holds code for this GPU.
__global__ void probe_kernel() {}

}  // namespace

struct Device::Native {
  Native() = default;
  Native(const Native&) = delete;
  Native& operator=(const Native&) = delete;

  ~Native() {
    if (stream != nullptr) cudaStreamSynchronize(stream);
    if (timer_start != nullptr) cudaEventDestroy(timer_start);
    if (timer_stop != nullptr) cudaEventDestroy(timer_stop);
    if (staging != nullptr) cudaFreeHost(staging);
    if (pool != nullptr) cudaMemPoolDestroy(pool);
    if (stream != nullptr) cudaStreamDestroy(stream);
  }

  int gpu = 0;
  cudaStream_t stream = nullptr;
  cudaMemPool_t pool = nullptr;
  void* staging = nullptr;
  cudaEvent_t timer_start = nullptr;
  cudaEvent_t timer_stop = nullptr;
};

void Device::check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Else the next launch would report it again.
  throw BackendError(std::string("CUDA failed in ") + action + ": " + cudaGetErrorString(status));
}

std::optional<std::string> Device::why_unavailable() {
  int gpus = 0;
  cudaError_t status = cudaGetDeviceCount(&gpus);
  cudaFuncAttributes attributes{};
  if (status == cudaSuccess) status = cudaFuncGetAttributes(&attributes, probe_kernel);
  if (status == cudaSuccess) return std::nullopt;
  cudaGetLastError();
  if (status == cudaErrorInsufficientDriver) return "the NVIDIA driver is missing or too old";
  return cudaGetErrorString(status);
}

Device::Device(const ContextOptions& options)
    : native_(std::make_unique<Native>()), memory_limit_(options.memory_limit) {
  Native& native = *native_;
  check(cudaGetDevice(&native.gpu), "choosing the GPU");
  check(cudaStreamCreateWithFlags(&native.stream, cudaStreamNonBlocking), "making a stream");
  check(cudaMallocHost(&native.staging, staging_bytes), "pinning memory");
  check(cudaEventCreate(&native.timer_start), "making an event");
  check(cudaEventCreate(&native.timer_stop), "making an event");

  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = native.gpu;
  check(cudaMemPoolCreate(&native.pool, &properties), "making a memory pool");
  // By default a pool hands its free memory back at every synchronisation.
  Word keep_all = ~Word{0};
  check(cudaMemPoolSetAttribute(native.pool, cudaMemPoolAttrReleaseThreshold, &keep_all),
        "making a memory pool");

  if (memory_limit_ == 0) {
    size_t free_bytes = 0;
    check(cudaMemGetInfo(&free_bytes, &memory_limit_), "measuring the memory");
  }
}

Device::~Device() = default;

std::string Device::description() const {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, native_->gpu), "naming the GPU");
  return properties.name;
}

cudaStream_t Device::stream() const { return native_->stream; }

void* Device::native_allocate(size_t bytes) {
  void* data = nullptr;
  const cudaError_t status = cudaMallocFromPoolAsync(&data, bytes, native_->pool, stream());
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    return nullptr;
  }
  check(status, "an allocation");
  return data;
}

void Device::native_release(void* data) noexcept { cudaFreeAsync(data, stream()); }

size_t Device::peak_bytes() const {
  Word bytes = 0;
  check(cudaMemPoolGetAttribute(native_->pool, cudaMemPoolAttrReservedMemHigh, &bytes),
        "measuring the pool");
  return bytes;
}

void Device::upload(void* to, const void* host, size_t bytes) {
  if (bytes == 0) return;
  check(cudaMemcpyAsync(to, host, bytes, cudaMemcpyHostToDevice, stream()), "an upload");
  // The host array may be pinned, and then the copy would still be reading it.
  synchronize();
}

void Device::download(void* host, const void* from, size_t bytes) {
  if (bytes == 0) return;
  void* landing = bytes <= staging_bytes ? native_->staging : host;
  check(cudaMemcpyAsync(landing, from, bytes, cudaMemcpyDeviceToHost, stream()), "a download");
  synchronize();
  if (landing != host) std::memcpy(host, landing, bytes);
}

void Device::copy(void* to, const void* from, size_t bytes) {
  if (bytes == 0) return;
  timed("copy", [&] {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream()), "a copy");
  });
}

void Device::fill_bytes(void* to, Byte value, size_t bytes) {
  if (bytes == 0) return;
  timed("fill", [&] { check(cudaMemsetAsync(to, value, bytes, stream()), "a fill"); });
}

void Device::synchronize() { check(cudaStreamSynchronize(stream()), "a kernel"); }

void Device::start_timer() { check(cudaEventRecord(native_->timer_start, stream()), "timing"); }

double Device::stop_timer() {
  check(cudaEventRecord(native_->timer_stop, stream()), "timing");
  synchronize();
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, native_->timer_start, native_->timer_stop), "timing");
  return milliseconds / 1000.0;
}

}  // namespace tetrefine::cuda
