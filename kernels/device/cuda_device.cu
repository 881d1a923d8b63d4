#include <cstdlib>
#include <cstring>

#include "kernels/device/device.hpp"
#include "kernels/device/small_blocks.hpp"
#include "tetrefine/errors.hpp"

namespace tetrefine::cuda {
namespace {

/// Downloads up to this size pass through pinned memory, which halves their latency.
constexpr size_t staging_bytes = 4096;

constexpr size_t link_bytes = 2 * ScanChain::most_blocks * sizeof(Word);
constexpr Word no_total_yet = ~Word{0};

/// Never launched: it tells whether the build holds code for this GPU.
__global__ void probe_kernel() {}

/// Makes a GPU the thread's current one while it lives.
class CurrentGpu {
 public:
  explicit CurrentGpu(int gpu) {
    if (cudaGetDevice(&outer_) != cudaSuccess || outer_ == gpu) outer_ = -1;
    if (outer_ >= 0) cudaSetDevice(gpu);
  }
  CurrentGpu(const CurrentGpu&) = delete;
  CurrentGpu& operator=(const CurrentGpu&) = delete;
  ~CurrentGpu() {
    if (outer_ >= 0) cudaSetDevice(outer_);
  }

 private:
  int outer_ = -1;
};

int choose_gpu(std::optional<int> wanted) {
  int gpu = 0;
  Device::check(wanted ? cudaGetDeviceCount(&gpu) : cudaGetDevice(&gpu), "choosing the GPU");
  if (wanted && (*wanted < 0 || *wanted >= gpu)) {
    throw BackendError("there is no GPU " + std::to_string(*wanted) + ": they count from 0 to " +
                       std::to_string(gpu - 1));
  }
  return wanted.value_or(gpu);
}

/// Why the thread's current GPU cannot run the kernels, if it cannot.
std::optional<std::string> obstacle_of_current_gpu() {
  int gpu = 0;
  int has_pools = 0;
  cudaFuncAttributes code{};
  cudaError_t status = cudaGetDevice(&gpu);
  if (status == cudaSuccess) {
    status = cudaDeviceGetAttribute(&has_pools, cudaDevAttrMemoryPoolsSupported, gpu);
  }
  if (status == cudaSuccess) status = cudaFuncGetAttributes(&code, probe_kernel);
  if (status == cudaSuccess && has_pools != 0) return std::nullopt;
  cudaGetLastError();

  if (status == cudaErrorInsufficientDriver) return "the NVIDIA driver is missing or too old";
  const bool lacks_code =
      status == cudaErrorNoKernelImageForDevice || status == cudaErrorInvalidDeviceFunction;
  cudaDeviceProp card{};
  if ((status != cudaSuccess && !lacks_code) ||
      cudaGetDeviceProperties(&card, gpu) != cudaSuccess) {
    return cudaGetErrorString(status == cudaSuccess ? cudaGetLastError() : status);
  }
  const std::string name = card.name;
  if (has_pools == 0) return "the " + name + " has no memory pools with this driver";
  return "this build has no code for the " + name +
         ", which needs CMAKE_CUDA_ARCHITECTURES=" + std::to_string(10 * card.major + card.minor);
}

cudaMemPool_t make_pool(int gpu) {
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = gpu;
  cudaMemPool_t pool = nullptr;
  Device::check(cudaMemPoolCreate(&pool, &properties), "making a memory pool");
  // By default a pool hands its free memory back at every synchronisation.
  Word keep_all = ~Word{0};
  cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep_all);
  return pool;
}

}  // namespace

struct Device::Native {
  Native() = default;
  Native(const Native&) = delete;
  Native& operator=(const Native&) = delete;

  ~Native() {
    const CurrentGpu current(gpu);
    for (const cudaEvent_t event : {timer_start, timer_stop, handover}) {
      if (event != nullptr) cudaEventDestroy(event);
    }
    if (staging != nullptr) cudaFreeHost(staging);
    if (chain.links != nullptr) cudaFree(chain.links);
    if (small_blocks.slab() != nullptr) cudaFreeAsync(small_blocks.slab(), stream);
    // Both go once the frees that are queued have run.
    if (pool != nullptr) cudaMemPoolDestroy(pool);
    if (own_stream != nullptr) cudaStreamDestroy(own_stream);
  }

