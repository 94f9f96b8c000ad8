// The batched GEMM on a CPU. Every product becomes a real one with contiguous rows, and only an
// operand that is not of that form already is copied.
//
// A complex product is a real one of twice the width: A's parts lie side by side, and B has the
// two rows b and i b for each of its own. Large products go by single/strip.hpp instead.
#pragma once

#include "kobalt/kernel/simd/gemm_plan.hpp"
#include "kobalt/routine/gemm.hpp"
#include "src/cpu/double_rows.hpp"
#include "src/cpu/single/blas.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <class T>
struct PartOf : std::type_identity<T> {};
template <ComplexNumber T>
struct PartOf<T> : std::type_identity<Real<T>> {};

/// Starts at the operands of product `index`, or of the last.
template <class In>
KOBALT_HOST_INLINE Prefetcher prefetcher_at(const GemmBatch<In>& batch, std::int64_t index,
                                            std::int64_t step_bytes) {
  index = smaller(index, batch.c.count - 1);
  return {{matrix_at(batch.a, index).data, matrix_at(batch.b, index).data,
           matrix_at(batch.c, index).data},
          step_bytes};
}

template <class In>
bool is_even(const GemmBatch<In>& batch) {
  return batch.c.indices == nullptr;
}

/// The operands of one product after another, where those are evenly spaced. `matrix_at` would
/// take a tenth as long as a small product does.
template <std::floating_point T>
struct EvenProducts {
  const T* a;
  const T* b;
  T* c;
  std::int64_t a_step, b_step, c_step;
  /// A small C that is only written costs more to fetch than to miss, unless its stores are masked.
  bool fetches_c;

  KOBALT_HOST_INLINE EvenProducts(const GemmBatch<T>& batch, std::int64_t first,
                                  bool masked = false)
      : a(matrix_at(batch.a, first).data),
        b(matrix_at(batch.b, first).data),
        c(matrix_at(batch.c, first).data),
        a_step(batch.a.batch_stride),
        b_step(batch.b.batch_stride),
        c_step(batch.c.batch_stride),
        fetches_c(masked || batch.beta != 0 || batch.c.rows * batch.c.cols * sizeof(T) > 1024) {}

  KOBALT_HOST_INLINE void advance() {
    a += a_step;
    b += b_step;
    c += c_step;
  }
  KOBALT_HOST_INLINE Prefetcher ahead(std::int64_t distance, std::int64_t step_bytes) const {
    const T* const later_b = b + distance * b_step;
    return {{a + distance * a_step, later_b, fetches_c ? c + distance * c_step : later_b},
            step_bytes};
  }
};

template <class In>
class GemmKernel {
  using T = Accumulator<In>;
  using E = typename PartOf<T>::type;
  static constexpr bool complex = ComplexNumber<T>;
  static constexpr int spread = complex ? 2 : 1;
  static constexpr bool narrow = !std::same_as<In, T>;

 public:
  static constexpr int width = 1;

  /// C must not be empty. With a `lead`, it prefetches what lies so many bytes further on in
  /// memory, and not its own later products.
  explicit GemmKernel(const GemmBatch<In>& batch, std::int64_t lead = 0)
      : batch_(batch),
        m_(shape_of(batch.c).rows),
        n_(shape_of(batch.c).cols),
        k_(shape_of(batch.a).cols),
        copies_a_(narrow || (complex && (batch.conjugate_a || !has_rows(batch.a)))),
        copies_b_(narrow || complex || !has_rows(batch.b)),
        copies_c_(!has_rows(batch.c)),
        plan_(m_, spread * n_),
        distance_(lead > 0 ? 0 : prefetch_distance(sizeof(T) * size(m_, n_))),
        lead_(lead),
        step_bytes_(prefetch_step()) {}

  std::size_t workspace_bytes() const {
    return in_strips() ? 0 : sizeof(T) * (a_room() + b_room() + (copies_c_ ? size(m_, n_) : 0));
  }

  __attribute__((flatten)) void run(std::int64_t first, std::int64_t last, void* memory) const {
    if constexpr (Scalar<In>) {
      if (in_strips()) return run_in_strips(first, last);
    }
    if constexpr (std::floating_point<In>) {
      if (is_even(batch_) && !copies_a_ && !copies_b_ && !copies_c_)
        return run_in_place(first, last);
    }
    T* const workspace = static_cast<T*>(memory);
    for (std::int64_t index = first; index < last; ++index) {
      const Matrix<T> c = matrix_at(batch_.c, index);
      const Matrix<T> target =
          copies_c_ ? Matrix<T>{workspace + a_room() + b_room(), m_, n_, n_, 1} : c;
      const Matrix<const E> a = left(index, workspace);
      const Matrix<const E> b = right(index, workspace + a_room());
      const Matrix<E> sums = as_parts(target);
      RowProduct<E> product{a.cols,          a.row_stride, a.col_stride, b.row_stride,
                            sums.row_stride, E(1),         E(0)};
      if (batch_.beta != T(0) && copies_c_) copy_matrix(Thread{}, c.as_const(), target);
      if constexpr (complex) {
        if (batch_.beta != T(0)) {
          for_each_entry(Thread{}, c.shape(), [&](int i, int j) { target(i, j) *= batch_.beta; });
          product.beta = 1;
        }
      } else {
        product.alpha = batch_.alpha;
        product.beta = batch_.beta;
      }
      Prefetcher ahead = prefetcher_at(batch_, index + distance_, step_bytes_);
      ahead.done = lead_;
      plan_.run(product, a.data, b.data, sums.data, ahead);
      if (copies_c_) copy_matrix(Thread{}, target.as_const(), c);
    }
  }

