// `transposed` and `adjoint`: operands read with their strides exchanged, and perhaps conjugated.
#pragma once

#include "kobalt/core/operand.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// One matrix, whose strides are exchanged already.
template <class T, int Rows, int Cols, bool Conjugated, class Memory>
struct FlippedMatrix : Sliced<const T, 2, Rows, Cols> {
  using memory_space = Memory;  // NOLINT(readability-identifier-naming): as a View has it
  static constexpr bool conjugated = Conjugated;
};

/// A batch, or a `DynRankView`, which may turn out to be one matrix.
template <class V, bool Exchanged, bool Conjugated>
struct FlippedBatch {
  using memory_space = typename V::memory_space;  // NOLINT(readability-identifier-naming): likewise
  using IsOperand = void;
  using Element = typename V::const_value_type;
  static constexpr int rank = Traits<V>::rank;
  static constexpr Shape static_shape{0, 0};
  static constexpr bool exchanged = Exchanged;
  static constexpr bool conjugated = Conjugated;
  V view;

  KOBALT_INLINE auto columns() const {
    const auto a = columns_of(view).as_const();
    return Exchanged ? a.transposed() : a;
  }
};

/// A C array is wherever its caller runs.
template <class X>
struct MemoryOf : std::type_identity<Kokkos::HostSpace> {};
template <class X>
  requires requires { typename X::memory_space; }
struct MemoryOf<X> : std::type_identity<typename X::memory_space> {};

template <class X>
inline constexpr bool is_conjugated = false;
template <Flipped X>
inline constexpr bool is_conjugated<X> = std::remove_cvref_t<X>::conjugated;

template <bool Conjugate, class X>
KOBALT_INLINE auto flip(const X& x) {
  constexpr int rank = Traits<const X>::rank;
  constexpr bool conjugated = Conjugate != is_conjugated<X>;
  static_assert(rank >= 2, "kobalt::transposed and adjoint take a matrix, or a batch of matrices.");
  if constexpr (rank == 2) {
    constexpr Shape known = Traits<const X>::static_shape;
    return FlippedMatrix<Value<const X>, known.cols, known.rows, conjugated,
                         typename MemoryOf<X>::type>{{columns_of(x).as_const().transposed()}};
  } else if constexpr (Flipped<X>) {
    return FlippedBatch<decltype(x.view), !X::exchanged, conjugated>{x.view};
  } else {
    return FlippedBatch<X, true, conjugated>{x};
  }
}

}  // namespace kobalt::impl::inline KOBALT_ABI

namespace kobalt {

/// A matrix, or each matrix of a batch, transposed. Nothing is copied.
template <class A>
KOBALT_INLINE auto transposed(const A& a) {
  return impl::flip<false>(a);
}

/// The same, and conjugated if it is complex.
template <class A>
KOBALT_INLINE auto adjoint(const A& a) {
  return impl::flip<true>(a);
}

}  // namespace kobalt
