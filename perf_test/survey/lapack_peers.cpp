// LAPACK's drivers and the BLAS, with workspace that is made beforehand, and LIBXSMM.
#include <cblas.h>
#ifdef KOBALT_HAS_XSMM
#include <libxsmm.h>
#endif

#include <tuple>

#include "host_peers.hpp"
#include "support/lapack.hpp"

#define KOBALT_LAPACK_AS(real, complex)                                       \
  std::get<type>(std::tuple{&LAPACKE_s##real##_work, &LAPACKE_d##real##_work, \
                            &LAPACKE_c##complex##_work, &LAPACKE_z##complex##_work})
#define KOBALT_LAPACK(name) KOBALT_LAPACK_AS(name, name)
#define KOBALT_BLAS(name) \
  std::get<type>(std::tuple{&cblas_s##name, &cblas_d##name, &cblas_c##name, &cblas_z##name})

namespace perf::survey {
namespace {

using enum Routine;
constexpr int order = LAPACK_COL_MAJOR;

template <class T>
class Lapack {
  using R = typename Pointers<T>::Real;
  static constexpr bool is_real = std::is_same_v<T, R>;
  static constexpr int type = (is_real ? 0 : 2) + (sizeof(R) == 8 ? 1 : 0);
  static constexpr char adjoint = is_real ? 'T' : 'C';

 public:
  /// `divides` chooses divide and conquer over the QR iteration.
  Lapack(const Cell& cell, bool divides)
      : routine_(cell.routine),
        divides_(divides),
        m_(cell.m),
        n_(cell.n),
        k_(std::min(m_, n_)),
        sides_(cell.sides),
        size_(8 * m_ * n_ + 256 * (m_ + n_ + sides_) + 8192),
        work_(size_),
        left_(m_ * n_ + m_),
        right_(m_ * n_),
        reals_(size_),
        values_(m_ + n_),
        integers_(size_) {}

  void operator()(const Pointers<T>& p) {
    if (routine_ <= trsm_right) return direct(p);
    if (routine_ <= lstsq) return by_reflectors(p);
    return routine_ <= expm ? spectral(p) : banded(p);
  }

 private:
  void direct(const Pointers<T>& p) {
    const int n = n_;
    switch (routine_) {
      case gemm:
        return multiply(CblasNoTrans, CblasNoTrans, {m_, sides_, n}, p.a, p.b, p.x);
      case lu:
        KOBALT_LAPACK(getrf)(order, n, n, p.a, n, p.pivots);
        return;
      case lu_solve:
        KOBALT_LAPACK(getrs)(order, 'N', n, sides_, p.a, n, p.pivots, p.b, n);
        return;
      case solve:
        KOBALT_LAPACK(gesv)(order, n, sides_, p.a, n, integers_.data(), p.b, n);
        return;
      case inverse:
        return invert(p.a);
      case slogdet:
        KOBALT_LAPACK(getrf)(order, n, n, p.a, n, integers_.data());
        *p.x = 1, *p.w = 0;
        for (int k = 0; k < n; ++k) {
          const R modulus = std::abs(p.a[k * n + k]);
          *p.x *= p.a[k * n + k] / (integers_[k] == k + 1 ? modulus : -modulus);
          *p.w += std::log(modulus);
        }
        return;
      case rcond:  // gecon only estimates it.
        *p.w = 1 / KOBALT_LAPACK(lange)(order, '1', n, n, p.a, n, nullptr);
        invert(p.a);
        *p.w /= KOBALT_LAPACK(lange)(order, '1', n, n, p.a, n, nullptr);
        return;
      case cholesky:
        KOBALT_LAPACK(potrf)(order, 'L', n, p.a, n);
        return;
      case cholesky_solve:
        substitute(CblasNoTrans, p);
        return substitute(CblasConjTrans, p);
      case trsm:
        return substitute(CblasNoTrans, p);
      default:
        return KOBALT_BLAS(trsm)(CblasColMajor, CblasRight, CblasUpper, CblasNoTrans, CblasNonUnit,
                                 sides_, n, scalar(one_), p.a, n, p.b, sides_);
    }
  }

  void by_reflectors(const Pointers<T>& p) {
    T* const work = work_.data();
    switch (routine_) {
      case qr:
        KOBALT_LAPACK(geqrf)(order, m_, n_, p.a, m_, p.y, work, size_);
        return;
      case qr_pivoted:
        std::fill_n(p.pivots, n_, 0);
        return with_reals(KOBALT_LAPACK(geqp3), order, m_, n_, p.a, m_, p.pivots, p.y, work, size_);
      case form_q:
        KOBALT_LAPACK_AS(orgqr, ungqr)(order, m_, n_, n_, p.a, m_, p.y, work, size_);
        return;
      case apply_q:
        KOBALT_LAPACK_AS(ormqr, unmqr)(order, 'L', 'N', m_, sides_, n_, p.a, m_, p.y, p.b, m_, work,
                                       size_);
        return;
      default:
        std::fill_n(integers_.begin(), n_, 0);
        return with_reals(KOBALT_LAPACK(gelsy), order, m_, n_, sides_, p.a, m_, p.b, m_,
                          integers_.data(), std::numeric_limits<R>::epsilon(), &integers_[n_], work,
                          size_);
    }
  }

  void spectral(const Pointers<T>& p) {
    T* const u = left_.data();
    T* const vh = right_.data();
    const int n = n_;
    switch (routine_) {
      case svd:
        return decompose('S', p.a, p.x, p.w, p.y);
      case svd_values:
        return decompose('N', p.a, u, p.w, vh);
      case pinv:
        decompose('S', p.a, u, values_.data(), vh);
        scale_columns(u, m_, u, [](R s) { return 1 / s; });
        return multiply(CblasConjTrans, CblasConjTrans, {n, m_, k_}, vh, u, p.x);
      case polar:
        decompose('S', p.a, u, values_.data(), vh);
        multiply(CblasNoTrans, CblasNoTrans, {m_, n, n}, u, vh, p.x);
        for (int t = 0; t < n * n; t += n)
          std::transform(vh + t, vh + t + n, values_.begin(), u + t, std::multiplies());
        return multiply(CblasConjTrans, CblasNoTrans, {n, n, n}, vh, u, p.y);
      case eigh:
        return diagonalise('V', p.a, p.w);
      case eigh_values:
        return diagonalise('N', p.a, p.w);
      case eigh_generalized:
        KOBALT_LAPACK(potrf)(order, 'L', n, p.b, n);
        KOBALT_LAPACK_AS(sygst, hegst)(order, 1, 'L', n, p.a, n, p.b, n);
        diagonalise('V', p.a, p.w);
        KOBALT_LAPACK(trtrs)(order, 'L', adjoint, 'N', n, n, p.b, n, p.a, n);
        return;
      case sqrt:
        diagonalise('V', p.a, values_.data());
        scale_columns(p.a, n, u, [](R w) { return std::sqrt(w); });
        return multiply(CblasNoTrans, CblasConjTrans, {n, n, n}, u, p.a, p.x);
      default:
        return nonsymmetric(p);
    }
  }

  void nonsymmetric(const Pointers<T>& p) {
    const int n = n_;
    int* const count = integers_.data();
    if constexpr (is_real) {
      R* const re = values_.data();
      R* const im = re + n;
      if (routine_ == schur) {
        KOBALT_LAPACK(gees)(order, 'V', 'N', nullptr, n, p.a, n, count, re, im, p.y, n,
                            work_.data(), size_, nullptr);
        return;
      }
      KOBALT_LAPACK(geev)(order, 'N', 'V', n, p.a, n, re, im, nullptr, 1, left_.data(), n,
                          work_.data(), size_);
      for (int j = 0; j < n; ++j) {  // A pair's two columns hold one vector's parts.
        p.values[j] = {re[j], im[j]};
        const R* const parts = &left_[(im[j] < 0 ? j - 1 : j) * n];
        const R sign = (im[j] > 0) - (im[j] < 0);
        for (int i = 0; i < n; ++i) p.vectors[j * n + i] = {parts[i], sign * parts[n + i]};
      }
    } else if (routine_ == schur) {
      KOBALT_LAPACK(gees)(order, 'V', 'N', nullptr, n, p.a, n, count, left_.data(), p.y, n,
                          work_.data(), size_, reals_.data(), nullptr);
    } else {
      KOBALT_LAPACK(geev)(order, 'N', 'V', n, p.a, n, p.values, nullptr, 1, p.vectors, n,
                          work_.data(), size_, reals_.data());
    }
  }

  void banded(const Pointers<T>& p) {
    const int w = n_;
    switch (routine_) {
      case band_lu:
        KOBALT_LAPACK(gbtrf)(order, m_, m_, w, w, p.a, 3 * w + 1, p.pivots);
        return;
      case band_lu_solve:
        KOBALT_LAPACK(gbtrs)(order, 'N', m_, w, w, sides_, p.a, 3 * w + 1, p.pivots, p.b, m_);
        return;
      case band_cholesky:
        KOBALT_LAPACK(pbtrf)(order, 'L', m_, w, p.a, w + 1);
        return;
      case band_cholesky_solve:
        KOBALT_LAPACK(pbtrs)(order, 'L', m_, w, sides_, p.a, w + 1, p.b, m_);
        return;
      default:  // Here A is by rows, so that each diagonal is contiguous.
        KOBALT_LAPACK(gtsv)(order, m_, sides_, p.a + 2 * m_, p.a + m_, p.a + 1, p.b, m_);
    }
  }

  /// A coefficient, as CBLAS takes it.
  static auto scalar(const T& x) {
    if constexpr (is_real) {
      return x;
    } else {
      return &x;
    }
  }

  /// For a routine whose complex form ends with real workspace.
  void with_reals(auto routine, auto... arguments) {
    if constexpr (is_real) {
      routine(arguments...);
    } else {
      routine(arguments..., reals_.data());
    }
  }

  /// `sizes` has C's rows and columns, and the terms.
  void multiply(CBLAS_TRANSPOSE of_a, CBLAS_TRANSPOSE of_b, std::array<int, 3> sizes, const T* a,
                const T* b, T* c) {
    const auto [m, n, k] = sizes;
    if (routine_ == gemm && n == 1)
      return KOBALT_BLAS(gemv)(CblasColMajor, CblasNoTrans, m, k, scalar(one_), a, m, b, 1,
                               scalar(zero_), c, 1);
    KOBALT_BLAS(gemm)(CblasColMajor, of_a, of_b, m, n, k, scalar(one_), a,
                      of_a == CblasNoTrans ? m : k, b, of_b == CblasNoTrans ? k : n, scalar(zero_),
                      c, m);
  }

  void substitute(CBLAS_TRANSPOSE of_a, const Pointers<T>& p) {
    if (sides_ == 1)
      return KOBALT_BLAS(trsv)(CblasColMajor, CblasLower, of_a, CblasNonUnit, n_, p.a, n_, p.b, 1);
    KOBALT_BLAS(trsm)(CblasColMajor, CblasLeft, CblasLower, of_a, CblasNonUnit, n_, sides_,
                      scalar(one_), p.a, n_, p.b, n_);
  }

  void invert(T* a) {
    KOBALT_LAPACK(getrf)(order, n_, n_, a, n_, integers_.data());
    KOBALT_LAPACK(getri)(order, n_, a, n_, integers_.data(), work_.data(), size_);
  }

  void decompose(char job, T* a, T* u, R* s, T* vh) {
    const auto gesdd = [&](auto... rest) {
      KOBALT_LAPACK(gesdd)(order, job, m_, n_, a, m_, s, u, m_, vh, k_, work_.data(), size_,
                           rest..., integers_.data());
    };
    if (divides_) return with_reals(gesdd);
    with_reals(KOBALT_LAPACK(gesvd), order, job, job, m_, n_, a, m_, s, u, m_, vh, k_, work_.data(),
               size_);
  }

  void diagonalise(char job, T* a, R* w) {
    const auto heevd = [&](auto... rest) {
      KOBALT_LAPACK_AS(syevd, heevd)(order, job, 'L', n_, a, n_, w, work_.data(), size_, rest...,
                                     integers_.data(), size_);
    };
    if (!divides_)
      return with_reals(KOBALT_LAPACK_AS(syev, heev), order, job, 'L', n_, a, n_, w, work_.data(),
                        size_);
    if constexpr (is_real) {
      heevd();
    } else {
      heevd(reals_.data(), size_);
    }
  }

  /// Column j of `to` is that of `from` times f(value j).
  void scale_columns(const T* from, int rows, T* to, auto f) {
    for (int j = 0; j < k_; ++j) {
      const R factor = f(values_[j]);
      for (int t = j * rows; t < (j + 1) * rows; ++t) to[t] = factor * from[t];
    }
  }

  Routine routine_;
  bool divides_;
  int m_, n_, k_, sides_;
  int size_;  // of each kind of workspace
  std::vector<T> work_, left_, right_;
  std::vector<R> reals_, values_;
  std::vector<int> integers_;
  T one_ = 1;
  T zero_ = 0;
};

Place place_of(Routine routine) {
  if (routine == solve || routine == lstsq || routine == tridiagonal_solve) return Place::b;
  const std::array in_place{inverse, form_q, eigh, eigh_generalized, schur};
  return std::ranges::count(in_place, routine) > 0 ? Place::a : Place::x;
}

}  // namespace

template <class T>
std::vector<HostPeer<T>> lapack_peers(const Cell& c) {
  if (c.routine == expm) return {};
  std::vector<HostPeer<T>> peers{{"openblas", place_of(c.routine), Lapack<T>(c, true)}};
  if (c.routine >= svd && c.routine <= sqrt && std::min(c.m, c.n) <= 64)
    peers.push_back({"openblas, no D&C", place_of(c.routine), Lapack<T>(c, false)});
#ifdef KOBALT_HAS_XSMM
  if constexpr (std::floating_point<T>) {
    if (c.routine != gemm) return peers;
    const libxsmm_mmfunction<T> kernel(LIBXSMM_GEMM_FLAG_NONE, c.m, c.sides, c.n, T(1), T(0),
                                       LIBXSMM_PREFETCH_NONE);
    if (kernel)
      peers.push_back({"libxsmm", Place::x, [=](const Pointers<T>& p) { kernel(p.a, p.b, p.x); }});
  }
#endif
  return peers;
}

template std::vector<HostPeer<float>> lapack_peers(const Cell&);
template std::vector<HostPeer<double>> lapack_peers(const Cell&);
template std::vector<HostPeer<std::complex<float>>> lapack_peers(const Cell&);
template std::vector<HostPeer<std::complex<double>>> lapack_peers(const Cell&);

}  // namespace perf::survey
