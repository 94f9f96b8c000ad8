// The functors that are one loop over entries. As upstream's, they have no barrier.
#pragma once

#include "kobalt/functor/forms.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// f(i, j) for each entry of a, along its memory, unless an operand was too small.
template <Worker W, class T, class F>
KOBALT_INLINE int each_place(const Trimmer& trim, const W& worker, Matrix<T> a, const F& f) {
  if (!trim.fits) return refused;
  alone_if_one(worker, [&](const auto& who) KOBALT_BODY {
    if (a.cols == 1) {
      who.for_each(a.rows, [&](int i) KOBALT_BODY { f(i, 0); });
    } else if (a.col_stride == 1 || a.col_stride <= a.row_stride) {
      for_each_entry(who, a.shape(), f);
    } else {
      for_each_entry(who, {a.cols, a.rows}, [&](int j, int i) KOBALT_BODY { f(i, j); });
    }
  });
  return 0;
}

/// Operands of one shape each become a column, if they all fill their memory in the same order.
template <class T, class... Rest>
KOBALT_INLINE void close_gaps(Matrix<T>& a, Matrix<Rest>&... rest) {
  if (((rest.row_stride == a.row_stride && rest.col_stride == a.col_stride) && ...)) {
    a = without_gaps(a);
    ((rest = {rest.data, a.rows, a.cols, a.row_stride, a.col_stride}), ...);
  }
}

template <class Trans, class T>
KOBALT_INLINE T entry_as_tagged(const T& x) {
  if constexpr (conjugates<Trans> && ComplexNumber<T>) {
    return conjugate(x);
  } else {
    return x;
  }
}

template <class Trans, class Mode, class... Member>
struct CopyFunctor {
  template <class A, class B>
  KOBALT_INLINE static int invoke(const Member&... member, const A& given, const B& copy) {
    Trimmer trim{"Copy"};
    auto a = trim.whole("A", given);
    if (!is_vector(given) || !is_vector(copy)) a = as_tagged<Trans>(a);
    auto b = trim.matrix("B", copy, a.shape());
    close_gaps(a, b);
    return each_place(trim, worker_of<Mode>(member...), b, [&](int i, int j) KOBALT_BODY {
      b(i, j) = static_cast<Entry<B>>(entry_as_tagged<Trans, Entry<A>>(a(i, j)));
    });
  }
};

/// Each entry of A becomes `value(it, i, j)`.
template <Worker W, class A, class F>
KOBALT_INLINE int replace_each(const char* functor, const W& worker, const A& given,
                               const F& value) {
  Trimmer trim{functor};
  const auto a = trim.whole("A", given);
  return each_place(trim, worker, a,
                    [&](int i, int j) KOBALT_BODY { a(i, j) = value(a(i, j), i, j); });
}

/// As one column, if it has no gaps: for a change that depends on no place.
template <class A>
KOBALT_INLINE auto in_any_order(const A& given) {
  return Sliced<Entry<A>, 2>{without_gaps(columns_of(given))};
}

template <class Mode, class... Member>
struct SetIdentityFunctor {
  template <class A>
  KOBALT_INLINE static int invoke(const Member&... member, const A& a) {
    return replace_each("SetIdentity", worker_of<Mode>(member...), a,
                        [](const auto&, int i, int j)
                            KOBALT_BODY { return Entry<A>(i == j ? 1.0F : 0.0F); });
  }
};

template <class Mode, class... Member>
struct SetFunctor {
  template <class Alpha, class A>
  KOBALT_INLINE static int invoke(const Member&... member, Alpha alpha, const A& a) {
    return replace_each("Set", worker_of<Mode>(member...), in_any_order(a),
                        [&](const auto&, int, int)
                            KOBALT_BODY { return coefficient<Entry<A>>(alpha); });
  }
};

template <class Mode, class... Member>
struct ScaleFunctor {
  template <class Alpha, class A>
  KOBALT_INLINE static int invoke(const Member&... member, Alpha alpha, const A& a) {
    const auto factor = factor_for<Entry<A>>(alpha);
    return replace_each("Scale", worker_of<Mode>(member...), in_any_order(a),
                        [&](const Entry<A>& x, int, int)
                            KOBALT_BODY { return Entry<A>(factor * x); });
  }
};

