// Packs: a number type whose SIMD lanes hold the same entry of different matrices. The algorithms
// run on packs as they do on scalars; see core/number.hpp for the words that they use.
#pragma once

#include <utility>

#include "kobalt/kernel/simd/native.hpp"
#include "kobalt/worker/worker.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Two registers, so that one's square root or division hides the other's.
template <class E>
struct RegisterPair {
  native::Register<E> low;
  native::Register<E> high;

  RegisterPair() = default;
  KOBALT_HOST_INLINE RegisterPair(native::Register<E> l, native::Register<E> h) : low(l), high(h) {}
  // GCC makes a trivial copy through memory in 16-byte pieces, which stalls the next full load.
  // NOLINTBEGIN(modernize-use-equals-default)
  KOBALT_HOST_INLINE RegisterPair(const RegisterPair& other) : low(other.low), high(other.high) {}
  KOBALT_HOST_INLINE RegisterPair& operator=(const RegisterPair& other) {
    low = other.low;
    high = other.high;
    return *this;
  }
  // NOLINTEND(modernize-use-equals-default)
};

template <std::floating_point R>
struct PackMask : RegisterPair<native::Integer<R>> {
  using Pair = RegisterPair<native::Integer<R>>;
  using Pair::high;
  using Pair::low;
  using Pair::Pair;

  KOBALT_HOST_INLINE explicit PackMask(bool set)
      : Pair(native::Integers<R>{} - set, native::Integers<R>{} - set) {}

  KOBALT_HOST_INLINE bool operator[](int lane) const {
    constexpr int half = native::lanes<R>;
    return (lane < half ? low[lane] : high[lane - half]) != 0;
  }
  KOBALT_HOST_INLINE friend PackMask operator&&(PackMask a, PackMask b) {
    return {a.low & b.low, a.high & b.high};
  }
  KOBALT_HOST_INLINE friend PackMask operator||(PackMask a, PackMask b) {
    return {a.low | b.low, a.high | b.high};
  }
  KOBALT_HOST_INLINE friend PackMask operator!(PackMask a) { return {~a.low, ~a.high}; }
  KOBALT_HOST_INLINE friend bool any(PackMask a) { return native::any<R>(a.low | a.high); }
  KOBALT_HOST_INLINE friend bool all(PackMask a) { return !any(!a); }
};

template <std::floating_point R>
struct Pack : RegisterPair<R> {
  using Register = native::Register<R>;
  using Integers = native::Integers<R>;
  using Pair = RegisterPair<R>;
  using Pair::high;
  using Pair::low;
  using Pair::Pair;
  static constexpr int lanes = 2 * native::lanes<R>;

  template <class X>
    requires std::is_arithmetic_v<X>
  KOBALT_HOST_INLINE explicit Pack(X x)
      : Pair(native::broadcast(static_cast<R>(x)), native::broadcast(static_cast<R>(x))) {}

  KOBALT_HOST_INLINE R get(int lane) const { return reinterpret_cast<const R*>(this)[lane]; }
  KOBALT_HOST_INLINE R& at(int lane) { return reinterpret_cast<R*>(this)[lane]; }

  KOBALT_HOST_INLINE friend Pack operator-(Pack a) { return {-a.low, -a.high}; }
  KOBALT_HOST_INLINE friend Pack operator+(Pack a, Pack b) {
    return {a.low + b.low, a.high + b.high};
  }
  KOBALT_HOST_INLINE friend Pack operator-(Pack a, Pack b) {
    return {a.low - b.low, a.high - b.high};
  }
  KOBALT_HOST_INLINE friend Pack operator*(Pack a, Pack b) {
    return {a.low * b.low, a.high * b.high};
  }
  KOBALT_HOST_INLINE friend Pack operator/(Pack a, Pack b) {
    return {a.low / b.low, a.high / b.high};
  }
  KOBALT_HOST_INLINE friend PackMask<R> operator<(Pack a, Pack b) {
    return {a.low < b.low, a.high < b.high};
  }
  KOBALT_HOST_INLINE friend PackMask<R> operator>(Pack a, Pack b) { return b < a; }
  KOBALT_HOST_INLINE friend PackMask<R> operator==(Pack a, Pack b) {
    return {a.low == b.low, a.high == b.high};
  }

