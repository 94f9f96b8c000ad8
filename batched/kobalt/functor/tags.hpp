// The functors' tags are Kokkos Kernels' own, or under `kobalt::drop_in` those that stand for them.
#pragma once

#ifndef KOBALT_DROP_IN
#include <KokkosKernels_config.h>
#endif

#ifdef KOBALT_DROP_IN
#include "kobalt/drop_in/simd.hpp"
#include "kobalt/drop_in/tags.hpp"
#else
#include <KokkosBatched_Util.hpp>
//
#include <KokkosBatched_Gesv.hpp>
#include <KokkosBatched_SVD_Decl.hpp>
#include <KokkosBatched_Vector.hpp>
#endif

#include "kobalt/core/flipped.hpp"
#include "kobalt/step/elimination.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

namespace tags = KokkosBatched;

template <class Tag>
inline constexpr bool conjugates = std::same_as<Tag, tags::Trans::ConjTranspose>;

template <class Tag>
KOBALT_INLINE constexpr bool is_transposed() {
  constexpr bool transposed = std::same_as<Tag, tags::Trans::Transpose> || conjugates<Tag>;
  static_assert(transposed || std::same_as<Tag, tags::Trans::NoTranspose>,
                "kobalt: this is not a Trans tag.");
  return transposed;
}

/// Whether `Tag` is `First`. It must be that or `Second`.
template <class Tag, class First, class Second>
KOBALT_INLINE constexpr bool is_first() {
  static_assert(std::same_as<Tag, First> || std::same_as<Tag, Second>,
                "kobalt: a tag is not of the kind that its place calls for.");
  return std::same_as<Tag, First>;
}

template <class Tag>
inline constexpr bool is_left = is_first<Tag, tags::Side::Left, tags::Side::Right>();
template <class Tag>
inline constexpr bool is_lower = is_first<Tag, tags::Uplo::Lower, tags::Uplo::Upper>();
template <class Tag>
inline constexpr bool is_unit = is_first<Tag, tags::Diag::Unit, tags::Diag::NonUnit>();
template <class Tag>
inline constexpr bool is_forward = is_first<Tag, tags::Direct::Forward, tags::Direct::Backward>();

/// `Uplo` is the triangle of A as it is stored. A product from the right is the transpose of one
/// from the left.
template <class Uplo, class Trans, class Diag, class Side = tags::Side::Left>
KOBALT_INLINE constexpr TriangleOf triangle_of() {
  constexpr bool transposed = is_transposed<Trans>() == is_left<Side>;
  return {is_lower<Uplo> != transposed, is_unit<Diag>, transposed, conjugates<Trans>};
}

}  // namespace kobalt::impl::inline KOBALT_ABI
