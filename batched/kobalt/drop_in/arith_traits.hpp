// `Kokkos::ArithTraits`, which belongs to Kokkos Kernels, over Kokkos' own functions.
#pragma once

#include <Kokkos_Core.hpp>
#include <complex>
#include <limits>
#include <string>

#include "kobalt/drop_in/config.hpp"

namespace kobalt::impl {

/// Of a type T whose parts are of the built-in type R.
template <class T, class R>
struct ArithTraitsOf {
  using val_type = T;
  using mag_type = R;
  using magnitudeType = R;
  using Limits = std::numeric_limits<R>;

  static constexpr bool is_specialized = true;
  static constexpr bool is_signed = Limits::is_signed;
  static constexpr bool is_integer = Limits::is_integer;
  static constexpr bool is_exact = Limits::is_exact;
  static constexpr bool is_complex = !std::is_same_v<T, R>;
  static constexpr bool has_infinity = Limits::has_infinity;
  static constexpr bool isComplex = is_complex;
  static constexpr bool isOrdinal = is_integer;
  static constexpr bool isComparable = !is_complex;
  static constexpr bool hasMachineParameters = !is_integer;

  KOKKOS_FUNCTION static constexpr T zero() { return T(0); }
  KOKKOS_FUNCTION static constexpr T one() { return T(1); }
  KOKKOS_FUNCTION static constexpr T min() { return in_each_part(lowest); }
  KOKKOS_FUNCTION static constexpr T max() { return in_each_part(highest); }
  KOKKOS_FUNCTION static constexpr T infinity() { return in_each_part(endless); }
  KOKKOS_FUNCTION static constexpr T nan() { return in_each_part(undefined); }

  KOKKOS_FUNCTION static constexpr R epsilon() { return spacing; }
  KOKKOS_FUNCTION static constexpr R eps() { return spacing; }
  KOKKOS_FUNCTION static constexpr R prec() { return spacing * base(); }
  KOKKOS_FUNCTION static constexpr R sfmin() { return least_normal; }
  KOKKOS_FUNCTION static constexpr R rmin() { return least_normal; }
  KOKKOS_FUNCTION static constexpr R rmax() { return highest; }
  KOKKOS_FUNCTION static constexpr R rnd() { return 1; }
  KOKKOS_FUNCTION static constexpr int base() { return Limits::radix; }
  KOKKOS_FUNCTION static constexpr int t() { return Limits::digits; }
  KOKKOS_FUNCTION static constexpr int emin() { return Limits::min_exponent; }
  KOKKOS_FUNCTION static constexpr int emax() { return Limits::max_exponent; }

  KOKKOS_FUNCTION static constexpr R real(const T& x) {
    if constexpr (is_complex) {
      return x.real();
    } else {
      return x;
    }
  }
  KOKKOS_FUNCTION static constexpr R imag([[maybe_unused]] const T& x) {
    if constexpr (is_complex) {
      return x.imag();
    } else {
      return 0;
    }
  }
  KOKKOS_FUNCTION static constexpr T conj(const T& x) {
    if constexpr (is_complex) {
      return {x.real(), -x.imag()};
    } else {
      return x;
    }
  }
  KOKKOS_FUNCTION static R abs(const T& x) {
    if constexpr (is_signed) {
      return static_cast<R>(Kokkos::abs(for_kokkos(x)));
    } else {
      return x;
    }
  }
  KOKKOS_FUNCTION static constexpr T conjugate(const T& x) { return conj(x); }
  KOKKOS_FUNCTION static R magnitude(const T& x) { return abs(x); }
  KOKKOS_FUNCTION static T squareroot(const T& x) { return sqrt(x); }
  // NOLINTBEGIN(readability-identifier-naming): upstream's names
  KOKKOS_FUNCTION static bool isInf(const T& x) {
    return Kokkos::isinf(real(x)) || Kokkos::isinf(imag(x));
  }
  KOKKOS_FUNCTION static bool isNan(const T& x) {
    return Kokkos::isnan(real(x)) || Kokkos::isnan(imag(x));
  }
  // NOLINTEND(readability-identifier-naming)
  KOKKOS_FUNCTION static bool isnaninf(const T& x) { return isInf(x) || isNan(x); }

  template <class Exponent>
  KOKKOS_FUNCTION static T pow(const T& x, const Exponent& y) {
    return static_cast<T>(Kokkos::pow(for_kokkos(x), for_kokkos(static_cast<T>(y))));
  }
#define KOBALT_FROM_KOKKOS(f) \
  KOKKOS_FUNCTION static T f(const T& x) { return static_cast<T>(Kokkos::f(for_kokkos(x))); }
  KOBALT_FROM_KOKKOS(sqrt)
  KOBALT_FROM_KOKKOS(cbrt)
  KOBALT_FROM_KOKKOS(exp)
  KOBALT_FROM_KOKKOS(log)
  KOBALT_FROM_KOKKOS(log10)
  KOBALT_FROM_KOKKOS(sin)
  KOBALT_FROM_KOKKOS(cos)
  KOBALT_FROM_KOKKOS(tan)
  KOBALT_FROM_KOKKOS(sinh)
  KOBALT_FROM_KOKKOS(cosh)
  KOBALT_FROM_KOKKOS(tanh)
  KOBALT_FROM_KOKKOS(asin)
  KOBALT_FROM_KOKKOS(acos)
  KOBALT_FROM_KOKKOS(atan)
#undef KOBALT_FROM_KOKKOS

  static std::string name() { return std::string(Kokkos::Impl::TypeInfo<T>::name()); }

 private:
  // Device code may not call the functions of Limits.
  static constexpr R lowest = Limits::lowest();
  static constexpr R highest = Limits::max();
  static constexpr R least_normal = Limits::min();
  static constexpr R spacing = Limits::epsilon();
  static constexpr R endless = Limits::infinity();
  static constexpr R undefined = is_integer ? static_cast<R>(-1) : Limits::quiet_NaN();

  KOKKOS_FUNCTION static constexpr T in_each_part(R x) {
    if constexpr (is_complex) {
      return {x, x};
    } else {
      return x;
    }
  }
  KOKKOS_FUNCTION static auto for_kokkos(const T& x) {
    return std::conditional_t<is_complex, Kokkos::complex<std::conditional_t<is_complex, R, float>>,
                              T>(x);
  }
};

}  // namespace kobalt::impl

namespace Kokkos {
inline namespace kobalt_drop_in {

/// A type that has no specialisation.
template <class T>
class ArithTraits {
 public:
  using val_type = T;
  using mag_type = T;
  static constexpr bool is_specialized = false;
  static constexpr bool is_complex = false;
};

template <class T>
  requires std::is_arithmetic_v<T>
class ArithTraits<T>
    : public kobalt::impl::ArithTraitsOf<std::remove_cv_t<T>, std::remove_cv_t<T>> {};
template <class R>
class ArithTraits<complex<R>> : public kobalt::impl::ArithTraitsOf<complex<R>, R> {};
template <class R>
class ArithTraits<const complex<R>> : public ArithTraits<complex<R>> {};
template <class R>
class ArithTraits<std::complex<R>> : public kobalt::impl::ArithTraitsOf<std::complex<R>, R> {};

}  // namespace kobalt_drop_in
}  // namespace Kokkos

namespace KokkosKernels {

using Kokkos::ArithTraits;

}  // namespace KokkosKernels
