// The batch level's workspace in device memory.
#pragma once

#include <map>
#include <mutex>

#include "kobalt/core/batch.hpp"
#include "src/gpu/runtime.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

/// What one piece of workspace may take, unless a single matrix needs more.
inline std::size_t memory_budget(const Space& space) {
  return properties(space).totalGlobalMem / 32;
}

/// How many of `count` matrices to take at once: equal shares within the budget, and at least one.
inline std::int64_t affordable(const Space& space, std::int64_t count, std::size_t bytes_each) {
  const auto most = larger<std::int64_t>(memory_budget(space) / (bytes_each + 1), 1);
  return (count - 1) / ((count - 1) / most + 1) + 1;
}

/// The device's own pool gives its memory back at every fence, and mapping it again takes longer
/// than most calls. This one keeps up to twice the budget, until Kokkos is finalised.
inline KOBALT_GPU(MemPool_t) pool_of(const char* label, const Space& space) {
  static std::mutex mutex;
  static std::map<int, KOBALT_GPU(MemPool_t)> pools;
  const std::scoped_lock lock(mutex);
  KOBALT_GPU(MemPool_t)& pool = pools[device_of(space)];
  if (pool != nullptr) return pool;
  KOBALT_GPU(MemPoolProps) settings{};
  settings.allocType = KOBALT_GPU(MemAllocationTypePinned);
  settings.location = {KOBALT_GPU(MemLocationTypeDevice), device_of(space)};
  check(label, KOBALT_GPU(MemPoolCreate)(&pool, &settings));
  std::uint64_t kept = 2 * memory_budget(space);
  check(label,
        KOBALT_GPU(MemPoolSetAttribute)(pool, KOBALT_GPU(MemPoolAttrReleaseThreshold), &kept));
  Kokkos::push_finalize_hook(
      [made = pool] { static_cast<void>(KOBALT_GPU(MemPoolDestroy)(made)); });
  return pool;
}

/// Device memory that is taken and returned in stream order, so that neither step waits.
class StreamMemory {
 public:
  StreamMemory(const char* label, const Space& space, std::size_t bytes)
      : stream_(stream_of(space)) {
    if (bytes == 0) return;
    check(label, KOBALT_GPU(SetDevice)(device_of(space)));
    check(label, KOBALT_GPU(MallocFromPoolAsync)(&data_, bytes, pool_of(label, space), stream_));
  }
  ~StreamMemory() {
    if (data_ != nullptr) static_cast<void>(KOBALT_GPU(FreeAsync)(data_, stream_));
  }
  StreamMemory(const StreamMemory&) = delete;
  StreamMemory& operator=(const StreamMemory&) = delete;

  void* data() const { return data_; }

 private:
  KOBALT_GPU(Stream_t) stream_;
  void* data_ = nullptr;
};

/// A row-major batch in such memory.
template <class T>
class Temporary : StreamMemory {
 public:
  Temporary(const char* label, const Space& space, std::int64_t count, Shape shape)
      : StreamMemory(label, space, count * bytes(shape)), shape_(shape) {}

  static std::size_t bytes(Shape shape) { return sizeof(T) * shape.rows * shape.cols; }

  Batch<T> first(std::int64_t count) const {
    return packed_batch(static_cast<T*>(data()), count, shape_);
  }

 private:
  Shape shape_;
};

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
