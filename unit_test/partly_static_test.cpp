// Operands with one static extent and one that only the run shows, such as a `View<double*[3]>`.
#include <gtest/gtest.h>

#include <kobalt/kobalt.hpp>

#include "support/views.hpp"

namespace test {

using kobalt::Side;
using kobalt::Triangle;

enum class Known : std::uint8_t { nothing, columns_of_view, columns_of_mdspan, rows_of_mdspan };

constexpr int room = 48;  // for each operand, with some to spare that must stay as it is
constexpr int operands = 80;

/// Hands out operands one after another, from numbers that make a square one positive definite.
template <Known K>
struct Pool {
  double* next;

  template <int M, int N>
  KOKKOS_FUNCTION auto matrix() {
    double* const data = take();
    for (int i = 0; i < M; ++i) {
      for (int j = 0; j < N; ++j) data[i * N + j] = i == j ? 9 + i : 1.0 / (1 + i + j + i * j);
    }
    constexpr std::size_t any = Kokkos::dynamic_extent;
    if constexpr (K == Known::columns_of_view) {
      return Kokkos::View<double* [N], Kokkos::LayoutRight, Kokkos::MemoryUnmanaged>(data, M);
    } else if constexpr (K == Known::columns_of_mdspan) {
      return Kokkos::mdspan<double, Kokkos::extents<int, any, N>>(data, M);
    } else if constexpr (K == Known::rows_of_mdspan) {
      return Kokkos::mdspan<double, Kokkos::extents<int, M, any>>(data, N);
    } else {
      return kobalt::matrix(data, M, N, N, 1);
    }
  }
  KOKKOS_FUNCTION auto vector(int n) { return kobalt::vector(take(), n); }
  KOKKOS_FUNCTION double* take() { return (next += room) - room; }
};

/// Each routine once, where a matrix that need not be square is m x 3. All cases are one kernel,
/// since a GPU compiler makes its own copy of the routines for each kernel that calls them.
struct EveryRoutine {
  Known known;
  int m;
  Kokkos::View<double*> numbers{"numbers", std::size_t{operands} * room};
  Kokkos::View<int> failures{"failures"};
  Kokkos::View<double*> work{"work", 1000};
  Kokkos::View<int*> places{"places", 6};
  Kokkos::View<Kokkos::complex<double>*> values{"values", 3};

  KOKKOS_FUNCTION void count(kobalt::Info info) const {
    failures() += static_cast<int>(info.status != kobalt::Status::success);
  }

  KOKKOS_FUNCTION void operator()(int /*once*/) const { m == 6 ? with_rows<6>() : with_rows<2>(); }

  template <int M>
  KOKKOS_FUNCTION void with_rows() const {
    if (known == Known::nothing) call<Known::nothing, M>();
    if (known == Known::columns_of_view) call<Known::columns_of_view, M>();
    if (known == Known::columns_of_mdspan) call<Known::columns_of_mdspan, M>();
    if (known == Known::rows_of_mdspan) call<Known::rows_of_mdspan, M>();
  }

