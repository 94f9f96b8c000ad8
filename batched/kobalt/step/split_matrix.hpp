// Complex numbers in a workspace that may be real.
#pragma once

#include "kobalt/core/matrix.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// A number type that has a complex form: T, or the floating-point type behind a user's own.
template <Number T>
using BuiltIn = std::conditional_t<Packed<T> || Scalar<T>, T, Float<T>>;

template <Number T>
KOBALT_INLINE BuiltIn<T> built_in(const T& x) {
  if constexpr (std::same_as<T, BuiltIn<T>>) {
    return x;
  } else {
    return value_of(x);
  }
}

/// A complex matrix in workspace of type T: for a real T, its parts are two matrices.
template <Number T>
struct SplitMatrix {
  Matrix<T> first;
  Matrix<T> second;

  KOBALT_INLINE ComplexOf<BuiltIn<T>> get(int i, int j) const {
    if constexpr (RealNumber<T>) {
      return {built_in<T>(first(i, j)), built_in<T>(second(i, j))};
    } else {
      return first(i, j);
    }
  }
  KOBALT_INLINE void set(int i, int j, const ComplexOf<BuiltIn<T>>& z) const {
    if constexpr (RealNumber<T>) {
      first(i, j) = T(re(z));
      second(i, j) = T(im(z));
    } else {
      first(i, j) = z;
    }
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI
