// A = L L^H in place.
#pragma once

#include "kobalt/algorithm/cholesky.hpp"
#include "kobalt/call/kernels.hpp"
#include "kobalt/kernel/tile_cholesky.hpp"

namespace kobalt::impl {
inline namespace KOBALT_ABI {

struct CholeskyOnTile : OnLanes {
  /// The upper triangle takes no registers, so the batch level's groups are narrow.
  template <class T, int N, int Width>
  using Square = Fit<N, N, (sizeof(T) > 8 && Width < 32 ? 2 * Width : Width), (N > 32 ? 256 : 512)>;
  template <class T>
  using BatchFits =
      List<Square<T, 8, 4>, Square<T, 12, 4>, Square<T, 16, 8>, Square<T, 20, 8>, Square<T, 24, 16>,
           Square<T, 32, 32>, Square<T, 48, 32>, Square<T, 64, 32>>;

  template <Scalar T, class F>
  KOBALT_INLINE static constexpr bool holds() {
    return Tiling<T, F>::cols > 0;
  }
  template <class F, Lanes G, class R, class X, Scalar T>
  KOBALT_LANE static Report run(const G& group, const R& /*routine*/, const X& x,
                                Work<T> /*work*/) {
    return tile_cholesky<Tiling<T, F>>(group, x.a);
  }
};

}  // namespace KOBALT_ABI

template <KernelScalar T>
struct Cholesky : Routine {
  using Value = T;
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
  KOBALT_INLINE static Misfit misfit(const X& x) {
    return square_misfit("A", shape_of(x.a));
  }

  template <Worker W, Number X>
  KOBALT_INLINE static Outcome<X> general(const W& worker, const Operands<Matrix, X>& x,
                                          Work<X> /*work*/) {
    return cholesky_factor(worker, x.a);
  }

  using Kernels =
      List<InRegisters<T, RealNumber<T> ? 4 : 2, RealNumber<T> ? 6 : 4>, CholeskyOnTile, General>;
};

}  // namespace kobalt::impl
