// The batch level's LU, substitution and Cholesky in lanes, emulated on the host at widths up
// to 64.
#if !defined(__CUDACC__) && !defined(__HIPCC__)
#include "harness/cases.hpp"
#include "harness/emulated_lanes.hpp"
#include "harness/verdict.hpp"
#include "kobalt/kernel/staged_cholesky.hpp"
#include "kobalt/kernel/staged_lu.hpp"
#include "support/lapack.hpp"

namespace test {
namespace {

namespace impl = kobalt::impl;
using T = Kokkos::complex<double>;

impl::Matrix<T> slice_of(Dense& a, std::vector<T>& memory) {
  memory.assign(a.entries.begin(), a.entries.end());
  return {memory.data(), a.rows, a.cols, a.cols, 1};
}

template <int Width, int Own>
void expect_solved_in_lanes(int n) {
  using Group = EmulatedLanes<Width>;
  Matrices all = random_matrices(ScalarKind::complex128, n, n, 2, n);
  for (int i = 0; i < n; ++i) all[1](i, 0) = 1 + (i + 1) % 4 * 0x1p-40;
  for (Dense& a : all) {
    Dense b = support::product(a, Dense(n, 1, 1));
    std::array<std::vector<T>, 3> memory;
    Dense gram = support::product(a, adjoint(a));
    const auto l = slice_of(gram, memory[2]);
    const auto lu = slice_of(a, memory[0]);
    const auto x = slice_of(b, memory[1]);
    std::vector<int> pivots(n);
    impl::PivotRow<T, Width * Own> passed{};
    bool regular = true;
    emulate_lanes(Width, [&] {
      const Group group;
      if (!impl::StagedLu<T, Group, Own>(group, passed, lu, x, {pivots.data(), n}, false)
               .template run<false>({})
               .regular)
        regular = false;
      substitute(impl::RowWorker<Group, Width * Own>{}, lu.as_const(), {false}, x);
      if (!factor_columns(impl::RowWorker<Group, Width * Own>{}, l)) regular = false;
    });

    const auto read = [&](const auto& numbers, int cols) {
      Dense result(n, cols);
      std::ranges::transform(numbers, result.entries.begin(),
                             [](const T& z) { return Complex(z.real(), z.imag()); });
      return result;
    };
    const auto [factors, places] = support::lapack_lu(a);
    const Dense root = lower_triangle(read(memory[2], n));
    const Wide d = support::bounds_for(a, ScalarKind::complex128).d;
    EXPECT_TRUE(Verdict()
                    .holds(regular, "a pivot was refused")
                    .near("pivots", read(pivots, 1), places, 0)
                    .near("LU", read(memory[0], n), factors, 1e-11)
                    .product("A x", b, a, read(memory[1], 1), d * std::sqrt(n))
                    .product("L L^H", gram, root, adjoint(root), d * frobenius_norm(a))
                    .result())
        << n << " rows on " << Width << " lanes";
  }
}

TEST(SolverLanes, AreLapacksAtEveryWidth) {
  for (const int n : {1, 5, 8}) expect_solved_in_lanes<2, 4>(n);
  for (const int n : {9, 12}) expect_solved_in_lanes<4, 3>(n);
  expect_solved_in_lanes<64, 1>(37);
}

}  // namespace
}  // namespace test
#endif
