// A pack: a number type whose SIMD lanes hold the same entry of different matrices. The algorithms
// run on packs as they do on scalars, by the words of core/number.hpp, and users compute with them.
#pragma once

#include <Kokkos_MathematicalFunctions.hpp>
#include <utility>

#include "kobalt/core/matrix.hpp"
#include "kobalt/kernel/simd/lanewise.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <class T, int>
using OneFor = T;

/// Another library's SIMD type has only the alignment of its lanes, and is read as a pack.
template <class V, std::size_t LaneBytes, bool Foreign>
struct StoredRegister : std::type_identity<V> {};
template <class V, std::size_t LaneBytes>
struct StoredRegister<V, LaneBytes, true> {
  // NOLINTNEXTLINE(modernize-use-using): GCC needs it
  typedef V type __attribute__((aligned(LaneBytes), may_alias));
};

template <class X>
concept Arithmetic = std::is_arithmetic_v<X>;

/// It has a register of `Each` lanes for each I. The registers are part of the type, so that no
/// function is shared between sources that were compiled for different instruction sets.
template <std::floating_point R, int Each, bool Foreign, int... I>
struct alignas(Foreign ? sizeof(R)
                       : smaller<std::size_t>(sizeof(R) * Each * sizeof...(I), 64)) RealPack {
  using value_type = R;
  using Register = native::Short<R, Each>;
  using Integers = native::Short<native::Integer<R>, Each>;
  static constexpr int registers = sizeof...(I);
  static constexpr int width = Each * registers;
  static constexpr bool foreign = Foreign;
  /// How many of them the processor's registers hold.
  static constexpr int held_at_once = larger(native::registers / registers, 1);
  class Index;

  /// A truth value for each lane.
  class Mask {
   public:
    Mask() = default;
    KOBALT_INLINE explicit Mask(bool set)
        : at_{OneFor<Integers, I>(Integers{} - native::Integer<R>{set})...} {}
    // NOLINTBEGIN(modernize-use-equals-default,bugprone-unhandled-self-assignment): as the pack's
    KOBALT_INLINE Mask(const Mask& other) : at_{other.at_[I]...} {}
    KOBALT_INLINE Mask& operator=(const Mask& other) {
      ((at_[I] = other.at_[I]), ...);
      return *this;
    }
    // NOLINTEND(modernize-use-equals-default,bugprone-unhandled-self-assignment)

    KOBALT_INLINE bool operator[](int lane) const {
      return reinterpret_cast<const native::Integer<R>*>(this)[lane] != 0;
    }
    KOBALT_INLINE friend Mask operator&&(const Mask& a, const Mask& b) {
      return Mask(std::in_place, a.at_[I] & b.at_[I]...);
    }
    KOBALT_INLINE friend Mask operator||(const Mask& a, const Mask& b) {
      return Mask(std::in_place, a.at_[I] | b.at_[I]...);
    }
    KOBALT_INLINE friend Mask operator!(const Mask& a) { return Mask(std::in_place, ~a.at_[I]...); }
    KOBALT_INLINE friend bool any(const Mask& a) { return native::any((a.at_[I] | ...)); }
    KOBALT_INLINE friend bool all(const Mask& a) { return !native::any(~(a.at_[I] & ...)); }

   private:
    friend RealPack;
    KOBALT_INLINE explicit Mask(std::in_place_t /*tag*/, OneFor<Integers, I>... each)
        : at_{each...} {}

    Integers at_[registers];
  };

  RealPack() = default;
  template <Arithmetic X>
  KOBALT_INLINE RealPack(X x)  // NOLINT(google-explicit-constructor)
      : at_{OneFor<Register, I>(static_cast<R>(x) - Register{})...} {}
  // GCC makes a trivial copy through memory in 16-byte pieces, which stalls the next full load.
  // NOLINTBEGIN(modernize-use-equals-default,bugprone-unhandled-self-assignment)
  KOBALT_INLINE RealPack(const RealPack& other) : at_{other.at_[I]...} {}
  KOBALT_INLINE RealPack& operator=(const RealPack& other) {
    ((at_[I] = other.at_[I]), ...);
    return *this;
  }
  // NOLINTEND(modernize-use-equals-default,bugprone-unhandled-self-assignment)

  KOBALT_INLINE R operator[](int lane) const { return reinterpret_cast<const R*>(this)[lane]; }
  KOBALT_INLINE R& operator[](int lane) { return reinterpret_cast<R*>(this)[lane]; }
  KOBALT_INLINE explicit operator R() const
    requires(width == 1)
  {
    return at_[0];
  }

  /// Each lane has f(its number).
  template <class F>
  KOBALT_INLINE static RealPack of_lanes(const F& f) {
    return of(register_of(f, I * Each, std::make_integer_sequence<int, Each>{})...);
  }

  KOBALT_INLINE friend RealPack operator+(const RealPack& a) { return a; }
  KOBALT_INLINE friend RealPack operator-(const RealPack& a) { return of(-a.at_[I]...); }
#define KOBALT_ARITHMETIC(op)                                                       \
  KOBALT_INLINE friend RealPack operator op(const RealPack& a, const RealPack& b) { \
    return of(a.at_[I] op b.at_[I]...);                                             \
  }                                                                                 \
  KOBALT_INLINE RealPack& operator op##=(const RealPack & b) { return *this = *this op b; }
#define KOBALT_COMPARISON(op)                                                   \
  KOBALT_INLINE friend Mask operator op(const RealPack& a, const RealPack& b) { \
    return mask_of(native::as_mask<R>(a.at_[I] op b.at_[I])...);                \
  }
#define KOBALT_EACH_LANE(f)                                                    \
  KOBALT_INLINE friend RealPack f(const RealPack& a) {                         \
    return of_lanes([&](int lane) KOBALT_BODY { return Kokkos::f(a[lane]); }); \
  }
  KOBALT_ARITHMETIC(+)
  KOBALT_ARITHMETIC(-)
  KOBALT_ARITHMETIC(*)
  KOBALT_ARITHMETIC(/)
  KOBALT_COMPARISON(<)
  KOBALT_COMPARISON(>)
  KOBALT_COMPARISON(<=)
  KOBALT_COMPARISON(>=)
  KOBALT_COMPARISON(==)
  KOBALT_COMPARISON(!=)
  KOBALT_EACH_LANE(exp)
  KOBALT_EACH_LANE(log)
  KOBALT_EACH_LANE(sin)
  KOBALT_EACH_LANE(cos)
#undef KOBALT_ARITHMETIC
#undef KOBALT_COMPARISON
#undef KOBALT_EACH_LANE

  KOBALT_INLINE friend RealPack select(const Mask& mask, const RealPack& yes, const RealPack& no) {
    return of(native::select<R>(part_of(mask, I), yes.part(I), no.part(I))...);
  }
  KOBALT_INLINE friend RealPack pow(const RealPack& a, const RealPack& b) {
    return of_lanes([&](int lane) KOBALT_BODY { return Kokkos::pow(a[lane], b[lane]); });
  }
  KOBALT_INLINE friend RealPack sqrt(const RealPack& a) { return square_root(a); }
  KOBALT_INLINE friend RealPack abs(const RealPack& a) { return magnitude(a); }
  KOBALT_INLINE friend RealPack conj(const RealPack& a) { return a; }
  /// As `std::min` and `std::max`, these give a if either is NaN.
  KOBALT_INLINE friend RealPack min(const RealPack& a, const RealPack& b) { return smaller(b, a); }
  KOBALT_INLINE friend RealPack max(const RealPack& a, const RealPack& b) { return larger(b, a); }

  // The algorithms' words.
  KOBALT_INLINE friend RealPack negate_if(const Mask& mask, const RealPack& x) {
    return select(mask, -x, x);
  }
  KOBALT_INLINE friend RealPack larger(const RealPack& a, const RealPack& b) {
    return of(native::max<R>(a.part(I), b.part(I))...);
  }
  KOBALT_INLINE friend RealPack smaller(const RealPack& a, const RealPack& b) {
    return of(native::min<R>(a.part(I), b.part(I))...);
  }
  KOBALT_INLINE friend RealPack mul_add(const RealPack& a, const RealPack& b, const RealPack& c) {
    return of(native::mul_add<R>(a.part(I), b.part(I), c.part(I))...);
  }
  KOBALT_INLINE friend RealPack held(const RealPack& a) { return of(native::held(a.part(I))...); }
  KOBALT_INLINE friend RealPack square_root(const RealPack& a) {
    return of(native::sqrt<R>(a.part(I))...);
  }
  KOBALT_INLINE friend RealPack logarithm(const RealPack& a) { return log(a); }
  KOBALT_INLINE friend RealPack magnitude(const RealPack& a) {
    return of_bits(a.bits(I) & std::numeric_limits<native::Integer<R>>::max()...);
  }
  /// With the fraction and the sign cleared: 0, a power of two, or Inf for NaN and Inf.
  KOBALT_INLINE friend RealPack leading_power(const RealPack& a) {
    return of_bits(a.bits(I) & infinity_bits...);
  }
  KOBALT_INLINE friend Mask is_nan(const RealPack& a) {
    return mask_of(native::as_mask<R>(magnitude(a).bits(I) > infinity_bits)...);
  }
  KOBALT_INLINE friend void set_nan_if(const Mask& mask, RealPack& x) {
    constexpr native::Integer<R> nan = infinity_bits | infinity_bits >> 1;
    x = of_bits((x.bits(I) & ~part_of(mask, I)) | (nan & part_of(mask, I))...);
  }

  KOBALT_INLINE friend int highest(const RealPack& index) {
    Register most = index.at_[0];
    ((most = native::max<R>(index.part(I), most)), ...);
    R top = lane_of(most, 0);
    KOBALT_UNROLL
    for (int lane = 1; lane < Each; ++lane) top = impl::larger(lane_of(most, lane), top);
    return static_cast<int>(top);
  }
  KOBALT_INLINE friend RealPack pick(Vector<RealPack> x, const RealPack& index) {
    return of_lanes([&](int lane) KOBALT_BODY {
      return x[static_cast<int>(lane_of(index.part(lane / Each), lane % Each))][lane];
    });
  }

  // A whole number below 2^fraction_bits, added to that power, lies in the low bits of the sum.
  KOBALT_INLINE friend RealPack exponent_field(const RealPack& a) {
    const RealPack sum =
        of_bits(((a.bits(I) >> F::fraction_bits) & F::special) | shifter().bits(I)...);
    return of(native::opaque(sum.part(I) - shifter().part(I))...);
  }
  KOBALT_INLINE friend RealPack power_of_two(const RealPack& field,
                                             std::type_identity<RealPack> /*result*/) {
    const RealPack sum = field + shifter();
    return of_bits((sum.bits(I) & F::special) << F::fraction_bits...);
  }

  template <bool Hurried>
  KOBALT_INLINE Roots<RealPack> root_and_inverse() const {
#if KOBALT_X86_BYTES == 64 && defined(__AVX512VL__)
    if constexpr (Hurried && Each > 1) {
      const RealPack inverse = of(native::inverse_sqrt<R>(part(I))...);
      return {*this * inverse, inverse};
    }
#endif
    const RealPack root = square_root(*this);
    return {root, Hurried ? root * (1 / *this) : 1 / root};
  }

 private:
  using F = Format<R>;
  static constexpr native::Integer<R> infinity_bits = native::Integer<R>{F::special}
                                                      << F::fraction_bits;

  KOBALT_INLINE explicit RealPack(std::in_place_t /*tag*/, OneFor<Register, I>... each)
      : at_{each...} {}
  KOBALT_INLINE static RealPack of(OneFor<Register, I>... each) {
    return RealPack(std::in_place, each...);
  }
  KOBALT_INLINE static RealPack of_bits(OneFor<Integers, I>... each) {
    return RealPack(std::in_place, native::same_bits<Register>(each)...);
  }
  KOBALT_INLINE static Mask mask_of(OneFor<Integers, I>... each) {
    return Mask(std::in_place, each...);
  }
  KOBALT_INLINE static Integers part_of(const Mask& mask, int r) { return mask.at_[r]; }
  KOBALT_INLINE Register part(int r) const { return at_[r]; }
  KOBALT_INLINE Integers bits(int r) const { return native::same_bits<Integers>(part(r)); }
  KOBALT_INLINE static RealPack shifter() { return std::int64_t{1} << F::fraction_bits; }
  KOBALT_INLINE static R lane_of(Register x, [[maybe_unused]] int lane) {
    if constexpr (Each == 1) {
      return x;
    } else {
      return x[lane];
    }
  }
  template <class Of, int... L>
  KOBALT_INLINE static Register register_of(const Of& f, int first,
                                            std::integer_sequence<int, L...> /*lanes*/) {
    return Register{static_cast<R>(f(first + L))...};
  }

  typename StoredRegister<Register, sizeof(R), Foreign>::type at_[registers];
};

