// The banded routines in double. A size `n x k` has n unknowns, and k diagonals on each side of the
// main one. A job that ends in `_shared` has one factorisation for the whole batch.
#include "support/kokkos_kernels_compat.hpp"
//
#include <KokkosBatched_Pbtrf.hpp>
#include <KokkosBatched_Pbtrs.hpp>
#include <kobalt/band.hpp>
#include <kobalt/tridiagonal.hpp>

#include "in_kernel.hpp"
#include "support/band.hpp"
#include "support/lapack.hpp"
#include "support/samples.hpp"
#include "vendor.hpp"
#ifdef KOKKOS_ENABLE_CUDA
#include <cusparse.h>
#endif

namespace perf::banded {

using Kokkos::ALL;
using Kokkos::subview;
using support::BandMatrix;
using support::Dense;
constexpr auto kind = support::ScalarKind::float64;
constexpr int distinct = 61;

enum class By : std::uint8_t { kobalt, kokkos_kernels, lapacke, interleaved, strided };

/// The batch repeats these systems.
struct Systems {
  std::int64_t count;
  std::vector<BandMatrix> a;
  std::vector<Dense> b;

  /// On a CPU, the batch has as many entries as the dense solvers' batches have.
  static std::int64_t length(const Case& c) {
    const double unknowns = on_gpu ? std::max(0x1p24, 0x1p16 * c.m) : 0x1p19 / (2 * c.n + 1);
    return c.length(unknowns * c.n);
  }

  Systems(const Case& c, int width, bool definite, bool shared) : count(length(c)) {
    for (int i = 0; i < distinct; ++i) {
      const int seed = shared ? 0 : i;
      a.push_back(definite ? support::definite_band(kind, c.m, width, seed)
                           : support::random_band(kind, c.m, width, width, seed));
      b.push_back(support::Sampler(kind, distinct + i).random(c.m, 1));
    }
  }

  template <class F>
  [[nodiscard]] static Operand<double> operand(std::int64_t length, Order order, const F& sample) {
    std::vector<Dense> samples;
    for (int i = 0; i < distinct; ++i) samples.push_back(sample(i));
    const Operand<double> all(length, samples[0].rows, samples[0].cols, order);
    all.fill(samples);
    return all;
  }
  [[nodiscard]] Operand<double> sides(Order order) const {
    return operand(count, order, [&](int i) { return b[i]; });
  }
  [[nodiscard]] double error(const Operand<double>& x) const {
    return worst_of(count, [&](std::int64_t i) {
      return relative_residual(a[i % distinct], b[i % distinct], x.at(i), kind);
    });
  }
};

#ifdef KOKKOS_ENABLE_CUDA
/// Every diagonal has n entries there.
std::function<void()> by_cusparse(By by, const std::array<Operand<double>, 4>& all) {
  static const cusparseHandle_t handle = [] {
    cusparseHandle_t made = nullptr;
    vendor_check(cusparseCreate(&made));
    return made;
  }();
  const int count = all[0].view().extent_int(0);
  const int n = all[0].view().extent_int(1);
  double *const dl = all[0].data(), *const d = all[1].data(), *const du = all[2].data();
  double* const x = all[3].data();
  constexpr int pivoted = 1;
  std::size_t bytes = 0;
  vendor_check(by == By::strided ? cusparseDgtsv2StridedBatch_bufferSizeExt(handle, n, dl, d, du, x,
                                                                            count, n, &bytes)
                                 : cusparseDgtsvInterleavedBatch_bufferSizeExt(
                                       handle, pivoted, n, dl, d, du, x, count, &bytes));
  const Kokkos::View<char*> room("room", bytes);
  return [=] {
    vendor_check(
        by == By::strided
            ? cusparseDgtsv2StridedBatch(handle, n, dl, d, du, x, count, n, room.data())
            : cusparseDgtsvInterleavedBatch(handle, pivoted, n, dl, d, du, x, count, room.data()));
  };
}
#endif

/// The systems are diagonally dominant for the peer that does not pivot.
Trial tridiagonal(const Case& c, By by, Order order) {
  const Systems s(c, 1, by == By::strided, false);
  const int n = c.m;
  const auto diagonal = [&](int above) {
    return Systems::operand(s.count, order, [&](int i) {
      Dense own = s.a[i].diagonal(above);
      if (by >= By::interleaved && above != 0) {
        own.entries.insert(above < 0 ? own.entries.begin() : own.entries.end(), 0);
        own.rows = n;
      }
      return own;
    });
  };
  const std::array given{diagonal(-1), diagonal(0), diagonal(1), s.sides(order)};
  const std::array own{diagonal(-1), diagonal(0), diagonal(1), s.sides(order)};
  Trial trial{s.count,
              [=] {
                for (int t = 0; t < 4; ++t) own.at(t).copy_from(given.at(t));
              },
              {},
              [=] { return s.error(own[3]); }};
  if (by == By::kobalt) {
    trial.run = [=, info = Kokkos::View<kobalt::Info*>("info", s.count)] {
      kobalt::tridiagonal_solve(Space{}, own[0].vectors(), own[1].vectors(), own[2].vectors(),
                                own[3].vectors(), own[3].vectors(), info);
    };
  } else if (by == By::lapacke) {
    trial.run = [=] {
      on_host_threads(s.count, [&](std::int64_t i, int) {
        LAPACKE_dgtsv_work(LAPACK_COL_MAJOR, n, 1, own[0].data() + i * (n - 1),
                           own[1].data() + i * n, own[2].data() + i * (n - 1),
                           own[3].data() + i * n, n);
      });
    };
  }
#ifdef KOKKOS_ENABLE_CUDA
  if (by >= By::interleaved) trial.run = by_cusparse(by, own);
#endif
  return trial;
}

/// A thread a matrix. Kokkos Kernels 4.5 has no band LU.
template <bool Solves, class Layout>
struct Upstream {
  Kokkos::View<double***, Layout> all_ab;
  Kokkos::View<double**, ThreadLayout> all_b;
  Kokkos::pair<int, int> columns;

