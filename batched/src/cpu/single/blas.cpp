#include "src/host_only.hpp"
#ifdef KOBALT_HOST_PASS
#include "kobalt/kernel/simd/gemm_plan.hpp"
#include "kobalt/step/elimination.hpp"
#include "kobalt/step/pivot.hpp"
#include "src/cpu/single/blas.hpp"
#include "src/cpu/single/strip.hpp"

namespace kobalt::impl::inline KOBALT_ABI {
namespace {

/// The lines that share each pass over a vector.
constexpr int lines_at_once = 4;

template <Scalar T, int Block = Span<T>::size / 2>
KOBALT_HOST_INLINE void transpose_spans(typename Span<T>::V (&square)[Span<T>::size]) {
  if constexpr (Block > 0) {
    constexpr std::make_integer_sequence<int, native::lanes<Real<T>>> each{};
    unrolled<Span<T>::size>([&](int r) KOBALT_BODY {
      if ((r & Block) == 0)
        native::exchange_blocks<Block * parts<T>>(square[r], square[r | Block], each);
    });
    transpose_spans<T, Block / 2>(square);
  }
}

/// From contiguous rows to contiguous columns, a square of spans at a time.
template <Scalar T>
KOBALT_HOST_KERNEL void copy_turned(Matrix<const T> from, Matrix<T> to) {
  constexpr int size = Span<T>::size;
  const auto move = [&](auto across, auto down, int height, int width) KOBALT_BODY {
    typename Span<T>::V square[size] = {};
    in_order<size>(
        height, [&](int t) KOBALT_BODY { square[t] = across.load(from.row(down.first + t).data); });
    transpose_spans<T>(square);
    in_order<size>(
        width, [&](int t) KOBALT_BODY { down.store(to.col(across.first + t).data, square[t]); });
  };
  for (int i = 0; i < to.rows; i += size) {
    const int height = smaller(size, to.rows - i);
    int j = 0;
    for (; height == size && j + size <= to.cols; j += size)
      move(WholeSpan<T>{j}, WholeSpan<T>{i}, size, size);
    // Where short columns have no gaps, what a whole span spills is overwritten by the next ones.
    for (; to.rows == height && to.col_stride == height && j + 2 * size <= to.cols; j += size)
      move(WholeSpan<T>{j}, WholeSpan<T>{i}, height, size);
    for (; j < to.cols; j += size) {
      const int width = smaller(size, to.cols - j);
      height == size ? move(PartSpan<T>{j, width}, WholeSpan<T>{i}, size, width)
                     : move(PartSpan<T>{j, width}, PartSpan<T>{i, height}, height, width);
    }
  }
}

template <Scalar T>
KOBALT_HOST_KERNEL void add_dots(Real<T> alpha, Factor<T> factor, const T* x, T* y) {
  const Matrix<const T> a = factor.matrix;
  in_runs<lines_at_once>(0, a.rows, [&](int i, auto run) KOBALT_BODY {
    constexpr int count = decltype(run)::value;
    SpanDot<T> dots[count];
    for_each_span<T>(a.cols, [&](auto span) KOBALT_BODY {
      const auto terms = span.load(x);
      unrolled<count>([&](int r) KOBALT_BODY { dots[r].add(span.load(a.row(i + r).data), terms); });
    });
    unrolled<count>([&](int r)
                        KOBALT_BODY { y[i + r] += alpha * dots[r].total(factor.conjugated); });
  });
}

/// The same for real rows of N entries. Those without gaps are dealt out into columns, and others
/// are rounded alike.
template <int N, std::floating_point R>
KOBALT_HOST_KERNEL void add_short_dots(R alpha, Matrix<const R> a, const R* x, R* y) {
  using V = native::Register<R>;
  constexpr int lanes = native::lanes<R>;
  R weights[N];
  unrolled<N>([&](int k) KOBALT_BODY { weights[k] = alpha * x[k]; });
  int i = 0;
  for (; a.col_stride == 1 && a.row_stride == N && i + lanes <= a.rows; i += lanes) {
    V columns[N];
    unrolled<N>([&](int k)
                    KOBALT_BODY { columns[k] = native::load<V>(a.data + N * i + k * lanes); });
    native::deal<true>(columns);
    V sum = native::load<V>(y + i);
    unrolled<N>([&](int k) KOBALT_BODY {
      sum = native::fused<R>(native::broadcast(weights[k]), columns[k], sum);
    });
    native::store(y + i, sum);
  }
  for (; i < a.rows; ++i)
    unrolled<N>([&](int k) KOBALT_BODY { y[i] = mul_add(weights[k], a(i, k), y[i]); });
}

template <Scalar T>
KOBALT_HOST_KERNEL void add_columns(Real<T> alpha, Factor<T> factor, const T* x, T* y) {
  using S = Span<T>;
  const Matrix<const T> a = factor.matrix;
  in_runs<2 * lines_at_once>(0, a.cols, [&](int j, auto run) KOBALT_BODY {
    constexpr int count = decltype(run)::value;
    T weights[count];
    unrolled<count>(
        [&](int c) KOBALT_BODY { weights[c] = alpha * conjugate_if(factor.conjugated, x[j + c]); });
    for_each_span<T>(a.rows, [&](auto span) KOBALT_BODY {
      typename S::V sum{};
      [[maybe_unused]] typename S::V imaginary{};
      unrolled<count>([&](int c) KOBALT_BODY {
        const auto column = span.load(a.col(j + c).data);
        sum = native::fused<Real<T>>(native::broadcast(re(weights[c])), column, sum);
        if constexpr (ComplexNumber<T>)
          imaginary = native::fused<Real<T>>(native::broadcast(im(weights[c])), column, imaginary);
      });
      if constexpr (ComplexNumber<T>) sum += S::times_i(imaginary);
      span.store(y, span.load(y) + (factor.conjugated ? S::conjugate(sum) : sum));
    });
  });
}

enum class Largest : unsigned char { nowhere, in_columns, in_rows };

/// a += x y^T for contiguous columns. `sizes` gets the largest entries of the result.
template <Largest Where, Scalar T>
KOBALT_HOST_KERNEL void add_outer(const T* x, const T* y, Matrix<T> a, Vector<Real<T>> sizes) {
  using S = Span<T>;
  const Scratch<T> of_rows(Where == Largest::in_rows ? a.rows : 0);
  if constexpr (Where == Largest::in_rows) of_rows.clear();
  in_runs<lines_at_once>(0, a.cols, [&](int j, auto run) KOBALT_BODY {
    constexpr int count = decltype(run)::value;
    T weights[count];
    T* columns[count];
    typename S::V most[count] = {};
    unrolled<count>([&](int c) KOBALT_BODY {
      weights[c] = y[j + c];
      columns[c] = a.col(j + c).data;
    });
    T* const largest = of_rows.data;
    for_each_span<T>(a.rows, [&](auto span) KOBALT_BODY {
      const auto own = span.load(x);
      typename S::V sums[count];
      unrolled<count>([&](int c) KOBALT_BODY {
        sums[c] = S::mul_add(weights[c], own, S::times_i(own), span.load(columns[c]));
        if constexpr (Where == Largest::in_columns) most[c] = S::larger(S::sizes(sums[c]), most[c]);
      });
      unrolled<count>([&](int c) KOBALT_BODY { span.store(columns[c], sums[c]); });
      if constexpr (Where == Largest::in_rows) {
        const WholeSpan<T> whole{span.first};
        auto top = whole.load(largest);
        unrolled<count>([&](int c) KOBALT_BODY { top = S::larger(S::sizes(sums[c]), top); });
        whole.store(largest, top);
      }
    });
    if constexpr (Where == Largest::in_columns)
      unrolled<count>([&](int c) KOBALT_BODY { sizes[j + c] = S::largest(most[c])[0]; });
  });
  for (int i = 0; i < of_rows.cols; ++i) sizes[i] = re(of_rows[i]);
}

/// Each contiguous row of complex numbers, as twice as many real ones.
template <class R, class T>
Matrix<R> as_parts(Matrix<T> a) {
  constexpr int count = sizeof(T) / sizeof(R);  // NOLINT(bugprone-sizeof-expression)
  return {reinterpret_cast<R*>(a.data), a.rows, count * a.cols, count * a.row_stride, 1};
}

/// `gemm` for a b and a c with contiguous rows. A complex product is Re(a) b + i Im(a) b.
template <Scalar T, class R = Real<T>>
void multiply_in_parts(R alpha, Factor<T> factor, Matrix<const T> b, R beta, Matrix<T> c) {
  const Matrix<const T> a = factor.matrix;
  for (int part = 0; part < parts<T>; ++part) {
    const Matrix<const R> own{reinterpret_cast<const R*>(a.data) + part, a.rows, a.cols,
                              parts<T> * a.row_stride, parts<T> * a.col_stride};
    multiply_rows(part == 1 && factor.conjugated ? -alpha : alpha, part == 1, own,
                  as_parts<const R>(b), part == 1 ? R(1) : beta, as_parts<R>(c));
  }
}

}  // namespace

template <Scalar T>
void Blas<T>::copy(Matrix<const T> from, Matrix<T> to, Entries which) {
  if (which == Entries::lower) {
    for (int k = 0; k < to.cols; k += Span<T>::size) {
      const int width = smaller(Span<T>::size, to.cols - k);
      copy_matrix(Thread{}, from.from(k, k), to.block(k, k, width, width), which);
      copy(from.from(k + width, k), to.block(k + width, k, to.rows - k - width, width));
    }
    return;
  }
  if (to.empty()) return;
  from = from.block(0, 0, to.rows, to.cols);
  if (!lies_by_rows(from)) {
    from = from.transposed();
    to = to.transposed();
  }
  if (from.col_stride == 1 && to.col_stride == 1) {
    for (int i = 0; i < to.rows; ++i)
      for_each_span<T>(to.cols, [&](auto span) KOBALT_BODY {
        span.store(to.row(i).data, span.load(from.row(i).data));
      });
  } else if (from.col_stride == 1 && to.row_stride == 1 &&
             4 * smaller(to.rows, to.cols) > Span<T>::size) {
    copy_turned(from, to);
  } else if (to.cols < 8) {
    copy_matrix(Thread{}, from.transposed(), to.transposed());
  } else {
    copy_matrix(Thread{}, from, to);
  }
}

template <Scalar T>
void Blas<T>::swap(Vector<T> x, Vector<T> y) {
  if (x.stride != 1 || y.stride != 1) {
    for (int i = 0; i < x.size; ++i) std::swap(x[i], y[i]);
    return;
  }
  for_each_span<T>(x.size, [&](auto span) KOBALT_BODY {
    const auto old = span.load(x.data);
    span.store(x.data, span.load(y.data));
    span.store(y.data, old);
  });
}

template <Scalar T>
void Blas<T>::clear_signs_of_zeros(Matrix<T> a) {
  if (a.row_stride == 1) a = a.transposed();
  for (int i = 0; i < a.rows; ++i) {
    T* const line = a.row(i).data;
    for_each_span<T>(a.cols,
                     [&](auto span) KOBALT_BODY { span.store(line, span.load(line) + R(0)); });
  }
}

template <Scalar T>
int Blas<T>::largest_field(Matrix<const T> a, Entries which) {
  using S = Span<R>;
  using F = Format<R>;
  const bool by_rows = lies_by_rows(a);
  if ((by_rows ? a.col_stride : a.row_stride) != 1) return largest_exponent(Thread{}, a, which);
  const Matrix<const R> lines = as_parts<const R>(by_rows ? a : a.transposed());
  typename S::V most{};
  for (int i = 0; i < lines.rows; ++i) {
    const int first = which == Entries::lower && !by_rows ? parts<T> * i : 0;
    const int last = which == Entries::lower && by_rows ? parts<T> * (i + 1) : lines.cols;
    typename S::V own{};
    for_each_span<R>(last - first, [&](auto span) KOBALT_BODY {
      const auto bits = (typename S::Bits)span.load(lines.row(i).data + first);
      own = S::larger((typename S::V)(bits & native::Integer<R>{F::special} << F::fraction_bits),
                      own);
    });
    most = S::larger(own, most);
  }
  return exponent_field(R(S::largest(most)[0]));
}

template <Scalar T>
void Blas<T>::gemv(R alpha, Factor<T> a, const T* x, T* y) {
  if (a.matrix.empty()) return;
  const bool by_rows = lies_by_rows(a.matrix);
  if constexpr (RealNumber<T>) {
    const int terms = by_rows ? a.matrix.cols : 0;
    if (terms == 2) return add_short_dots<2>(alpha, a.matrix, x, y);
    if (terms == 3) return add_short_dots<3>(alpha, a.matrix, x, y);
    if (terms == 4) return add_short_dots<4>(alpha, a.matrix, x, y);
  }
  const auto add = by_rows ? add_dots<T> : add_columns<T>;
  if ((by_rows ? a.matrix.col_stride : a.matrix.row_stride) == 1) return add(alpha, a, x, y);
  const Scratch<T> own(a.matrix.shape(), by_rows);
  copy(a.matrix, own);
  add(alpha, {own.as_const(), a.conjugated}, x, y);
}

template <Scalar T>
void Blas<T>::ger(const T* x, const T* y, Matrix<T> a, Vector<R> sizes) {
  const bool by_rows = a.row_stride != 1 || (a.rows == 1 && a.col_stride == 1);
  if (sizes.size == 0) {
    by_rows ? add_outer<Largest::nowhere>(y, x, a.transposed(), sizes)
            : add_outer<Largest::nowhere>(x, y, a, sizes);
  } else {
    by_rows ? add_outer<Largest::in_rows>(y, x, a.transposed(), sizes)
            : add_outer<Largest::in_columns>(x, y, a, sizes);
  }
}

template <Scalar T>
void Blas<T>::gemm_in_strips(T alpha, Factor<T> a, Factor<T> b, T beta, Matrix<T> c) {
  if (c.col_stride != 1)
    return on_copy_by_rows(c, beta != T(0),
                           [&](Matrix<T> own) { gemm_in_strips(alpha, a, b, beta, own); });
  // A strip of b then takes at most 24 KB, and a block of a 256 KB.
  const EvenShares along(a.matrix.cols, smaller(8192 / native::bytes, 256) / parts<T>);
  const EvenShares down(c.rows, 1024 / sizeof(R));
  const bool copies_b = b.matrix.col_stride != 1;
  const Scratch<T> own({copies_b ? along.size(0) : 0, c.cols}, true);
  for (int t = 0, k = 0; t < along.count; k += along.size(t++)) {
    const int terms = along.size(t);
    Matrix<const T> rows = b.matrix.block(k, 0, terms, c.cols);
    if (copies_b) {
      copy(rows, own.block(0, 0, terms, c.cols));
      rows = own.block(0, 0, terms, c.cols).as_const();
    }
    for (int top = 0, height = 0; top < c.rows; top += height) {
      height = smaller((down.size(0) + 7) / 8 * 8, c.rows - top);
      in_strips<T>(terms, c.cols, [&](int first, int width, const auto& strip) {
        strip.multiply(alpha, {a.matrix.block(top, k, height, terms), a.conjugated},
                       {rows.block(0, first, terms, width), b.conjugated}, t == 0 ? beta : T(1),
                       c.block(top, first, height, width));
      });
    }
  }
}

template <Scalar T>
void Blas<T>::gemm(R alpha, Factor<T> a, Factor<T> b, R beta, Matrix<T> c) {
  if (c.empty()) return;
  if (c.cols > 1 && (c.rows == 1 || !lies_by_rows(c)))
    return gemm(alpha, b.transposed(), a.transposed(), beta, c.transposed());
  const int terms = a.matrix.cols;
  if (c.cols == 1) {
    const Scratch<T> x(terms);
    const Scratch<T> y(c.rows);
    for (int k = 0; k < terms; ++k) x[k] = conjugate_if(b.conjugated, b.matrix(k, 0));
    for (int i = 0; i < c.rows; ++i) y[i] = beta == 0 ? T(0) : beta * c(i, 0);
    gemv(alpha, a, x.data, y.data);
    for (int i = 0; i < c.rows; ++i) c(i, 0) = y[i];
  } else if (c.col_stride != 1) {
    on_copy_by_rows(c, beta != 0, [&](Matrix<T> own) { gemm(alpha, a, b, beta, own); });
  } else if (c.rows >= 16 && terms >= 8 && larger(c.rows, terms) >= 160) {
    gemm_in_strips(alpha, a, b, beta, c);
  } else if (b.matrix.col_stride != 1 || (ComplexNumber<T> && b.conjugated)) {
    const Scratch<T> own(b.matrix.shape(), true);
    copy(b.matrix, own);
    for (int k = 0; k < terms && ComplexNumber<T> && b.conjugated; ++k) {
      T* const row = own.row(k).data;
      for_each_span<T>(c.cols, [&](auto span) KOBALT_BODY {
        span.store(row, Span<T>::conjugate(span.load(row)));
      });
    }
    gemm(alpha, a, {own.as_const()}, beta, c);
  } else {
    multiply_in_parts(alpha, a, b.matrix, beta, c);
  }
}

template <Scalar T>
void Blas<T>::hermitian_product(Factor<T> a, Factor<T> b, Matrix<T> c) {
  constexpr int strip = 48;
  const int terms = a.matrix.cols;
  const Scratch<T> own(c.shape(), true);
  for (int j = 0; j < c.cols; j += strip) {
    const int width = smaller(strip, c.cols - j);
    gemm(1, {a.matrix.from(j, 0), a.conjugated}, {b.matrix.block(0, j, terms, width), b.conjugated},
         0, own.block(j, j, c.rows - j, width));
  }
  for_each_entry(Thread{}, c.shape(), Entries::lower, [&](int i, int j) KOBALT_BODY {
    own(j, i) = i == j ? T(re(own(i, j))) : conjugate(own(i, j));
  });
  copy(own.as_const(), c);
}

template struct Blas<float>;
template struct Blas<double>;
template struct Blas<Kokkos::complex<float>>;
template struct Blas<Kokkos::complex<double>>;

}  // namespace kobalt::impl::inline KOBALT_ABI
#endif
