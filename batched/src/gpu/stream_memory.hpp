// Device memory that lasts for the work that is enqueued on a stream while its owner lives.
#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "src/gpu/runtime.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

/// What one piece of workspace may take, unless a single matrix needs more.
inline std::size_t memory_budget(const Space& space) {
  return properties(space).totalGlobalMem / 32;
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

/// Memory that belongs to a captured graph and its copies. The pool's would become nodes of the
/// graph, and a graph with those cannot be part of another, as Kokkos makes it.
class GraphMemory {
 public:
  static void* take(const char* label, KOBALT_GPU(Graph_t) graph, std::size_t bytes) {
    const Relaxed relaxed(label);
    free_released();
    void* data = nullptr;
    check(label, KOBALT_GPU(Malloc)(&data, bytes));
    KOBALT_GPU(UserObject_t) owner = nullptr;
    check(label, KOBALT_GPU(UserObjectCreate)(&owner, data, release, 1,
                                              KOBALT_GPU(UserObjectNoDestructorSync)));
    check(label,
          KOBALT_GPU(GraphRetainUserObject)(graph, owner, 1, KOBALT_GPU(GraphUserObjectMove)));
    return data;
  }

 private:
  /// While it lives, this thread may allocate in the midst of a capture.
  struct Relaxed {
    KOBALT_GPU(StreamCaptureMode) mode = KOBALT_GPU(StreamCaptureModeRelaxed);

    explicit Relaxed(const char* label) {
      check(label, KOBALT_GPU(ThreadExchangeStreamCaptureMode)(&mode));
    }
    ~Relaxed() { static_cast<void>(KOBALT_GPU(ThreadExchangeStreamCaptureMode)(&mode)); }
    Relaxed(const Relaxed&) = delete;
    Relaxed& operator=(const Relaxed&) = delete;
  };

  struct Released {
    std::mutex mutex;
    std::vector<void*> list;
  };
  /// Never destroyed, since the runtime may release a graph while the program exits.
  static Released& released() {
    static Released* const all = [] {
      Kokkos::push_finalize_hook(free_released);
      return new Released;
    }();
    return *all;
  }

  /// The runtime calls this when the last copy of the graph is gone, and allows it no call back.
  static void release(void* data) {
    const std::scoped_lock lock(released().mutex);
    released().list.push_back(data);
  }
  static void free_released() {
    std::vector<void*> list;
    {
      const std::scoped_lock lock(released().mutex);
      list.swap(released().list);
    }
    for (void* data : list) static_cast<void>(KOBALT_GPU(Free)(data));
  }
};

/// Taken and returned in stream order, so that neither step waits, on a device that has pools.
class StreamMemory {
 public:
  StreamMemory(const char* label, const Space& space, std::size_t bytes)
      : stream_(stream_of(space)) {
    if (bytes == 0) return;
    check(label, KOBALT_GPU(SetDevice)(device_of(space)));
    auto status = KOBALT_GPU(StreamCaptureStatusNone);
    KOBALT_GPU(Graph_t) graph = nullptr;
    check(label, get_capture(stream_, &status, &graph));
    if (status == KOBALT_GPU(StreamCaptureStatusActive)) {
      data_ = GraphMemory::take(label, graph, bytes);
    } else if (properties(space).memoryPoolsSupported != 0) {
      check(label, KOBALT_GPU(MallocFromPoolAsync)(&data_, bytes, pool_of(label, space), stream_));
      source_ = Source::pool;
    } else {
      check(label, KOBALT_GPU(Malloc)(&data_, bytes));
      source_ = Source::plain;
    }
  }
  ~StreamMemory() {
    if (source_ == Source::pool) static_cast<void>(KOBALT_GPU(FreeAsync)(data_, stream_));
    if (source_ != Source::plain) return;
    static_cast<void>(KOBALT_GPU(StreamSynchronize)(stream_));
    static_cast<void>(KOBALT_GPU(Free)(data_));
  }
  StreamMemory(const StreamMemory&) = delete;
  StreamMemory& operator=(const StreamMemory&) = delete;

  void* data() const { return data_; }

 private:
  enum class Source : unsigned char { not_ours, pool, plain };
  KOBALT_GPU(Stream_t) stream_;
  void* data_ = nullptr;
  Source source_ = Source::not_ours;
};

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