  int gpu = 0;
  cudaStream_t stream = nullptr;
  cudaStream_t own_stream = nullptr;
  cudaMemPool_t pool = nullptr;
  SmallBlocks small_blocks;
  /// Pinned, and in reach of kernels. Its first word is the total of the chain.
  void* staging = nullptr;
  ScanChain chain;
  Counter counter;
  bool can_launch_early = false;
  cudaEvent_t timer_start = nullptr;
  cudaEvent_t timer_stop = nullptr;
  cudaEvent_t handover = nullptr;

  std::optional<CurrentGpu> current_gpu;
};

void Device::check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Else CUB would report it again.
  throw BackendError(std::string("CUDA failed in ") + action + ": " + cudaGetErrorString(status));
}

std::optional<std::string> Device::why_unavailable() { return obstacle_of_current_gpu(); }

int Device::gpu_count() {
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess ? count : 0;
}

Device::Device(const ContextOptions& options)
    : native_(std::make_unique<Native>()),
      allocator_(options.allocator),
      memory_limit_(options.memory_limit) {
  Native& native = *native_;
  native.gpu = choose_gpu(options.gpu);
  const CurrentGpu current(native.gpu);
  if (const auto obstacle = obstacle_of_current_gpu()) throw BackendError(*obstacle);
  if (!options.stream) check(cudaStreamCreate(&native.own_stream), "making a stream");
  native.stream = options.stream.value_or(native.own_stream);
  check(cudaHostAlloc(&native.staging, staging_bytes, cudaHostAllocMapped), "pinning memory");
  check(cudaHostGetDevicePointer(&native.chain.total, native.staging, 0), "pinning memory");
  check(cudaMalloc(&native.chain.links, link_bytes + sizeof(Word)), "an allocation");
  auto* counters =
      reinterpret_cast<std::uint32_t*>(native.chain.links + 2 * ScanChain::most_blocks);
  native.counter = {counters, counters + 1};
  fill_bytes(counters, 0, sizeof(Word));
  cudaFuncAttributes code{};
  check(cudaFuncGetAttributes(&code, probe_kernel), "loading the kernels");
  // Code for an older GPU lacks the wait in `await_turn`, whatever it runs on.
  native.can_launch_early = code.ptxVersion >= 90;
  check(cudaEventCreate(&native.timer_start), "making an event");
  check(cudaEventCreate(&native.timer_stop), "making an event");
  check(cudaEventCreateWithFlags(&native.handover, cudaEventDisableTiming), "making an event");
  if (!allocator_) native.pool = make_pool(native.gpu);
  // A sanitizer sees the end of a buffer only if that is a block of the pool.
  if (!allocator_ && std::getenv("TETREFINE_EXACT_BLOCKS") == nullptr)
    native.small_blocks.adopt(native_allocate(SmallBlocks::slab_bytes));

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

int Device::gpu() const { return native_->gpu; }

Stream Device::stream() const { return native_->stream; }

void Device::begin_turn() {
  native_->current_gpu.emplace(native_->gpu);
  // Else CUB would report an error that an earlier call has dealt with.
  cudaGetLastError();
}

void Device::drain() noexcept {
  // A launch that failed has not cleared the next counter.
  cudaMemsetAsync(std::min(native_->counter.value, native_->counter.next), 0, sizeof(Word),
                  stream());
  cudaStreamSynchronize(stream());
}

void Device::end_turn() noexcept { native_->current_gpu.reset(); }

void* Device::native_allocate(size_t bytes) {
  if (allocator_) {
    void* data = allocate_from_caller(bytes);
    cudaGetLastError();  // It may have failed once and tried again.
    return data;
  }
  void* data = native_->small_blocks.take(bytes);
  if (data != nullptr) return data;
  const cudaError_t status = cudaMallocFromPoolAsync(&data, bytes, native_->pool, stream());
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    return nullptr;
  }
  check(status, "an allocation");
  return data;
}

