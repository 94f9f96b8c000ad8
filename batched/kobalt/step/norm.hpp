// Moduli and lengths at any scale.
// The counterparts are LAPACK's lapy2 and the BLAS's nrm2.
#pragma once

#include "kobalt/core/bits.hpp"
#include "kobalt/core/matrix.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// `sum(f)` adds up f(x) over the entries. If their squares leave the range, it is asked again.
template <Scalar T, class Sum>
KOBALT_INLINE Real<T> length_from(const Sum& sum) {
  using R = Real<T>;
  using F = Format<R>;
  const R squares = sum([](const T& x) KOBALT_BODY { return abs2(x); });
  const bool large = exponent_field(squares) == F::special;
  if (KOBALT_LIKELY(!large && squares > safe_square<T>)) return square_root(squares);
  constexpr int shift = 3 * F::bias / 5;
  const R scale = power_of_two(F::bias + (large ? -shift : shift), std::type_identity<R>{});
  return square_root(sum([&](const T& x) KOBALT_BODY { return abs2(T(scale * x)); })) / scale;
}

template <class T>
KOBALT_INLINE auto modulus(const T& x) {
  if constexpr (ComplexNumber<T>) {
    return length_from<T>([&](const auto& square) KOBALT_BODY { return square(x); });
  } else {
    return Kokkos::abs(x);
  }
}

}  // namespace kobalt::impl::inline KOBALT_ABI