 private:
  bool in_strips() const {
    return Scalar<In> && multiplies_in_strips(NumberKind::of<In>(), {m_, n_}, k_);
  }
  void run_in_strips(std::int64_t first, std::int64_t last) const {
    for (; first < last; ++first) {
      Blas<T>::gemm_in_strips(batch_.alpha, {matrix_at(batch_.a, first), batch_.conjugate_a},
                              {matrix_at(batch_.b, first), batch_.conjugate_b}, batch_.beta,
                              matrix_at(batch_.c, first));
    }
  }

  void run_in_place(std::int64_t first, std::int64_t last) const {
    const RowProduct<E> product{k_,
                                batch_.a.row_stride,
                                batch_.a.col_stride,
                                batch_.b.row_stride,
                                batch_.c.row_stride,
                                batch_.alpha,
                                batch_.beta};
    for (EvenProducts<T> at(batch_, first); first < last; ++first, at.advance()) {
      Prefetcher ahead = at.ahead(distance_, step_bytes_);
      plan_.run(product, at.a, at.b, at.c, ahead);
    }
  }

  template <class X>
  static bool has_rows(const Batch<X>& x) {
    return x.col_stride == 1 || x.cols == 1;
  }
  static std::size_t size(std::size_t rows, std::size_t cols) { return rows * cols; }
  std::size_t a_room() const { return copies_a_ ? size(m_, k_) : 0; }
  std::size_t b_room() const { return copies_b_ ? spread * size(k_, n_) : 0; }

  template <class X>
  static auto as_parts(Matrix<X> x) {
    using Part = std::conditional_t<std::is_const_v<X>, const E, E>;
    return Matrix<Part>{reinterpret_cast<Part*>(x.data), x.rows, spread * x.cols,
                        spread * x.row_stride, complex ? 1 : x.col_stride};
  }

  /// put(i, j, entry), in loops that vectorise where the rows are contiguous.
  template <class Put>
  static void widen(Matrix<const In> x, bool conjugated, const Put& put) {
    for (int i = 0; i < x.rows; ++i) {
      const In* const row = x.row(i).data;
      if (x.col_stride == 1) {
        for (int j = 0; j < x.cols; ++j) put(i, j, widened(row[j], conjugated));
      } else {
        for (int j = 0; j < x.cols; ++j) put(i, j, widened(row[j * x.col_stride], conjugated));
      }
    }
  }

  Matrix<const E> left(std::int64_t index, T* workspace) const {
    const Matrix<const In> a = matrix_at(batch_.a, index);
    if constexpr (!narrow) {
      if (!copies_a_) return as_parts(a);
    }
    const Matrix<T> copy{workspace, m_, k_, k_, 1};
    widen(a, batch_.conjugate_a, [&](int i, int j, const T& x) { copy(i, j) = x; });
    return as_parts(copy.as_const());
  }

  Matrix<const E> right(std::int64_t index, T* workspace) const {
    const Matrix<const In> b = matrix_at(batch_.b, index);
    if constexpr (!narrow && !complex) {
      if (!copies_b_) return b;
    }
    const Matrix<T> copy{workspace, spread * k_, n_, n_, 1};
    if constexpr (complex) {
      const Matrix<T> even{workspace, k_, n_, 2 * copy.row_stride, 1};
      if (!has_rows(batch_.b)) copy_matrix(Thread{}, b, even);
      double_rows(batch_.alpha, batch_.conjugate_b,
                  as_parts(has_rows(batch_.b) ? b : even.as_const()), as_parts(copy));
    } else {
      widen(b, false, [&](int i, int j, const T& x) { copy(i, j) = x; });
    }
    return as_parts(copy.as_const());
  }

  /// The steps cover as many bytes of each operand as the smallest has, unless those would push the
  /// present product out of the cache.
  std::int64_t prefetch_step() const {
    const auto bytes = []<class X>(const Batch<X>& x) {
      return x.rows * x.cols * static_cast<int>(sizeof(X));
    };
    const std::int64_t least = smaller(smaller(bytes(batch_.a), bytes(batch_.b)), bytes(batch_.c));
    return least == 0 || least > 1 << 17 ? 0 : (least - 1) / plan_.tiles() / k_ / spread + 1;
  }

  GemmBatch<In> batch_;
  int m_;
  int n_;
  int k_;
  bool copies_a_;
  bool copies_b_;
  bool copies_c_;
  TilePlan<E> plan_;
  std::int64_t distance_;
  std::int64_t lead_;
  std::int64_t step_bytes_;
};

template <std::floating_point T, int N>
struct TinyGemmKernel {
  using Plan = TinyPlan<T, N>;
  static constexpr int width = 1;
  GemmBatch<T> batch;

  static std::size_t workspace_bytes() { return 0; }
  void run(std::int64_t first, std::int64_t last, void* /*workspace*/) const {
    if (is_even(batch)) return run_evenly(first, last);
    for (; first < last; ++first) run_evenly(first, first + 1);
  }

  KOBALT_HOST_KERNEL void run_evenly(std::int64_t first, std::int64_t last) const {
    constexpr int row_bytes = sizeof(T) * N;
    const RowProduct<T> product{N, N, 1, N, N, batch.alpha, batch.beta};
    for (EvenProducts<T> at(batch, first, Plan::masked); first < last; ++first, at.advance()) {
      if constexpr (N * row_bytes < 256) {  // The hardware alone keeps up with the smallest.
        Plan::run(product, at.a, at.b, at.c, NoPrefetcher{});
      } else {
        Plan::run(
            product, at.a, at.b, at.c,
            at.ahead(2 * prefetch_distance(N * row_bytes), (row_bytes - 1) / Plan::down.count + 1));
      }
    }
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI
