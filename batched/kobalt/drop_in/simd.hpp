// `KokkosBatched::Vector<SIMD<T>, N>`: N values of T and nothing else, with arithmetic lane by
// lane.
#pragma once

#include "kobalt/drop_in/arith_traits.hpp"

namespace KokkosBatched::inline kobalt_drop_in {

template <class T>
struct SIMD {
  using value_type = T;
};

template <class Tag, int N>
class Vector;

template <class S>
concept BuiltIn = std::is_arithmetic_v<S>;

template <class T>
struct is_vector : std::false_type {};  // NOLINT(readability-identifier-naming): upstream's name
template <class T, int N>
struct is_vector<Vector<SIMD<T>, N>> : std::true_type {};

template <class T, int N>
class Vector<SIMD<T>, N> {
 public:
  using type = Vector;
  using value_type = T;
  using mag_type = typename Kokkos::ArithTraits<T>::mag_type;
  static constexpr int vector_length = N;

  Vector() = default;
  /// From a scalar, or from a Vector of another type.
  template <class X>
    requires(std::is_constructible_v<T, X> || is_vector<X>::value)
  KOKKOS_FORCEINLINE_FUNCTION Vector(const X& x) {  // NOLINT(google-explicit-constructor)
    for (int l = 0; l < N; ++l) {
      if constexpr (is_vector<X>::value) {
        static_assert(X::vector_length == N, "kobalt::drop_in: these Vectors differ in length.");
        lanes_[l] = static_cast<T>(x[l]);
      } else {
        lanes_[l] = static_cast<T>(x);
      }
    }
  }

  /// Upstream's gives a writable lane of a const Vector.
  KOKKOS_FORCEINLINE_FUNCTION T& operator[](int l) const { return const_cast<T&>(lanes_[l]); }

  // NOLINTBEGIN(readability-identifier-naming): upstream's names
  KOKKOS_FORCEINLINE_FUNCTION Vector& loadUnaligned(const T* from) {
    for (int l = 0; l < N; ++l) lanes_[l] = from[l];
    return *this;
  }
  KOKKOS_FORCEINLINE_FUNCTION void storeUnaligned(T* to) const {
    for (int l = 0; l < N; ++l) to[l] = lanes_[l];
  }
  KOKKOS_FORCEINLINE_FUNCTION Vector& loadAligned(const T* from) { return loadUnaligned(from); }
  KOKKOS_FORCEINLINE_FUNCTION void storeAligned(T* to) const { storeUnaligned(to); }
  // NOLINTEND(readability-identifier-naming)

  // As friends, these take a scalar on either side.
#define KOBALT_LANE_BY_LANE(Result, head, value)   \
  KOKKOS_FORCEINLINE_FUNCTION friend auto head {   \
    Vector<SIMD<Result>, N> result;                \
    for (int l = 0; l < N; ++l) result[l] = value; \
    return result;                                 \
  }
#define KOBALT_BINARY(Result, op) \
  KOBALT_LANE_BY_LANE(Result, operator op(const Vector & a, const Vector & b), a[l] op b[l])
// Kokkos' operators for a complex and anything else would otherwise be the better match.
#define KOBALT_WITH_SCALAR(op, Head, S)                                               \
  Head KOBALT_LANE_BY_LANE(T, operator op(const S& a, const Vector& b), T(a) op b[l]) \
      Head KOBALT_LANE_BY_LANE(T, operator op(const Vector& a, const S& b), a[l] op T(b))
#define KOBALT_ARITHMETIC(op)                                                \
  KOBALT_BINARY(T, op)                                                       \
  KOBALT_WITH_SCALAR(op, , T)                                                \
  KOBALT_WITH_SCALAR(op, template <BuiltIn S>, S)                            \
  KOKKOS_FORCEINLINE_FUNCTION Vector& operator op##=(const Vector & other) { \
    return *this = *this op other;                                           \
  }
#define KOBALT_MATHEMATICS(f) \
  KOBALT_LANE_BY_LANE(T, f(const Vector& a), Kokkos::ArithTraits<T>::f(a[l]))

  KOBALT_LANE_BY_LANE(T, operator-(const Vector & a), -a[l])
  KOBALT_ARITHMETIC(+)
  KOBALT_ARITHMETIC(-)
  KOBALT_ARITHMETIC(*)
  KOBALT_ARITHMETIC(/)
  KOBALT_BINARY(bool, ==)
  KOBALT_BINARY(bool, !=)
  KOBALT_BINARY(bool, <)
  KOBALT_BINARY(bool, >)
  KOBALT_BINARY(bool, <=)
  KOBALT_BINARY(bool, >=)
  KOBALT_BINARY(bool, &&)
  KOBALT_BINARY(bool, ||)
  KOBALT_LANE_BY_LANE(bool, operator!(const Vector & a), !a[l])
  KOBALT_LANE_BY_LANE(T, pow(const Vector& a, const Vector& b),
                      Kokkos::ArithTraits<T>::pow(a[l], b[l]))
  KOBALT_MATHEMATICS(sqrt)
  KOBALT_MATHEMATICS(cbrt)
  KOBALT_MATHEMATICS(exp)
  KOBALT_MATHEMATICS(log)
  KOBALT_MATHEMATICS(log10)
  KOBALT_MATHEMATICS(sin)
  KOBALT_MATHEMATICS(cos)
  KOBALT_MATHEMATICS(tan)
  KOBALT_MATHEMATICS(sinh)
  KOBALT_MATHEMATICS(cosh)
  KOBALT_MATHEMATICS(tanh)
  KOBALT_MATHEMATICS(asin)
  KOBALT_MATHEMATICS(acos)
  KOBALT_MATHEMATICS(atan)
#undef KOBALT_MATHEMATICS
#undef KOBALT_ARITHMETIC
#undef KOBALT_WITH_SCALAR
#undef KOBALT_BINARY
#undef KOBALT_LANE_BY_LANE

