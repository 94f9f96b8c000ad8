// The LU, SolveLU, Trsm and Trsv functors. This LU does not pivot, and `Uplo` is that of A as it is
// stored.
#pragma once

#include "kobalt/functor/forms.hpp"
#include "kobalt/routine/lu.hpp"
#include "kobalt/trsm.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

struct UnpivotedLuOnTile : LuOnTile {
  template <class F, Lanes G, class R, class X, Scalar T>
  KOBALT_LANE static Report run(const G& group, const R& routine, const X& x, Work<T> /*work*/) {
    return TileLu<T, G, LuTiling<T, F>, false>(group.in_step(x.a.shape()), x.a.rows, routine.nudge)
        .factor(x.a, {});
  }
};

template <Scalar T>
struct UnpivotedLu : Lu<T> {
  Real<T> nudge;

  template <Worker W, class X>
  KOBALT_INLINE Report general(const W& worker, const X& x, Work<T> /*work*/) const {
    return unpivoted_lu(worker, x.a, nudge);
  }

  using Kernels = List<EliminationInRegisters<T>, UnpivotedLuOnTile, General>;
};

struct LuFunctor {
  template <Worker W, class A, class Tiny = int>
  KOBALT_INLINE static int run(const W& worker, const A& given, const Tiny& tiny = 0) {
    using T = Value<const A>;
    const Matrix<T> a = columns_of(given);
    require_data("kobalt's LU functor", "A", a);
    const UnpivotedLu<T> routine{{}, magnitude(static_cast<Real<T>>(tiny))};
    worker.sync();
    const Info info = make_info(run_routine<KnownOf<A>>(worker, routine, {a, {}}, Work<T>{}));
    worker.sync();
    return static_cast<int>(info.status);
  }
};

template <class ArgTrans>
struct SolveLuFunctor {
  template <Worker W, class A, class B>
  KOBALT_INLINE static int run(const W& worker, const A& a, const B& b) {
    using T = Value<const B>;
    auto routine = Substitute<T>::for_lu("kobalt's SolveLU functor", "A", false);
    if constexpr (is_transposed<ArgTrans>()) {
      [[maybe_unused]] constexpr bool conjugated =
          std::same_as<ArgTrans, KokkosBatched::Trans::ConjTranspose>;
      routine.plan = {{true, false, true, conjugated}, {false, true, true, conjugated}, true};
    }
    call_on_slices<KnownSystem<A, B>>(worker, routine,
                                      {columns_of(a).as_const(), {}, columns_of(b)});
    return 0;
  }
};

template <class ArgSide, class ArgUplo, class ArgTrans, class ArgDiag>
struct TrsmFunctor {
  template <Worker W, class Alpha, class A, class B>
  KOBALT_INLINE static int run(const W& worker, const Alpha& alpha, const A& a, const B& b) {
    namespace tags = KokkosBatched;
    constexpr bool left = is_first<ArgSide, tags::Side::Left, tags::Side::Right>();
    constexpr bool lower =
        is_first<ArgUplo, tags::Uplo::Lower, tags::Uplo::Upper>() != is_transposed<ArgTrans>();
    constexpr bool unit = is_first<ArgDiag, tags::Diag::Unit, tags::Diag::NonUnit>();
    trsm(worker, left ? Side::left : Side::right, lower ? Triangle::lower : Triangle::upper,
         unit ? Diagonal::unit : Diagonal::non_unit, alpha, as_tagged<ArgTrans>(a), b);
    return 0;
  }
};

template <class ArgUplo, class ArgTrans, class ArgDiag>
using TrsvFunctor = TrsmFunctor<KokkosBatched::Side::Left, ArgUplo, ArgTrans, ArgDiag>;

}  // namespace kobalt::impl::inline KOBALT_ABI

namespace kobalt {

template <class Algo>
struct SerialLU : impl::SerialForm<impl::LuFunctor> {};
template <class Member, class Algo>
struct TeamLU : impl::TeamForm<Member, impl::LuFunctor> {};
template <class Member, class Algo>
struct TeamVectorLU : impl::TeamVectorForm<Member, impl::LuFunctor> {};

template <class ArgTrans, class Algo>
struct SerialSolveLU : impl::SerialForm<impl::SolveLuFunctor<ArgTrans>> {};
template <class Member, class ArgTrans, class Algo>
struct TeamSolveLU : impl::TeamForm<Member, impl::SolveLuFunctor<ArgTrans>> {};
template <class Member, class ArgTrans, class Algo>
struct TeamVectorSolveLU : impl::TeamVectorForm<Member, impl::SolveLuFunctor<ArgTrans>> {};

template <class ArgSide, class ArgUplo, class ArgTrans, class ArgDiag, class Algo>
struct SerialTrsm : impl::SerialForm<impl::TrsmFunctor<ArgSide, ArgUplo, ArgTrans, ArgDiag>> {};
template <class Member, class ArgSide, class ArgUplo, class ArgTrans, class ArgDiag, class Algo>
struct TeamTrsm : impl::TeamForm<Member, impl::TrsmFunctor<ArgSide, ArgUplo, ArgTrans, ArgDiag>> {};
template <class Member, class ArgSide, class ArgUplo, class ArgTrans, class ArgDiag, class Algo>
struct TeamVectorTrsm
    : impl::TeamVectorForm<Member, impl::TrsmFunctor<ArgSide, ArgUplo, ArgTrans, ArgDiag>> {};

template <class ArgUplo, class ArgTrans, class ArgDiag, class Algo>
struct SerialTrsv : impl::SerialForm<impl::TrsvFunctor<ArgUplo, ArgTrans, ArgDiag>> {};
template <class Member, class ArgUplo, class ArgTrans, class ArgDiag, class Algo>
struct TeamTrsv : impl::TeamForm<Member, impl::TrsvFunctor<ArgUplo, ArgTrans, ArgDiag>> {};
template <class Member, class ArgUplo, class ArgTrans, class ArgDiag, class Algo>
struct TeamVectorTrsv
    : impl::TeamVectorForm<Member, impl::TrsvFunctor<ArgUplo, ArgTrans, ArgDiag>> {};

}  // namespace kobalt
