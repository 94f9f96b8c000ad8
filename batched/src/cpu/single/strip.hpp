// Forward substitution in a strip of a few spans' width, a block of rows at a time in registers.
// The strip's unknowns stay in the nearest cache, and the triangle streams past them. Each entry
// takes its terms one by one and in order, so it is rounded just as it is in a pack.
// Goto and van de Geijn, ACM Trans. Math. Softw. 35 (2008). The BLAS's counterpart is trsm.
#pragma once

#include "kobalt/step/elimination.hpp"
#include "src/cpu/single/scratch.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <Scalar T>
class Strip {
  using S = Span<T>;
  using V = typename S::V;
  using R = Real<T>;
  static constexpr int most_spans = 3;

 public:
  static constexpr int widest = most_spans * S::size;

  /// For up to so many unknowns in each column.
  explicit Strip(int unknowns) : known_(unknowns * parts<T> * widest) {}

  /// l is a lower trapezoid, and b has as many rows, which are contiguous and at most `widest`
  /// long. The rows beside l's triangle become the unknowns, and those below lose their multiples
  /// of them. `divide(i, spans)` divides row i by l's diagonal, which is not read here. Nor is
  /// column i of l read before row i of b is stored.
  template <class Divide>
  void solve(Matrix<const T> l, bool conjugated, Matrix<T> b, const Divide& divide) const {
    if (b.cols > 2 * S::size) return sweep<3>(l, conjugated, b, divide);
    b.cols > S::size ? sweep<2>(l, conjugated, b, divide) : sweep<1>(l, conjugated, b, divide);
  }

 private:
  /// The rows of a block of so many spans: enough sums to keep two units busy.
  template <int Width>
  static constexpr int height = Width == 1 || native::registers == 32 ? 8 : 4;

  template <int Width>
  KOBALT_HOST_INLINE static void add(R factor, const V (&x)[Width], V (&sums)[Width]) {
    unrolled<Width>([&](int s) KOBALT_BODY {
      sums[s] = native::fused<R>(native::broadcast(factor), x[s], sums[s]);
    });
  }

  template <int Width, class Divide>
  KOBALT_HOST_KERNEL void sweep(Matrix<const T> l, bool conjugated, Matrix<T> b,
                                const Divide& divide) const {
    constexpr int most = height<Width>;
    // A complex term is two real ones: the multiplier's imaginary part times -i x, and its real
    // part times -x.
    constexpr int split = parts<T>;
    auto* const known = reinterpret_cast<V(*)[Width]>(known_.data);
    const std::int64_t stride = split * l.col_stride;
    const PartSpan<T> last{(Width - 1) * S::size, b.cols - (Width - 1) * S::size};
    const auto each_span = [&](const auto& f) KOBALT_BODY {
      unrolled<Width - 1>([&](int s) KOBALT_BODY { f(s, WholeSpan<T>{s * S::size}); });
      last.count == S::size ? f(Width - 1, WholeSpan<T>{last.first}) : f(Width - 1, last);
    };
    const auto store = [&](int i, const V(&row)[Width]) KOBALT_BODY {
      each_span([&](int s, auto span) KOBALT_BODY { span.store(b.row(i).data, row[s]); });
    };
    const R turn = conjugated ? 1 : -1;

    for (int top = 0, rows = 0; top < b.rows; top += rows) {
      // The triangle's short block is its first, where the sums are empty.
      const int left = l.cols - top;
      rows = left > 0 ? (left - 1) % most + 1 : smaller(most, b.rows - top);
      const R* multipliers[most];
      V sums[most][Width];
      unrolled<most>([&](int r) KOBALT_BODY {
        const int i = top + smaller(r, rows - 1);
        multipliers[r] = reinterpret_cast<const R*>(l.row(i).data) + split - 1;
        each_span([&](int s, auto span) KOBALT_BODY { sums[r][s] = span.load(b.row(i).data); });
      });
      std::int64_t at = 0;
      std::int64_t step = split == 1 ? stride : -1;
      for (const auto* term = known; term != known + split * smaller(top, l.cols); ++term) {
        V x[Width];
        unrolled<Width>([&](int s) KOBALT_BODY { x[s] = native::held((*term)[s]); });
        unrolled<most>([&](int r) KOBALT_BODY { add(multipliers[r][at], x, sums[r]); });
        at += step;
        if constexpr (split == 2) step = stride - step;
      }
      if (left <= 0) {
        in_order<most>(rows, [&](int r) KOBALT_BODY { store(top + r, sums[r]); });
        continue;
      }
      in_order<most>(rows, [&](int t) KOBALT_BODY {
        const int k = top + t;
        divide(k, sums[t]);
        store(k, sums[t]);
        unrolled<split>([&](int part) KOBALT_BODY {
          V x[Width];
          unrolled<Width>([&](int s) KOBALT_BODY {
            known[split * k + part][s] = x[s] =
                part == split - 1 ? -sums[t][s] : turn * S::times_i(sums[t][s]);
          });
          unrolled<most>([&](int r) KOBALT_BODY {
            if (r > t) add(multipliers[r][k * stride - part], x, sums[r]);
          });
        });
      });
    }
  }

  Scratch<T> known_;
};

/// f(first, width) for the strips of so many columns. The narrow one is the first, since staged
/// rows end on a whole span.
template <Scalar T, class F>
KOBALT_HOST_INLINE void for_each_strip_of(int cols, const F& f) {
  for (int first = 0, width = 0; first < cols; first += width) {
    width = (cols - first - 1) % Strip<T>::widest + 1;
    f(first, width);
  }
}

}  // namespace kobalt::impl::inline KOBALT_ABI
