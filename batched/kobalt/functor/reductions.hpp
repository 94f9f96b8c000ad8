// The Dot, Nrm and Iamax functors.
#pragma once

#include "kobalt/functor/entrywise.hpp"
#include "kobalt/step/norm.hpp"
#if !defined(KOBALT_DROP_IN) && __has_include(<KokkosBatched_Nrm.hpp>)
#include <KokkosBatched_Nrm.hpp>
namespace kobalt {
using KokkosBatched::Norm;
}
#else
namespace kobalt {
struct Norm {
  struct L1 {};
  struct L2 {};
  struct LInf {};
  struct ScaledL2 {};
};
}  // namespace kobalt
#endif

namespace kobalt::impl::inline KOBALT_ABI {

/// The sum of `term(i)`, on every thread. Threads whose lanes have other matrices each add all.
template <class T, class W, class Term>
KOBALT_INLINE T total_of(const W& worker, int n, const Term& term) {
  const auto add = [&](int i, T& sum) KOBALT_BODY { sum += term(i); };
  if constexpr (requires { worker.template sum<T>(n, add); }) {
    return worker.template sum<T>(n, add);
  } else if constexpr (requires { worker.member; } && !SharesBarriers<W>) {
    T total(0);
    Kokkos::parallel_reduce(Kokkos::TeamVectorRange(worker.member, n), add, total);
    return total;
  } else {
    return worker.inner().template sum<T>(n, add);
  }
}

/// x^H y
template <class W, class X, class Y>
KOBALT_INLINE auto dot_of(const W& worker, Vector<X> x, Vector<Y> y) {
  return total_of<decltype(x[0] * y[0])>(worker, x.size, [&](int i) KOBALT_BODY {
    return entry_as_tagged<tags::Trans::ConjTranspose>(x[i]) * y[i];
  });
}

template <Worker W, class E>
KOBALT_INLINE Real<E> length_of(const W& worker, Vector<E> x) {
  return length_from<std::remove_const_t<E>>([&](const auto& square) KOBALT_BODY {
    return total_of<Real<E>>(worker, x.size, [&](int i) KOBALT_BODY { return square(x[i]); });
  });
}

template <class E>
KOBALT_INLINE int place_of_largest_modulus(Vector<E> x) {
  int place = 0;
  if (x.size == 0) return place;
  auto best = modulus(x[0]);
  for (int i = 1; i < x.size; ++i) {
    if (const auto size = modulus(x[i]); size > best) {
      best = size;
      place = i;
    }
  }
  return place;
}

template <class Trans, class Mode, class... Member>
struct DotFunctor {
  template <class X, class Y, class Dots>
  KOBALT_INLINE static int invoke(const Member&... member, const X& left, const Y& right,
                                  const Dots& result) {
    const auto worker = worker_of<Mode>(member...);
    Trimmer trim{"Dot"};
    const auto x = as_tagged<Trans>(trim.whole("X", left));
    const auto y = trim("op(Y)", as_tagged<Trans>(columns_of(right)), x.shape());
    const auto dots = trim.vector("dot", result, x.rows);
    if (!trim.fits) return refused;
    worker.split(x.rows,
                 [&](int i) KOBALT_BODY { dots[i] = dot_of(worker.inner(), x.row(i), y.row(i)); });
    return 0;
  }
};

template <class Kind, class Mode, class... Member>
struct NrmFunctor {
  template <class X, class Result>
  KOBALT_INLINE static int invoke(const Member&... member, const X& given, const Result& norm) {
    using R = Real<Entry<X>>;
    const auto worker = worker_of<Mode>(member...);
    Trimmer trim{"Nrm"};
    const auto x = trim.whole("x", given).col(0);
    if (!trim.fits) return refused;
    R found(0);
    if constexpr (std::same_as<Kind, Norm::L2> || std::same_as<Kind, Norm::ScaledL2>) {
      found = length_of(worker, x);
    } else if constexpr (is_first<Kind, Norm::L1, Norm::LInf>()) {
      found = total_of<R>(worker, x.size, [&](int i) KOBALT_BODY { return modulus(x[i]); });
    } else if (x.size > 0) {
      found = modulus(x[place_of_largest_modulus(x)]);
    }
    worker.once([&] { norm() = found; });
    return 0;
  }
};

template <class Mode, class... Member>
struct IamaxFunctor {
  template <class X>
  KOBALT_INLINE static typename X::size_type invoke(const Member&... /*member*/, const X& x) {
    return place_of_largest_modulus(columns_of(x).col(0));
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI

namespace kobalt {

KOBALT_FORMS(Dot, (class Trans = KokkosBatched::Trans::NoTranspose), DotFunctor, Trans)
KOBALT_FORMS(Nrm, (class Kind), NrmFunctor, Kind)
KOBALT_PLAIN_FORMS(Iamax, IamaxFunctor)

}  // namespace kobalt
