// The Trsm, Trsv, Trmm and Trtri functors. `Uplo` is the triangle of A as it is stored.
#pragma once

#include "kobalt/algorithm/triangular_product.hpp"
#include "kobalt/functor/forms.hpp"
#include "kobalt/routine/substitute.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// B as the operand of a product from the left. On the right, a vector is a row.
template <class Side, class B>
KOBALT_INLINE auto from_left(Trimmer& trim, const B& b) {
  const auto given = trim.whole("B", b);
  return is_left<Side> || is_vector(b) ? given : given.transposed();
}

/// Runs `Substitute` on trimmed operands. N is their static order, or 0; B is the type that b had.
template <int N, class B, Worker W, class T, class I, class S, class E,
          class P = const Place<T, int>>
KOBALT_INLINE int substitute_trimmed(const Trimmer& trim, const W& worker,
                                     const Substitute<T, I, S>& routine, Matrix<E> a, Matrix<T> b,
                                     Vector<P> pivots = {}) {
  if (!trim.fits) return refused;
  using K = Known<N, N, Traits<const B>::rank == 1 ? Wanted::no : Wanted::yes>;
  alone_if_one(worker, [&](const auto& who) KOBALT_BODY {
    call_trimmed<K>(who, routine, NoWork{}, a.as_const(), as_column(pivots).as_const(), b);
  });
  return 0;
}

template <class T, class Alpha, class S = Coefficient<T, Alpha>>
KOBALT_INLINE Substitute<T, int, S> one_substitution(TriangleOf form, const Alpha& alpha) {
  return {{}, "kobalt's Trsm functor", "A", {form, {}, false, coefficient<S>(alpha)}};
}

template <class Side, class Uplo, class Trans, class Diag, class Mode, class... Member>
struct TrsmFunctor {
  template <class Alpha, class A, class B>
  KOBALT_INLINE static int invoke(const Member&... member, Alpha alpha, const A& a, const B& b) {
    constexpr Shape known = static_shape_of<const B>;
    constexpr int order = is_left<Side> || Traits<const B>::rank == 1 ? known.rows : known.cols;
    TriangleOf form = triangle_of<Uplo, Trans, Diag, Side>();
    form.conjugated = conjugates<Trans> != is_conjugated<A>;
    Trimmer trim{"Trsm"};
    const auto x = from_left<Side>(trim, b);
    const auto triangle = trim.matrix("A", a, {x.rows, x.rows});
    return substitute_trimmed<order, B>(trim, worker_of<Mode>(member...),
                                        one_substitution<Entry<B>>(form, alpha), triangle, x);
  }
};

template <class Uplo, class Trans, class Diag, class Mode, class... Member>
struct TrsvFunctor {
  template <class Alpha, class A, class B>
  KOBALT_INLINE static int invoke(const Member&... member, Alpha alpha, const A& a, const B& b) {
    TriangleOf form = triangle_of<Uplo, Trans, Diag>();
    form.conjugated = conjugates<Trans> != is_conjugated<A>;
    const int n = columns_of(a).rows;
    Trimmer trim{"Trsv"};
    const auto triangle = trim.matrix("A", a, {n, n});
    const auto x = trim.sides("b", b, n);
    return substitute_trimmed<static_shape_of<const A>.rows, B>(
        trim, worker_of<Mode>(member...), one_substitution<Entry<B>>(form, alpha), triangle, x);
  }
};

template <class Side, class Uplo, class Trans, class Diag, class Mode, class... Member>
struct TrmmFunctor {
  template <class Alpha, class A, class B>
  KOBALT_FLATTEN static int invoke(const Member&... member, Alpha alpha, const A& a, const B& b) {
    const auto worker = worker_of<Mode>(member...);
    Trimmer trim{"Trmm"};
    const auto x = from_left<Side>(trim, b);
    const auto triangle = trim.matrix("A", a, {x.rows, x.rows});
    if (!trim.fits) return refused;
    return between_barriers(worker, [&]() KOBALT_BODY {
      multiply_by_triangle(worker, coefficient<Entry<B>>(alpha), triangle.as_const(),
                           triangle_of<Uplo, Trans, Diag, Side>(), x);
    });
  }
};

template <class Uplo, class Diag, class Mode, class... Member>
struct TrtriFunctor {
  template <class Unused = void, class A>
  KOBALT_FLATTEN static int invoke(const Member&... member, const A& given) {
    const auto worker = worker_of<Mode>(member...);
    const int n = columns_of(given).rows;
    Trimmer trim{"Trtri"};
    const auto a = trim.matrix("A", given, {n, n});
    if (!trim.fits) return refused;
    worker.sync();
    const int info = info_of(worker, a.diagonal(), !is_unit<Diag>);
    const auto lower = is_lower<Uplo> ? a : a.transposed();
    invert_triangle(worker, lower, is_unit<Diag>, info == 0);
    return info;
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI

namespace kobalt {

KOBALT_FORMS(Trsm, (class ArgSide, class Uplo, class Trans, class Diag, class Algo), TrsmFunctor,
             ArgSide, Uplo, Trans, Diag)
template <class Member, class ArgSide, class Uplo, class Trans, class Diag, class Mode, class Algo>
struct Trsm : impl::TrsmFunctor<ArgSide, Uplo, Trans, Diag, Mode, Member> {};

KOBALT_FORMS(Trsv, (class Uplo, class Trans, class Diag, class Algo), TrsvFunctor, Uplo, Trans,
             Diag)
template <class Member, class Uplo, class Trans, class Diag, class Mode, class Algo>
struct Trsv : impl::TrsvFunctor<Uplo, Trans, Diag, Mode, Member> {};

KOBALT_FORMS(Trmm, (class ArgSide, class Uplo, class Trans, class Diag, class Algo), TrmmFunctor,
             ArgSide, Uplo, Trans, Diag)
KOBALT_FORMS(Trtri, (class Uplo, class Diag, class Algo), TrtriFunctor, Uplo, Diag)

}  // namespace kobalt
