// `Vector<SIMD<T>, N>` as the functors' scalar. Each lane must come out as a plain matrix does. It
// is compiled with the real library's Vector, and with that of `kobalt::drop_in`.
#pragma once

#include <kobalt/kokkos_kernels.hpp>

#include "functors/in_team.hpp"

namespace test::functors {

/// Ifpack2's steps, on the matrices of one batch index.
template <class Mode, class View>
struct BlockSteps {
  View all;

  KOKKOS_FUNCTION void operator()(const Member& member) const {
    namespace tags = KokkosBatched;
    using No = tags::Trans::NoTranspose;
    using Adjoint = tags::Trans::ConjTranspose;
    using Algo = tags::Algo::Level3::Unblocked;
    const auto at = [&](int which) {
      return Kokkos::subview(all, which, Kokkos::ALL, Kokkos::ALL);
    };
    const auto row = [&](int i) { return Kokkos::subview(all, 4, i, Kokkos::ALL); };
    kobalt::TeamAddRadial<Member>::invoke(member, 3.0, at(0));
    kobalt::LU<Member, Mode, Algo>::invoke(member, at(0), 0.25);
    kobalt::Copy<Member, Adjoint, Mode>::invoke(member, at(0), at(3));
    kobalt::SetIdentity<Member, Mode>::invoke(member, at(2));
    kobalt::Trsm<Member, tags::Side::Right, tags::Uplo::Upper, No, tags::Diag::NonUnit, Mode,
                 Algo>::invoke(member, 2.0, at(0), at(1));
    kobalt::Gemm<Member, Adjoint, No, Mode, Algo>::invoke(member, -1.0, at(1), at(3), 1.0, at(2));
    kobalt::Trsv<Member, tags::Uplo::Lower, Adjoint, tags::Diag::Unit, Mode, Algo>::invoke(
        member, 1.0, at(0), row(0));
    kobalt::Gemv<Member, No, Mode, Algo>::invoke(member, -1.0, at(2), row(0), 1.0, row(1));
  }
};

template <class T, int N, class Mode>
void expect_lanes_as_plain_matrices() {
  using V = KokkosBatched::Vector<KokkosBatched::SIMD<T>, N>;
  static_assert(sizeof(V) == N * sizeof(T));
  constexpr int n = 5;
  const Kokkos::View<V***, Kokkos::LayoutRight> wide("wide", 5, n, n);
  const Kokkos::View<T****, Kokkos::LayoutRight> lanes(reinterpret_cast<T*>(wide.data()), 5, n, n,
                                                       N);
  const Kokkos::View<T****, Kokkos::LayoutRight> plain("plain", 5, n, n, N);
  const auto given = Kokkos::create_mirror(plain);
  for (std::size_t t = 0; t < given.size(); ++t) {
    const auto x = static_cast<double>(t * t);
    given.data()[t] = support::narrow<T>({std::sin(x), std::cos(x)});
  }
  given(0, 1, 1, 0) = support::narrow<T>(NAN);  // It must stay in its lane.
  Kokkos::deep_copy(plain, given);
  Kokkos::deep_copy(lanes, given);
  const Policy one_thread(1, 1);
  const auto run = [&]<class View>(const View& all) {
    const BlockSteps<Mode, View> steps{all};
    std::is_same_v<Mode, KokkosBatched::Mode::Serial> ? Kokkos::parallel_for(one_thread, steps)
                                                      : in_team(steps);
  };
  run(wide);
  for (int l = 1; l < N; ++l) run(Kokkos::subview(plain, Kokkos::ALL, Kokkos::ALL, Kokkos::ALL, l));
  const auto found = support::on_host(lanes);
  const auto expected = support::on_host(plain);
  for (std::size_t t = 0; t < found.size(); ++t) {
    if (t % N == 0) continue;
    ASSERT_LE(std::abs(support::widen(found.data()[t]) - support::widen(expected.data()[t])),
              1e3 * kobalt::impl::epsilon<T>)
        << t;
  }
}

}  // namespace test::functors
