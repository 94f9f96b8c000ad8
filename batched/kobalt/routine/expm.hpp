// X = exp(A).
#pragma once

#include "kobalt/algorithm/exponential.hpp"
#include "kobalt/call/unstaged.hpp"
#include "kobalt/kernel/lane_product.hpp"

namespace kobalt::impl {
inline namespace KOBALT_ABI {

template <KernelScalar T>
struct ExpmQuery {
  KOBALT_FUNCTION constexpr std::size_t operator()(Shape a) const {
    return larger(exponential_size<T>(tall(a).rows), std::size_t{1});
  }
};

template <class T>
struct ExpmInRegisters : InRegisters<T, 0, RealNumber<T> ? 3 : 2, 14> {
  static constexpr int cpu = side_within<T>(128);
  static constexpr int gpu = side_within<T>(128);

  template <int N, class R, class X, class E>
  KOBALT_INLINE static Outcome<E> run(const R& routine, const X& x, Work<E> /*work*/) {
    E room[exponential_size<E>(N)];
    return routine.general(Unrolled<N>{}, x, Work<E>{Arena<E>(&room[0])});
  }
};

/// Seven matrices of packs soon leave the nearest cache.
struct ExpmAlongColumns : AlongColumns {
  static constexpr int beyond = 23;
};

}  // namespace KOBALT_ABI

template <KernelScalar T>
struct Expm : Routine {
  using Value = T;
  static constexpr const char* name = "kobalt::expm";
  static constexpr bool differentiable = true;

  template <template <class> class Of, class X = T>
  struct Operands {
    Of<const X> a;
    Of<X> x;
  };

  template <class F, class... X>
  KOBALT_INLINE static void each(const F& f, X&... x) {
    f(input("A"), x.a...);
    f(output("X"), x.x...);
  }

  template <class X>
  KOBALT_INLINE static constexpr Misfit misfit(const X& x) {
    return like_square_misfit("X", shape_of(x.x), shape_of(x.a));
  }
  template <class X>
  KOBALT_INLINE static constexpr std::size_t workspace(const X& x, Ownership /*of_a*/) {
    return ExpmQuery<T>{}(shape_of(x.a));
  }
  /// Past a group of lanes, a warp for each 16 x 16 tile of a product.
  template <class X>
  KOBALT_INLINE static std::int64_t breadth(const X& x) {
    const std::int64_t tiles = (x.a.rows + 15) / 16;
    return tiles > 1 ? 32 * tiles * tiles : x.a.rows;
  }

  template <Worker W, Number X>
  KOBALT_INLINE static Outcome<X> general(const W& worker, const Operands<Matrix, X>& x,
                                          Work<X> work) {
    // The exponential of the transpose is the transpose of the exponential.
    constexpr bool turned = ColumnOriented<W>;
    return Exponential<W, X>(worker, x.a.rows, work.arena)
        .run(turned ? x.a.transposed() : x.a, turned ? x.x.transposed() : x.x);
  }

  using Kernels =
      List<ExpmInRegisters<T>, ExpmAlongColumns, Unstaged<Fit<8, 8, 4>, Fit<16, 16, 16>>>;
};

}  // namespace kobalt::impl
