// One-sided Jacobi on a matrix that outgrows a group's registers. It stays in memory, in blocks of
// columns, and each group takes two blocks at a time. The blocks meet in a round robin, as the
// columns do in Brent and Luk, SIAM J. Sci. Stat. Comput. 6 (1985).
#pragma once

#include "kobalt/algorithm/hermitian_eigen.hpp"
#include "kobalt/kernel/lane_jacobi.hpp"
#include "kobalt/step/elimination.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// `Vectors` says whether V is accumulated.
template <Scalar T, class B, bool Vectors, Lanes G>
class BlockJacobi
    : LaneJacobi<T, B::rows, 2 * G::width / jacobi_splits(sizeof(T), B::value(), Vectors),
                 Vectors ? B::cols : 0, G> {
  static constexpr int block = G::width / jacobi_splits(sizeof(T), B::value(), Vectors);
  using Base = LaneJacobi<T, B::rows, 2 * block, Vectors ? B::cols : 0, G>;
  using R = Real<T>;
  using Column = typename Base::Column;
  using Thresholds = typename Base::Thresholds;

 public:
  /// As `general_svd`, for a matrix with at least one column. `a` may be `input`, and `work` has an
  /// entry a column.
  template <Worker W>
  KOBALT_LANE static Result<T> svd(const W& worker, Matrix<const T> input, Matrix<T> a,
                                   Vector<T> work, const SvdFactors<T>& out,
                                   const Stopping& stopping) {
    // Working in U, where there is one, keeps less memory in the cache.
    const Matrix<T> held = out.u.empty() ? a : out.u.block(0, 0, a.rows, a.cols);
    const Scaling<T> scaling = copy_scaled(worker, input, held);
    const R floor2 = Base::floor_for(lift(worker, held));
    set_identity(worker, out.v);
    Result<T> outcome = iterate(worker, held, out.v, work, floor2, stopping, 2 + R(a.rows) / 4);
    measure_columns(worker, held, out.s);
    sort_descending(worker, out.s, held, out.v);
    if (out.u.cols == a.cols && abs2(out.s[a.cols - 1]) > 4 * floor2) {
      divide_columns(worker, held, out.s, held);
    } else if (!out.u.empty()) {  // A QR makes up the columns that are missing.
      copy_matrix(worker, held.as_const(), a);
      worker.sync();
      householder_qr(worker, a, work);
      expand_q(worker, a.as_const(), work.as_const(), out.u);
      for_each_entry(worker, a.shape(), [&](int i, int j) {
        out.u(i, j) = re(a(j, j)) < 0 ? -out.u(i, j) : out.u(i, j);
      });
    }
    outcome.finite = conclude(worker, scaling, out.s, out.u, out.v);
    return outcome;
  }

  /// As `hermitian_eigen`, by the shift of `LaneEigen`. `a` may be v, but not `input`.
  template <Worker W>
  KOBALT_LANE static Result<T> eigh(const W& worker, Matrix<const T> input, Matrix<T> a,
                                    Vector<T> work, Vector<R> w, Matrix<T> v,
                                    const Stopping& stopping) {
    const int n = a.rows;
    const Scaling<T> scaling(copy_hermitian(worker, input, a));
    const R shift = Base::shift_for(lift(worker, a));
    worker.for_each(n, [&](int i) { a(i, i) += shift; });
    worker.sync();
    Result<T> outcome = iterate(worker, a, Matrix<T>{}, work, R(0), stopping, 2 + R(n) / 8);
    measure_columns(worker, a, w);
    divide_columns(worker, a, w, a);
    worker.sync();
    worker.for_each(n, [&](int j) {
      w[j] -= shift;
      if (!Base::is_small(w[j], shift) || !scaling.finite()) return;
      R quotient = 0;
      for (int i = 0; i < n; ++i) {
        T sum(0);
        for (int t = 0; t < n; ++t)
          sum = mul_add(T(scaling.down() * hermitian_entry(input, i, t)), a(t, j), sum);
        quotient += re(product(conjugate(a(i, j)), sum));
      }
      w[j] = Base::headroom * quotient;
    });
    worker.sync();
    sort_ascending(worker, w, a.block(0, 0, v.rows, n));
    copy_matrix(worker, a.as_const(), v);
    outcome.finite = conclude(worker, scaling, w, v, Matrix<T>{});
    return outcome;
  }

 private:
  KOBALT_LANE BlockJacobi(const G& group, R floor2) : Base(group) { this->floor2_ = floor2; }

  /// Gives a scaled matrix its headroom, and returns its squared norm.
  template <Worker W>
  KOBALT_LANE static R lift(const W& worker, Matrix<T> a) {
    const R total2 = worker.inner().template sum<R>(
        a.cols, [&](int j, R& sum) { sum += squared_norm(Thread{}, a.col(j)); });
    worker.sync();
    if constexpr (Base::headroom != 1) {
      for_each_entry(worker, a.shape(), [&](int i, int j) { a(i, j) *= R(Base::headroom); });
      worker.sync();
    }
    return total2 * Base::headroom * Base::headroom;
  }

  template <Worker W>
  KOBALT_LANE static void measure_columns(const W& worker, Matrix<T> a, Vector<R> norms) {
    worker.for_each(a.cols,
                    [&](int j) { norms[j] = square_root(squared_norm(Thread{}, a.col(j))); });
    worker.sync();
  }

  template <Worker W>
  KOBALT_LANE static void divide_columns(const W& worker, Matrix<T> a, Vector<R> by, Matrix<T> to) {
    for_each_entry(worker, to.shape(), [&](int i, int j) { to(i, j) = (1 / by[j]) * a(i, j); });
  }

  template <Worker W>
  KOBALT_LANE static bool conclude(const W& worker, const Scaling<T>& scaling, Vector<R> values,
                                   Matrix<T> u, Matrix<T> v) {
    worker.sync();
    worker.for_each(values.size, [&](int j) { values[j] /= Base::headroom; });
    worker.sync();
    return restore_scale(worker, scaling, values, u, v);
  }

  /// `verdicts` takes one entry for each pair of blocks. `least` is as in `thresholds_for`.
  template <Worker W>
  KOBALT_LANE static Result<T> iterate(const W& worker, Matrix<T> a, Matrix<T> v,
                                       Vector<T> verdicts, R floor2, const Stopping& stopping,
                                       R least) {
    const int tables = divide_up(a.cols, 2 * block);
    const int rounds = 2 * tables - 1;
    const Thresholds thresholds = Base::thresholds_for(stopping, least);
    int sweeps = 0;
    bool unsettled = false;
    do {
      for (int round = 0; round < rounds; ++round) {
        share_among_groups(worker, tables, [&](const G& group, int table) {
          const int left = (round + table) % rounds;
          const int right = table == 0 ? rounds : (round + rounds - table) % rounds;
          const bool moved =
              BlockJacobi(group, floor2).meet(a, v, left, right, round == 0, thresholds);
          if (group.lane() == 0 && (moved || round == 0)) verdicts[table] = T(moved);
        });
        worker.sync();
      }
      unsettled = false;
      for (int table = 0; table < tables; ++table) unsettled |= re(verdicts[table]) != 0;
      worker.sync();
      ++sweeps;
    } while (unsettled && static_cast<std::int64_t>(sweeps) * a.cols < stopping.max_steps);
    return {sweeps, !unsettled, true};
  }

  /// f(entry, its place in memory, whether it is one of V) for a lane's column, within the
  /// matrices.
  template <class Visit>
  KOBALT_LANE void each_entry(Column& column, Matrix<T> a, Matrix<T> v, const Visit& f) const {
    const auto down = [&](Matrix<T> matrix, int first, auto count) {
      const int height = column.place < a.cols ? matrix.rows : 0;
      T* const top =
          matrix.data + (this->row(0) * matrix.row_stride + column.place * matrix.col_stride);
      const std::int64_t stride = Base::splits * matrix.row_stride;
      each<decltype(count)::value>([&](int i) {
        if (this->row(i) < height) f(column.entry[first + i], top[i * stride], first > 0);
      });
    };
    down(a, 0, std::integral_constant<int, Base::a_rows>{});
    down(v, Base::a_rows, std::integral_constant<int, Base::v_rows>{});
  }

  /// Rotates each column of one block with each of the other, or else `all` pairs of the two. Says
  /// whether that calls for another sweep.
  KOBALT_LANE bool meet(Matrix<T> a, Matrix<T> v, int left, int right, bool all,
                        Thresholds thresholds) {
    const G& group = this->group_;
    Column& x = this->x_;
    Column& y = this->y_;
    const auto load = [&](Column& column, int which) {
      column.place = which * block + this->pair_;
      each<Base::rows>([&](int i) { column.entry[i] = T(0); });
      each_entry(column, a, v, [](T& own, T& far, bool of_v) { own = conjugate_if(of_v, far); });
    };
    const auto store = [&](Column& column) {
      each_entry(column, a, v, [](T& own, T& far, bool of_v) { far = conjugate_if(of_v, own); });
    };
    load(x, left);
    load(y, right);
    this->measure();
    const int ring = group.lane() - this->pair_;
    const int next = ring + ((this->pair_ + 1) & (block - 1));
    const int previous = ring + ((this->pair_ - 1) & (block - 1));
    const bool last = this->pair_ == block - 1;
    bool unsettled = false;
    const auto pass_y = [&] {
      this->step(false, thresholds, y, next, unsettled);
      y.place = group.from(next, y.place);
    };
    if (all) {
      KOBALT_NO_UNROLL
      for (int turn = 0; turn < block; ++turn) {
        pass_y();
        this->step(last, thresholds, x, previous, unsettled);
        if (last) Kokkos::kokkos_swap(x.place, y.place);
        x.place = group.from(previous, x.place);
      }
    } else {  // Two steps a turn, so that the columns end in the registers where they began.
      KOBALT_NO_UNROLL
      for (int turn = 0; turn < block; turn += 2) each<2>([&](int) { pass_y(); });
    }
    group.sync();
    store(x);
    store(y);
    return group.any(unsettled);
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI
