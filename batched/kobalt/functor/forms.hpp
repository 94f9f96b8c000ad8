// What the functors share: their three forms, and their wider choice of operands.
#pragma once

#include <KokkosBatched_Util.hpp>
#include <Kokkos_DynRankView.hpp>

#include "kobalt/core/flipped.hpp"
#include "kobalt/worker/team.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

// A functor is written once, as a `Body` with `static int run(worker, arguments...)`.

template <class Body>
struct SerialForm {
  template <class... Arguments>
  KOBALT_INLINE static int invoke(Arguments&&... arguments) {
    return Body::run(Thread{}, arguments...);
  }
};

/// Uses threads only, so it can be invoked inside a vector loop, one matrix a lane.
template <class Member, class Body>
struct TeamForm {
  template <class... Arguments>
  KOBALT_INLINE static int invoke(const Member& member, Arguments&&... arguments) {
    return Body::run(TeamThreads<std::remove_cvref_t<Member>>{member}, arguments...);
  }
};

template <class Member, class Body>
struct TeamVectorForm {
  template <class... Arguments>
  KOBALT_INLINE static int invoke(const Member& member, Arguments&&... arguments) {
    return Body::run(WholeTeam<std::remove_cvref_t<Member>>{member}, arguments...);
  }
};

template <class Tag>
KOBALT_INLINE constexpr bool is_transposed() {
  using Trans = KokkosBatched::Trans;
  constexpr bool transposed =
      std::same_as<Tag, Trans::Transpose> || std::same_as<Tag, Trans::ConjTranspose>;
  static_assert(transposed || std::same_as<Tag, Trans::NoTranspose>,
                "kobalt: this is not a Trans tag.");
  return transposed;
}

template <class Tag, class X>
KOBALT_INLINE decltype(auto) as_tagged(const X& x) {
  if constexpr (is_transposed<Tag>()) {
    return flip<std::same_as<Tag, KokkosBatched::Trans::ConjTranspose>>(x);
  } else {
    return (x);
  }
}

/// Whether `Tag` is `First`. It must be that or `Second`.
template <class Tag, class First, class Second>
KOBALT_INLINE constexpr bool is_first() {
  static_assert(std::same_as<Tag, First> || std::same_as<Tag, Second>,
                "kobalt: a Side, Uplo or Diag tag is not of the kind that its place calls for.");
  return std::same_as<Tag, First>;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