/// A pivot, or another small integer, for each lane. Past one lane it holds whole numbers of the
/// pack's own type, which the algorithms compare and select without a conversion.
template <std::floating_point R, int Each, bool Foreign, int... I>
class RealPack<R, Each, Foreign, I...>::Index {
 public:
  using Held = std::conditional_t<RealPack::width == 1, int, RealPack>;
  using IsPackIndex = void;
  static constexpr int width = RealPack::width;

  /// One lane, which can be assigned.
  class Lane {
   public:
    KOBALT_INLINE Lane(Held& all, int lane) : all_(all), lane_(lane) {}
    KOBALT_INLINE operator int() const {  // NOLINT(google-explicit-constructor)
      return Index::at(all_, lane_);
    }
    KOBALT_INLINE Lane& operator=(int value) {
      if constexpr (width == 1) {
        all_ = value;
      } else {
        all_[lane_] = static_cast<R>(value);
      }
      return *this;
    }
    Lane(const Lane&) = default;
    // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it assigns a value
    KOBALT_INLINE Lane& operator=(const Lane& other) { return *this = static_cast<int>(other); }

   private:
    Held& all_;
    int lane_;
  };

  Index() = default;
  KOBALT_INLINE Index(int value) : held_(value) {}  // NOLINT(google-explicit-constructor)
  KOBALT_INLINE int operator[](int lane) const { return at(held_, lane); }
  KOBALT_INLINE Lane operator[](int lane) { return {held_, lane}; }
  KOBALT_INLINE operator RealPack() const { return held_; }  // NOLINT(google-explicit-constructor)

