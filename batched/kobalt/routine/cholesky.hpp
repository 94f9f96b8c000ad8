// A = L L^H in place.
#pragma once

#include "kobalt/algorithm/cholesky.hpp"
#include "kobalt/call/kernels.hpp"
#include "kobalt/kernel/tile_cholesky.hpp"

namespace kobalt::impl {
inline namespace KOBALT_ABI {

struct CholeskyOnTile : OnLanes {
  template <class T>
  using BatchFits = List<Fit<48, 48, 32, 1024>, Fit<64, 64, 32, 1024>>;
  static constexpr int batch_from = 32;
  template <class T, class F>
  static constexpr int batch_blocks() {
    const std::size_t bytes = sizeof(T) * F::rows * F::cols / F::width;
    return bytes > 576 ? 2 : (bytes > 256 ? 3 : (bytes > 128 ? 5 : 8));
  }

  template <Scalar T, class F>
  KOBALT_INLINE static constexpr bool holds() {
    return Tiling<T, F>::cols > 0;
  }
  template <class F, Lanes G, class R, class X, Scalar T>
  KOBALT_LANE static Report run(const G& group, const R& /*routine*/, const X& x,
                                Work<T> /*work*/) {
    return tile_cholesky<Tiling<T, F>>(group.in_step(x.a.shape()), x.a);
  }
};

}  // namespace KOBALT_ABI

template <KernelScalar T>
struct Cholesky : Routine {
  using Value = T;
  static constexpr bool lower_only = true;
  static constexpr const char* name = "kobalt::cholesky";
  static constexpr bool differentiable = true;

  template <template <class> class Of, class X = T>
  struct Operands {
    Of<X> a;
  };

  template <class F, class... X>
  KOBALT_INLINE static void each(const F& f, X&... x) {
    f(in_place("A").lower(), x.a...);
  }

  template <class X>
  KOBALT_INLINE static constexpr Misfit misfit(const X& x) {
    return square_misfit("A", shape_of(x.a));
  }

  template <Worker W, Number X>
  KOBALT_INLINE static Outcome<X> general(const W& worker, const Operands<Matrix, X>& x,
                                          Work<X> /*work*/) {
    return cholesky_factor(worker, x.a);
  }

  using Kernels = List<InRegisters<T, RealNumber<T> ? 4 : 2, RealNumber<T> ? 6 : 4>,
                       OnContiguousRows<CholeskyOnTile, 6, Fit<8, 8, 8>, Fit<12, 12, 8>,
                                        Fit<16, 16, 16>, Fit<24, 24, 16, 288>, Fit<32, 32, 32>>,
                       StagedRows, CholeskyOnTile, General>;
};

}  // namespace kobalt::impl
