// The products of a block that works in panels. Each warp takes square tiles of C, and reads their
// factors where they lie. The BLAS's counterpart is gemm.
#pragma once

#include "kobalt/kernel/mma.hpp"
#include "src/gpu/panels/worker.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// c += alpha a b. Each entry of c takes its terms in order, as it would in an unblocked method.
template <Scalar T>
struct Update {
  Matrix<const T> a;
  Matrix<const T> b;
  Matrix<T> c;
  bool conjugates_a = false;
  bool conjugates_b = false;
  Entries which = Entries::all;  ///< of c
  Real<T> alpha = -1;
  bool from_zero = false;  ///< c is not read
};

/// A tile of so many fragments of 16 x 8 on 32 lanes, which hold its entries as mma.hpp has them.
template <Scalar T, int Across>
class UpdateTile {
  using Sum = std::conditional_t<mma::takes<mma::Factor<T>>, mma::Factor<T>, T>;
  static constexpr int down = panel_columns<T> / 16;

 public:
  __device__ __forceinline__ UpdateTile(const Update<T>& update, int top, int left)
      : x_(update), top_(top), left_(left) {}

  __device__ __forceinline__ void run() {
    if (!x_.from_zero) each_own([](Sum& sum, const T& entry) { sum = Sum(entry); });
    if constexpr (mma::takes<Sum>) {
      add_on_tensor_cores();
    } else {
      add_term_by_term();
    }
    each_own([](const Sum& sum, T& entry) { entry = T(sum); });
  }

 private:
  template <class F>
  __device__ __forceinline__ void each_own(const F& f) {
    unrolled<2 * down>([&](int r) {
      const int i = top_ + 8 * r + g_;
      const int end =
          i >= x_.c.rows ? 0 : smaller(x_.c.cols, x_.which == Entries::all ? x_.c.cols : i + 1);
      unrolled<2 * Across>([&](int s) {
        if (const int j = left_ + s / 2 * 8 + 2 * t_ + s % 2; j < end)
          f(sums_[r / 2][s / 2][r % 2 * 2 + s % 2], x_.c(i, j));
      });
    });
  }

  // Past its edge, a tile repeats the last row or column.
  __device__ __forceinline__ int row(int r) const {
    return smaller(top_ + 8 * r + g_, x_.c.rows - 1);
  }
  __device__ __forceinline__ int column(int j) const { return smaller(left_ + j, x_.c.cols - 1); }

  __device__ __forceinline__ void add_on_tensor_cores() {
    // The steps of four terms whose loads are in flight at once.
    constexpr int in_flight = Across == 1 ? 4 : (sizeof(T) == 4 ? 3 : 2);
    const T* of_rows[2 * down];
    const T* of_columns[Across];
    unrolled<2 * down>([&](int r) { of_rows[r] = &x_.a(row(r), t_); });
    unrolled<Across>([&](int s) { of_columns[s] = &x_.b(t_, column(8 * s + g_)); });
    const std::int64_t along = 4 * x_.a.col_stride;
    const std::int64_t below = 4 * x_.b.row_stride;
    const Real<Sum> alpha = x_.alpha;
    KOBALT_NO_UNROLL
    for (int rest = x_.a.cols; rest > 0; rest -= 4 * in_flight) {
      T left[in_flight][2 * down] = {};
      T right[in_flight][Across] = {};
      unrolled<in_flight>([&](int step) {
        const auto load = [&](T& to, const T*& from, std::int64_t stride) {
          if (4 * step + t_ < rest) to = *from;
          from += stride;
        };
        unrolled<2 * down>([&](int r) { load(left[step][r], of_rows[r], along); });
        unrolled<Across>([&](int s) { load(right[step][s], of_columns[s], below); });
      });
      in_order<in_flight>(divide_up(rest, 4), [&](int step) {
        const auto of_a = [&](int r) {
          return alpha * conjugate_if(x_.conjugates_a, Sum(left[step][r]));
        };
        unrolled<Across * down>([&](int u) {
          const int r = u / Across;
          mma::add_product<Sum>(sums_[r][u % Across], of_a(2 * r), of_a(2 * r + 1),
                                conjugate_if(x_.conjugates_b, Sum(right[step][u % Across])));
        });
      });
    }
  }

  __device__ __forceinline__ void add_term_by_term() {
    KOBALT_NO_UNROLL
    for (int k = 0; k < x_.a.cols; ++k) {
      Sum left[2 * down];
      unrolled<2 * down>(
          [&](int r) { left[r] = x_.alpha * conjugate_if(x_.conjugates_a, x_.a(row(r), k)); });
      unrolled<2 * Across>([&](int s) {
        const Sum right =
            conjugate_if(x_.conjugates_b, x_.b(k, column(s / 2 * 8 + 2 * t_ + s % 2)));
        unrolled<2 * down>([&](int r) {
          Sum& sum = sums_[r / 2][s / 2][r % 2 * 2 + s % 2];
          sum = mul_add(left[r], right, sum);
        });
      });
    }
  }

  const Update<T>& x_;
  int top_;
  int left_;
  int g_ = vector_lane() % 32 / 4;
  int t_ = vector_lane() % 4;
  Sum sums_[down][Across][4] = {};
};

/// The caller synchronises afterwards.
template <Scalar T>
KOBALT_PANEL_STEP void apply(const Update<T> update) {
  constexpr int side = panel_columns<T>;
  if (update.c.empty() || (update.a.cols == 0 && !update.from_zero)) return;
  const int across = (update.c.cols - 1) / side + 1;
  KOBALT_NO_UNROLL
  for (int tile = vector_lane() / 32; tile / across <= (update.c.rows - 1) / side;
       tile += vector_length() / 32) {
    const int top = tile / across * side;
    const int left = tile % across * side;
    if (update.c.cols - left <= 8) {
      UpdateTile<T, 1>(update, top, left).run();
    } else {
      UpdateTile<T, side / 8>(update, top, left).run();
    }
  }
}

/// An algorithm's alpha is real, and its beta 0 or 1.
template <Scalar T>
__device__ __forceinline__ void multiply(const PanelWorker& worker, const T& alpha, Matrix<T> a,
                                         Matrix<T> b, const T& beta, Matrix<T> c) {
  apply<T>({.a = a.as_const(),
            .b = b.as_const(),
            .c = c,
            .alpha = re(alpha),
            .from_zero = re(beta) == 0});
  worker.sync();
}

}  // namespace kobalt::impl::inline KOBALT_ABI
