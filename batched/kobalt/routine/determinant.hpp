// d = det A.
#pragma once

#include "kobalt/call/kernels.hpp"
#include "kobalt/routine/solve.hpp"

namespace kobalt::impl {

template <KernelScalar T>
struct Determinant : Routine {
  using Value = T;
  static constexpr const char* name = "kobalt::determinant";

  template <template <class> class Of, class X = T>
  struct Operands {
    Of<const X> a;
    Of<X> d;  ///< in a user's kernel, each lane's own
  };

  template <class F, class... X>
  KOBALT_INLINE static void each(const F& f, X&... x) {
    f(input("A"), x.a...);
    f(output<Form::number>("d"), x.d...);
  }

  template <class X>
  KOBALT_INLINE static Misfit misfit(const X& x) {
    return square_misfit("A", shape_of(x.a));
  }
  template <class X>
  KOBALT_INLINE static std::size_t workspace(const X& x, Ownership of_a) {
    return of_a == Ownership::borrowed ? SquareQuery<T>{}(shape_of(x.a)) : 0;
  }

  template <Worker W, Number X>
  KOBALT_INLINE static Outcome<X> general(const W& worker, const Operands<Matrix, X>& x,
                                          Work<X> work) {
    X d;
    const Outcome<X> outcome = find_determinant(worker, work.copy_of(worker, x.a), d);
    const auto store = [&] { x.d(0, 0) = d; };
    work.of_a == Ownership::staged ? worker.once(store) : store();
    return outcome;
  }
  KOBALT_INLINE static int sides(const Operands<Matrix>& /*x*/) { return 0; }
  template <class Tile>
  KOBALT_LANE static Report on_tile(Tile& tile, const Operands<Matrix>& x, Matrix<T> lu) {
    return tile.determinant(x.a, lu, x.d(0, 0));
  }

  using Kernels = List<InRegisters<T, 3, 3>, StagedRows, SystemOnTile<false>, General>;
};

}  // namespace kobalt::impl
