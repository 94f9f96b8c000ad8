// The Rot, Rotm, Rotg and Rotmg functors. Single numbers are Views of rank 0, but for Rot's.
#pragma once

#include "kobalt/functor/entrywise.hpp"
#include "kobalt/step/blas_rotation.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <bool Conjugates, class Mode, class... Member>
struct RotFunctor {
  template <class... Spelled, class X, class Y, class Cosine, class Sine>
  KOBALT_INLINE static int invoke(const Member&... member, const X& x, const Y& y, Cosine cosine,
                                  Sine sine) {
    using T = Entry<X>;
    const auto c = factor_for<T>(cosine);
    const auto s = factor_for<T>(sine);
    return each_pair({"Rot"}, worker_of<Mode>(member...), x, y, [&](T& p, T& q) KOBALT_BODY {
      const T old = p;
      p = c * old + s * q;
      q = c * q - conjugate_if(Conjugates, s) * old;
    });
  }
};

template <class Mode, class... Member>
struct RotmFunctor {
  template <class... Spelled, class X, class Y, class Param>
  KOBALT_INLINE static int invoke(const Member&... member, const X& x, const Y& y,
                                  const Param& param) {
    using T = Entry<X>;
    Trimmer trim{"Rotm"};
    const auto five = trim.vector("param", param, 5);
    if (!trim.fits) return refused;
    const auto rotation = ModifiedRotation<Real<T>>::from(five);
    return each_pair(trim, worker_of<Mode>(member...), x, y, [&](T& p, T& q) KOBALT_BODY {
      if (rotation.flag == -2) return;
      const T old = p;
      p = rotation.h[0][0] * old + rotation.h[0][1] * q;
      q = rotation.h[1][0] * old + rotation.h[1][1] * q;
    });
  }
};

template <class Mode, class... Member>
struct RotgFunctor {
  template <class... Spelled, class A, class B, class Cosine, class Sine>
  KOBALT_INLINE static int invoke(const Member&... member, const A& a, const B& b, const Cosine& c,
                                  const Sine& s) {
    worker_of<Mode>(member...).once([&] { blas_rotation(a(), b(), c(), s()); });
    return 0;
  }
};

template <class Mode, class... Member>
struct RotmgFunctor {
  template <class... Spelled, class D1, class D2, class X, class Y, class Param>
  KOBALT_INLINE static int invoke(const Member&... member, const D1& d1, const D2& d2, const X& x1,
                                  const Y& y1, const Param& param) {
    Trimmer trim{"Rotmg"};
    const auto five = trim.vector("param", param, 5);
    if (!trim.fits) return refused;
    worker_of<Mode>(member...).once([&] {
      const auto made = ModifiedRotation<Entry<Param>>::make(d1(), d2(), x1(), y1());
      five[0] = made.flag;
      for (int t = 0; t < 4; ++t) {
        if (made.stores(t % 2, t / 2)) five[1 + t] = made.h[t % 2][t / 2];
      }
    });
    return 0;
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI

namespace kobalt {

KOBALT_FORMS(Rot, (bool Conjugates = false), RotFunctor, Conjugates)
KOBALT_PLAIN_FORMS(Rotm, RotmFunctor)
KOBALT_PLAIN_FORMS(Rotg, RotgFunctor)
KOBALT_PLAIN_FORMS(Rotmg, RotmgFunctor)
using Rotg = SerialRotg;
using Rotmg = SerialRotmg;

}  // namespace kobalt