  template <std::same_as<bool> Truth>
  KOKKOS_FUNCTION friend Vector conditional_assign(const Vector<SIMD<Truth>, N>& mask,
                                                   const Vector& yes, const Vector& no) {
    Vector result;
    for (int l = 0; l < N; ++l) result[l] = mask[l] ? yes[l] : no[l];
    return result;
  }
  template <std::same_as<bool> Truth>
  KOKKOS_FUNCTION friend void conditional_assign(Vector& result, const Vector<SIMD<Truth>, N>& mask,
                                                 const Vector& yes, const Vector& no) {
    result = conditional_assign(mask, yes, no);
  }

  // Over the lanes.
#define KOBALT_FOLD(f, next)                    \
  KOKKOS_FUNCTION friend T f(const Vector& a) { \
    T x = a[0];                                 \
    for (int l = 1; l < N; ++l) x = next;       \
    return x;                                   \
  }
  KOBALT_FOLD(sum, x + a[l])
  KOBALT_FOLD(prod, x* a[l])
  KOBALT_FOLD(min, a[l] < x ? a[l] : x)
  KOBALT_FOLD(max, a[l] > x ? a[l] : x)
  KOBALT_FOLD(is_all_true, x&& a[l])
  KOBALT_FOLD(is_any_true, x || a[l])
#undef KOBALT_FOLD

 private:
  T lanes_[N]{};
};

template <class T>
struct MagnitudeScalarType {
  using type = typename Kokkos::ArithTraits<T>::mag_type;
};
template <class T, int N>
struct MagnitudeScalarType<Vector<SIMD<T>, N>> : MagnitudeScalarType<T> {};

/// A host's SIMD register, or what a quarter of a GPU's warp takes.
template <class T, class Memory>
struct DefaultVectorLength {
#if defined(__AVX512F__)
  static constexpr int host_bytes = 64;
#else
  static constexpr int host_bytes = 32;
#endif
#ifdef KOKKOS_ENABLE_HIP
  static constexpr int on_gpu = 16;
#else
  static constexpr int on_gpu = 8;
#endif
  static constexpr bool on_host = std::is_same_v<Memory, Kokkos::HostSpace>;
  static constexpr int value = on_host ? std::max<int>(host_bytes / sizeof(T), 1) : on_gpu;
};

/// What one lane of a GPU takes of that.
template <class T, class Memory>
struct DefaultInternalVectorLength {
  using Whole = DefaultVectorLength<T, Memory>;
  static constexpr int value =
      Whole::on_host ? Whole::value : std::max<int>(2 * Whole::value / sizeof(T), 1);
};

}  // namespace KokkosBatched::inline kobalt_drop_in

template <class T, int N>
class Kokkos::ArithTraits<KokkosBatched::Vector<KokkosBatched::SIMD<T>, N>> {
  using Lane = ArithTraits<T>;

 public:
  using val_scalar_type = T;
  using mag_scalar_type = typename Lane::mag_type;
  using val_type = KokkosBatched::Vector<KokkosBatched::SIMD<T>, N>;
  using mag_type = KokkosBatched::Vector<KokkosBatched::SIMD<mag_scalar_type>, N>;

  static constexpr bool is_specialized = true;
  static constexpr bool is_signed = Lane::is_signed;
  static constexpr bool is_integer = Lane::is_integer;
  static constexpr bool is_exact = Lane::is_exact;
  static constexpr bool is_complex = Lane::is_complex;

  KOKKOS_FUNCTION static val_type zero() { return Lane::zero(); }
  KOKKOS_FUNCTION static val_type one() { return Lane::one(); }
#define KOBALT_OF_EACH_LANE(Result, f)                     \
  KOKKOS_FUNCTION static Result f(const val_type& x) {     \
    Result result;                                         \
    for (int l = 0; l < N; ++l) result[l] = Lane::f(x[l]); \
    return result;                                         \
  }
  KOBALT_OF_EACH_LANE(mag_type, real)
  KOBALT_OF_EACH_LANE(mag_type, imag)
  KOBALT_OF_EACH_LANE(mag_type, abs)
  KOBALT_OF_EACH_LANE(val_type, conj)
#undef KOBALT_OF_EACH_LANE
};