  KOKKOS_FUNCTION void operator()(int i) const {
    using namespace KokkosBatched;
    const auto ab = subview(all_ab, all_ab.extent(0) == 1 ? 0 : i, ALL, columns);
    if constexpr (Solves) {
      SerialPbtrs<Uplo::Lower, Algo::Pbtrs::Unblocked>::invoke(ab, subview(all_b, i, ALL));
    } else {
      SerialPbtrf<Uplo::Lower, Algo::Pbtrf::Unblocked>::invoke(ab);
    }
  }
};

struct Banded {
  By by;
  bool lu, shared;
  int n, width;
  /// With more than one diagonal, upstream's Pbtrf is wrong, and writes before its first column.
  /// At 8 it then finds a negative pivot, and stops early.
  int margin;
  Systems s;
  Operand<double> given, ab, sides, x;
  Kokkos::View<int**, ThreadLayout> pivots;
  Kokkos::View<kobalt::Info*> info;

  Banded(const Case& c, By who, Order order)
      : by(who),
        lu(c.job.starts_with("lu")),
        shared(c.job.ends_with("shared")),
        n(c.m),
        width(c.n),
        margin(by == By::kokkos_kernels && c.job == "cholesky" ? width : 0),
        s(c, width, !lu, shared),
        given(storage(order)),
        ab(storage(order)),
        sides(s.sides(by == By::kokkos_kernels ? thread_order : order)),
        x(s.sides(by == By::kokkos_kernels ? thread_order : order)),
        pivots("pivots", ab.view().extent(0), n),
        info("info", ab.view().extent(0)) {}

  [[nodiscard]] Operand<double> storage(Order order) const {
    return Systems::operand(shared ? 1 : s.count, order, [&](int i) {
      Dense columns = transposed(s.a[i].storage(lu ? 2 * width : 0, 0));
      columns.entries.insert(columns.entries.begin(), margin * columns.cols, 0);
      columns.rows += margin;
      return transposed(columns);
    });
  }
  [[nodiscard]] double* matrix(std::int64_t i) const { return ab.data() + i * rows() * n; }
  [[nodiscard]] int rows() const { return ab.view().extent_int(1); }

  template <bool Solves>
  void by_upstream(std::int64_t count) const {
    const auto b = x.as<ThreadLayout, double**>();
    const Kokkos::pair own(margin, margin + n);
    if (ab.view().stride(0) == 1) {
      using Left = Kokkos::LayoutLeft;
      return Kokkos::parallel_for("peer", count, Upstream<Solves, Left>{ab.as<Left>(), b, own});
    }
    Kokkos::parallel_for("peer", count, Upstream<Solves, Kokkos::LayoutStride>{ab.view(), b, own});
  }