template <class Mode, class... Member>
struct LacgvFunctor {
  template <class X>
  KOBALT_INLINE static int invoke([[maybe_unused]] const Member&... member,
                                  [[maybe_unused]] const X& x) {
    if constexpr (ComplexNumber<Entry<X>>) {
      return replace_each("Lacgv", worker_of<Mode>(member...), x,
                          [](const Entry<X>& entry, int, int)
                              KOBALT_BODY { return conjugate(entry); });
    } else {
      return 0;
    }
  }
};

template <class Mode, class... Member>
struct AddRadialFunctor {
  template <class Tiny, class A>
  KOBALT_INLINE static int invoke(const Member&... member, Tiny tiny, const A& a) {
    using T = Entry<A>;
    const Float<T> nudge = magnitude(Kokkos::complex<Float<T>>(tiny).real());
    return replace_each("AddRadial", worker_of<Mode>(member...),
                        Sliced<T, 1>{as_column(columns_of(a).diagonal())},
                        [&](const T& x, int, int) KOBALT_BODY { return nudged(x, nudge); });
  }
};

/// A batch, one vector a row: Y += alpha X, or else Y = X + alpha Y.
template <bool ScalesX, class Mode, class... Member>
struct RowUpdateFunctor {
  // Upstream's two have different template parameters, which a caller may spell out.
  template <class... Spelled, class Alphas, class X, class Y>
  KOBALT_INLINE static int invoke(const Member&... member, const Alphas& alphas, const X& given,
                                  const Y& result) {
    Trimmer trim{ScalesX ? "Axpy" : "Xpay"};
    const auto x = trim.whole("X", given);
    const auto y = trim.matrix("Y", result, x.shape());
    const auto alpha = trim.vector("alpha", alphas, x.rows);
    const auto worker = worker_of<Mode>(member...);
    const auto update = [&](const auto& factor, int i, int j) KOBALT_BODY {
      y(i, j) = ScalesX ? y(i, j) + factor * x(i, j) : x(i, j) + factor * y(i, j);
    };
    if (TakesStrips<decltype(worker_of<Mode>(member...))> && trim.fits && y.col_stride == 1) {
      worker.for_each(y.rows, [&](int i) KOBALT_BODY {
        const auto factor = factor_for<Entry<Y>>(alpha[i]);  // No store can change this copy.
        for (int j = 0; j < y.cols; ++j) update(factor, i, j);
      });
      return 0;
    }
    return each_place(trim, worker, y, [&](int i, int j) KOBALT_BODY {
      update(factor_for<Entry<Y>>(alpha[i]), i, j);
    });
  }
};

template <class Mode, class... Member>
struct HadamardFunctor {
  template <class X, class Y, class V>
  KOBALT_INLINE static int invoke(const Member&... member, const X& left, const Y& right,
                                  const V& result) {
    Trimmer trim{"HadamardProduct"};
    auto x = trim.whole("X", left);
    auto y = trim.matrix("Y", right, x.shape());
    auto v = trim.matrix("V", result, x.shape());
    close_gaps(x, y, v);
    return each_place(trim, worker_of<Mode>(member...), v,
                      [&](int i, int j) KOBALT_BODY { v(i, j) = x(i, j) * y(i, j); });
  }
};

template <class Trans, class Mode, class... Member>
struct GerFunctor {
  template <class Alpha, class X, class Y, class A>
  KOBALT_INLINE static int invoke(const Member&... member, Alpha alpha, const X& down,
                                  const Y& along, const A& matrix) {
    Trimmer trim{"Ger"};
    const auto x = trim.whole("x", down).col(0);
    const auto y = trim.whole("y", along).col(0);
    const auto a = trim.matrix("A", matrix, {x.size, y.size});
    const auto factor = factor_for<Entry<A>>(alpha);
    if (factor == 0 && trim.fits) return 0;
    return each_place(trim, worker_of<Mode>(member...), a, [&](int i, int j) KOBALT_BODY {
      a(i, j) += factor * x[i] * entry_as_tagged<Trans>(y[j]);
    });
  }
};

