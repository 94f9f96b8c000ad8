// What Kokkos Kernels' callers start from the host: BatchedGemm, and KokkosBlas' gemv.
#pragma once

#include <cctype>
#include <stdexcept>

#include "kobalt/functor/blas.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// A rank-3 View with its batch index first, and its matrices as `Trans` says.
template <class Trans, class Layout, class V>
auto as_batch(const V& view) {
  static_assert(V::rank == 3, "kobalt::BatchedGemm: A, B and C must have rank 3.");
  constexpr bool first = is_first<Layout, tags::BatchLayout::Left, tags::BatchLayout::Right>();
  Kokkos::LayoutStride layout(0, 0, 0, 0, 0, 0);
  for (int r = 0; r < 3; ++r) {
    layout.dimension[r] = view.extent(first ? r : (r + 2) % 3);
    layout.stride[r] = view.stride(first ? r : (r + 2) % 3);
  }
  const Kokkos::View<typename V::value_type***, Kokkos::LayoutStride, typename V::memory_space,
                     Kokkos::MemoryUnmanaged>
      batch(view.data(), layout);
  if constexpr (is_transposed<Trans>()) {
    return flip<conjugates<Trans>>(batch);
  } else {
    return batch;
  }
}

template <class T>
struct GemvRows {
  Matrix<const T> a;
  Vector<const T> x;
  Vector<T> y;
  Blend<T> blend;
  bool conjugated;

  KOBALT_FUNCTION void operator()(int i) const {
    conjugated ? product_entry<true>(a, x, y, blend, i) : product_entry<false>(a, x, y, blend, i);
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI

namespace kobalt {

/// `kobalt::gemm` on C's execution space, with no fence. The handle is a hint, and is not read.
template <class TransA, class TransB, class Layout, class Handle, class Alpha, class A, class B,
          class C, class Beta>
// NOLINTNEXTLINE(readability-identifier-naming): upstream's name
int BatchedGemm(Handle* /*handle*/, Alpha alpha, const A& a, const B& b, Beta beta, const C& c) {
  try {
    kobalt::gemm(typename C::execution_space{}, alpha, impl::as_batch<TransA, Layout>(a),
                 impl::as_batch<TransB, Layout>(b), beta,
                 impl::as_batch<KokkosBatched::Trans::NoTranspose, Layout>(c));
  } catch (const std::invalid_argument& error) {
    throw std::runtime_error(error.what());  // which upstream's callers catch
  }
  return 0;
}

/// y = alpha op(A) x + beta y for one matrix, a row a thread.
template <ExecutionSpace Space, class A, class X, class Y>
void gemv(const Space& space, const char* trans, impl::Factor<Y> alpha, const A& a, const X& x,
          impl::Factor<Y> beta, const Y& y) {
  const int letter = std::toupper(trans[0]);
  if (letter != 'N' && letter != 'T' && letter != 'C')
    throw std::runtime_error("kobalt::gemv: trans must be N, T or C");
  const auto given = impl::columns_of(a).as_const();
  const impl::GemvRows<impl::Entry<Y>> rows{letter == 'N' ? given : given.transposed(),
                                            impl::columns_of(x).col(0).as_const(),
                                            impl::columns_of(y).col(0),
                                            {alpha, beta},
                                            letter == 'C'};
  const impl::ShapeError shape_error =
      impl::gemm_error(rows.a.shape(), as_column(rows.x).shape(), as_column(rows.y).shape());
  if (shape_error)
    throw std::runtime_error(
        impl::Message("kobalt::gemv, where x is B and y is C", shape_error).text());
  Kokkos::parallel_for("kobalt::gemv", Kokkos::RangePolicy<Space>(space, 0, rows.y.size), rows);
}

template <class A, class X, class Y>
void gemv(const char* trans, impl::Factor<Y> alpha, const A& a, const X& x, impl::Factor<Y> beta,
          const Y& y) {
  kobalt::gemv(typename A::execution_space{}, trans, alpha, a, x, beta, y);
}

}  // namespace kobalt
