// Arithmetic that reads the same for real and complex numbers, and for SIMD packs of them.
//
// A pack holds one entry of several matrices, so shared code cannot branch on a value: it says
// `select` and `any`, and keeps per-matrix integers in an `Index<T>`. This file gives those words
// their meaning for ordinary and custom scalars; kernel/simd/pack.hpp does so for packs.
#pragma once

#include <Kokkos_Complex.hpp>
#include <cmath>
#include <complex>
#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "kobalt/core/config.hpp"

namespace kobalt {

/// The four element types that every routine takes.
template <class T>
concept Scalar =
    std::same_as<T, float> || std::same_as<T, double> || std::same_as<T, Kokkos::complex<float>> ||
    std::same_as<T, Kokkos::complex<double>>;

/// Specialise this to use a number type of your own in a kernel; see docs/number_types.md.
template <class T>
struct NumberTraits {};

template <std::floating_point R>
struct NumberTraits<R> {
  using Real = R;
  using Float = R;
  using Index = int;
  using Mask = bool;
};

template <class R>
struct NumberTraits<Kokkos::complex<R>> : NumberTraits<R> {};

/// A type with a `Working` type is worked on as that one.
template <std::floating_point R>
struct NumberTraits<std::complex<R>> {
  using Working = Kokkos::complex<R>;

  KOBALT_INLINE static void assign(std::complex<R>& place, const Working& x) {
    reinterpret_cast<R(&)[2]>(place)[0] = x.real();
    reinterpret_cast<R(&)[2]>(place)[1] = x.imag();
  }
};

namespace impl {

template <class T>
struct WorkingOf : std::type_identity<T> {};
template <class T>
  requires requires { typename NumberTraits<T>::Working; }
struct WorkingOf<T> : std::type_identity<typename NumberTraits<T>::Working> {};
template <class T>
struct WorkingOf<const T> : std::type_identity<const typename WorkingOf<T>::type> {};
template <class T>
using Working = typename WorkingOf<T>::type;

}  // namespace impl

/// The base of a specialisation for a real type T, whose range and precision are those of F.
template <class T, std::floating_point F>
struct RealNumberTraits : NumberTraits<F> {
  using Real = T;
  /// If so, the routines that would get them wrong do not compile.
  static constexpr bool carries_derivatives = true;
};

/// A type for which the user has specialised `NumberTraits`.
template <class T>
concept CustomNumber =
    std::derived_from<NumberTraits<T>, RealNumberTraits<T, typename NumberTraits<T>::Float>>;

/// A `kobalt::Pack` of any width, or a SIMD type of Kokkos or Kokkos Kernels; see pack.hpp.
template <class T>
concept PackScalar = requires { NumberTraits<T>::lanes; } && !requires { typename T::IsPackIndex; };

/// What a matrix in a kernel may hold.
template <class T>
concept KernelScalar = Scalar<impl::Working<T>> || CustomNumber<T> || PackScalar<T>;

}  // namespace kobalt

