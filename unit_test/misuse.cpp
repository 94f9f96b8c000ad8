// Calls that must not compile. ctest builds this file once, and looks for each plain sentence.
#include <kobalt/kobalt.hpp>

struct Marked {};
template <>
struct kobalt::NumberTraits<Marked> : RealNumberTraits<Marked, double> {};

/// nvcc would stop at an error outside a template, before it met the others.
template <class Mask>
void call_where(const Mask& mask) {
  kobalt::where(Kokkos::DefaultExecutionSpace{}, mask);
}

void misuse() {
  using Kokkos::View;
  const Kokkos::DefaultExecutionSpace space;
  const View<kobalt::Info*> info;
  kobalt::svd_values(space, View<double**>(), View<double**>(), info);
  kobalt::svd_values(space, View<double***>(), View<float**>(), info);
  int whole[2][2];
  double values[2];
  static_cast<void>(kobalt::svd_values(kobalt::ThisThread{}, whole, values, values));
  Marked dual[2][2];
  Marked lengths[8];
  static_cast<void>(kobalt::svd_values(kobalt::ThisThread{}, dual, lengths, lengths));
  const View<double***> cube;
  const View<float***> other;
  kobalt::qr(space, cube, View<float**>());
  kobalt::lu(space, cube, View<float**>(), info);
  kobalt::solve(space, cube, other, cube, info);
  kobalt::lstsq(space, cube, cube, other, info);
  kobalt::cholesky(space, View<const double***>(), info);
  kobalt::eigh_values(space, cube, View<float**>(), info);
  kobalt::pinv(space, cube, other, info);
  kobalt::polar(space, cube, cube, other, info);
  double square[2][2];
  double larger[3][3];
  static_cast<void>(kobalt::inverse(kobalt::ThisThread{}, square, larger));

  const kobalt::ThisThread me;
  double oblong[2][3];
  int pivots[3];
  kobalt::gemm(me, 1, square, larger, 0, oblong);
  kobalt::cholesky_solve(me, larger, oblong);
  kobalt::lu_solve(me, square, pivots, values);
  kobalt::trsm(me, kobalt::Side::left, kobalt::Triangle::lower, kobalt::Diagonal::unit, 1, larger,
               square);
  kobalt::band_cholesky_solve(me, oblong, values);
  static_cast<void>(kobalt::cholesky(me, oblong));
  static_cast<void>(kobalt::lu(me, oblong, pivots));
  static_cast<void>(kobalt::band_lu(me, {0, 0}, square, pivots));
  static_cast<void>(kobalt::polar(kobalt::ThisThread{}, View<double**>(), square, square));
  kobalt::inverse(space, View<double****>(), View<double****>(), info);
  call_where(View<double*>());
  kobalt::svd_proper(space, View<Kokkos::complex<double>***>(), kobalt::none, View<double**>(),
                     kobalt::none, info);
}