  KOBALT_HOST_INLINE friend Pack select(PackMask<R> mask, Pack yes, Pack no) {
    return {native::select<R>(mask.low, yes.low, no.low),
            native::select<R>(mask.high, yes.high, no.high)};
  }
  KOBALT_HOST_INLINE friend Pack negate_if(PackMask<R> mask, Pack x) { return select(mask, -x, x); }
  KOBALT_HOST_INLINE friend Pack larger(Pack a, Pack b) {
    return {a.low > b.low ? a.low : b.low, a.high > b.high ? a.high : b.high};
  }
  KOBALT_HOST_INLINE friend Pack mul_add(Pack a, Pack b, Pack c) {
    return {native::fused<R>(a.low, b.low, c.low), native::fused<R>(a.high, b.high, c.high)};
  }
  KOBALT_HOST_INLINE friend Pack held(Pack a) {
    return {native::held(a.low), native::held(a.high)};
  }
  KOBALT_HOST_INLINE friend Pack square_root(Pack a) {
    return {native::sqrt<R>(a.low), native::sqrt<R>(a.high)};
  }
  KOBALT_HOST_INLINE friend Pack logarithm(Pack a) {
    Register low = a.low;
    Register high = a.high;
    for (int lane = 0; lane < lanes / 2; ++lane) {
      low[lane] = std::log(low[lane]);
      high[lane] = std::log(high[lane]);
    }
    return {low, high};
  }
  KOBALT_HOST_INLINE friend Pack magnitude(Pack a) {
    return a.map_bits([](Integers bits) { return bits & ~(Integers)Pack(-0.0).low; });
  }

  KOBALT_HOST_INLINE friend int highest(Pack index) {
    const Register most = index.low > index.high ? index.low : index.high;
    R top = most[0];
    KOBALT_UNROLL
    for (int lane = 1; lane < lanes / 2; ++lane) top = most[lane] > top ? most[lane] : top;
    return static_cast<int>(top);
  }
  KOBALT_HOST_INLINE friend Pack pick(Vector<Pack> x, Pack index) {
    constexpr auto each = std::make_integer_sequence<int, lanes / 2>{};
    return {gather(x, index.low, 0, each), gather(x, index.high, lanes / 2, each)};
  }

  // A whole number below 2^fraction_bits, added to that power, lies in the low bits of the sum.
  KOBALT_HOST_INLINE friend Pack exponent_field(Pack a) {
    return a.map_bits([](Integers bits) {
      return ((bits >> F::fraction_bits) & F::special) | (Integers)shifter().low;
    }) - shifter();
  }
  KOBALT_HOST_INLINE friend Pack power_of_two(Pack field, std::type_identity<Pack> /*result*/) {
    return (field + shifter()).map_bits([](Integers bits) {
      return (bits & F::special) << F::fraction_bits;
    });
  }
  KOBALT_HOST_INLINE friend void set_nan_if(PackMask<R> mask, Pack& x) {
    x = select(mask, Pack(std::numeric_limits<R>::quiet_NaN()), x);
  }

 private:
  using F = Format<R>;

  KOBALT_HOST_INLINE static Pack shifter() { return Pack(std::int64_t{1} << F::fraction_bits); }
  template <int... Lane>
  KOBALT_HOST_INLINE static Register gather(Vector<Pack> x, Register index, int first,
                                            std::integer_sequence<int, Lane...> /*lanes*/) {
    return Register{x[static_cast<int>(index[Lane])].get(first + Lane)...};
  }
  template <class Map>
  KOBALT_HOST_INLINE Pack map_bits(const Map& map) const {
    return {(Register)map((Integers)low), (Register)map((Integers)high)};
  }
};

#ifdef __AVX512F__
template <bool Hurried, std::floating_point R>
  requires Hurried