namespace kobalt::impl::inline KOBALT_ABI {

/// The type of a modulus.
template <class T>
using Real = typename NumberTraits<std::remove_const_t<T>>::Real;
/// float or double: what one lane of a `Real<T>` holds.
template <class T>
using Float = typename NumberTraits<std::remove_const_t<T>>::Float;
/// An integer for each matrix.
template <class T>
using Index = typename NumberTraits<std::remove_const_t<T>>::Index;
/// A truth value for each matrix.
template <class T>
using Mask = typename NumberTraits<std::remove_const_t<T>>::Mask;

template <class T>
concept Number = requires { typename Real<T>; };
template <class T>
concept RealNumber = Number<T> && std::same_as<std::remove_const_t<T>, Real<T>>;
template <class T>
concept ComplexNumber = Number<T> && !RealNumber<T>;

template <class R>
struct ComplexFrom : std::type_identity<Kokkos::complex<R>> {};
/// The complex type of the same precision.
template <class T>
using ComplexOf = typename ComplexFrom<Real<T>>::type;

/// One entry of several matrices.
template <class T>
concept Packed = Number<T> && !std::same_as<Mask<T>, bool>;

/// A modulus without any derivatives.
template <class T>
using PlainReal = std::conditional_t<Packed<T>, Real<T>, Float<T>>;

template <class T>
struct LaneType : std::type_identity<T> {};
template <Packed T>
struct LaneType<T> : std::type_identity<typename T::value_type> {};
/// One matrix's entry: T itself, unless that is a pack.
template <class T>
using Lane = typename LaneType<std::remove_const_t<T>>::type;

/// What a user's list of places holds.
template <class I>
concept PlaceNumber = (std::integral<I> && !std::same_as<I, bool>) || (Packed<I> && RealNumber<I>);

/// What a list of places holds: the user's integers I, or a pack's.
template <class T, PlaceNumber I>
using Place = std::conditional_t<Packed<T>, Index<T>, I>;

/// An entry of such a list as an `Index`, which is negative if it is too large for one.
template <class P>
KOBALT_INLINE auto as_index(const P& place) {
  if constexpr (std::integral<P> && !std::same_as<P, int>) {
    constexpr std::uint64_t most = std::numeric_limits<int>::max();
    return static_cast<std::uint64_t>(place) > most ? -1 : static_cast<int>(place);
  } else {
    return place;
  }
}

template <class T>
concept WithDerivatives = CustomNumber<T> && NumberTraits<T>::carries_derivatives;

template <Number T>
inline constexpr Float<T> epsilon = std::numeric_limits<Float<T>>::epsilon();

/// A sum of squares above this lost nothing that matters to underflow.
template <Number T>
inline constexpr Float<T> safe_square = std::numeric_limits<Float<T>>::min() / epsilon<T>;

KOBALT_INLINE constexpr bool any(bool mask) { return mask; }
KOBALT_INLINE constexpr bool all(bool mask) { return mask; }
template <class M>
KOBALT_INLINE M differ(const M& a, const M& b) {
  return (a && !b) || (b && !a);
}
/// The largest over the matrices.
KOBALT_INLINE constexpr int highest(int index) { return index; }

// NOLINTBEGIN(performance-unnecessary-value-param): a reference would keep a constant from a GPU
template <class T>
KOBALT_INLINE constexpr T select(bool mask, T yes, T no) {
  return mask ? yes : no;
}

template <class T>
KOBALT_INLINE constexpr T larger(T a, T b) {
  return select(a > b, a, b);
}

template <class T>
KOBALT_INLINE constexpr T smaller(T a, T b) {
  return select(a < b, a, b);
}
// NOLINTEND(performance-unnecessary-value-param)

template <std::floating_point R>
KOBALT_INLINE R magnitude(R x) {
  return std::fabs(x);
}

template <std::floating_point R>
KOBALT_INLINE R square_root(R x) {
  return std::sqrt(x);
}

template <std::floating_point R>
KOBALT_INLINE R logarithm(R x) {
  return std::log(x);
}

/// a b + c. Sums of products go through here, so that the compiler has no choice of what to fuse.
template <class R>
  requires std::is_arithmetic_v<R>
KOBALT_INLINE R mul_add(R a, R b, R c) {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__FMA__) || \
    defined(__ARM_FEATURE_FMA)
  if constexpr (std::floating_point<R>) {
    return std::fma(a, b, c);
  } else
#endif
  {
    return a * b + c;
  }
}

template <CustomNumber T>
KOBALT_INLINE T magnitude(const T& x) {
  return x < T(0) ? T(-x) : x;
}

template <CustomNumber T>
KOBALT_INLINE T square_root(const T& x) {
  return NumberTraits<T>::sqrt(x);
}

/// As a built-in number.
template <KernelScalar T>
KOBALT_INLINE auto value_of(const T& x) {
  if constexpr (CustomNumber<T>) {
    return static_cast<Float<T>>(NumberTraits<T>::value(x));
  } else {
    return x;
  }
}

template <RealNumber R>
KOBALT_INLINE R number_of(const Index<R>& index) {
  if constexpr (Packed<R>) {
    return index;
  } else {
    return R(static_cast<Float<R>>(index));
  }
}

template <CustomNumber T>
KOBALT_INLINE T mul_add(const T& a, const T& b, const T& c) {
  return a * b + c;
}

template <class R>
struct Roots {
  R root;
  R inverse;
};

/// The square root of a positive, normal x, and its reciprocal. `Hurried` spends one more rounding
/// so that a CPU's division need not wait for the root.
template <bool Hurried = false, RealNumber R>
  requires(!Packed<R>)
