// The one way in which the batch level starts work on a host execution space.
#pragma once

#include "kobalt/call/choose.hpp"
#include "kobalt/core/batch.hpp"
#include "kobalt/kernel/simd/native.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Whether the routine's kernel for one matrix can round as a pack does.
template <class R>
concept RoundsAsPacks = requires(const R& routine, const typename R::template Operands<Batch>& x) {
  routine.order_rounded_as_packs(x);
};

/// The bytes of a narrow pack's one register.
inline constexpr int narrow_bytes = 16;

template <class R, bool Declined = false>
struct CpuSite {
  static constexpr Kernel forced = Kernel::any;

  static constexpr Site site() {
    constexpr NumberKind number = NumberKind::of<typename R::Value>();
    // A pack is two registers wide.
    return {.level = Level::cpu_batch,
            .number = number,
            .lanes = 2 * native::bytes / number.part_bytes(),
            .narrow_lanes = RoundsAsPacks<R> ? 0 : narrow_bytes / number.part_bytes(),
            .declined = Declined};
  }
};

/// The most matrices of a batch that one thread gets, if all get their share.
template <ExecutionSpace Space>
std::int64_t per_thread(const Space& space, std::int64_t count) {
  return (count - 1) / space.concurrency() + 1;
}

/// Any kernel, so that Kokkos' loop is compiled once.
struct HostKernel {
  int width;
  std::size_t workspace_bytes;
  const void* data;
  void (*run)(const void* data, std::int64_t first, std::int64_t last, void* workspace);
};

template <ExecutionSpace Space>
void run_on_host(const char* label, const Space& space, std::int64_t count,
                 const HostKernel& kernel);

/// Runs a kernel over `count` matrices. The kernel has
///   `width`                        the matrices that it takes at once,
///   `workspace_bytes()`            what a thread needs, and
///   `run(first, last, workspace)`  for the matrices first to last - 1.
template <ExecutionSpace Space, class Body>
void launch_on_host(const char* label, const Space& space, std::int64_t count, const Body& body) {
  const auto run = [](const void* data, std::int64_t first, std::int64_t last, void* workspace) {
    static_cast<const Body*>(data)->run(first, last, workspace);
  };
  run_on_host(label, space, count, {body.width, body.workspace_bytes(), &body, run});
}

}  // namespace kobalt::impl::inline KOBALT_ABI
