// `where(space, mask)`: part of a batch as the first argument of a call. The reference is
// docs/operands.md.
#pragma once

#include "kobalt/core/argument.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <ExecutionSpace Space, class Mask>
struct Where {
  Space space;
  Mask mask;
};

template <class X>
inline constexpr bool is_where = false;
template <class Space, class Mask>
inline constexpr bool is_where<Where<Space, Mask>> = true;

/// The first argument of a batch call.
template <class Who>
concept BatchCaller = ExecutionSpace<Who> || is_where<Who>;

/// Returns f(the execution space, the `Arguments`).
template <BatchCaller Who, class F, class... X>
auto with_arguments(const Who& who, const F& f, const X&... operands) {
  if constexpr (is_where<Who>) {
    const auto masked = [&](const auto& space, const Arguments& arguments) {
      return f(space, Arguments{arguments.operands, argument_of(who.mask)});
    };
    return with_arguments(who.space, masked, operands...);
  } else {
    require_reach<Who, X...>();
    require_runnable<Who>();
    std::array<Argument, sizeof...(X)> list{};
    if constexpr (can_reach<Who, X...>) list = {argument_of(operands)...};
    return f(who, Arguments{list, {}});
  }
}

}  // namespace kobalt::impl::inline KOBALT_ABI

namespace kobalt {

/// Only the matrices b for which `mask(b)` is not 0. Each call that takes this reads the mask
/// afresh, and waits for `space` to learn how many those are.
template <ExecutionSpace Space, class Mask>
auto where(const Space& space, const Mask& mask) {
  constexpr bool fit = impl::Traits<Mask>::rank >= 1 && !impl::Ragged<Mask> &&
                       std::integral<impl::Value<Mask>> && impl::can_reach<Space, Mask>;
  static_assert(fit,
                "kobalt::where: the mask must be a View of bool or of an integer type, which the "
                "execution space can reach.");
  if constexpr (fit) {
    return impl::Where<Space, Mask>{space, mask};
  } else {
    return space;
  }
}

}  // namespace kobalt
