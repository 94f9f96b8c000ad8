// The real form of a complex product's B.
#pragma once

#include "kobalt/core/matrix.hpp"
#include "kobalt/kernel/simd/native.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Each row of b, or its conjugate, becomes two of `to`: alpha times it, and i times that. Both
/// hold parts side by side, from column `first` on, and b may be the even rows of `to`.
template <class E, int Lanes = native::lanes<E>>
void double_rows(Kokkos::complex<E> alpha, bool conjugated, Matrix<const E> b, Matrix<E> to,
                 int first = 0) {
  using V = native::Short<E, Lanes>;
  const auto pairs = [](E even, E odd) {
    V v{};
    for (int lane = 0; lane < Lanes; ++lane) v[lane] = lane % 2 == 0 ? even : odd;
    return v;
  };
  const V conjugator = pairs(1, conjugated ? -1 : 1);
  const int last = b.cols / Lanes * Lanes;
  for (int i = 0; i < b.rows && first < last; ++i) {
    for (int j = first; j < last; j += Lanes) {
      const V x = conjugator * native::load<V>(b.row(i).data + j);
      const V scaled = alpha.real() * x + alpha.imag() * native::times_i<E>(x);
      native::store(to.row(2 * i).data + j, scaled);
      native::store(to.row(2 * i + 1).data + j, native::times_i<E>(scaled));
    }
  }
  if constexpr (Lanes > 2) {
    if (last < b.cols) double_rows<E, Lanes / 2>(alpha, conjugated, b, to, last);
  }
}

}  // namespace kobalt::impl::inline KOBALT_ABI