/// One triangle of A += alpha x y', and with `Twice` its mirror image too. A Hermitian one keeps a
/// real diagonal.
template <class Uplo, class Trans, bool Twice, Worker W, class Alpha, class X, class Y, class A>
KOBALT_INLINE int update_triangle(const W& worker, Alpha alpha, const X& down, const Y& along,
                                  const A& matrix) {
  using T = Entry<A>;
  Trimmer trim{Twice ? "Syr2" : "Syr"};
  const auto x = trim.whole("x", down).col(0);
  const auto y = trim.vector("y", along, x.size);
  const auto a = trim.matrix("A", matrix, {x.size, x.size});
  const auto factor = factor_for<T>(alpha);
  if (!trim.fits) return refused;
  const auto update = [&](int i, int j) KOBALT_BODY {
    T sum = a(i, j) + factor * x[i] * entry_as_tagged<Trans>(y[j]);
    if constexpr (Twice) sum += y[i] * entry_as_tagged<Trans, T>(factor * x[j]);
    a(i, j) = conjugates<Trans> && ComplexNumber<T> && i == j ? T(re(sum)) : sum;
  };
  const bool by_rows = a.col_stride == 1 || a.col_stride <= a.row_stride;
  worker.split(factor == 0 ? 0 : x.size, [&](int line) KOBALT_BODY {
    const int first = by_rows == is_lower<Uplo> ? 0 : line;
    worker.inner().for_each(
        by_rows == is_lower<Uplo> ? line + 1 : x.size - line,
        [&](int t) KOBALT_BODY { by_rows ? update(line, first + t) : update(first + t, line); });
  });
  return 0;
}

template <class Uplo, class Trans, class Mode, class... Member>
struct SyrFunctor {
  template <class Alpha, class X, class A>
  KOBALT_INLINE static int invoke(const Member&... member, Alpha alpha, const X& x, const A& a) {
    return update_triangle<Uplo, Trans, false>(worker_of<Mode>(member...), alpha, x, x, a);
  }
};

template <class Uplo, class Trans, class Mode, class... Member>
struct Syr2Functor {
  template <class Alpha, class X, class Y, class A>
  KOBALT_INLINE static int invoke(const Member&... member, Alpha alpha, const X& x, const Y& y,
                                  const A& a) {
    return update_triangle<Uplo, Trans, true>(worker_of<Mode>(member...), alpha, x, y, a);
  }
};

/// f(an entry of x, the same of y), both of which it may change.
template <Worker W, class X, class Y, class F>
KOBALT_INLINE int each_pair(Trimmer trim, const W& worker, const X& first, const Y& second,
                            const F& f) {
  const auto x = trim.whole("x", first);
  const auto y = trim.matrix("y", second, x.shape());
  return each_place(trim, worker, y, [&](int i, int j) KOBALT_BODY { f(x(i, j), y(i, j)); });
}

template <class Mode, class... Member>
struct SwapFunctor {
  template <class X, class Y>
  KOBALT_INLINE static int invoke(const Member&... member, const X& x, const Y& y) {
    return each_pair({"Swap"}, worker_of<Mode>(member...), x, y,
                     [](auto& p, auto& q) KOBALT_BODY { Kokkos::kokkos_swap(p, q); });
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI

namespace kobalt {

KOBALT_FORMS(Copy, (class Trans = KokkosBatched::Trans::NoTranspose, int Rank = 2), CopyFunctor,
             Trans)
template <class Member, class Trans, class Mode, int Rank = 2>
struct Copy : impl::CopyFunctor<Trans, Mode, Member> {};

KOBALT_PLAIN_FORMS(SetIdentity, SetIdentityFunctor)
template <class Member, class Mode>
struct SetIdentity : impl::SetIdentityFunctor<Mode, Member> {};

KOBALT_PLAIN_FORMS(HadamardProduct, HadamardFunctor)
template <class Member, class Mode>
struct HadamardProduct : impl::HadamardFunctor<Mode, Member> {};

KOBALT_PLAIN_FORMS(Set, SetFunctor)
KOBALT_PLAIN_FORMS(Scale, ScaleFunctor)
KOBALT_PLAIN_FORMS(Lacgv, LacgvFunctor)
KOBALT_PLAIN_FORMS(AddRadial, AddRadialFunctor)
KOBALT_PLAIN_FORMS(Axpy, RowUpdateFunctor, true)
KOBALT_PLAIN_FORMS(Xpay, RowUpdateFunctor, false)
KOBALT_PLAIN_FORMS(Swap, SwapFunctor)
KOBALT_FORMS(Ger, (class Trans), GerFunctor, Trans)
KOBALT_FORMS(Syr, (class Uplo, class Trans), SyrFunctor, Uplo, Trans)
KOBALT_FORMS(Syr2, (class Uplo, class Trans), Syr2Functor, Uplo, Trans)

}  // namespace kobalt
