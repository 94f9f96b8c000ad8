// What the in-kernel calls that return an `Info` share.
#pragma once

#include "kobalt/core/operand.hpp"
#include "kobalt/core/worker.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Runs `body` between the call's two barriers, if `valid` holds and no operand lacks its data.
template <Worker W, class Body, class... Slices>
KOBALT_INLINE Info checked_call(const W& worker, bool valid, const Body& body,
                                const Slices&... operands) {
  worker.sync();
  Info info{Status::invalid_argument, 0, -1};
  if (valid && !(lacks_data(operands) || ...)) info = body();
  worker.sync();
  return info;
}

/// The static size of a square operand that a lone thread should hold in registers, or else 0.
template <class W, class A>
inline constexpr int register_side =
    Lone<W> && Traits<A>::static_shape.rows == Traits<A>::static_shape.cols &&
            sizeof(Value<A>) * Traits<A>::static_shape.rows * Traits<A>::static_shape.rows <= 288
        ? Traits<A>::static_shape.rows
        : 0;

}  // namespace kobalt::impl::inline KOBALT_ABI