 private:
  KOBALT_INLINE static int at(const Held& all, [[maybe_unused]] int lane) {
    if constexpr (width == 1) {
      return all;
    } else {
      return static_cast<int>(all[lane]);
    }
  }

  Held held_;
};

template <bool Hurried = false, std::floating_point R, int Each, bool Foreign, int... I>
KOBALT_INLINE auto roots(const RealPack<R, Each, Foreign, I...>& x) {
  return x.template root_and_inverse<Hurried>();
}

template <std::floating_point R, int Each, bool Foreign, int... I>
RealPack<R, Each, Foreign, I...> pack_of_registers(std::integer_sequence<int, I...> registers);

/// The most lanes of a register that divide a pack evenly. Device code has no vectors.
template <std::floating_point R>
constexpr int lanes_of_register([[maybe_unused]] int width) {
#ifdef KOBALT_DEVICE_PASS
  return 1;
#else
  const int lanes = smaller(width & -width, native::lanes<R>);
  return lanes * sizeof(R) < 16 ? 1 : lanes;
#endif
}

template <std::floating_point R, int Width, bool Foreign, int Each = lanes_of_register<R>(Width)>
using RealPackOf =
    decltype(pack_of_registers<R, Each, Foreign>(std::make_integer_sequence<int, Width / Each>{}));

}  // namespace kobalt::impl::inline KOBALT_ABI