KOBALT_HOST_INLINE Roots<Pack<R>> roots(Pack<R> x) {
  const Pack<R> inverse{native::inverse_sqrt<R>(x.low), native::inverse_sqrt<R>(x.high)};
  return {x * inverse, inverse};
}
#endif

/// Kokkos::complex takes only the built-in types.
template <std::floating_point R>
struct ComplexPack {
  static constexpr int lanes = Pack<R>::lanes;
  Pack<R> x;
  Pack<R> y;

  ComplexPack() = default;
  KOBALT_HOST_INLINE ComplexPack(Pack<R> real, Pack<R> imaginary) : x(real), y(imaginary) {}
  template <class X>
    requires std::is_constructible_v<Pack<R>, X>
  KOBALT_HOST_INLINE explicit ComplexPack(X real) : x(real), y(0) {}

  KOBALT_HOST_INLINE Pack<R> real() const { return x; }
  KOBALT_HOST_INLINE Pack<R> imag() const { return y; }

  KOBALT_HOST_INLINE friend ComplexPack operator-(const ComplexPack& a) { return {-a.x, -a.y}; }
  KOBALT_HOST_INLINE friend ComplexPack operator+(const ComplexPack& a, const ComplexPack& b) {
    return {a.x + b.x, a.y + b.y};
  }
  KOBALT_HOST_INLINE friend ComplexPack operator-(const ComplexPack& a, const ComplexPack& b) {
    return {a.x - b.x, a.y - b.y};
  }
  KOBALT_HOST_INLINE friend ComplexPack operator*(Pack<R> a, const ComplexPack& b) {
    return {a * b.x, a * b.y};
  }
  KOBALT_HOST_INLINE friend ComplexPack select(PackMask<R> mask, const ComplexPack& yes,
                                               const ComplexPack& no) {
    return {select(mask, yes.x, no.x), select(mask, yes.y, no.y)};
  }
  KOBALT_HOST_INLINE friend ComplexPack pick(Vector<ComplexPack> z, Pack<R> index) {
    using Parts = Vector<Pack<R>>;
    return {pick(Parts{&z.data->x, z.size, 2 * z.stride}, index),
            pick(Parts{&z.data->y, z.size, 2 * z.stride}, index)};
  }
};

template <class R>
struct ComplexFrom<Pack<R>> : std::type_identity<ComplexPack<R>> {};

}  // namespace kobalt::impl::inline KOBALT_ABI

template <class R>
struct kobalt::NumberTraits<kobalt::impl::Pack<R>> {
  using Real = impl::Pack<R>;
  using Float = R;
  using Index = impl::Pack<R>;
  using Mask = impl::PackMask<R>;
};

template <class R>
struct kobalt::NumberTraits<kobalt::impl::ComplexPack<R>> : NumberTraits<impl::Pack<R>> {};

namespace kobalt::impl::inline KOBALT_ABI {

/// A thread whose matrices hold packs, and lie in its cache.
struct PackWorker : Thread {};

/// In each lane, exchanges row k with that lane's own row `place`.
template <Number P>
KOBALT_HOST_INLINE void exchange_lanes(Matrix<P> a, int k, const Index<P>& place) {
  constexpr int lanes = P::lanes;
  std::int64_t distance[lanes];
  for (int lane = 0; lane < lanes; ++lane)
    distance[lane] = (static_cast<int>(place.get(lane)) - k) * a.row_stride * parts<P>;
  for (int t = 0; t < a.cols * parts<P>; ++t) {
    Real<P>* const top = real_storage(&a(k, t / parts<P>)) + t % parts<P>;
    KOBALT_UNROLL
    for (int lane = 0; lane < lanes; ++lane) std::swap(top->at(lane), top[distance[lane]].at(lane));
  }
}

template <Scalar T>
using PackOf = std::conditional_t<ComplexNumber<T>, ComplexPack<Real<T>>, Pack<Real<T>>>;

}  // namespace kobalt::impl::inline KOBALT_ABI
