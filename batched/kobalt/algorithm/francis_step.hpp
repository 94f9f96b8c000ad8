// One implicit QR step on a Hessenberg matrix: with Francis' two shifts if it is real, and with
// Wilkinson's one if it is complex.
// Golub and Van Loan, Matrix Computations, 4th edition, section 7.5.
// LAPACK's counterpart is a sweep of lahqr.
#pragma once

#include "kobalt/step/elimination.hpp"
#include "kobalt/step/pivot.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <Number T>
inline constexpr int shifts_of = RealNumber<T> ? 2 : 1;

/// The last block that the iteration has yet to split: rows lo to hi, or none if hi is 0.
template <Number T>
struct Unreduced {
  Index<T> lo{0};
  Index<T> hi{0};

  KOBALT_INLINE Mask<T> found() const { return hi > Index<T>(0); }
};

/// What a reflector of the chase is made from.
template <Number T>
struct Bulge {
  T at[shifts_of<T> + 1];
};

/// Either square root of a number of at most moderate size.
template <ComplexNumber T>
KOBALT_INLINE T either_root(const T& z) {
  using R = Real<T>;
  const R major = square_root(R(0.5) * (square_root(abs2(z)) + magnitude(re(z))));
  const R minor = im(z) / one_for_zero(major + major);
  return select(re(z) < R(0), T(minor, major), T(major, minor));
}

/// A shift, or for a real matrix the pair `centre` +- i sqrt(`height2`).
template <Number T>
struct Shifts {
  T centre;
  Real<T> height2;
};

/// From the eigenvalues of (a b; c d). Of two real ones, that nearer to d serves twice, since both
/// together can stall: Day, Sandia National Laboratories report 96-0913J (1996).
template <Number T>
KOBALT_INLINE Shifts<T> corner_shifts(const T& a, const T& b, const T& c, const T& d) {
  using R = Real<T>;
  const T half_gap = R(0.5) * (a - d);
  const T coupling = product(b, c);
  const T discriminant = mul_add(half_gap, half_gap, coupling);
  if constexpr (RealNumber<T>) {
    const R root = square_root(larger(discriminant, R(0)));
    const R pull = coupling / one_for_zero(half_gap + negate_if(half_gap < R(0), root));
    return {select(discriminant < R(0), d + half_gap, d - pull), larger(-discriminant, R(0))};
  } else {
    const R size = larger(pivot_size(discriminant), R(safe_square<T>));
    const T root = square_root(size) * either_root((R(1) / size) * discriminant);
    const Mask<T> opposed = re(product(conjugate(half_gap), root)) < R(0);
    return {d - Divisor<T>(one_for_zero(half_gap + select(opposed, -root, root)))(coupling), R(0)};
  }
}

/// Breaks a cycle. Every other `turn` it goes far from the corner's eigenvalues, and otherwise only
/// as far as the weaker of the last two couplings, to fall unevenly within a cluster.
template <Number T>
KOBALT_INLINE Shifts<T> exceptional_shifts(const Shifts<T>& usual, const Real<T>& last,
                                           const Real<T>& before, int turn) {
  using R = Real<T>;
  const R size = turn % 2 == 0 ? smaller(last, before) : last + before;
  const R along = R(turn % 3 == 1 ? -0.61 : 0.75) * size;
  const R across = R(0.66) * size;
  if constexpr (RealNumber<T>) {
    return {usual.centre + along, abs2(square_root(usual.height2) + across)};
  } else {
    return {usual.centre + T(along, across), R(0)};
  }
}

/// Those of the block's corner, or where it is `exceptional` others.
template <Number T>
KOBALT_INLINE Shifts<T> choose_shifts(Matrix<T> h, const Unreduced<T>& block,
                                      const Mask<T>& exceptional, int turn) {
  using I = Index<T>;
  const Vector<T> diagonal = h.diagonal();
  const Vector<T> below = h.from(1, 0).diagonal();
  const Vector<T> above = h.from(0, 1).diagonal();
  const I before = larger(block.hi - I(1), I(0));
  const T corner = pick(diagonal, block.hi);
  const T beside = pick(below, before);
  Shifts<T> shifts = corner_shifts(pick(diagonal, before), pick(above, before), beside, corner);
  if (any(exceptional)) {
    const T earlier = pick(below, larger(before - I(1), block.lo));
    const Shifts<T> other =
        exceptional_shifts(shifts, pivot_size(beside), pivot_size(earlier), turn);
    shifts = {select(exceptional, other.centre, shifts.centre),
              select(exceptional, other.height2, shifts.height2)};
  }
  return shifts;
}

