// One SVD call's operands: the rules for their shapes, and the way from them to an algorithm.
#pragma once

#include "kobalt/algorithm/general_svd.hpp"
#include "kobalt/algorithm/tiny_svd.hpp"
#include "kobalt/core/misfit.hpp"
#include "kobalt/core/operand.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

struct SvdShapes {
  Shape a;
  Shape u;
  int s;
  Shape vh;
  bool wants_u;
  bool wants_vh;

  KOBALT_INLINE Misfit misfit() const {
    const int m = a.rows;
    const int n = a.cols;
    const int k = smaller(m, n);
    if (wants_u && u != Shape{m, k} && u != Shape{m, m}) {
      return {"U", u, "m x min(m, n) or m x m", "A", a};
    }
    if (s != k) return {"S", of_length(s), "min(m, n) long", "A", a};
    if (wants_vh && vh != Shape{k, n} && vh != Shape{n, n}) {
      return {"Vh", vh, "min(m, n) x n or n x n", "A", a};
    }
    return {};
  }
};

/// An SVD turned so that `a` is at least as tall as it is wide.
template <class A, Number T>
struct TallSvd {
  Matrix<A> a;
  SvdFactors<T> out;
};

template <class A, Number T>
KOBALT_INLINE TallSvd<A, T> make_tall(Matrix<A> a, Matrix<T> u, Vector<Real<T>> s, Matrix<T> vh) {
  if (a.rows < a.cols) return {a.transposed(), {vh.transposed(), s, u}};
  return {a, {u, s, vh.transposed()}};
}

template <Scalar T>
KOBALT_INLINE constexpr std::size_t svd_room(Shape a) {
  const Shape tall{larger(a.rows, a.cols), smaller(a.rows, a.cols)};
  return larger(SvdRoom<T>::size(tall), std::size_t{1});
}

/// For extents known only at run time. A lone thread still takes the commonest sizes in registers.
template <Worker W, Scalar T>
KOBALT_FLATTEN Info dynamic_svd(const W& worker, Matrix<const T> a, const SvdRoom<T>& room,
                                const SvdFactors<T>& out, const Stopping& stopping) {
  if constexpr (Lone<W>) {
    if (a.shape() == Shape{2, 2}) return make_info(tiny_svd<2, true>(a, out, stopping));
    if (a.shape() == Shape{3, 3}) return make_info(tiny_svd<3, true>(a, out, stopping));
  }
  return make_info(general_svd(worker, a, room, out, stopping));
}

template <class A, class U, class S, class Vh, class Work>
KOBALT_INLINE constexpr bool svd_types_fit() {
  using T = Value<A>;
  static_assert(Input<A, 2>,
                "kobalt::svd: in a kernel, A must be a rank-2 View or C array of float, double or "
                "Kokkos::complex.");
  if constexpr (Input<A, 2>) {
    constexpr bool vectors = OptionalOutput<U, 2, T> && OptionalOutput<Vh, 2, T>;
    static_assert(vectors,
                  "kobalt::svd: U and Vh must be writable matrices of A's scalar type, or "
                  "kobalt::none.");
    static_assert(Output<S, 1, Real<T>>,
                  "kobalt::svd: S must be a writable vector of A's real type.");
    static_assert(Output<Work, 1, T>,
                  "kobalt::svd: work must be a writable vector of A's scalar type.");
    return vectors && Output<S, 1, Real<T>> && Output<Work, 1, T>;
  } else {
    return false;
  }
}

/// The in-kernel call, between its two barriers. `stop(k)` gives the stopping rule.
template <Worker W, class A, class U, class S, class Vh, class Work, class Stop>
KOBALT_INLINE Info checked_svd(const W& worker, A& a_operand, U& u_operand, S& s_operand,
                               Vh& vh_operand, Work& work, bool valid_options, const Stop& stop) {
  using T = Value<A>;
  constexpr bool in_place = is_overwritten<std::remove_const_t<A>>;
  const auto a = slice(a_operand);
  const auto s = slice(s_operand);
  const Matrix<T> u = optional_slice<T>(u_operand);
  const Matrix<T> vh = optional_slice<T>(vh_operand);
  const SvdShapes shapes{a.shape(), u.shape(), s.size, vh.shape(), !IsNone<U>, !IsNone<Vh>};
  const std::size_t need = in_place ? larger(a.rows, a.cols) : svd_room<T>(a.shape());
  if (!valid_options || shapes.misfit() || !has_room(work, need) || lacks_data(a) ||
      lacks_data(u) || lacks_data(s) || lacks_data(vh)) {
    return {Status::invalid_argument, 0, -1};
  }

  const auto tall = make_tall(a, u, s, vh);
  const Stopping stopping = stop(tall.a.cols);
  constexpr Shape known = Traits<A>::static_shape;
  if constexpr (Lone<W> && known.rows == known.cols && known.rows >= 2 &&
                known.rows <= largest_tiny) {
    constexpr bool vectors = !IsNone<U> || !IsNone<Vh>;
    return make_info(tiny_svd<known.rows, vectors>(tall.a.as_const(), tall.out, stopping));
  } else {
    Arena<T> spare = arena(work);
    SvdRoom<T> room;
    if constexpr (in_place) {
      room = {tall.a, spare.vector(tall.a.cols), {}, {}};
    } else {
      room = SvdRoom<T>::take(spare, tall.a.shape());
    }
    return dynamic_svd(worker, tall.a.as_const(), room, tall.out, stopping);
  }
}

template <Worker W, class A, class U, class S, class Vh, class Work, class Stop>
KOBALT_INLINE Info svd_in_kernel(const W& worker, A&& a, U&& u, S&& s, Vh&& vh, Work&& work,
                                 bool valid_options, const Stop& stop) {
  Info info{};
  if constexpr (svd_types_fit<A, U, S, Vh, Work>()) {
    worker.sync();
    info = checked_svd(worker, a, u, s, vh, work, valid_options, stop);
    worker.sync();
  }
  return info;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