  template <Known K, int M>
  __attribute__((noinline)) KOKKOS_FUNCTION void call() const {
    constexpr int k = M < 3 ? M : 3;
    const kobalt::ThisThread me;
    Pool<K> pool{numbers.data()};
    const auto oblong = [&] { return pool.template matrix<M, 3>(); };
    const auto across = [&] { return pool.template matrix<3, M>(); };
    const auto square = [&] { return pool.template matrix<3, 3>(); };
    const auto of_rows = [&] { return pool.template matrix<M, M>(); };
    const auto first = [&](int n) { return kobalt::vector(places.data(), n); };
    const auto a = oblong();
    const auto b = of_rows();
    const auto s = square();

    kobalt::gemm(me, 1, kobalt::transposed(a), a, 0, square());
    kobalt::gemm(me, 1, a, s, 0, oblong());
    kobalt::trsm(me, Side::left, Triangle::lower, kobalt::Diagonal::non_unit, 1, b, oblong());
    kobalt::trsm(me, Side::right, Triangle::upper, kobalt::Diagonal::non_unit, 1, s, oblong());
    count(kobalt::solve(me, b, a, oblong(), work));
    count(kobalt::inverse(me, b, of_rows(), work));
    count(kobalt::determinant(me, b, *pool.take(), work));
    count(kobalt::slogdet(me, b, *pool.take(), *pool.take(), work));
    count(kobalt::rcond(me, b, *pool.take(), work));
    count(kobalt::lu(me, oblong(), first(k)));
    const auto lu = of_rows();
    count(kobalt::lu(me, lu, first(M)));
    kobalt::lu_solve(me, lu, first(M), oblong());
    const auto l = of_rows();
    count(kobalt::cholesky(me, l));
    kobalt::cholesky_solve(me, l, oblong());

    const auto qr = oblong();
    const auto tau = pool.vector(k);
    kobalt::qr(me, qr, tau, work);
    kobalt::form_q(me, qr, tau, of_rows(), work);
    kobalt::apply_q(me, Side::left, kobalt::Op::adjoint, qr, tau, oblong(), work);
    count(kobalt::qr_pivoted(me, oblong(), pool.vector(k), first(3), work));
    count(kobalt::lstsq(me, a, b, across(), work));
    count(kobalt::pinv(me, a, across(), work));
    count(kobalt::svd(me, a, of_rows(), pool.vector(k), square(), work));
    count(kobalt::svd_graded(me, a, of_rows(), pool.vector(k), square(), work));
    count(kobalt::svd_values(me, a, pool.vector(k), work));
    count(kobalt::svd_proper(me, s, square(), pool.vector(3), square(), work));
    count(kobalt::polar(me, a, oblong(), square(), work));

    count(kobalt::eigh(me, b, pool.vector(M), of_rows(), work));
    count(kobalt::eigh_values(me, b, pool.vector(M), work));
    count(kobalt::eigh_proper(me, s, pool.vector(3), square(), work));
    count(kobalt::eigh_generalized(me, b, of_rows(), pool.vector(M), of_rows(), work));
    count(kobalt::hermitian_function(me, kobalt::Function::sqrt, b, of_rows(), work));
    count(kobalt::expm(me, s, square(), work));
    count(kobalt::schur(me, b, of_rows(), of_rows(), work));
    count(kobalt::eig_values(me, s, values, work));
    *pool.take() = values(0).real();

    const auto beside = kobalt::vector(numbers.data() + 1, M - 1);
    count(kobalt::tridiagonal_solve(me, beside, kobalt::vector(numbers.data(), M), beside, a,
                                    oblong(), work));
    const auto band = pool.template matrix<4, M>();
    count(kobalt::band_lu(me, kobalt::Band{1, 1}, band, first(M)));
    kobalt::band_lu_solve(me, kobalt::Band{1, 1}, band, first(M), oblong());
    const auto diagonal = pool.template matrix<1, M>();
    count(kobalt::band_cholesky(me, diagonal));
    kobalt::band_cholesky_solve(me, diagonal, oblong());
  }
};

std::vector<double> numbers_after_every_routine(Known known, int m) {
  const EveryRoutine calls{known, m};
  Kokkos::parallel_for("test", 1, calls);
  EXPECT_EQ(support::on_host(calls.failures)(), 0);
  const auto host = support::on_host(calls.numbers);
  return {host.data(), host.data() + host.size()};
}

void expect_same_numbers(int m) {
  const std::vector<double> expected = numbers_after_every_routine(Known::nothing, m);
  for (const auto& found : {numbers_after_every_routine(Known::columns_of_view, m),
                            numbers_after_every_routine(Known::columns_of_mdspan, m),
                            numbers_after_every_routine(Known::rows_of_mdspan, m)}) {
    for (std::size_t t = 0; t < found.size(); ++t)
      ASSERT_NEAR(found[t], expected[t], 1e-12 * (1 + std::abs(expected[t])))
          << "in operand " << t / room;
  }
}

TEST(PartlyStatic, MoreRowsThanColumnsGiveWhatRunTimeExtentsDo) { expect_same_numbers(6); }
TEST(PartlyStatic, FewerRowsThanColumnsGiveWhatRunTimeExtentsDo) { expect_same_numbers(2); }

}  // namespace test
