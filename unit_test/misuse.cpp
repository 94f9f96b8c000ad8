// Calls that must not compile. ctest builds this file once, and looks for each plain sentence.
#include <kobalt/kobalt.hpp>

void misuse() {
  using Kokkos::View;
  const Kokkos::DefaultExecutionSpace space;
  const View<kobalt::Info*> info;
  kobalt::svd_values(space, View<double**>(), View<double**>(), info);
  kobalt::svd_values(space, View<double***>(), View<float**>(), info);
  int whole[2][2];
  double values[2];
  static_cast<void>(kobalt::svd_values(kobalt::ThisThread{}, whole, values, values));
}
