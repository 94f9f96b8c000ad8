// The way from a batch call into the compiled library.
#pragma once

#include "kobalt/where.hpp"

namespace kobalt::impl {

/// Checks the call and enqueues it. Compiled into the library for each routine, scalar type and
/// execution space.
template <class Space, class R>
void run_batch(const Space& space, const R& routine, const Arguments& arguments);

inline namespace KOBALT_ABI {

template <BatchCaller Who, class R, class... X>
void call_batch(const Who& who, const R& routine, const X&... operands) {
  with_arguments(
      who, [&](const auto& space, const Arguments& all) { run_batch(space, routine, all); },
      operands...);
}

}  // namespace KOBALT_ABI
}  // namespace kobalt::impl