void Device::native_release(void* data, size_t bytes) noexcept {
  if (native_->small_blocks.take_back(data, bytes)) return;
  const CurrentGpu current(native_->gpu);
  if (allocator_) return allocator_->deallocate(data, bytes, stream());
  cudaFreeAsync(data, stream());
}

MemoryUse Device::memory_use() const {
  const auto of_pool = [&](cudaMemPoolAttr attribute, Word bytes) {
    if (!allocator_) {
      check(cudaMemPoolGetAttribute(native_->pool, attribute, &bytes), "measuring the pool");
    }
    return bytes;
  };
  return {held_bytes_, of_pool(cudaMemPoolAttrReservedMemCurrent, held_bytes_),
          of_pool(cudaMemPoolAttrReservedMemHigh, peak_held_bytes_), uploaded_bytes_,
          downloaded_bytes_};
}

void Device::check_location(const void* data, Location location, const std::string& name) const {
  // A kernel that reads a wrong address ruins the whole process's use of the GPU.
  cudaPointerAttributes found{};
  check(cudaPointerGetAttributes(&found, data), "looking up an array");
  if (location == Location::host && found.type == cudaMemoryTypeDevice) {
    throw InvalidInput(name + ": the array is on the GPU, but is given as on the host");
  }
  if (location == Location::device && found.type == cudaMemoryTypeUnregistered) {
    throw InvalidInput(name + ": the array is on the host, but is given as on the GPU");
  }
  if (found.type == cudaMemoryTypeDevice && found.device != gpu()) {
    throw InvalidInput(name + ": the array is on GPU " + std::to_string(found.device) +
                       ", but the context is on GPU " + std::to_string(gpu()));
  }
}

void Device::upload(void* to, const void* host, size_t bytes) {
  if (bytes == 0) return;
  check(cudaMemcpyAsync(to, host, bytes, cudaMemcpyHostToDevice, stream()), "an upload");
  uploaded_bytes_ += bytes;
  // The host array may be pinned, and then the copy would still be reading it.
  synchronize();
}

void Device::download(void* host, const void* from, size_t bytes) {
  if (bytes == 0) return;
  void* landing = bytes <= staging_bytes ? native_->staging : host;
  check(cudaMemcpyAsync(landing, from, bytes, cudaMemcpyDeviceToHost, stream()), "a download");
  downloaded_bytes_ += bytes;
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

bool Device::can_launch_early() const { return native_->can_launch_early; }

ScanChain Device::start_chain() {
  ScanChain& chain = native_->chain;
  if (chain.stamp + 1 <= 1) {
    fill_bytes(chain.links, 0, link_bytes);
    chain.stamp = 0;
  }
  ++chain.stamp;
  *static_cast<volatile Word*>(native_->staging) = no_total_yet;
  return chain;
}

Word Device::await_total() {
  downloaded_bytes_ += sizeof(Word);
  const volatile Word& total = *static_cast<volatile Word*>(native_->staging);
  // Watching the word is quicker than asking the stream, but only the stream reports a failure.
  for (int looks = 0; looks < 1 << 19; ++looks) {
    if (total != no_total_yet) return total;
  }
  synchronize();
  return total;
}

Counter Device::take_counter() {
  std::swap(native_->counter.value, native_->counter.next);
  return native_->counter;
}

void Device::wait_for(Stream other) {
  if (other == stream()) return;
  check(cudaEventRecord(native_->handover, other), "ordering streams");
  check(cudaStreamWaitEvent(stream(), native_->handover), "ordering streams");
}

void Device::start_timer() { check(cudaEventRecord(native_->timer_start, stream()), "timing"); }

double Device::stop_timer() {
  check(cudaEventRecord(native_->timer_stop, stream()), "timing");
  synchronize();
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, native_->timer_start, native_->timer_stop), "timing");
  return milliseconds / 1000.0;
}

}  // namespace tetrefine::cuda