/// The first column of the shifted block that starts at row `lo`, at about unit length.
template <Number T>
KOBALT_INLINE Bulge<T> first_bulge(Matrix<T> h, const Index<T>& lo, const Shifts<T>& shifts) {
  using R = Real<T>;
  using I = Index<T>;
  const Vector<T> diagonal = h.diagonal();
  const Vector<T> below = h.from(1, 0).diagonal();
  const T top = pick(diagonal, lo) - shifts.centre;
  const T under = pick(below, lo);
  Bulge<T> bulge;
  if constexpr (RealNumber<T>) {
    const I next = lo + I(1);
    bulge = {{mul_add(top, top, mul_add(under, pick(h.from(0, 1).diagonal(), lo), shifts.height2)),
              under * (top + (pick(diagonal, next) - shifts.centre)), under * pick(below, next)}};
  } else {
    bulge = {{top, under}};
  }
  R size(std::numeric_limits<Float<T>>::min());
  for (const T& x : bulge.at) size = size + pivot_size(x);
  const R unit = R(1) / size;
  for (T& x : bulge.at) x = unit * x;
  return bulge;
}

/// The last row at which a step may start as if the block did, since its first reflector would
/// spill only rounding errors to the left, as in LAPACK's lahqr. That spares small entries a chase
/// through large ones above them.
template <Number T>
KOBALT_INLINE Index<T> latest_start(Matrix<T> h, const Unreduced<T>& block, const Shifts<T>& shifts,
                                    const Mask<T>& wanted) {
  using R = Real<T>;
  using I = Index<T>;
  I start = block.lo;
  for (int m = 1; m + shifts_of<T> <= highest(block.hi); ++m) {
    const Bulge<T> x = first_bulge(h, I(m), shifts);
    const R tail = pivot_size(x.at[1]) + (RealNumber<T> ? pivot_size(x.at[shifts_of<T>]) : R(0));
    // As there, only the double step counts the entry above. With a single shift, a large one
    // would excuse spills that swamp the rows below it.
    const R above = RealNumber<T> ? pivot_size(h(m - 1, m - 1)) : R(0);
    const R beside = above + pivot_size(h(m, m)) + pivot_size(h(m + 1, m + 1));
    const Mask<T> spills =
        pivot_size(h(m, m - 1)) * tail > R(epsilon<T>) * pivot_size(x.at[0]) * beside;
    start = select(wanted && !spills && block.lo < I(m) && !(block.hi < I(m + shifts_of<T>)), I(m),
                   start);
  }
  return start;
}

/// A reflector of the chase, which takes rows or columns k, k + 1 and, if it is real, `third`.
/// A matrix meets a great many, mostly with tiny tails. So unlike `make_reflector`'s, its tau is
/// real and comes from the tail as that was rounded, which keeps it far nearer to unitary.
template <Number T>
struct ShortReflector {
  Real<T> tau;
  T tail[shifts_of<T>];
  int k;
  int third;  ///< at the last row, which has none after it, k + 1 again, with a factor of zero
  /// If it is complex, the diagonal of I - tau v v^H. Near an exchange those entries are tiny, and
  /// forming them by a subtraction would leave rounding errors of large entries among small ones.
  Real<T> upper{1};
  Real<T> lower{1};

  /// Aims it at x, and returns what is left of that.
  KOBALT_INLINE T aim(const Bulge<T>& x) {
    using R = Real<T>;
    R tail2(0);
    unrolled<shifts_of<T>>([&](int t) KOBALT_BODY { tail2 = add_abs2(x.at[t + 1], tail2); });
    const R norm2 = add_abs2(x.at[0], tail2);
    const Mask<T> needed = tail2 > R(0) && norm2 > R(safe_square<T>);
    const R norm = square_root(select(needed, norm2, R(1)));
    R size = magnitude(re(x.at[0]));
    T phase(negate_if(re(x.at[0]) < R(0), R(1)));
    if constexpr (ComplexNumber<T>) {
      const Mask<T> counts = abs2(x.at[0]) > R(safe_square<T> * epsilon<T>);
      const Roots<R> head = roots(select(counts, abs2(x.at[0]), R(1)));
      size = select(counts, head.root, size);
      phase = select(counts, head.inverse * x.at[0], phase);
    }
    const T scale = select(needed, R(1) / (size + norm), R(0)) * conjugate(phase);
    R length2(0);
    unrolled<shifts_of<T>>([&](int t) KOBALT_BODY {
      tail[t] = product(scale, x.at[t + 1]);
      length2 = add_abs2(tail[t], length2);
    });
    tau = select(needed, R(2) - (length2 + length2) / (R(1) + length2), R(0));
    if constexpr (ComplexNumber<T>) {
      const R cosine = select(R(16) * size < norm, size / norm, tau - R(1));
      upper = select(needed, -cosine, R(1));
      lower = select(needed, cosine, R(1));
    }
    return select(needed, -norm * phase, x.at[0]);
  }

