// The Gbtrf, Gbtrs, Pbtrf, Pbtrs, Pttrf, Pttrs and Tbsv functors, in LAPACK's band storage.
#pragma once

#include "kobalt/algorithm/band_cholesky.hpp"
#include "kobalt/algorithm/band_triangular.hpp"
#include "kobalt/algorithm/tridiagonal_ldl.hpp"
#include "kobalt/functor/forms.hpp"
#include "kobalt/kernel/band_registers.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// The matrix of so many rows that gbtrf's storage stands for.
template <class AB>
KOBALT_INLINE auto general_band(Trimmer& trim, const AB& ab, int kl, int ku, int rows) {
  const int height = kl < 0 || ku < 0 ? -1 : 2 * kl + ku + 1;
  const auto stored = trim.matrix("Ab", ab, {height, columns_of(ab).cols});
  return unbanded(stored, kl + ku, rows < 0 ? stored.cols : rows);
}

/// The triangle that pbtrf's storage stands for.
template <class Uplo, class AB>
KOBALT_INLINE auto triangular_band(Trimmer& trim, const AB& ab, int width) {
  const auto stored = trim.matrix("ab", ab, {width < 0 ? -1 : width + 1, columns_of(ab).cols});
  return unbanded(stored, is_lower<Uplo> ? 0 : width, stored.cols);
}

template <class Mode, class... Member>
struct GbtrfFunctor {
  template <class AB, class Pivots>
  KOBALT_FLATTEN static int invoke(const Member&... member, const AB& ab, const Pivots& piv, int kl,
                                   int ku, int m = -1) {
    const auto worker = worker_of<Mode>(member...);
    Trimmer trim{"Gbtrf"};
    const auto a = general_band(trim, ab, kl, ku, m);
    const auto pivots = trim.vector("piv", piv, smaller(a.rows, a.cols));
    if (!trim.fits) return refused;
    BandElimination<Entry<AB>> steps;
    worker.sync();
    steps.advance(worker, a, {kl, ku}, pivots, 0, pivots.size);
    return info_of(worker, a.diagonal(), !steps.regular);
  }
};

template <class Trans, class Mode, class... Member>
struct GbtrsFunctor {
  template <class AB, class Pivots, class B>
  KOBALT_FLATTEN static int invoke(const Member&... member, const AB& ab, const Pivots& piv,
                                   const B& b, int kl, int ku) {
    Trimmer trim{"Gbtrs"};
    const auto lu = general_band(trim, ab, kl, ku, -1).as_const();
    const auto pivots = trim.vector("piv", piv, lu.cols).as_const();
    const auto sides = trim.sides("b", b, lu.cols);
    if (!trim.fits) return refused;
    return for_each_side(worker_of<Mode>(member...), sides, [&](auto x) KOBALT_BODY {
      if constexpr (!is_transposed<Trans>()) apply_band_l(lu, kl, pivots, x, 0, x.size);
      substitute_band(lu, triangle_of<tags::Uplo::Upper, Trans, tags::Diag::NonUnit>(), kl + ku, x,
                      0, x.size);
      if constexpr (is_transposed<Trans>()) undo_band_steps(lu, kl, conjugates<Trans>, pivots, x);
    });
  }
};

/// The upper form's U is the transpose of the L of A's transpose.
template <class Uplo, class Mode, class... Member>
struct PbtrfFunctor {
  template <class AB>
  KOBALT_FLATTEN static int invoke(const Member&... member, const AB& ab) {
    const auto worker = worker_of<Mode>(member...);
    const int width = columns_of(ab).rows - 1;
    Trimmer trim{"Pbtrf"};
    const auto a = triangular_band<Uplo>(trim, ab, width);
    if (!trim.fits) return refused;
    const auto lower = is_lower<Uplo> ? a : a.transposed();
    Result<> report{0, true, true};
    worker.sync();
    if (!try_band_cholesky_in_registers(worker, lower, width, report))
      factor_band_columns(worker, lower, width, 0, a.cols, report.succeeded);
    return info_of(worker, a.diagonal(), !report.succeeded);
  }
};

template <class Uplo, class Mode, class... Member>
struct PbtrsFunctor {
  template <class AB, class B>
  KOBALT_FLATTEN static int invoke(const Member&... member, const AB& ab, const B& b) {
    const int width = columns_of(ab).rows - 1;
    Trimmer trim{"Pbtrs"};
    const auto a = triangular_band<Uplo>(trim, ab, width).as_const();
    const auto sides = trim.sides("b", b, a.cols);
    if (!trim.fits) return refused;
    return for_each_side(worker_of<Mode>(member...), sides, [&](auto x) KOBALT_BODY {
      substitute_band(a, {true, false, !is_lower<Uplo>, !is_lower<Uplo>}, width, x, 0, x.size);
      substitute_band(a, {false, false, is_lower<Uplo>, is_lower<Uplo>}, width, x, 0, x.size);
    });
  }
};

template <class Uplo, class Trans, class Diag, class Mode, class... Member>
struct TbsvFunctor {
  template <class AB, class X>
  KOBALT_FLATTEN static int invoke(const Member&... member, const AB& ab, const X& b, int k) {
    Trimmer trim{"Tbsv"};
    const auto a = triangular_band<Uplo>(trim, ab, k).as_const();
    const auto sides = trim.sides("x", b, a.cols);
    if (!trim.fits) return refused;
    return for_each_side(worker_of<Mode>(member...), sides, [&](auto x) KOBALT_BODY {
      substitute_band(a, triangle_of<Uplo, Trans, Diag>(), k, x, 0, x.size);
    });
  }
};

template <class Mode, class... Member>
struct PttrfFunctor {
  template <class D, class E>
  KOBALT_FLATTEN static int invoke(const Member&... member, const D& diagonal, const E& beside) {
    const auto worker = worker_of<Mode>(member...);
    Trimmer trim{"Pttrf"};
    const auto d = trim.whole("d", diagonal).col(0);
    const auto e = trim.vector("e", beside, larger(d.size - 1, 0));
    if (!trim.fits) return refused;
    int positive = 0;
    between_barriers(worker,
                     [&]() KOBALT_BODY { worker.once([&] { positive = factor_ldl(d, e); }); });
    if constexpr (!Sequential<std::remove_const_t<decltype(worker)>>) {
      for (positive = 0; positive < d.size && re(d[positive]) > 0;) ++positive;
      worker.sync();
    }
    return positive == d.size ? 0 : positive + 1;
  }
};

template <class Uplo, class Mode, class... Member>
struct PttrsFunctor {
  template <class D, class E, class B>
  KOBALT_FLATTEN static int invoke(const Member&... member, const D& diagonal, const E& beside,
                                   const B& b) {
    Trimmer trim{"Pttrs"};
    const auto d = trim.whole("d", diagonal).col(0).as_const();
    const auto e = trim.vector("e", beside, larger(d.size - 1, 0)).as_const();
    const auto sides = trim.sides("b", b, d.size);
    if (!trim.fits) return refused;
    return for_each_side(worker_of<Mode>(member...), sides,
                         [&](auto x) KOBALT_BODY { substitute_ldl(d, e, !is_lower<Uplo>, x); });
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI

namespace kobalt {

KOBALT_FORMS(Gbtrf, (class Algo), GbtrfFunctor)
KOBALT_FORMS(Gbtrs, (class Trans, class Algo), GbtrsFunctor, Trans)
KOBALT_FORMS(Pbtrf, (class Uplo, class Algo), PbtrfFunctor, Uplo)
KOBALT_FORMS(Pbtrs, (class Uplo, class Algo), PbtrsFunctor, Uplo)
KOBALT_FORMS(Pttrf, (class Algo), PttrfFunctor)
KOBALT_FORMS(Pttrs, (class Uplo, class Algo), PttrsFunctor, Uplo)
KOBALT_FORMS(Tbsv, (class Uplo, class Trans, class Diag, class Algo), TbsvFunctor, Uplo, Trans,
             Diag)

}  // namespace kobalt
