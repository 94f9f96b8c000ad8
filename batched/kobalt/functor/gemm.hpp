// The Gemm and Gemv functors.
#pragma once

#include "kobalt/functor/forms.hpp"
#include "kobalt/gemm.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// C = alpha op(A) op(B) + beta C, where C is M x N if those are not 0, or else has that shape.
template <class TransA, class TransB, int M, int N, Worker W, class Alpha, class A, class B,
          class Beta, class C>
KOBALT_INLINE int tagged_product(const char* functor, const W& worker, Shape given,
                                 const Alpha& alpha, const A& a, const B& b, const Beta& beta,
                                 const C& c) {
  constexpr int terms = tagged_shape<TransA, A>.cols;
  const auto run = [&]() KOBALT_BODY {
    const auto op_a = as_tagged<TransA>(columns_of(a));
    const Shape shape{M > 0 ? M : given.rows, N > 0 ? N : given.cols};
    Trimmer trim{functor};
    const auto left = trim("op(A)", op_a, {shape.rows, op_a.cols});
    const auto right = trim("op(B)", as_tagged<TransB>(columns_of(b)), {op_a.cols, shape.cols});
    const Sliced<Entry<C>, 2, M, N> result{trim.matrix("C", c, shape)};
    if (!trim.fits) return refused;
    constexpr bool conjugate_a = conjugates<TransA> != is_conjugated<A>;
    constexpr bool conjugate_b = conjugates<TransB> != is_conjugated<B>;
    kobalt::gemm(worker, alpha, as_input<M, terms, conjugate_a>(left),
                 as_input<terms, N, conjugate_b>(right), beta, result);
    return 0;
  };
  if constexpr (M > 0 && N > 0) {
    return run();
  } else {
    return flattened(run);
  }
}

template <class TransA, class TransB, class Mode, class... Member>
struct GemmFunctor {
  template <class Alpha, class A, class B, class C, class Beta>
  KOBALT_INLINE static int invoke(const Member&... member, Alpha alpha, const A& a, const B& b,
                                  Beta beta, const C& c) {
    constexpr Shape known = static_shape_of<const C>;
    return alone_if_one(worker_of<Mode>(member...), [&](const auto& who) KOBALT_BODY {
      return tagged_product<TransA, TransB, known.rows, known.cols>(
          "Gemm", who, columns_of(c).shape(), alpha, a, b, beta, c);
    });
  }
};

/// Entry i of y = alpha op(A) x + beta y.
template <bool Conjugated, class T, class S>
KOBALT_INLINE void product_entry(Matrix<const T> a, Vector<const T> x, Vector<T> y,
                                 const Blend<T, S>& blend, int i) {
  Product<T, Conjugated, false, S>{a, as_column(x), as_column(y), blend}.template tile<1, 1, false>(
      [&](int) KOBALT_BODY { return i; }, [](int) KOBALT_BODY { return 0; });
}

/// For one matrix as in KokkosBlas, or for a batch as in KokkosBatched.
template <class Trans, class Mode, class... Member>
struct GemvFunctor {
  template <class Alpha, class A, class X, class Y, class Beta>
  KOBALT_INLINE static int invoke(const Member&... member, Alpha alpha, const A& a, const X& x,
                                  Beta beta, const Y& y) {
    const auto worker = worker_of<Mode>(member...);
    if constexpr (DynamicRank<A>) {
      if (a.rank() == 3) return on_batch(worker, alpha, a, x, beta, y);
    }
    if constexpr (Traits<const A>::rank == 3) {
      return on_batch(worker, alpha, a, x, beta, y);
    } else {
      return alone_if_one(worker, [&](const auto& who) KOBALT_BODY {
        return tagged_product<Trans, tags::Trans::NoTranspose, tagged_shape<Trans, A>.rows, 1>(
            "Gemv", who, {as_tagged<Trans>(columns_of(a)).rows, 1}, alpha, a, x, beta, y);
      });
    }
  }

 private:
  template <Worker W, class Alpha, class A, class X, class Beta, class Y>
  KOBALT_INLINE static int on_batch(const W& worker, Alpha alpha, const A& all_a, const X& all_x,
                                    Beta beta, const Y& all_y) {
    using T = Entry<Y>;
    const auto stride = [&](int r)
                            KOBALT_BODY { return static_cast<std::int64_t>(all_a.stride(r)); };
    const int count = all_a.extent_int(0);
    const auto given = kobalt::matrix(all_a.data(), all_a.extent_int(1), all_a.extent_int(2),
                                      stride(1), stride(2));
    const auto first = as_tagged<Trans>(columns_of(given));
    Trimmer trim{"Gemv"};
    const auto x = trim.matrix("x", all_x, {count, first.cols});
    const auto y = trim.matrix("y", all_y, {count, first.rows});
    if (!trim.fits) return refused;
    using S = Coefficient<T, Alpha, Beta>;
    const Blend<T, S> blend{coefficient<S>(alpha), coefficient<S>(beta)};
    return between_barriers(worker, [&]() KOBALT_BODY {
      for_each_entry(worker, y.shape(), [&](int b, int i) KOBALT_BODY {
        Matrix<const T> a = first.as_const();
        a.data += b * stride(0);
        product_entry<conjugates<Trans>>(a, x.row(b).as_const(), y.row(b), blend, i);
      });
    });
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI

namespace kobalt {

KOBALT_FORMS(Gemm, (class TransA, class TransB, class Algo), GemmFunctor, TransA, TransB)
template <class Member, class TransA, class TransB, class Mode, class Algo>
struct Gemm : impl::GemmFunctor<TransA, TransB, Mode, Member> {};

KOBALT_FORMS(Gemv, (class Trans, class Algo = KokkosBatched::Algo::Gemv::Default), GemvFunctor,
             Trans)
template <class Member, class Trans, class Mode, class Algo>
struct Gemv : impl::GemvFunctor<Trans, Mode, Member> {};

}  // namespace kobalt
