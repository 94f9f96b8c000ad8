// Householder reflectors in the registers of a block. A few lanes share a column, each with every
// so-manyth row, and the block holds a strip of columns at a time. A strip first takes the
// reflectors to its left, which pass through shared memory, and is then factored where it is.
#pragma once

#include "kobalt/algorithm/qr.hpp"
#include "kobalt/kernel/async_copy.hpp"
#include "kobalt/kernel/word.hpp"
#include "kobalt/worker/block.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// A lane has `Own` columns, and `Height` rows of each. The matrix lies at the bottom of these, so
/// that every reflector reaches from some row to the last.
template <Scalar T, int Own, int Height>
class Strip {
  using R = Real<T>;
  static constexpr int word = word_size<T>;

 public:
  static constexpr int height = Height;

  /// Scalars of shared memory for one reflector: each part's rows together, and tau in a gap.
  KOBALT_FUNCTION static constexpr int reflector_size(int parts) { return parts * pitch + word; }

  /// 2^`shift` lanes share a column, and `panel` reflectors, at least two, fit in `shared`.
  __device__ Strip(T* shared, int panel, int shift, int rows)
      : shared_(shared),
        panel_(panel),
        shift_(shift),
        rows_(rows),
        above_((Height << shift) - rows) {}

  __device__ void factor(Matrix<T> a, Vector<T> tau) {
    for (int first = 0; first < a.cols; first += width()) {
      start(first, a.cols, [&](int i, int j) { return a(i, j); });
      R up[Own];
      unrolled<Own>([&](int c) { up[c] = scale_column(c); });
      take_reflectors(a.as_const(), tau.as_const().first(smaller(first, tau.size)), a.cols,
                      QProduct::adjoint);
      for (int k = first; k < smaller(first + width(), tau.size); ++k) {
        T* const v = reflector(k % 2);
        if (k >= left_ && k < left_ + Own * columns_in_warp()) make(k, v, up, a.col(k), tau[k]);
        __syncthreads();
        // Of several warps, the first soon has nothing else to do.
        if (!maker_stores() && threadIdx.x < warp_size) {
          WarpLanes{}.for_each(rows_ - k - 1,
                               [&](int t) { a(k + 1 + t, k) = v[place_of(k + 1 + t)]; });
        }
        if (left_ < a.cols && k + 1 < left_ + Own * columns_in_warp())
          reflect(section_of(k), v, conjugate(v[height]));
      }
      each_entry(a.cols, [&](int i, int j, int c, const T& x) {
        if (i < j) a(i, j) = up[c] * x;
      });
      __syncthreads();
    }
  }

  /// See `product_with_q`.
  __device__ void multiply(Matrix<const T> qr, Vector<const T> tau, Matrix<T> c, QSide side) {
    const bool formed = side.how == QProduct::formed;
    const auto conjugated = [&](const T& x) { return side.from_right ? conjugate(x) : x; };
    for (int first = 0; first < c.cols; first += width()) {
      start(first, c.cols, [&](int i, int j) { return formed ? T(i == j) : conjugated(c(i, j)); });
      take_reflectors(qr, tau.first(formed ? smaller(first + width(), tau.size) : tau.size), c.cols,
                      side.how);
      each_entry(c.cols, [&](int i, int j, int, const T& x) { c(i, j) = conjugated(x); });
    }
  }

 private:
  static constexpr int pitch = height + word;
  static constexpr int section = height / 4;  // a lane's rows are skipped a section at a time
  static_assert(section % word == 0);

  /// With three columns a lane, a block is nearly always one warp, so that is not tested.
  __device__ bool maker_stores() const { return Own > 2 || blockDim.x == warp_size; }
  __device__ int columns_in_warp() const { return warp_size >> shift_; }
  __device__ int part() const { return warp_.lane() / columns_in_warp(); }
  __device__ int width() const { return Own * static_cast<int>(blockDim.x >> shift_); }
  __device__ int column(int c) const {
    return left_ + c * columns_in_warp() + (warp_.lane() & (columns_in_warp() - 1));
  }
  __device__ T* reflector(int slot) const { return shared_ + slot * reflector_size(1 << shift_); }
  __device__ int place_of(int row) const {
    return ((row + above_) & ((1 << shift_) - 1)) * pitch + ((row + above_) >> shift_);
  }
  __device__ int section_of(int row) const { return ((row + above_) >> shift_) / section; }
  /// The first row of that row's section. It may be above the matrix.
  __device__ int start_of(int row) const { return (section_of(row) * section << shift_) - above_; }

  template <class X, class Combine>
  __device__ X over_parts(X value, const Combine& combine) const {
    for (int bit = columns_in_warp(); bit < warp_size; bit *= 2)
      value = combine(value, warp_.from(warp_.lane() ^ bit, value));
    return value;
  }

  /// f(row, column, which of this lane's columns that is, entry) within the matrix.
  template <class F>
  __device__ void each_entry(int cols, const F& f) {
    unrolled<Own>([&](int c) {
      const bool inside = column(c) < cols;
      // Through a shuffle, or the compiler keeps every address in a register from load to store.
      int i = warp_.from(warp_.lane(), part() - above_);
      unrolled<height>([&](int t) {
        if (i >= 0 && inside) f(i, column(c), c, entry_[c][t]);
        i += 1 << shift_;
      });
    });
  }

  template <class F>
  __device__ void start(int first, int cols, const F& value) {
    left_ = first + static_cast<int>(threadIdx.x) / warp_size * Own * columns_in_warp();
    unrolled<Own * height>([&](int t) { entry_[t / height][t % height] = T(0); });
    each_entry(cols, [&](int i, int j, int, T& x) { x = value(i, j); });
  }

