// The operands of the QR routines: the rules for their shapes, and the in-kernel calls.
#pragma once

#include "kobalt/algorithm/pivoted_qr.hpp"
#include "kobalt/algorithm/qr.hpp"
#include "kobalt/core/in_kernel.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

KOBALT_INLINE Misfit tau_misfit(const char* name, Shape a, int tau) {
  return steps_misfit("tau", tau, name, a);
}

KOBALT_INLINE Misfit pivoted_misfit(Shape a, int tau, int columns) {
  if (columns != a.cols) return {"columns", of_length(columns), "n long", "A", a};
  return tau_misfit("A", a, tau);
}

/// `c` is Q or C as the caller passed it.
KOBALT_INLINE Misfit q_misfit(Shape qr, int tau, Shape c, QSide side) {
  if (side.how == QProduct::formed) {
    if (c != Shape{qr.rows, smaller(qr.rows, qr.cols)} && c != Shape{qr.rows, qr.rows}) {
      return {"Q", c, "m x min(m, n) or m x m", "QR", qr};
    }
  } else if ((side.from_right ? c.cols : c.rows) != qr.rows) {
    return {"C", c, side.from_right ? "m wide" : "m tall", "QR", qr};
  }
  return tau_misfit("QR", qr, tau);
}

KOBALT_INLINE bool is_valid(Side side, Op op) {
  return (side == Side::left || side == Side::right) && (op == Op::none || op == Op::adjoint);
}

// The scalars of work that each routine needs, as a function of the shape in its query.

struct QrQuery {
  KOBALT_FUNCTION constexpr std::size_t operator()(Shape a) const { return larger(a.cols, 1); }
};

struct PivotedQrQuery {
  KOBALT_FUNCTION constexpr std::size_t operator()(Shape a) const { return 2 * QrQuery{}(a); }
};

struct QQuery {
  KOBALT_FUNCTION constexpr std::size_t operator()(Shape /*c*/) const { return 1; }
};

/// Whether a lone thread should hold a matrix of this static shape in registers.
template <class T>
KOBALT_INLINE constexpr bool suits_registers(Shape known) {
  return known.rows > 0 && known.cols > 0 && known.rows <= 16 && known.cols <= 16 &&
         known.rows * known.cols * sizeof(T) <= (on_device ? 512 : 288);
}

template <int M, int N, Scalar T>
KOBALT_INLINE void qr_in_registers(Matrix<T> a, Vector<T> tau) {
  T own[M][N];
  copy_matrix(Alone{}, a.as_const(), slice(own));
  tiny_qr(own, tau);
  copy_matrix(Alone{}, slice(own).as_const(), a.block(0, 0, M, N));
}

/// QR of checked operands. `work` has a scalar for each column. A team has too little to share at
/// the smallest sizes, so one thread takes them. On a GPU they must be static for that, or their
/// registers would slow the team at every other size.
template <Worker W, class A, Scalar T>
KOBALT_FLATTEN void run_qr(const W& worker, A& operand, Vector<T> tau, Vector<T> work) {
  const Matrix<T> a = slice(operand);
  constexpr Shape known = Traits<A>::static_shape;
  if constexpr (suits_registers<T>(known) && (Lone<W> || known.rows * known.cols <= 16)) {
    worker.once([&] { qr_in_registers<known.rows, known.cols>(a, tau); });
    worker.sync();
  } else {
    if constexpr (RealNumber<T> && Coarse<W>) {
      if (a.rows == a.cols && (a.rows == 3 || a.rows == 4)) {
        worker.once(
            [&] { a.rows == 3 ? qr_in_registers<3, 3>(a, tau) : qr_in_registers<4, 4>(a, tau); });
        return worker.sync();
      }
    }
    scaled_qr(worker, a, tau, real_parts(work));
  }
}

template <Worker W, class A, class Tau, class Work>
KOBALT_INLINE void qr_in_kernel(const W& worker, A& a, Tau& tau, Work& work) {
  using T = Value<A>;
  constexpr bool fit = InPlace<A, 2> && Output<Tau, 1, T> && Output<Work, 1, T>;
  static_assert(fit,
                "kobalt::qr: in a kernel, A must be a writable matrix, and tau and work writable "
                "vectors, all of one type: float, double or Kokkos::complex.");
  if constexpr (fit) {
    const char* const routine = "kobalt::qr";
    const Shape shape = slice(a).shape();
    worker.sync();
    require_fit(routine, tau_misfit("A", shape, slice(tau).size));
    require_room(routine, work, shape.cols, shape);
    require_data(routine, "A", slice(a));
    require_data(routine, "tau", columns_of(tau));
    run_qr(worker, a, slice(tau), slice(work));
  }
}

template <Worker W, class A, class Tau, class Columns, class Work>
KOBALT_INLINE Info pivoted_qr_in_kernel(const W& worker, A& a_operand, Tau& tau_operand,
                                        Columns& columns_operand, Work& work,
                                        const RankOptions& options) {
  using T = Value<A>;
  constexpr bool fit =
      InPlace<A, 2> && Output<Tau, 1, T> && Output<Columns, 1, int> && Output<Work, 1, T>;
  static_assert(fit,
                "kobalt::qr_pivoted: in a kernel, A must be a writable matrix, tau and work "
                "writable vectors of its scalar type, and columns a writable vector of int.");
  Info info{};
  if constexpr (fit) {
    const Matrix<T> a = slice(a_operand);
    const Vector<T> tau = slice(tau_operand);
    const Vector<int> columns = slice(columns_operand);
    const bool valid = is_valid(options) && !pivoted_misfit(a.shape(), tau.size, columns.size) &&
                       has_room(work, PivotedQrQuery{}(a.shape()));
    const auto run = [&] {
      return make_info(permuted_qr(worker, a, tau, columns, arena(work), options));
    };
    info = checked_call(worker, valid, run, a, tau, columns);
  }
  return info;
}

/// A vector C is a column on Q's right, and a row on its left.
template <class C>
KOBALT_INLINE auto target_of(C& c, QSide side) {
  return Traits<C>::rank == 1 && side.from_right ? columns_of(c).transposed() : columns_of(c);
}

template <Worker W, Scalar T, class Taus>
KOBALT_INLINE void checked_q_product(const char* routine, const W& worker, Matrix<const T> qr,
                                     const Taus& tau, Matrix<T> c, QSide side) {
  worker.sync();
  require_fit(routine, q_misfit(qr.shape(), tau.size, c.shape(), side));
  require_data(routine, "QR", qr);
  require_data(routine, side.how == QProduct::formed ? "Q" : "C", c);
  product_with_q(worker, qr, tau, side.from_right ? c.transposed() : c, side);
}

template <Worker W, class Qr, class Tau, class C, class Work>
KOBALT_FLATTEN void q_in_kernel(const char* routine, const W& worker, Qr& qr, Tau& tau, C& c,
                                Work& work, QSide side) {
  using T = Value<Qr>;
  constexpr bool fit =
      Input<Qr, 2> && InputOf<Tau, 1, T> && OutputColumns<C, 2, T> && Output<Work, 1, T>;
  static_assert(fit,
                "kobalt::form_q, apply_q: in a kernel, QR must be a matrix, tau a vector, and Q or "
                "C and work writable, all of one type: float, double or Kokkos::complex.");
  if constexpr (fit) {
    require_room(routine, work, 1, columns_of(c).shape());
    require_data(routine, "tau", columns_of(tau));
    checked_q_product(routine, worker, slice(qr).as_const(), slice(tau), target_of(c, side), side);
  }
}

}  // namespace kobalt::impl::inline KOBALT_ABI
