// One CPU thread on one large matrix, with SIMD lanes along its rows or columns.
#pragma once

#include "kobalt/algorithm/implicit_qr.hpp"
#include "kobalt/algorithm/reflector_pair.hpp"
#include "kobalt/cpu/native.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// One thread that keeps several partial sums, so that a long one does not wait on each addition.
struct ManySums : Alone {
  template <class T, class F>
  KOBALT_HOST_INLINE T sum(int n, const F& add) const {
    constexpr int most = 8;
    T partial[most] = {};
    in_runs<most>(0, n, [&](int i, auto run) {
      unrolled<decltype(run)::value>([&](int t) { add(i + t, partial[t]); });
    });
    return Alone::sum<T>(most, [&](int t, T& total) { total += partial[t]; });
  }
};

struct ColumnWorker : Alone {
  static constexpr bool tuned = true;

  static ManySums inner() { return {}; }

  /// `reflect_left`, for a real matrix whose rows or columns are contiguous.
  template <Scalar T>
  static bool try_reflect(Vector<const T> tail, T tau, Matrix<T> a) {
    if constexpr (RealNumber<T>) {
      if (a.rows > longest || (a.row_stride != 1 && a.col_stride != 1)) return false;
      alignas(native::bytes) T room[longest];
      const T* const v = spell_out(tail, room);
      if (a.row_stride == 1) {
        reflect_columns<1>(v, a, [tau](T(&w)[1], T /*overlap*/) { w[0] *= -tau; });
      } else {
        reflect_rows(v, tau, a);
      }
    }
    return RealNumber<T>;
  }

  /// `reflect_twice`, for contiguous columns.
  template <std::floating_point R>
  static bool try_reflect(const ReflectorPair<R>& pair, Matrix<R> a) {
    if (a.rows > longest || a.row_stride != 1) return false;
    alignas(native::bytes) R room[2 * apart<R>];
    const R* const v = spell_out(pair.v.col(0).from(1), room);
    spell_out(pair.v.col(1).from(2), room + apart<R>)[-1] = 0;
    reflect_columns<2>(v, a, [&pair](R(&w)[2], R overlap) { pair.weigh(w[0], w[1], overlap); });
    return true;
  }

  /// `rotate_rows` on all rows, for contiguous columns. The rotations are real, so a complex column
  /// is a real one of twice the length.
  template <Scalar T>
  static bool try_rotate(Matrix<T> a, const RotationList<Real<T>>& rotations, int first, int last) {
    if (a.row_stride != 1 || a.empty()) return false;
    rotate_columns<Real<T>>(
        {real_storage(a.data), parts<T> * a.rows, a.cols, 1, parts<T> * a.col_stride}, rotations,
        first, last);
    return true;
  }

 private:
  static constexpr int longest = 4096;
  template <class R>
  static constexpr int apart = longest + 4 * native::lanes<R>;

  /// Writes (1, tail) at the end of `longest` entries, and returns its start.
  template <class R>
  KOBALT_HOST_INLINE static R* spell_out(Vector<const R> tail, R* room) {
    R* const v = room + longest - 1 - tail.size;
    v[0] = 1;
    if (tail.stride == 1) {
      memcpy(v + 1, tail.data, sizeof(R) * tail.size);
    } else {
      for (int i = 0; i < tail.size; ++i) v[i + 1] = tail[i];
    }
    return v;
  }

  /// Covers 0 <= i < n with f(i, a vector, how many of them), from the end, which is aligned.
  template <class R, int Most, class F>
  KOBALT_HOST_INLINE static void in_vectors(int n, const F& f) {
    constexpr int lanes = native::lanes<R>;
    while (n >= Most * lanes) f(n -= Most * lanes, native::Register<R>{}, fixed<Most>);
    while (n >= 3 * lanes) f(n -= 3 * lanes, native::Register<R>{}, fixed<3>);
    while (n >= lanes) f(n -= lanes, native::Register<R>{}, fixed<1>);
    while (n >= 2) f(n -= 2, native::Short<R, 2>{}, fixed<1>);
    if (n > 0) f(0, R{}, fixed<1>);
  }

