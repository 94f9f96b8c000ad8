// One or two real reflectors on a matrix whose rows or columns are contiguous. Each group of lines
// stays in the nearest cache from its sums to its update. LAPACK's counterpart is larf.
#pragma once

#include "kobalt/kernel/simd/in_vectors.hpp"
#include "kobalt/kernel/simd/reflector_pair.hpp"
#include "src/cpu/single/steps.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <std::floating_point R>
struct RealReflectors {
  static void reflect(Vector<const R> tail, R tau, Matrix<R> a) {
    alignas(native::bytes) R room[longest];
    const R* const v = spell_out(tail, room);
    if (a.row_stride == 1) {
      reflect_columns<1>(v, a, [tau](R(&w)[1], R /*overlap*/) { w[0] *= -tau; });
    } else {
      reflect_rows(v, tau, a);
    }
  }

  /// For contiguous columns.
  static void reflect(const ReflectorPair<R>& pair, Matrix<R> a) {
    alignas(native::bytes) R room[2 * apart];
    const R* const v = spell_out(pair.v.col(0).from(1), room);
    spell_out(pair.v.col(1).from(2), room + apart)[-1] = 0;
    reflect_columns<2>(v, a, [&pair](R(&w)[2], R overlap) { pair.weigh(w[0], w[1], overlap); });
  }

 private:
  static constexpr int longest = longest_reflector;
  static constexpr int apart = longest + 4 * native::lanes<R>;

  /// Writes (1, tail) at the end of `longest` entries, and returns its start.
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

  /// For `K` reflectors, `apart` from each other. `weigh` is as in `ReflectorPair`.
  template <int K, class Weigh>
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
        unrolled<K>([&](int k) { x[k] = native::load<V>(v + k * apart + i); });
        overlaps = native::fused<R>(x[0], x[K - 1], overlaps);
        unrolled<count>([&](int c) {
          const V y = native::load<V>(first + c * a.col_stride + i);
          unrolled<K>([&](int k) { sums[c][k] = native::fused<R>(x[k], y, sums[c][k]); });
        });
      }
      const R overlap = total(overlaps, v, v + (K - 1) * apart);
      unrolled<count>([&](int c) {
        R* const column = first + c * a.col_stride;
        R w[K];
        unrolled<K>([&](int k) { w[k] = total(sums[c][k], v + k * apart, column); });
        weigh(w, overlap);
        unrolled<K>([&](int k) {
          for (int i = 0; i < head; ++i) column[i] = mul_add(v[k * apart + i], w[k], column[i]);
          sums[c][k] = native::broadcast(w[k]);
        });
      });
      for (int i = head; i < a.rows; i += lanes) {
        unrolled<K>([&](int k) { x[k] = native::load<V>(v + k * apart + i); });
        unrolled<count>([&](int c) {
          R* const place = first + c * a.col_stride + i;
          V y = native::load<V>(place);
          unrolled<K>([&](int k) { y = native::fused<R>(x[k], sums[c][k], y); });
          native::store(place, y);
        });
      }
    });
  }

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
};

}  // namespace kobalt::impl::inline KOBALT_ABI
