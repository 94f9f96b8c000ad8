// Packs: a number type whose SIMD lanes hold the same entry of different matrices. The algorithms
// run on packs as they do on scalars; see core/scalar.hpp for the words that they use.
#pragma once

#include "kobalt/cpu/native.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <std::floating_point R>
struct PackMask {
  native::Integers<R> low;
  native::Integers<R> high;

  PackMask() = default;
  KOBALT_HOST_INLINE PackMask(native::Integers<R> l, native::Integers<R> h) : low(l), high(h) {}
  KOBALT_HOST_INLINE explicit PackMask(bool set)
      : low(set ? ~native::Integers<R>{} : native::Integers<R>{}), high(low) {}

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

/// Two registers wide, so that one's square root or division hides the other's.
template <std::floating_point R>
struct Pack {
  using Register = native::Register<R>;
  using Integers = native::Integers<R>;
  static constexpr int lanes = 2 * native::lanes<R>;
  Register low;
  Register high;

  Pack() = default;
  KOBALT_HOST_INLINE Pack(Register l, Register h) : low(l), high(h) {}
  template <class X>
    requires std::is_arithmetic_v<X>
  KOBALT_HOST_INLINE explicit Pack(X x) : low(native::broadcast(static_cast<R>(x))), high(low) {}

  KOBALT_HOST_INLINE R get(int lane) const { return reinterpret_cast<const R*>(this)[lane]; }
  KOBALT_HOST_INLINE void set(int lane, R x) { reinterpret_cast<R*>(this)[lane] = x; }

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
  KOBALT_HOST_INLINE friend Pack larger(Pack a, Pack b) {
    return {a.low > b.low ? a.low : b.low, a.high > b.high ? a.high : b.high};
  }
  KOBALT_HOST_INLINE friend Pack mul_add(Pack a, Pack b, Pack c) {
    return {native::mul_add<R>(a.low, b.low, c.low), native::mul_add<R>(a.high, b.high, c.high)};
  }
  KOBALT_HOST_INLINE friend Pack square_root(Pack a) {
    return {native::sqrt<R>(a.low), native::sqrt<R>(a.high)};
  }
  KOBALT_HOST_INLINE friend Pack magnitude(Pack a) {
    return a.map_bits([](Integers bits) { return bits & ~(Integers)Pack(-0.0).low; });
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
  template <class Map>
  KOBALT_HOST_INLINE Pack map_bits(const Map& map) const {
    return {(Register)map((Integers)low), (Register)map((Integers)high)};
  }
};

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
  KOBALT_HOST_INLINE Kokkos::complex<R> get(int lane) const { return {x.get(lane), y.get(lane)}; }
  KOBALT_HOST_INLINE void set(int lane, Kokkos::complex<R> z) {
    x.set(lane, z.real());
    y.set(lane, z.imag());
  }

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
};

template <class R>
struct NumberTraits<Pack<R>> {
  using Real = Pack<R>;
  using Float = R;
  using Index = Pack<R>;
  using Mask = PackMask<R>;
};

template <class R>
struct NumberTraits<ComplexPack<R>> : NumberTraits<Pack<R>> {};

template <Scalar T>
using PackOf = std::conditional_t<ComplexNumber<T>, ComplexPack<Real<T>>, Pack<Real<T>>>;

}  // namespace kobalt::impl::inline KOBALT_ABI
