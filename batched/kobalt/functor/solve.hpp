// The functors for square systems: LU, SolveLU and InverseLU, which do not pivot; Getrf and Getrs,
// which do; and Gesv.
#pragma once

#include "kobalt/functor/triangular.hpp"
#include "kobalt/routine/lu.hpp"
#include "kobalt/solve.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

struct UnpivotedLuOnTile {
  template <class B, Lanes G, class R, class X, Scalar T>
  KOBALT_LANE static Result<> run(const G& group, const R& routine, const X& x, Work<T> /*work*/) {
    TileLu<T, G, LuTiling<T, B>, false> tile(group.in_step(x.a.shape()), x.a.rows, routine.nudge);
    return direct_result<T>(true, tile.factor(x.a, {}).succeeded, Status::singular);
  }
};

/// As upstream's, it does not look for NaN and Inf.
template <KernelScalar T>
struct UnpivotedLu : Lu<T> {
  static constexpr bool spreads_packs = true;
  Float<T> nudge;

  template <class X>
  KOBALT_INLINE static constexpr ShapeError shape_error(const X& /*x*/) {
    return {};
  }

  template <Worker W, class X>
  KOBALT_INLINE Result<T> general(const W& worker, const X& x, Work<T> /*work*/) const {
    return direct_result<T>(Mask<T>(true), unpivoted_lu(worker, x.a, nudge), Status::singular);
  }

  using OnLanes = UnpivotedLuOnTile;

  KOBALT_INLINE static constexpr void choose(Chooser& c) {
    const NumberKind& number = c.site.number;
    if (!c.site.on_gpu && !number.is_custom && !number.is_complex)
      consider_registers(c, {.common_from = 2, .common_to = 4});
    Lu<T>::choose(c);
  }
};

/// Upstream's blocked LU ignores `tiny`.
template <class Algo, class Mode, class... Member>
struct LuFunctor {
  static constexpr bool nudges = !std::same_as<Algo, tags::Algo::LU::Blocked>;
  static constexpr int zero_pivot = 3;

  template <class A, class Tiny = int>
  KOBALT_INLINE static int invoke(const Member&... member, const A& given, Tiny tiny = 0) {
    using T = Entry<A>;
    const auto worker = worker_of<Mode>(member...);
    Trimmer trim{"LU"};
    const Matrix<T> a = trim.whole("A", given);
    if (!trim.fits) return refused;
    const UnpivotedLu<T> routine{{}, nudges ? magnitude(static_cast<Float<T>>(tiny)) : 0};
    const Report<T> info = alone_if_one(worker, [&](const auto& who) KOBALT_BODY {
      return call_trimmed<KnownOf<A>>(who, routine, NoWork{}, a, Matrix<Place<T, int>>{});
    });
    return all_succeeded(info) ? 0 : zero_pivot;
  }
};

template <class Trans, class T, class I = int>
KOBALT_INLINE Substitute<T, I> two_substitutions(bool pivoted) {
  return Substitute<T, I>::for_lu("kobalt's SolveLU functor", "A", pivoted, is_transposed<Trans>(),
                                  conjugates<Trans>);
}

template <class Trans, class Mode, class... Member>
struct SolveLuFunctor {
  template <class A, class B>
  KOBALT_INLINE static int invoke(const Member&... member, const A& a, const B& b) {
    Trimmer trim{"SolveLU"};
    const auto x = trim.whole("B", b);
    const auto lu = trim.matrix("A", a, {x.rows, x.rows});
    return substitute_trimmed<static_shape_of<const B>.rows, B>(
        trim, worker_of<Mode>(member...), two_substitutions<Trans, Entry<B>>(false), lu, x);
  }
};

template <class Mode, class... Member>
struct InverseLuFunctor {
  template <class A, class Work>
  KOBALT_INLINE static int invoke(const Member&... member, const A& given, const Work& w) {
    const auto worker = worker_of<Mode>(member...);
    const int n = columns_of(given).rows;
    Trimmer trim{"InverseLU"};
    const auto a = trim.matrix("A", given, {n, n});
    const auto lu = trim.room("w", w, {n, n});
    if (!trim.fits) return refused;
    between_barriers(worker, [&]() KOBALT_BODY { copy_matrix(worker, a.as_const(), lu); });
    set_identity(worker, a);
    return substitute_trimmed<static_shape_of<const A>.rows, A>(
        trim, worker, two_substitutions<tags::Trans::NoTranspose, Entry<A>>(false), lu, a);
  }
};