  /// For `K` reflectors, `apart` from each other. `weigh` is as in `ReflectorPair`.
  template <int K, class R, class Weigh>
  KOBALT_HOST_KERNEL static void reflect_columns(const R* v, Matrix<R> a, Weigh weigh) {
    using V = native::Register<R>;
    constexpr int lanes = native::lanes<R>;
    const int head = a.rows % lanes;
    const auto total = [&](V sums, const R* x, const R* y) {
      R sum = 0;
      unrolled<lanes>([&](int lane) { sum += sums[lane]; });
      for (int i = 0; i < head; ++i) sum = mul_add(x[i], y[i], sum);
      return sum;
    };
    in_runs<8 / K>(0, a.cols, [&](int j, auto width) {
      constexpr int count = decltype(width)::value;
      R* const first = &a(0, j);
      V sums[count][K] = {};
      V overlaps{};
      V x[K];
      for (int i = head; i < a.rows; i += lanes) {
        unrolled<K>([&](int k) { x[k] = native::load<V>(v + k * apart<R> + i); });
        overlaps = native::fused<R>(x[0], x[K - 1], overlaps);
        unrolled<count>([&](int c) {
          const V y = native::load<V>(first + c * a.col_stride + i);
          unrolled<K>([&](int k) { sums[c][k] = native::fused<R>(x[k], y, sums[c][k]); });
        });
      }
      const R overlap = total(overlaps, v, v + (K - 1) * apart<R>);
      unrolled<count>([&](int c) {
        R* const column = first + c * a.col_stride;
        R w[K];
        unrolled<K>([&](int k) { w[k] = total(sums[c][k], v + k * apart<R>, column); });
        weigh(w, overlap);
        unrolled<K>([&](int k) {
          for (int i = 0; i < head; ++i) column[i] = mul_add(v[k * apart<R> + i], w[k], column[i]);
          sums[c][k] = native::broadcast(w[k]);
        });
      });
      for (int i = head; i < a.rows; i += lanes) {
        unrolled<K>([&](int k) { x[k] = native::load<V>(v + k * apart<R> + i); });
        unrolled<count>([&](int c) {
          R* const place = first + c * a.col_stride + i;
          V y = native::load<V>(place);
          unrolled<K>([&](int k) { y = native::fused<R>(x[k], sums[c][k], y); });
          native::store(place, y);
        });
      }
    });
  }

  template <class R>
  KOBALT_HOST_KERNEL static void reflect_rows(const R* v, R tau, Matrix<R> a) {
    in_vectors<R, 8>(a.cols, [&]<class V>(int j, V, auto width) {
      constexpr int count = decltype(width)::value;
      constexpr int lanes = sizeof(V) / sizeof(R);  // NOLINT(bugprone-sizeof-expression)
      V sums[count] = {};
      for (int i = 0; i < a.rows; ++i) {
        const V x = v[i] - V{};
        const R* const row = a.data + i * a.row_stride + j;
        unrolled<count>([&](int c) {
          sums[c] = native::fused<R>(x, native::load<V>(row + c * lanes), sums[c]);
        });
      }
      unrolled<count>([&](int c) { sums[c] *= -tau; });
      for (int i = a.rows - 1; i >= 0; --i) {  // The last rows are the ones still in cache.
        const V x = v[i] - V{};
        R* const row = a.data + i * a.row_stride + j;
        unrolled<count>([&](int c) {
          native::store(row + c * lanes,
                        native::fused<R>(x, sums[c], native::load<V>(row + c * lanes)));
        });
      }
    });
  }

  template <class R>
  KOBALT_HOST_KERNEL static void rotate_columns(Matrix<R> a, RotationList<R> rotations, int first,
                                                int last) {
    in_vectors<R, 8>(a.rows, [&]<class V>(int i, V, auto height) {
      constexpr int count = decltype(height)::value;
      constexpr int lanes = sizeof(V) / sizeof(R);  // NOLINT(bugprone-sizeof-expression)
      R* column = &a(i, first);
      V carried[count];
      unrolled<count>([&](int r) { carried[r] = native::load<V>(column + r * lanes); });
      for (int j = first; j < last; ++j, column += a.col_stride) {
        const V c = rotations.c[j] - V{};
        const V s = rotations.s[j] - V{};
        unrolled<count>([&](int r) {
          const V next = native::load<V>(column + a.col_stride + r * lanes);
          native::store(column + r * lanes, native::fused<R>(s, next, c * carried[r]));
          carried[r] = native::fused<R>(-s, carried[r], c * next);
        });
      }
      unrolled<count>([&](int r) { native::store(column + r * lanes, carried[r]); });
    });
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI
