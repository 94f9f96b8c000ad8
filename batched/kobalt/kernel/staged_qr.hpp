// Householder reflectors on a group of lanes. Each lane keeps whole columns in registers, and a
// reflector reaches all of them through shared memory, so applying one needs no reduction.
#pragma once

#include "kobalt/algorithm/qr.hpp"
#include "kobalt/kernel/word.hpp"
#include "kobalt/worker/lane_group.hpp"
#include "kobalt/worker/lanes.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Up to N columns of up to M rows, on `width` lanes. Shared memory holds each reflector as a whole
/// column, with its zeros and its one, so that no register is ever picked by a run-time index.
template <Scalar T, int M, int N>
class LaneColumns {
 public:
  static constexpr int own = N % 3 == 0 ? 3 : (2 * M * sizeof(T) <= 512 ? 2 : 1);
  static constexpr int width = N / own;
  static constexpr int registers = own * M * static_cast<int>(sizeof(T)) / 4;

  /// Scalars of shared memory for a group: an odd number of 16-byte words, so that the groups of a
  /// warp read from different banks. The spare entry after each reflector holds its tau.
  KOBALT_FUNCTION static constexpr int shared_size(int reflectors) {
    return (reflectors * (pitch / word) | 1) * word;
  }

  __device__ LaneColumns(const LaneGroup<width>& group, T* shared, int rows)
      : group_(group), shared_(shared), rows_(rows) {}

  __device__ void factor(Matrix<T> a, Vector<T> tau) {
    using R = Real<T>;
    load(a.as_const(), 0);
    R up[own];
    R beta[own] = {};
    unrolled<own>([&](int c) {
      up[c] = column(0, c) < a.cols ? scale_if_extreme(Thread{}, slice(entry_[c])) : R(1);
    });
    for (int k = 0; k < tau.size; ++k) {
      T* const v = reflector(k);
      unrolled<own>([&](int c) {
        if (column(0, c) != k) return;
        each_chunk(k, [&](int first) {
          Chunk chunk;
          unrolled<chunk_rows>([&](int t) { chunk.at[t] = entry_[c][first + t]; });
          *reinterpret_cast<Chunk*>(v + first) = chunk;
        });
      });
      group_.sync();
      const Reflector<T> h = finish_reflector(k);
      unrolled<own>([&](int c) { beta[c] = column(0, c) == k ? h.beta : beta[c]; });
      reflect_from(k + 1, k, conjugate(h.tau));
    }
    store(a, 0, [&](int i, int j, int c) {
      return i > j && i < rows_ ? reflector(j)[i] : up[c] * (i == j ? T(beta[c]) : entry_[c][i]);
    });
    unrolled<own>([&](int c) {
      if (const int j = column(0, c); j < tau.size && j < a.cols) tau[j] = reflector(j)[M];
    });
  }

  /// See `product_with_q`. `c` may have any number of columns.
  __device__ void multiply(Matrix<const T> qr, Vector<const T> tau, Matrix<T> c, QSide side) {
    for (int first = 0; first < tau.size; first += N) {
      load(qr, first);
      unrolled<own>([&](int t) {
        const int j = column(first, t);
        if (j >= tau.size) return;
        unrolled<M>([&](int i) { reflector(j)[i] = i > j ? entry_[t][i] : T(i == j); });
        reflector(j)[M] = tau[j];
      });
    }
    group_.sync();
    const bool formed = side.how == QProduct::formed;
    const bool adjoint = side.how == QProduct::adjoint;
    const auto conjugated = [&](const T& x) { return side.from_right ? conjugate(x) : x; };
    for (int first = 0; first < c.cols; first += N) {
      if (!formed) load(c.as_const(), first);
      unrolled<own * M>([&](int t) {
        T& x = entry_[t / M][t % M];
        x = formed ? T(t % M == column(first, t / M)) : conjugated(x);
      });
      for (int step = 0; step < tau.size; ++step) {
        const int k = adjoint ? step : tau.size - 1 - step;
        const T t = adjoint ? conjugate(reflector(k)[M]) : reflector(k)[M];
        reflect_from(formed ? k - first : 0, k, t);
      }
      store(c, first, [&](int i, int, int t) { return conjugated(entry_[t][i]); });
    }
  }

