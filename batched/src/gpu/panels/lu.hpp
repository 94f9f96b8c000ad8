// LU by a block, in Crout's order: a panel of columns takes in all earlier steps and is factored,
// and then the panel of rows beside it. Golub and Van Loan, Matrix Computations, 4th edition,
// sections 3.2 and 3.4. LAPACK's counterpart is getrf.
#pragma once

#include "kobalt/algorithm/lu.hpp"
#include "src/gpu/panels/substitution.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// A row's claim to be the pivot. The larger size wins, and of equals the earlier place.
template <Scalar T>
struct PivotClaim {
  using Bits = typename Format<Real<T>>::Bits;
  Bits size = 0;  ///< one more than its bits, or 0 for no claim
  int place = 0;

  /// Whether this is the best among the claims of a warp's lanes.
  __device__ __forceinline__ bool wins() const {
    const LaneGroup<warp_size> warp;
    bool leads = size > 0;
    const auto compare = [&](unsigned key) {
      leads = warp.largest(leads ? key : 0) == key && leads;
    };
    if constexpr (sizeof size == 8) compare(static_cast<unsigned>(size >> 32));
    compare(static_cast<unsigned>(size));
    compare(static_cast<unsigned>(most_panel_threads - place));
    return leads;
  }
};

/// Each warp's best row. Steps take the two sets in turn, so each needs only one barrier.
template <Scalar T>
struct PivotOffers {
  T rows[2][most_panel_warps][panel_columns<T>];
  PivotClaim<T> claims[2][most_panel_warps];
  int owners[2][most_panel_warps];
};

template <Scalar T>
struct PanelPivots {
  int places[panel_columns<T>];
};

/// Factors a panel by a thread a row, and says whether no pivot was zero. It leaves the exchanges
/// in the `PanelPivots` for its caller to make: here a row stays where it is, and only knows its
/// place. `favour` and `on_diagonal` are as for `eliminate`.
template <Scalar T>
KOBALT_PANEL_STEP bool factor_in_registers(Matrix<T> a, Real<T> favour, bool on_diagonal) {
  using Bits = typename PivotClaim<T>::Bits;
  const PanelWorker worker;
  const LaneGroup<warp_size> warp;
  auto& offers = panel_room<T, PivotOffers<T>>();
  const int own = vector_lane();
  const int warps = (a.rows - 1) / warp_size + 1;
  const bool at_work = own_warp() < warps;
  bool open = own < a.rows;
  bool regular = true;
  int place = own;
  PanelLine<T> line;
  if (open) line.load(a.row(own));
  in_narrowing_steps<panel_columns<T>>(a.cols, [&](int t, auto live) {
    constexpr int entries = decltype(live)::value;
    const int set = t % 2;
    if (at_work) {
      const Real<T> size = pivot_size(line.x[0]) * (place == t && favour > 0 ? favour : 1);
      const Bits bits = bits_as<Bits>(size) & ~Bits{0} >> 1;
      const PivotClaim<T> claim{!open ? 0 : (place == t && on_diagonal ? ~Bits{0} : bits + 1),
                                place};
      if (claim.wins()) {
        unrolled<entries>([&](int j) { offers.rows[set][own_warp()][j] = line.x[j]; });
        offers.claims[set][own_warp()] = claim;
        offers.owners[set][own_warp()] = own;
      }
      if (!warp.any(open) && warp.lane() == 0) offers.claims[set][own_warp()] = {};
    }
    worker.sync();
    if (!at_work) return;
    const PivotClaim<T> offered =
        warp.lane() < warps ? offers.claims[set][warp.lane()] : PivotClaim<T>{};
    const int best = warp.first_with(offered.wins());
    const int pivot_place = warp.from(best, offered.place);
    const int owner = offers.owners[set][best];
    const T* const pivot_row = &offers.rows[set][best][0];
    if (own == 0) shared_room<PanelPivots<T>>().places[t] = pivot_place;
    if (own < a.cols - t) a(owner, t + own) = pivot_row[own];
    regular = regular && !is_zero(pivot_row[0]);
    open = open && own != owner;
    if (place == t) place = pivot_place;
    if (!open) return;
    const T multiplier = Divisor<T>(one_for_zero(pivot_row[0]))(line.x[0]);
    a(own, t) = multiplier;
    line.template eliminate<entries>(multiplier, pivot_row);
  });
  return !PanelWorker::any(!regular);
}

/// The same for more rows than there are threads.
template <Scalar T>
KOBALT_PANEL_STEP bool factor_in_memory(Matrix<T> a, Real<T> favour, bool on_diagonal) {
  const Vector<int> places = slice(shared_room<PanelPivots<T>>().places).first(a.cols);
  const bool regular = eliminate(Block{}, a, Matrix<T>{}, places, favour, on_diagonal).regular;
  exchange_in_runs(places.as_const(), true, a, {});
  return regular;
}

/// With a b, a must be square.
template <Scalar T>
KOBALT_PANEL_STEP Elimination<T> eliminate(const PanelWorker& worker, Matrix<T> a, Matrix<T> b,
                                           Vector<int> pivots, Float<T> favour = 0,
                                           bool on_diagonal = false) {
  constexpr TriangleOf of_l{.lower = true, .unit = true};
  const Matrix<const T> known = a.as_const();
  const int order = smaller(a.rows, a.cols);
  Elimination<T> result;
  if (b.empty()) b = {};
  worker.sync();
  for (int k = 0, steps = 0; k < order; k += steps) {
    steps = smaller(panel_columns<T>, order - k);
    const Matrix<T> columns = a.block(k, k, a.rows - k, steps);
    apply<T>({known.block(k, 0, columns.rows, k), known.block(0, k, k, steps), columns});
    worker.sync();
    const bool regular = columns.rows <= vector_length()
                             ? factor_in_registers(columns, favour, on_diagonal)
                             : factor_in_memory(columns, favour, on_diagonal);
    result.regular = result.regular && regular;
    const Vector<const int> places =
        slice(shared_room<PanelPivots<T>>().places).first(steps).as_const();
    for (int t = 0; t < steps; ++t) result.odd = result.odd != (places[t] != t);
    if (const int t = vector_lane(); t < steps && pivots.size > 0) pivots[k + t] = k + places[t];
    exchange_in_runs(places, false, a.from(k, 0), b.from(k, 0));

    const Matrix<T> rows = a.block(k, k + steps, steps, a.cols - k - steps);
    if (rows.empty()) continue;
    share_triangle(known.block(k, k, steps, steps), of_l);
    apply<T>({known.block(k, 0, steps, k), known.block(0, k + steps, k, rows.cols), rows});
    substitute_with_shared(true, rows);
  }
  substitute(worker, known, of_l, b);
  return result;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