  /// As `scale_if_extreme` does, without a branch on which the columns of a warp could differ.
  __device__ R scale_column(int c) {
    int top = 0;
    unrolled<height>([&](int t) { top = larger(top, exponent_field(entry_[c][t])); });
    const Scaling<T> scaling(over_parts(top, [](int x, int y) { return larger(x, y); }));
    unrolled<height>([&](int t) { entry_[c][t] = scaling.down() * entry_[c][t]; });
    return scaling.up();
  }

  /// The warp that holds column k makes its reflector in `v`, and may store that too.
  __device__ void make(int k, T* v, const R (&up)[Own], Vector<T> target, T& tau) {
    R own_up = 0;
    unrolled<Own>([&](int c) {
      if (column(c) != k) return;
      own_up = up[c];
      unrolled<height / word>([&](int w) {
        Word<T> moved;
        unrolled<word>([&](int t) { moved.at[t] = entry_[c][w * word + t]; });
        reinterpret_cast<Word<T>*>(v + part() * pitch)[w] = moved;
      });
    });
    warp_.sync();
    const T alpha = v[place_of(k)];
    const auto each_row = [&](const auto& f) {
      for (int i = start_of(k) + warp_.lane(); i < rows_; i += 2 * warp_size) {
        T x[2];
        unrolled<2>([&](int t) {
          const int row = i + t * warp_size;
          x[t] = row > k && row < rows_ ? v[place_of(row)] : T(0);
        });
        unrolled<2>([&](int t) { f(i + t * warp_size, x[t]); });
      }
    };
    R tail2 = 0;
    each_row([&](int, const T& x) { tail2 = add_abs2(x, tail2); });
    const Reflector<T> h = make_reflector(alpha, sum_across<1, warp_size>(warp_, tail2));
    warp_.sync();
    each_row([&](int i, const T& x) {
      const T scaled = i > k ? product(h.scale, x) : T(i == k);
      if (i < rows_) v[place_of(i)] = scaled;
      if (i < rows_ && i > k && maker_stores()) target[i] = scaled;
    });
    if (warp_.lane() == ((k - left_) & (columns_in_warp() - 1))) {
      target[k] = T(own_up * h.beta);
      tau = v[height] = h.tau;
    }
  }

  /// Without a branch between its rows, their loads and sums overlap.
  template <int Section = 0>
  __device__ void reflect(int first_section, const T* v, const T& tau) {
    if constexpr (Section < 3) {
      if (first_section > Section) return reflect<Section + 1>(first_section, v, tau);
    }
    const auto each_row = [&](const auto& f) {
      unrolled<(height - Section * section) / word>([&](int w) {
        const int first = Section * section + w * word;
        const Word<T> loaded = *reinterpret_cast<const Word<T>*>(v + part() * pitch + first);
        unrolled<word * Own>([&](int u) { f(u % Own, first + u / Own, loaded.at[u / Own]); });
      });
    };
    T sums[Own][2] = {};
    each_row([&](int c, int t, const T& x) {
      sums[c][t % 2] = mul_add(conjugate(x), entry_[c][t], sums[c][t % 2]);
    });
    T w[Own];
    unrolled<Own>([&](int c) { w[c] = sums[c][0] + sums[c][1]; });
    KOBALT_NO_UNROLL
    for (int bit = columns_in_warp(); bit < warp_size; bit *= 2)
      unrolled<Own>([&](int c) { w[c] = w[c] + warp_.from(warp_.lane() ^ bit, w[c]); });
    unrolled<Own>([&](int c) { w[c] = product(-tau, w[c]); });
    warp_.sync();  // so that v is read again, and not kept in registers
    each_row([&](int c, int t, const T& x) { entry_[c][t] = mul_add(x, w[c], entry_[c][t]); });
  }

  /// Applies all of tau's reflectors to the strip, a panel of them at a time.
  __device__ void take_reflectors(Matrix<const T> qr, Vector<const T> tau, int cols, QProduct how) {
    const bool adjoint = how == QProduct::adjoint;
    const int panels = (tau.size + panel_ - 1) / panel_;
    for (int turn = 0; turn < panels; ++turn) {
      const int first = (adjoint ? turn : panels - 1 - turn) * panel_;
      const int count = smaller(panel_, tau.size - first);
      if (const int slot = static_cast<int>(threadIdx.x) & (panel_ - 1); slot < count) {
        const int k = first + slot;
        T* const v = reflector(slot);
        const int step = static_cast<int>(blockDim.x) / panel_;
        int i = start_of(k) + static_cast<int>(threadIdx.x) / panel_;
        for (; i < rows_; i += step) {
          if (i > k) {
            start_copy_of(v + place_of(i), &qr(i, k));
          } else {
            v[place_of(i)] = T(i == k);
          }
        }
        if (static_cast<int>(threadIdx.x) == slot) v[height] = adjoint ? conjugate(tau[k]) : tau[k];
      }
      finish_copies();
      __syncthreads();
      for (int t = 0; t < count && left_ < cols; ++t) {
        const int slot = adjoint ? t : count - 1 - t;
        if (how == QProduct::formed && first + slot >= left_ + Own * columns_in_warp()) continue;
        reflect(section_of(first + slot), reflector(slot), reflector(slot)[height]);
      }
      __syncthreads();
    }
  }

  LaneGroup<warp_size> warp_;
  T* shared_;
  int panel_;
  int shift_;
  int rows_;
  int above_;     // rows of zeros above the matrix
  int left_ = 0;  // the warp's first column
  T entry_[Own][height];
};

}  // namespace kobalt::impl::inline KOBALT_ABI
