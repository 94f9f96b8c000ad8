#include "lapack/drivers.hpp"

#include <tuple>

#include "support/band.hpp"
#include "support/lapack.hpp"

namespace test::lapack {
namespace {

using support::Complex;
constexpr int by_columns = LAPACK_COL_MAJOR;

template <class T>
using Real = decltype(std::abs(T()));
template <class T>
constexpr bool is_real = std::same_as<T, Real<T>>;

/// A matrix by columns, with room for OpenBLAS to read past its end.
template <class T>
struct Array {
  int rows;
  int cols;
  std::vector<T> entries;

  Array(int m, int n) : rows(m), cols(n), entries(static_cast<std::size_t>(m + 4) * (n + 4)) {}
  Array(const Dense& a, int height) : Array(height, a.cols) {
    for (int t = 0; t < a.rows * a.cols; ++t) {
      T& x = entries[t % cols * rows + t / cols];
      if constexpr (is_real<T>) {
        x = static_cast<T>(a.entries[t].real());
      } else {
        x = T(a.entries[t]);
      }
    }
  }
  explicit Array(const Dense& a) : Array(a, a.rows) {}

  T* data() { return entries.data(); }
  /// Its first `height` rows, or NaN if the driver returned a `code`.
  [[nodiscard]] Dense read(lapack_int code, int height = -1) const {
    Dense a(height < 0 ? rows : height, cols, NAN);
    for (int t = 0; code == 0 && t < a.rows * cols; ++t)
      a.entries[t] = entries[t % cols * rows + t / cols];
    return a;
  }
};

/// f(a scalar of that kind, the one of the four drivers that takes it).
template <class F, class... Drivers>
auto with_driver(ScalarKind kind, const F& f, Drivers... drivers) {
  const std::tuple all{drivers...};
  if (kind == ScalarKind::float32) return f(float(), std::get<0>(all));
  if (kind == ScalarKind::float64) return f(double(), std::get<1>(all));
  if (kind == ScalarKind::complex64) return f(std::complex<float>(), std::get<2>(all));
  return f(Complex(), std::get<3>(all));
}

/// Eigenvalues from `call(the places for them)`, which for a real matrix are two.
template <class T, class Call>
Dense complex_values(int n, const Call& call) {
  Array<T> first(n, 1);
  Array<T> second(n, 1);
  lapack_int code = 0;
  if constexpr (is_real<T>) {
    code = call(first.data(), second.data());
  } else {
    code = call(first.data());
  }
  Dense w = first.read(code);
  for (int i = 0; i < n; ++i) w(i, 0) += Complex(0, std::real(second.entries[i]));
  return w;
}

/// The factors by getrf, and the sign of its exchanges.
std::pair<Dense, double> lu_of(ScalarKind kind, const Dense& a) {
  const auto run = [&]<class T>(T, auto driver) {
    Array<T> lu(a);
    std::vector<lapack_int> places(a.rows);
    const lapack_int code = driver(by_columns, a.rows, a.rows, lu.data(), a.rows, places.data());
    double sign = 1;
    for (int k = 0; k < a.rows; ++k) sign *= places[k] == k + 1 ? 1 : -1;
    return std::pair{lu.read(code), sign};
  };
  return with_driver(kind, run, LAPACKE_sgetrf, LAPACKE_dgetrf, LAPACKE_cgetrf, LAPACKE_zgetrf);
}

}  // namespace

Factors svd(ScalarKind kind, const Dense& a) {
  const int k = std::min(a.rows, a.cols);
  const auto run = [&]<class T>(T, auto driver) {
    Array<T> u(a.rows, k);
    Array<Real<T>> s(k, 1);
    Array<T> vh(k, a.cols);
    const lapack_int code = driver(by_columns, 'S', a.rows, a.cols, Array<T>(a).data(), a.rows,
                                   s.data(), u.data(), a.rows, vh.data(), k);
    return Factors{u.read(code), s.read(code), vh.read(code)};
  };
  return with_driver(kind, run, LAPACKE_sgesdd, LAPACKE_dgesdd, LAPACKE_cgesdd, LAPACKE_zgesdd);
}

Factors eigh(ScalarKind kind, const Dense& a) {
  const auto run = [&]<class T>(T, auto driver) {
    Array<T> v(a);
    Array<Real<T>> w(a.rows, 1);
    const lapack_int code = driver(by_columns, 'V', 'L', a.rows, v.data(), a.rows, w.data());
    return Factors{v.read(code), w.read(code), adjoint(v.read(code))};
  };
  return with_driver(kind, run, LAPACKE_ssyevd, LAPACKE_dsyevd, LAPACKE_cheevd, LAPACKE_zheevd);
}

Dense pencil_values(ScalarKind kind, const Dense& a, const Dense& b) {
  const auto run = [&]<class T>(T, auto driver) {
    Array<Real<T>> w(a.rows, 1);
    return w.read(driver(by_columns, 1, 'V', 'L', a.rows, Array<T>(a).data(), a.rows,
                         Array<T>(b).data(), a.rows, w.data()));
  };
  return with_driver(kind, run, LAPACKE_ssygvd, LAPACKE_dsygvd, LAPACKE_chegvd, LAPACKE_zhegvd);
}

Dense eigenvalues(ScalarKind kind, const Dense& a) {
  const auto run = [&]<class T>(T, auto driver) {
    return complex_values<T>(a.rows, [&](auto... w) {
      return driver(by_columns, 'N', 'N', a.rows, Array<T>(a).data(), a.rows, w..., nullptr, 1,
                    nullptr, 1);
    });
  };
  return with_driver(kind, run, LAPACKE_sgeev, LAPACKE_dgeev, LAPACKE_cgeev, LAPACKE_zgeev);
}

Dense schur_values(ScalarKind kind, const Dense& a) {
  const auto run = [&]<class T>(T, auto driver) {
    return complex_values<T>(a.rows, [&](auto... w) {
      lapack_int selected = 0;
      return driver(by_columns, 'N', 'N', nullptr, a.rows, Array<T>(a).data(), a.rows, &selected,
                    w..., nullptr, 1);
    });
  };
  return with_driver(kind, run, LAPACKE_sgees, LAPACKE_dgees, LAPACKE_cgees, LAPACKE_zgees);
}

Dense solve(ScalarKind kind, const Dense& a, const Dense& b) {
  const auto run = [&]<class T>(T, auto driver) {
    Array<T> x(b);
    std::vector<lapack_int> places(a.rows);
    return x.read(driver(by_columns, a.rows, b.cols, Array<T>(a).data(), a.rows, places.data(),
                         x.data(), a.rows));
  };
  return with_driver(kind, run, LAPACKE_sgesv, LAPACKE_dgesv, LAPACKE_cgesv, LAPACKE_zgesv);
}

Dense definite_solve(ScalarKind kind, const Dense& a, const Dense& b) {
  const auto run = [&]<class T>(T, auto driver) {
    Array<T> x(b);
    return x.read(
        driver(by_columns, 'L', a.rows, b.cols, Array<T>(a).data(), a.rows, x.data(), a.rows));
  };
  return with_driver(kind, run, LAPACKE_sposv, LAPACKE_dposv, LAPACKE_cposv, LAPACKE_zposv);
}

Dense triangular_solve(ScalarKind kind, const Dense& a, const Dense& b) {
  const auto run = [&]<class T>(T, auto driver) {
    Array<T> x(b);
    return x.read(driver(by_columns, 'L', 'N', 'N', a.rows, b.cols, Array<T>(a).data(), a.rows,
                         x.data(), a.rows));
  };
  return with_driver(kind, run, LAPACKE_strtrs, LAPACKE_dtrtrs, LAPACKE_ctrtrs, LAPACKE_ztrtrs);
}

Dense band_solve(ScalarKind kind, const Dense& a, int width, const Dense& b) {
  const auto run = [&]<class T>(T, auto driver) {
    Array<T> band(support::band_of(a, width, width).storage(2 * width, 0));
    Array<T> x(b);
    std::vector<lapack_int> places(a.rows);
    return x.read(driver(by_columns, a.rows, width, width, b.cols, band.data(), band.rows,
                         places.data(), x.data(), a.rows));
  };
  return with_driver(kind, run, LAPACKE_sgbsv, LAPACKE_dgbsv, LAPACKE_cgbsv, LAPACKE_zgbsv);
}

Dense determinant(ScalarKind kind, const Dense& a) {
  const auto [lu, sign] = lu_of(kind, a);
  std::complex<long double> all = sign;
  for (int k = 0; k < a.rows; ++k) all *= lu(k, k);
  return rounded(Dense(1, 1, Complex(all)), kind);
}

Dense rcond(ScalarKind kind, const Dense& a) {
  const auto run = [&]<class T>(T, auto driver) {
    Array<Real<T>> r(1, 1);
    return r.read(driver(by_columns, '1', a.rows, Array<T>(lu_of(kind, a).first).data(), a.rows,
                         static_cast<Real<T>>(one_norm(a)), r.data()));
  };
  return with_driver(kind, run, LAPACKE_sgecon, LAPACKE_dgecon, LAPACKE_cgecon, LAPACKE_zgecon);
}

Dense qr(ScalarKind kind, const Dense& a) {
  const auto run = [&]<class T>(T, auto driver) {
    Array<T> factors(a);
    return factors.read(
        driver(by_columns, a.rows, a.cols, factors.data(), a.rows, Array<T>(a.cols, 1).data()));
  };
  return with_driver(kind, run, LAPACKE_sgeqrf, LAPACKE_dgeqrf, LAPACKE_cgeqrf, LAPACKE_zgeqrf);
}

Dense tridiagonal_solve(ScalarKind kind, const Dense& a, const Dense& b) {
  const int n = a.rows;
  const auto run = [&]<class T>(T, auto driver) {
    const auto diagonal = [&](int above) {
      Dense line(n - std::abs(above), 1);
      for (int i = 0; i < line.rows; ++i)
        line(i, 0) = a(i + std::max(-above, 0), i + std::max(above, 0));
      return Array<T>(line);
    };
    Array<T> x(b);
    return x.read(driver(by_columns, n, 1, diagonal(-1).data(), diagonal(0).data(),
                         diagonal(1).data(), x.data(), n));
  };
  return with_driver(kind, run, LAPACKE_sgtsv, LAPACKE_dgtsv, LAPACKE_cgtsv, LAPACKE_zgtsv);
}

Dense least_squares(ScalarKind kind, const Dense& a, const Dense& b) {
  const auto run = [&]<class T>(T, auto driver) {
    Array<T> x(b, std::max(a.rows, a.cols));
    Array<Real<T>> s(a.cols, 1);
    lapack_int rank = 0;
    return x.read(driver(by_columns, a.rows, a.cols, b.cols, Array<T>(a).data(), a.rows, x.data(),
                         x.rows, s.data(), std::numeric_limits<Real<T>>::epsilon(), &rank),
                  a.cols);
  };
  return with_driver(kind, run, LAPACKE_sgelsd, LAPACKE_dgelsd, LAPACKE_cgelsd, LAPACKE_zgelsd);
}

Dense recombined(const Factors& factors, const std::function<double(double)>& f) {
  Dense right = factors.right;
  for (int t = 0; t < right.rows * right.cols; ++t)
    right.entries[t] *= f(factors.values(t / right.cols, 0).real());
  return product(factors.left, right);
}

}  // namespace test::lapack