  void factor(By who) const {
    const auto count = static_cast<std::int64_t>(info.size());
    if (who == By::kokkos_kernels) return by_upstream<false>(count);
    if (who == By::kobalt) {
      return lu ? kobalt::band_lu(Space{}, {width, width}, ab.view(), pivots, info)
                : kobalt::band_cholesky(Space{}, ab.view(), info);
    }
    on_host_threads(count, [&](std::int64_t i, int) {
      lu ? LAPACKE_dgbtrf_work(LAPACK_COL_MAJOR, n, n, width, width, matrix(i), rows(),
                               pivots.data() + i * n)
         : LAPACKE_dpbtrf_work(LAPACK_COL_MAJOR, 'L', n, width, matrix(i), rows());
    });
  }

  void solve() const {
    if (by == By::kokkos_kernels) return by_upstream<true>(s.count);
    if (by == By::kobalt) {
      return lu ? kobalt::band_lu_solve(Space{}, {width, width}, ab.view(), pivots, x.vectors())
                : kobalt::band_cholesky_solve(Space{}, ab.view(), x.vectors());
    }
    const int nrhs = shared ? 32 : 1;  // a block of them stays in cache
    on_host_threads((s.count - 1) / nrhs + 1, [&](std::int64_t i, int) {
      const std::int64_t own = shared ? 0 : i;
      const auto columns = static_cast<int>(std::min<std::int64_t>(nrhs, s.count - i * nrhs));
      double* const b = x.data() + i * nrhs * n;
      lu ? LAPACKE_dgbtrs_work(LAPACK_COL_MAJOR, 'N', n, width, width, columns, matrix(own), rows(),
                               pivots.data() + own * n, b, n)
         : LAPACKE_dpbtrs_work(LAPACK_COL_MAJOR, 'L', n, width, columns, matrix(own), rows(), b, n);
    });
  }
};

Trial band(const Case& c, By by, Order order) {
  const Banded p(c, by, order);
  if (c.job.find("solve") == std::string::npos) {
    return {p.s.count, [=] { p.ab.copy_from(p.given); }, [=] { p.factor(by); },
            [=] {
              p.solve();
              return p.s.error(p.x);
            }};
  }
  p.factor(by == By::lapacke ? by : By::kobalt);
  return {p.s.count, [=] { p.x.copy_from(p.sides); }, [=] { p.solve(); },
          [=] { return p.s.error(p.x); }};
}

/// The doubles that must be read and written for each unknown.
double moved_a_row(const Case& c) {
  if (c.job == "tridiagonal") return 5;
  if (c.job == "lu") return 5 * c.n + 2.5;
  if (c.job == "cholesky") return 2 * c.n + 2;
  if (c.job.ends_with("shared")) return 2;
  return c.job == "lu_solve" ? 3 * c.n + 3.5 : c.n + 3;
}

std::vector<Row> rows(const Case& c) {
  std::vector<Row> all;
  const bool three = c.job == "tridiagonal";
  const auto add = [&](const char* name, By by, Order order) {
    all.push_back({name, by == By::kobalt ? "batch" : "peer",
                   [=] { return three ? tridiagonal(c, by, order) : band(c, by, order); }});
  };
  add("kobalt_batch", By::kobalt, order_of(c));
  if (!on_gpu) add("lapacke", By::lapacke, Order::columns);
#ifdef KOKKOS_ENABLE_CUDA
  if (three && c.layout_left) add("cusparse_interleaved", By::interleaved, Order::left);
  if (three && !c.layout_left) add("cusparse_strided", By::strided, Order::right);
#endif
  if (c.job.starts_with("cholesky"))
    add("kokkos_kernels_serial", By::kokkos_kernels, on_gpu ? Order::left : Order::columns);
  all.push_back(floor_row(c.length(static_cast<double>(Systems::length(c)) * c.m * c.n),
                          static_cast<std::size_t>(8 * c.m * moved_a_row(c))));
  return all;
}

const bool offered = offer(kind, {"banded",
                                  {"tridiagonal", "lu", "lu_solve", "lu_solve_shared", "cholesky",
                                   "cholesky_solve", "cholesky_solve_shared"},
                                  rows});

}  // namespace perf::banded
