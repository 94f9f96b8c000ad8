// Sacado's `SFad` and `SLFad`, and Views of them, as the numbers of an in-kernel call. The
// reference is docs/number_types.md.
#pragma once

#include <Kokkos_Core.hpp>
//
#include <Sacado.hpp>

#include "kobalt/core/fad_pointer.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Sacado's operators return expressions, which refer to temporaries. These return numbers.
template <class Fad>
struct Evaluated {
  using Float = typename Fad::value_type;
  Fad fad;

  Evaluated() = default;
  KOBALT_INLINE explicit Evaluated(Float x) : fad(x) {}
  /// From anything of Sacado's.
  template <class X>
    requires(!std::is_arithmetic_v<X> && !std::derived_from<X, Evaluated>)
  KOBALT_INLINE explicit Evaluated(const X& x) : fad(x) {}

  friend KOBALT_FLATTEN Evaluated operator-(const Evaluated& a) { return Evaluated(-a.fad); }
  friend KOBALT_FLATTEN Evaluated operator+(const Evaluated& a, const Evaluated& b) {
    return Evaluated(a.fad + b.fad);
  }
  friend KOBALT_FLATTEN Evaluated operator-(const Evaluated& a, const Evaluated& b) {
    return Evaluated(a.fad - b.fad);
  }
  friend KOBALT_FLATTEN Evaluated operator*(const Evaluated& a, const Evaluated& b) {
    return Evaluated(a.fad * b.fad);
  }
  friend KOBALT_FLATTEN Evaluated operator/(const Evaluated& a, const Evaluated& b) {
    return Evaluated(a.fad / b.fad);
  }
  KOBALT_INLINE friend bool operator==(const Evaluated& a, const Evaluated& b) {
    return a.fad.val() == b.fad.val();
  }
  KOBALT_INLINE friend bool operator<(const Evaluated& a, const Evaluated& b) {
    return a.fad.val() < b.fad.val();
  }
  KOBALT_INLINE friend bool operator>(const Evaluated& a, const Evaluated& b) { return b < a; }
};

template <class Fad>
struct PointerTo<Evaluated<Fad>> : std::type_identity<FadPointer<Evaluated<Fad>>> {};
template <class Fad>
struct PointerTo<const Evaluated<Fad>> : PointerTo<Evaluated<Fad>> {};

template <class Fad>
struct FadTraits : RealNumberTraits<Fad, typename Fad::value_type> {
  using Working = Evaluated<Fad>;

  KOBALT_INLINE static auto value(const Fad& x) { return x.val(); }
  KOBALT_INLINE static Fad sqrt(const Fad& x) { return std::sqrt(x); }
  KOBALT_INLINE static void assign(Fad& place, const Working& x) { place = x.fad; }
};

}  // namespace kobalt::impl::inline KOBALT_ABI

namespace kobalt {

template <std::floating_point F, int N>
struct NumberTraits<Sacado::Fad::SFad<F, N>> : impl::FadTraits<Sacado::Fad::SFad<F, N>> {};
template <std::floating_point F, int N>
struct NumberTraits<Sacado::Fad::SLFad<F, N>> : impl::FadTraits<Sacado::Fad::SLFad<F, N>> {};

/// An entry of a View, as the place of a determinant.
template <std::floating_point F, unsigned Length, unsigned Stride, class Fad>
struct NumberTraits<
    Sacado::Fad::Exp::GeneralFad<Sacado::Fad::Exp::ViewStorage<F, Length, Stride, Fad>>> {
  using Working = impl::Evaluated<Fad>;
  static constexpr bool is_reference = true;

  template <class Entry>
  KOBALT_INLINE static void assign(Entry& place, const Working& x) {
    place = x.fad;
  }
};

template <class Fad>
struct NumberTraits<impl::Evaluated<Fad>>
    : RealNumberTraits<impl::Evaluated<Fad>, typename Fad::value_type> {
  using T = impl::Evaluated<Fad>;

  KOBALT_INLINE static auto value(const T& x) { return x.fad.val(); }
  KOBALT_INLINE static T sqrt(const T& x) { return T(std::sqrt(x.fad)); }
  KOBALT_INLINE static bool is_constant(const T& x) {
    for (int k = 0; k < x.fad.size(); ++k) {
      if (x.fad.dx(k) != 0) return false;
    }
    return true;
  }
};

}  // namespace kobalt
