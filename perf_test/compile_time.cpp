// What one batch call, or four on a 3 x 3 in a kernel, add to the time to compile a file that
// includes Kokkos.
#include <Kokkos_Core.hpp>

#ifdef CALLS_SVD
#include <kobalt/svd.hpp>

using Matrices = Kokkos::View<double***>;

void factor(const Matrices& a, const Matrices& u, const Kokkos::View<double**>& s,
            const Matrices& vh, const Kokkos::View<kobalt::Info*>& info) {
  kobalt::svd(Kokkos::DefaultExecutionSpace{}, a, u, s, vh, info);
}
#endif

#if defined(CALLS_TINY) || defined(TINY_BY_HAND)
#ifdef CALLS_TINY
#include <kobalt/kobalt.hpp>
#else
#include "by_hand.hpp"
#endif

void update(const Kokkos::View<double* [3][3]>& all) {
  Kokkos::parallel_for(
      "update", all.extent(0), KOKKOS_LAMBDA(int b) {
        const auto f = Kokkos::subview(all, b, Kokkos::ALL, Kokkos::ALL);
        double volume = 0;
#ifdef CALLS_TINY
        const kobalt::ThisThread thread;
        double x[3][3];
        double r[3][3];
        double p[3][3];
        if (kobalt::inverse(thread, f, x).status != kobalt::Status::success ||
            kobalt::determinant(thread, f, volume).status != kobalt::Status::success ||
            kobalt::polar(thread, f, r, p).status != kobalt::Status::success)
          return;
        kobalt::gemm(thread, 1, r, x, 0, f);
        f(0, 0) += volume * p[0][0];
#else
        namespace own = perf::by_hand;
        own::Local<3> x;
        own::Local<3> r;
        own::Local<3> p;
        volume = own::adjugate<3>(f, x);
        own::inverse<3>(f, x);
        own::polar<3>(f, r, p);
        own::multiply(3, r, x, f);
        f(0, 0) += volume * p(0, 0);
#endif
      });
}
#endif