  /// Multiplies columns `first` to `last` of a by I - tau v v^H.
  template <Worker W>
  KOBALT_INLINE void apply(const W& worker, Matrix<T> a, int first, int last) const {
    const Vector<T> x = a.row(k).from(first);
    const Vector<T> y = a.row(k + 1).from(first);
    [[maybe_unused]] const Vector<T> z = a.row(third).from(first);
    worker.for_each(last - first + 1, [=, h = *this](int j) KOBALT_BODY {
      // NOLINTBEGIN(performance-unnecessary-copy-initialization): z may be y
      const T old_x = x[j];
      const T old_y = y[j];
      // NOLINTEND(performance-unnecessary-copy-initialization)
      if constexpr (RealNumber<T>) {
        const T w = -h.tau * mul_add(h.tail[1], z[j], mul_add(h.tail[0], old_y, old_x));
        z[j] = mul_add(h.tail[1], w, z[j]);
        y[j] = mul_add(h.tail[0], w, old_y);
        x[j] = old_x + w;
      } else {
        const T sine = -h.tau * h.tail[0];
        y[j] = mul_add(sine, old_x, T(h.lower * old_y));
        x[j] = mul_add(conjugate(sine), old_y, T(h.upper * old_x));
      }
    });
  }
};

/// What a chase's reflectors reach of h: the rows from `top` on, and the columns to `right`. The
/// chase reads only what is near the diagonal, so a worker may specialise this to let the rest
/// wait, and all of q. Here nothing does.
template <class W, class T>
struct ChaseUpdates {
  Matrix<T> h;
  Matrix<T> q;
  int top;
  int right;

  /// The last column that the reflector of row k must reach at once, and then the first row.
  KOBALT_INLINE int last_near(int /*k*/) const { return right; }
  KOBALT_INLINE int first_near() const { return top; }
  /// Sees to all else, for a reflector whose tail has been conjugated.
  KOBALT_INLINE void take(const W& worker, const ShortReflector<T>& reflector) const {
    if (!q.empty()) reflector.apply(worker, q.transposed(), 0, q.rows - 1);
  }
  KOBALT_INLINE void flush() const {}
};

/// Chases the bulge down each matrix's own block, from its row `from`. Without `whole`, only the
/// blocks on h's diagonal are kept right, which is enough for the eigenvalues.
template <Worker W, Number T>
KOBALT_INLINE void francis_step(const W& worker, Matrix<T> h, Matrix<T> q, bool whole,
                                const Unreduced<T>& block, const Index<T>& from,
                                const Bulge<T>& start, [[maybe_unused]] const T& shift) {
  using I = Index<T>;
  constexpr int length = shifts_of<T> + 1;
  const int last = highest(block.hi);
  const int first = -highest(-select(block.found(), block.lo, I(last)));
  ChaseUpdates<W, T> updates{h, q, whole ? 0 : first, whole ? h.cols - 1 : last};
  for (int k = first; any_at_work(worker, k < last); ++k) {
    const Mask<T> inside = !(I(k) < from) && I(k) < block.hi;
    const Mask<T> goes_on = inside && from < I(k);
    ShortReflector<T> reflector{Real<T>(0), {}, k, smaller(k + 2, last)};
    T beta(0);
    if (k < last) {
      Bulge<T> x;
      unrolled<length>([&](int t) KOBALT_BODY {
        const T chased = k > first && k + t <= last ? h(k + t, k - 1) : T(0);
        x.at[t] = select(goes_on, chased, select(inside, start.at[t], T(0)));
      });
      beta = reflector.aim(x);
      reflector.apply(worker, h, k, updates.last_near(k));
      for (T& entry : reflector.tail) entry = conjugate(entry);  // for the transposes
      updates.take(worker, reflector);
    }
    worker.sync();
    if constexpr (ComplexNumber<T>) {
      // The first reflector clears all of this entry but the shift's share, and must leave no
      // rounding.
      const Mask<T> starts = inside && from == I(k) && reflector.tau > Real<T>(0);
      if (any_at_work(worker, starts)) {
        worker.once([&]() KOBALT_BODY {
          if (k < last)
            h(k + 1, k) =
                select(starts, T(-reflector.tau * product(conjugate(reflector.tail[0]), shift)),
                       h(k + 1, k));
        });
        worker.sync();
      }
    }
    if (k < last) {
      reflector.apply(worker, h.transposed(), updates.first_near(), smaller(k + length, last));
      worker.once([&]() KOBALT_BODY {
        in_order<length>(k > first ? last - k + 1 : 0, [&](int t) KOBALT_BODY {
          const T old = h(k + t, k - 1);  // NOLINT(performance-unnecessary-copy-initialization)
          // Before a late start there is one entry. Elsewhere, it or tau is zero.
          h(k + t, k - 1) = select(goes_on, t == 0 ? beta : T(0),
                                   t == 0 ? mul_add(-reflector.tau, old, old) : old);
        });
      });
    }
    worker.sync();
  }
  updates.flush();
}

}  // namespace kobalt::impl::inline KOBALT_ABI