KOBALT_INLINE Roots<R> roots(R x) {  // NOLINT(performance-unnecessary-value-param): as `select`
#ifdef __CUDA_ARCH__
  // The hardware's estimate and one correction: no division, and no branch for special values.
  if constexpr (std::same_as<R, double>) {
    R y;
    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(x));
    const R error = mul_add(-x * y, y, R(1));
    y = mul_add(mul_add(R(0.375), error, R(0.5)), y * error, y);
    return {x * y, y};
  } else if constexpr (std::same_as<R, float>) {
    R y;
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x));
    y = mul_add(mul_add(-x * y, y, R(1)), R(0.5) * y, y);
    return {x * y, y};
  } else
#endif
  {
    const R root = square_root(x);
    return {root, Hurried ? root * (R(1) / x) : R(1) / root};
  }
}

template <Number T>
KOBALT_INLINE Real<T> re(const T& x) {
  if constexpr (ComplexNumber<T>) {
    return x.real();
  } else {
    return x;
  }
}

template <Number T>
KOBALT_INLINE Real<T> im(const T& x) {
  if constexpr (ComplexNumber<T>) {
    return x.imag();
  } else {
    return T(0);
  }
}

template <Number T>
KOBALT_INLINE T conjugate(const T& x) {
  if constexpr (ComplexNumber<T>) {
    return T(x.real(), -x.imag());
  } else {
    return x;
  }
}

/// The same scalar for each matrix.
template <Number T, KernelScalar S>
KOBALT_INLINE T broadcast(const S& x) {
  if constexpr (ComplexNumber<T>) {
    return T(Real<T>(x.real()), Real<T>(x.imag()));
  } else {
    return T(x);
  }
}

template <Number T>
KOBALT_INLINE Real<T> abs2(T x) {  // NOLINT(performance-unnecessary-value-param): as `select`
  if constexpr (ComplexNumber<T>) {
    return mul_add(x.real(), x.real(), x.imag() * x.imag());
  } else {
    return x * x;
  }
}

/// Of a number whose square is in range.
template <Number T>
KOBALT_INLINE T reciprocal(const T& x) {
  if constexpr (ComplexNumber<T>) {
    return (Real<T>(1) / abs2(x)) * conjugate(x);
  } else {
    return T(1) / x;
  }
}

template <ComplexNumber T>
KOBALT_INLINE T mul_add(const Real<T>& a, const T& b, const T& c) {
  return T(mul_add(a, b.real(), c.real()), mul_add(a, b.imag(), c.imag()));
}

template <class T>
KOBALT_INLINE auto product(const T& a, const T& b) {
  if constexpr (ComplexNumber<T>) {
    return mul_add(a.real(), b, a.imag() * T(-b.imag(), b.real()));
  } else {
    return a * b;
  }
}

/// Whether a running sum may take a complex term in two fused steps. GCC 12 vectorises a loop that
/// does so on scalars into one that adds the wrong parts.
template <Number T>
inline constexpr bool adds_in_two_steps =
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
    true;
#else
    Packed<T>;
#endif

template <ComplexNumber T>
KOBALT_INLINE T mul_add(const T& a, const T& b, const T& c) {
  if constexpr (adds_in_two_steps<T>) {
    return mul_add(a.real(), b, mul_add(a.imag(), T(-b.imag(), b.real()), c));
  } else {
    return c + product(a, b);
  }
}

/// sum + |x|^2
template <Number T>
KOBALT_INLINE Real<T> add_abs2(const T& x, const Real<T>& sum) {
  if constexpr (RealNumber<T>) {
    return mul_add(x, x, sum);
  } else if constexpr (adds_in_two_steps<T>) {
    return mul_add(x.real(), x.real(), mul_add(x.imag(), x.imag(), sum));
  } else {
    return sum + abs2(x);
  }
}

/// The real part of `x` as storage of its own; the next number's is `parts<T>` further on.
template <Number T>
KOBALT_INLINE Real<T>* real_storage(T* x) {
  return reinterpret_cast<Real<T>*>(x);
}

template <Number T>
inline constexpr int parts = ComplexNumber<T> ? 2 : 1;

}  // namespace kobalt::impl::inline KOBALT_ABI