 private:
  static constexpr int word = word_size<T>;
  static constexpr int pitch = M + word;
  static constexpr int chunk_rows = 4;
  struct alignas(16) Chunk {
    T at[chunk_rows];
  };

  __device__ int column(int first, int c) const { return first + c * width + group_.lane(); }
  __device__ T* reflector(int k) const { return shared_ + k * pitch; }

  /// Loads this lane's columns of the N that start at `first`, with zeros beyond the matrix.
  __device__ void load(Matrix<const T> a, int first) {
    unrolled<own>([&](int c) {
      const int rows = column(first, c) < a.cols ? rows_ : 0;
      const T* from = a.col(column(first, c)).data;
      unrolled<M>([&](int i) {
        entry_[c][i] = i < rows ? *from : T(0);
        from += a.row_stride;
      });
    });
  }

  /// Stores value(i, j, which of this lane's columns j is).
  template <class F>
  __device__ void store(Matrix<T> a, int first, const F& value) const {
    unrolled<own>([&](int c) {
      const int j = column(first, c);
      if (j >= a.cols) return;
      T* to = a.col(j).data;
      unrolled<M>([&](int i) {
        const T x = value(i, j, c);
        if (i < rows_) *to = x;
        to += a.row_stride;
      });
    });
  }

  /// f(first row) for each chunk of rows in which reflector k is not zero.
  template <class F>
  __device__ void each_chunk(int k, const F& f) const {
    unrolled<M / chunk_rows>([&](int chunk) {
      const int first = chunk * chunk_rows;
      if (first + chunk_rows > k && first < rows_) f(first);
    });
  }

  /// Turns the copy of column k in shared memory into its reflector; each lane takes a few rows.
  __device__ Reflector<T> finish_reflector(int k) const {
    constexpr int share = (M + width - 1) / width;
    T* const v = reflector(k);
    const T alpha = v[k];
    T tail[share];
    Real<T> tail2 = 0;
    unrolled<share>([&](int t) {
      const int i = t * width + group_.lane();
      tail[t] = i > k && i < rows_ ? v[i] : T(0);
      tail2 = add_abs2(tail[t], tail2);
    });
    const Reflector<T> h = make_reflector(alpha, sum_across<1, width>(group_, tail2));
    group_.sync();
    unrolled<share>([&](int t) {
      const int i = t * width + group_.lane();
      if (i < M) v[i] = i == k ? T(1) : product(h.scale, tail[t]);
    });
    if (group_.lane() == 0) v[M] = h.tau;
    group_.sync();
    return h;
  }

  /// Applies reflector k, but not to a lane's first columns if all of those are before `column`.
  template <int First = own - 1>
  __device__ void reflect_from(int column, int k, const T& tau) {
    if constexpr (First > 0) {
      if (column < First * width) return reflect_from<First - 1>(column, k, tau);
    }
    reflect<First>(k, tau);
  }

  /// Applies reflector k to this lane's columns from `First` on.
  template <int First>
  __device__ void reflect(int k, const T& tau) {
    constexpr int count = own - First;
    const T* const v = reflector(k);
    T sums[count][2] = {};
    each_chunk(k, [&](int first) {
      const Chunk chunk = *reinterpret_cast<const Chunk*>(v + first);
      unrolled<chunk_rows * count>([&](int u) {
        const int t = u / count;
        T& sum = sums[u % count][t % 2];
        sum = mul_add(conjugate(chunk.at[t]), entry_[First + u % count][first + t], sum);
      });
    });
    T w[count];
    unrolled<count>([&](int c) { w[c] = product(-tau, sums[c][0] + sums[c][1]); });
    each_chunk(k, [&](int first) {
      const Chunk chunk = *reinterpret_cast<const Chunk*>(v + first);
      unrolled<chunk_rows * count>([&](int u) {
        T& x = entry_[First + u % count][first + u / count];
        x = mul_add(chunk.at[u / count], w[u % count], x);
      });
    });
  }

  LaneGroup<width> group_;
  T* shared_;
  int rows_;
  T entry_[own][M];
};

}  // namespace kobalt::impl::inline KOBALT_ABI
