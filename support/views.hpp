// Between `Dense` matrices and Kokkos.
#pragma once

#include <Kokkos_Core.hpp>
#include <stdexcept>
#include <type_traits>

#include "support/dense.hpp"

namespace support {

template <class T>
inline constexpr bool is_complex_type = false;
template <class R>
inline constexpr bool is_complex_type<Kokkos::complex<R>> = true;

template <class T>
using RealOf = decltype(Kokkos::abs(T{}));

template <class T>
inline constexpr ScalarKind kind_of =
    all_kinds[(is_complex_type<T> ? 2 : 0) + (sizeof(RealOf<T>) == 8 ? 1 : 0)];

/// Returns f(T{}) for the scalar type T of this kind.
template <class F>
auto with_scalar(ScalarKind kind, const F& f) {
  using Result = decltype(f(double{}));
  const auto with = [&]<class T>(T) -> Result {
    if constexpr (is_built(kind_of<T>)) {
      return f(T{});
    } else {
      throw std::runtime_error(std::string("this build leaves out ") + name_of(kind));
    }
  };
  if (kind == ScalarKind::float32) return with(float{});
  if (kind == ScalarKind::float64) return with(double{});
  if (kind == ScalarKind::complex64) return with(Kokkos::complex<float>{});
  return with(Kokkos::complex<double>{});
}

template <class T>
T narrow(Complex x) {
  if constexpr (is_complex_type<T>) {
    return T(static_cast<RealOf<T>>(x.real()), static_cast<RealOf<T>>(x.imag()));
  } else {
    return static_cast<T>(x.real());
  }
}

template <class T>
Complex widen(const T& x) {
  if constexpr (is_complex_type<T>) {
    return {x.real(), x.imag()};
  } else {
    return static_cast<double>(x);
  }
}

/// Matrix b of a host View of rank 3, or vector b of one of rank 2 as a column.
template <class View>
Dense dense_at(const View& view, std::int64_t b) {
  Dense a(view.extent_int(1), view.extent_int(2));
  for (int i = 0; i < a.rows; ++i) {
    for (int j = 0; j < a.cols; ++j) a(i, j) = widen(view.access(b, i, j));
  }
  return a;
}

template <class View>
void store_at(const View& view, std::int64_t b, const Dense& a) {
  for (int i = 0; i < a.rows; ++i) {
    for (int j = 0; j < a.cols; ++j)
      view.access(b, i, j) = narrow<typename View::value_type>(a(i, j));
  }
}

template <class View>
auto on_host(const View& view) {
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, view);
}

}  // namespace support