template <Scalar T, std::integral I>
struct UncheckedLu : Lu<T, I> {
  template <Worker W, class X>
  KOBALT_INLINE static Result<> general(const W& worker, const X& x, Work<T> /*work*/) {
    const bool regular = eliminate(worker, x.a, Matrix<T>{}, x.pivots.col(0)).regular;
    return direct_result<T>(true, regular, Status::singular);
  }
};

template <class Mode, class... Member>
struct GetrfFunctor {
  template <class A, class Pivots>
  KOBALT_FLATTEN static int invoke(const Member&... member, const A& given, const Pivots& piv) {
    const auto worker = worker_of<Mode>(member...);
    Trimmer trim{"Getrf"};
    const auto a = trim.whole("A", given);
    const auto pivots = trim.vector("piv", piv, smaller(a.rows, a.cols));
    if (!trim.fits) return refused;
    const Info info = call_trimmed<KnownOf<A>>(worker, UncheckedLu<Entry<A>, Entry<Pivots>>{},
                                               NoWork{}, a, as_column(pivots));
    return info_of(worker, a.diagonal(), info.status != Status::success);
  }
};

template <class Trans, class Mode, class... Member>
struct GetrsFunctor {
  template <class A, class Pivots, class B>
  KOBALT_INLINE static int invoke(const Member&... member, const A& a, const Pivots& piv,
                                  const B& b) {
    const int n = columns_of(a).cols;
    Trimmer trim{"Getrs"};
    const auto lu = trim.matrix("A", a, {n, n});
    const auto pivots = trim.vector("piv", piv, n);
    const auto x = trim.sides("b", b, n);
    return substitute_trimmed<static_shape_of<const A>.cols, B>(
        trim, worker_of<Mode>(member...), two_substitutions<Trans, Entry<B>, Entry<Pivots>>(true),
        lu, x, pivots);
  }
};

/// `StaticPivoting` is `kobalt::solve`. A is destroyed, as upstream's is, so neither `tmp` nor any
/// scratch is used.
template <class Algo, class Mode, class... Member>
struct GesvFunctor {
  template <class A, class X, class Y, class... Unused>
  KOBALT_INLINE static int invoke(const Member&... member, const A& given, const X& solution,
                                  const Y& side, const Unused&... /*tmp*/) {
    using T = Entry<A>;
    constexpr int known = static_shape_of<const A>.rows;
    const auto worker = worker_of<Mode>(member...);
    const int n = columns_of(given).rows;
    Trimmer trim{"Gesv"};
    const Matrix<T> a = trim.matrix("A", given, {n, n});
    const Matrix<T> x = trim.matrix("x", solution, {n, 1});
    const auto y = trim.matrix("y", side, {n, 1}).as_const();
    if (!trim.fits) return refused;
    const Sliced<T, 2, known, known> square{a};
    if constexpr (is_first<Algo, tags::Gesv::NoPivoting, tags::Gesv::StaticPivoting>()) {
      const int code =
          LuFunctor<tags::Algo::LU::Blocked, Mode, Member...>::invoke(member..., square);
      copy_matrix(worker, y, x);
      SolveLuFunctor<tags::Trans::NoTranspose, Mode, Member...>::invoke(member..., square,
                                                                        Sliced<T, 1, known>{x});
      return code == 0 ? 0 : 1;
    } else if constexpr (SharesBarriers<std::remove_const_t<decltype(worker)>>) {
      between_barriers(worker, [&]() KOBALT_BODY { copy_matrix(worker, y, x); });
      return solve_in_step(worker, a, x) ? 0 : 1;
    } else {
      const Info info =
          kobalt::solve(worker, kobalt::overwrite(square), Sliced<const T, 1, known>{y},
                        Sliced<T, 1, known>{x}, Sliced<T, 1>{{nullptr, 0, 1}});
      return info.status == Status::success ? 0 : 1;
    }
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI

namespace kobalt {

KOBALT_FORMS(LU, (class Algo), LuFunctor, Algo)
template <class Member, class Mode, class Algo>
struct LU : impl::LuFunctor<Algo, Mode, Member> {};

KOBALT_FORMS(SolveLU, (class Trans, class Algo), SolveLuFunctor, Trans)
template <class Member, class Trans, class Mode, class Algo>
struct SolveLU : impl::SolveLuFunctor<Trans, Mode, Member> {};

KOBALT_FORMS(InverseLU, (class Algo), InverseLuFunctor)
KOBALT_FORMS(Getrf, (class Algo), GetrfFunctor)
KOBALT_FORMS(Getrs, (class Trans, class Algo), GetrsFunctor, Trans)

using KokkosBatched::Gesv;
KOBALT_FORMS(Gesv, (class Algo), GesvFunctor, Algo)

}  // namespace kobalt
