// In place of batched/src/gpu/vendor.hpp: a runtime that runs no kernel, but refuses what a real
// one would. So the launchers' own code can be tested on a host.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <set>
#include <utility>
#include <vector>

#include "kobalt/core/config.hpp"

// What the kernels' bodies name. None of them is run.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
#define __device__
#define __host__
#define __shared__ static
#define __forceinline__ inline
struct dim3 {
  unsigned x = 1;
  dim3() = default;
  explicit dim3(unsigned length) : x(length) {}
};
extern const dim3 threadIdx, blockDim, gridDim;
void __syncthreads();
int __syncthreads_or(int);
unsigned __umulhi(unsigned, unsigned);
int atomicOr(int*, int);
int atomicAdd(int*, int);
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

#define KOBALT_GPU(name) ::model::name

// NOLINTBEGIN(readability-identifier-naming): the runtimes' names
namespace model {

struct Device {
  const char* name;
  std::size_t shared_limit;
  bool asks_opt_in;  ///< past 48 KB
  int multiProcessorCount;
  std::size_t totalGlobalMem;
  int memoryPoolsSupported = 1;
  int precision_ratio = 2;
};

/// What HIP's device library adds to a kernel that reduces across its block. Here all have it.
inline constexpr std::size_t static_shared = 256;

struct Entry {
  const char* type;
  int max_threads;
  std::size_t granted = 0;
};

enum Error_t : std::uint8_t { Success, ErrorMemoryAllocation, ErrorInvalidValue, ErrorCapture };
enum StreamCaptureStatus : std::uint8_t { StreamCaptureStatusNone, StreamCaptureStatusActive };
enum StreamCaptureMode : std::uint8_t { StreamCaptureModeGlobal, StreamCaptureModeRelaxed };
enum Flag : std::uint8_t {
  FuncAttributeMaxDynamicSharedMemorySize,
  MemAllocationTypePinned,
  MemLocationTypeDevice,
  MemPoolAttrReleaseThreshold,
  UserObjectNoDestructorSync,
  GraphUserObjectMove
};

struct UserObject {
  void* data;
  void (*destroy)(void*);
};
struct Graph {
  std::vector<UserObject> objects;
  int memory_nodes = 0;
};
struct FuncAttributes {
  std::size_t sharedSizeBytes;
};
struct MemPoolProps {
  Flag allocType;
  std::pair<Flag, int> location;
};
using Stream_t = int;
using Graph_t = Graph*;
using UserObject_t = UserObject*;
using MemPool_t = Device*;

struct State {
  Device device{};
  Error_t last_error = Success;
  std::vector<const Entry*> launches;
  Graph* capture = nullptr;
  StreamCaptureMode mode = StreamCaptureModeGlobal;
  std::set<void*> plain, pooled;
  bool busy = false;         ///< a kernel may still be running
  bool freed_early = false;  ///< plain memory went while one was
  bool full = false;         ///< no allocation succeeds
  std::uintptr_t next_address = 1 << 20;
};
inline State state;

inline Error_t fail(Error_t error) { return state.last_error = error; }
inline Error_t GetLastError() { return std::exchange(state.last_error, Success); }
inline const char* GetErrorString(Error_t error) {
  return std::array{"no error", "out of memory", "invalid value", "not in a capture"}.at(error);
}
inline Error_t SetDevice(int /*device*/) { return Success; }

inline Error_t FuncGetAttributes(FuncAttributes* attributes, const void* /*entry*/) {
  attributes->sharedSizeBytes = static_shared;
  return Success;
}
inline Error_t FuncSetAttribute(const void* entry, Flag /*which*/, int bytes) {
  if (bytes + static_shared > state.device.shared_limit) return fail(ErrorInvalidValue);
  const_cast<Entry*>(static_cast<const Entry*>(entry))->granted = bytes;
  return Success;
}
inline Error_t LaunchKernel(const void* name, dim3 blocks, dim3 threads, void** /*arguments*/,
                            std::size_t bytes, Stream_t /*stream*/) {
  const auto* const entry = static_cast<const Entry*>(name);
  const bool granted = !state.device.asks_opt_in ||
                       bytes + static_shared <= std::size_t{48} * 1024 || bytes <= entry->granted;
  if (blocks.x == 0 || threads.x == 0 || std::cmp_greater(threads.x, entry->max_threads) ||
      !granted || bytes + static_shared > state.device.shared_limit)
    return fail(ErrorInvalidValue);
  state.launches.push_back(entry);
  state.busy = true;
  return Success;
}
inline Error_t StreamSynchronize(Stream_t /*stream*/) {
  state.busy = false;
  return state.capture == nullptr ? Success : fail(ErrorCapture);
}

/// An address that nothing reads.
inline Error_t allocate(void** data, std::size_t bytes, std::set<void*>& among) {
  if (state.full || bytes > state.device.totalGlobalMem) return fail(ErrorMemoryAllocation);
  state.next_address += 256;
  *data = reinterpret_cast<void*>(state.next_address);  // NOLINT(performance-no-int-to-ptr)
  among.insert(*data);
  return Success;
}
inline Error_t Malloc(void** data, std::size_t bytes) {
  if (state.capture != nullptr && state.mode != StreamCaptureModeRelaxed) return fail(ErrorCapture);
  return allocate(data, bytes, state.plain);
}
inline Error_t Free(void* data) {
  state.freed_early = state.freed_early || state.busy;
  return state.plain.erase(data) == 1 ? Success : fail(ErrorInvalidValue);
}
inline Error_t MemPoolCreate(MemPool_t* pool, const MemPoolProps* /*settings*/) {
  *pool = &state.device;
  return state.device.memoryPoolsSupported != 0 ? Success : fail(ErrorInvalidValue);
}
inline Error_t MemPoolSetAttribute(MemPool_t /*pool*/, Flag /*which*/, void* /*value*/) {
  return Success;
}
inline Error_t MemPoolDestroy(MemPool_t /*pool*/) { return Success; }
inline Error_t MallocFromPoolAsync(void** data, std::size_t bytes, MemPool_t /*pool*/,
                                   Stream_t /*stream*/) {
  if (state.device.memoryPoolsSupported == 0) return fail(ErrorInvalidValue);
  if (state.capture != nullptr) ++state.capture->memory_nodes;
  return allocate(data, bytes, state.pooled);
}
inline Error_t FreeAsync(void* data, Stream_t /*stream*/) {
  return state.pooled.erase(data) == 1 ? Success : fail(ErrorInvalidValue);
}

inline Error_t ThreadExchangeStreamCaptureMode(StreamCaptureMode* mode) {
  std::swap(*mode, state.mode);
  return Success;
}
inline Error_t UserObjectCreate(UserObject_t* object, void* data, void (*destroy)(void*),
                                unsigned /*count*/, Flag /*flags*/) {
  static UserObject latest;
  *object = &(latest = {data, destroy});
  return Success;
}
inline Error_t GraphRetainUserObject(Graph_t graph, UserObject_t object, unsigned /*count*/,
                                     Flag /*flags*/) {
  graph->objects.push_back(*object);
  return Success;
}

}  // namespace model
// NOLINTEND(readability-identifier-naming)

namespace kobalt::impl::inline KOBALT_ABI::gpu {

struct Space {};
inline model::Stream_t stream_of(const Space& /*space*/) { return 0; }
inline int device_of(const Space& /*space*/) { return 0; }
inline std::uint32_t tools_id(const Space& /*space*/) { return 0; }
inline const model::Device& properties(const Space& /*space*/) { return model::state.device; }
inline std::size_t shared_limit(const Space& /*space*/) { return model::state.device.shared_limit; }

inline model::Error_t get_capture(model::Stream_t /*stream*/, model::StreamCaptureStatus* status,
                                  model::Graph_t* graph) {
  *graph = model::state.capture;
  *status = *graph == nullptr ? model::StreamCaptureStatusNone : model::StreamCaptureStatusActive;
  return model::Success;
}
inline model::Error_t get_precision_ratio(int* ratio, int /*device*/) {
  *ratio = model::state.device.precision_ratio;
  return model::Success;
}

template <class Kernel>
const void* entry_of() {
  static model::Entry entry{__PRETTY_FUNCTION__, Kernel::max_threads};
  return &entry;
}

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
