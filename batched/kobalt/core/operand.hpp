// What an in-kernel call accepts as a matrix or a vector, and the slice that each becomes.
#pragma once

#include <Kokkos_Core.hpp>

#include "kobalt/core/matrix.hpp"
#include "kobalt/core/misfit.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// `rank` is -1 for a type that is no operand. A static extent is 0 where it is not known.
template <class X>
struct OperandTraits {
  using Element = void;
  static constexpr int rank = -1;
  static constexpr Shape static_shape{0, 0};
};

template <class X>
using Traits = OperandTraits<std::remove_reference_t<X>>;
/// The element type, const for a read-only operand.
template <class X>
using Element = typename Traits<X>::Element;
template <class X>
using Value = std::remove_const_t<Element<X>>;

template <class X>
  requires Kokkos::is_view_v<std::remove_const_t<X>>
struct OperandTraits<X> {
  using Element = typename X::value_type;
  static constexpr int rank = static_cast<int>(X::rank);
  static constexpr Shape static_shape{static_cast<int>(std::extent_v<typename X::data_type, 0>),
                                      static_cast<int>(std::extent_v<typename X::data_type, 1>)};
};

template <class X>
  requires std::is_bounded_array_v<X>
struct OperandTraits<X> {
  using Element = std::remove_all_extents_t<X>;
  static constexpr int rank = std::rank_v<X>;
  static constexpr Shape static_shape{std::extent_v<X, 0>, std::extent_v<X, 1>};
};

/// Kobalt's own wrappers state their traits as members.
template <class X>
  requires requires { typename X::IsOperand; }
struct OperandTraits<X> {
  using Element = typename X::Element;
  static constexpr int rank = X::rank;
  static constexpr Shape static_shape = X::static_shape;
};

/// A matrix that a routine may destroy.
template <class T, int Rows, int Cols>
struct Overwritten {
  using IsOperand = void;
  using Element = T;
  static constexpr int rank = 2;
  static constexpr Shape static_shape{Rows, Cols};
  Matrix<T> matrix;
};

template <class X>
inline constexpr bool is_overwritten = false;
template <class T, int Rows, int Cols>
inline constexpr bool is_overwritten<Overwritten<T, Rows, Cols>> = true;

/// What `transposed` and `adjoint` return. A routine that takes these says so.
template <class X>
concept Flipped = requires { std::remove_cvref_t<X>::conjugated; };
template <class X>
concept IsNone = std::same_as<std::remove_cvref_t<X>, None>;
template <class X, int Rank>
concept Input = Traits<X>::rank == Rank && !Flipped<X> &&
                (Scalar<Value<X>> || (Rank < 3 && CustomNumber<Value<X>>));
template <class X, int Rank, class T>
concept InputOf = Input<X, Rank> && std::same_as<Value<X>, T>;
template <class X, int Rank, class T>
concept Output = Traits<X>::rank == Rank && std::same_as<Element<X>, T>;
template <class R, class T>
concept RealOf = std::same_as<R, Real<T>>;
template <class X, int Rank, class T>
concept RealOutput = Output<X, Rank, Real<T>>;
/// Right-hand sides and solutions: a matrix, whose rank is `Rank`, or a vector.
template <class X, int Rank, class T>
concept InputColumns = InputOf<X, Rank, T> || InputOf<X, Rank - 1, T>;
template <class X, int Rank, class T>
concept OutputColumns = Output<X, Rank, T> || Output<X, Rank - 1, T>;
template <class X, int Rank>
concept PivotList = Traits<X>::rank == Rank && std::same_as<Value<X>, int>;
template <class X, int Rank>
concept InPlace = Input<X, Rank> && Output<X, Rank, Value<X>>;
template <class X, int Rank, class T>
concept OptionalOutput = IsNone<X> || Output<X, Rank, T>;

template <class V>
  requires Kokkos::is_view_v<V>
KOBALT_INLINE auto slice(const V& view) {
  using T = typename V::value_type;
  if constexpr (V::rank == 1) {
    return Vector<T>{view.data(), view.extent_int(0), static_cast<std::int64_t>(view.stride(0))};
  } else {
    return Matrix<T>{view.data(), view.extent_int(0), view.extent_int(1),
                     static_cast<std::int64_t>(view.stride(0)),
                     static_cast<std::int64_t>(view.stride(1))};
  }
}

template <class T, int Rows, int Cols>
KOBALT_INLINE Matrix<T> slice(const Overwritten<T, Rows, Cols>& operand) {
  return operand.matrix;
}

template <class T, class X>
KOBALT_INLINE Matrix<T> optional_slice(X& operand) {
  if constexpr (IsNone<X>) {
    return {};
  } else {
    return slice(operand);
  }
}

template <class T>
KOBALT_INLINE bool lacks_data(Matrix<T> a) {
  return a.data == nullptr && !a.empty();
}

template <class T>
KOBALT_INLINE bool lacks_data(Vector<T> x) {
  return x.data == nullptr && x.size > 0;
}

/// A vector as one column, or a matrix as it is.
template <class X>
KOBALT_INLINE auto columns_of(X& operand) {
  if constexpr (Traits<X>::rank == 1) {
    return as_column(slice(operand));
  } else {
    return slice(operand);
  }
}

/// The target of a product. A vector is a column, or else for a product from the right a row.
template <class X>
KOBALT_INLINE auto target_of(X& operand, bool from_right) {
  return Traits<X>::rank == 1 && from_right ? columns_of(operand).transposed()
                                            : columns_of(operand);
}

template <class T>
KOBALT_INLINE void require_data(const char* routine, const char* name, Matrix<T> a) {
  if (lacks_data(a)) abort_call(routine, {name, a.shape(), "backed by a pointer that is not null"});
}

/// Whether `work` has room for `size` scalars. Unlike a matrix's extents, its length is 64-bit.
template <class X>
KOBALT_INLINE bool has_room(X& work, std::size_t size) {
  if constexpr (std::is_array_v<X>) {
    return std::extent_v<X> >= size;
  } else {
    return work.extent(0) >= size && (size == 0 || work.data() != nullptr);
  }
}

template <class X>
KOBALT_INLINE void require_room(const char* routine, X& work, std::size_t size, Shape shape) {
  if (has_room(work, size)) return;
  abort_call(routine, {"work", of_length(slice(work).size), "as long as its query says",
                       "the matrix", shape});
}

template <class X>
KOBALT_INLINE Arena<Element<X>> arena(X& work) {
  const auto whole = slice(work);
  return Arena<Element<X>>(whole.data, whole.stride);
}

}  // namespace kobalt::impl::inline KOBALT_ABI

namespace kobalt {

/// Lets an in-kernel call destroy the matrix `a`, which then needs at most max(m, n) scalars of
/// work.
template <class A>
KOBALT_INLINE auto overwrite(A&& a) {
  static_assert(impl::Output<A, 2, impl::Value<A>>,
                "kobalt::overwrite takes a writable matrix: a rank-2 View or a C array.");
  constexpr Shape shape = impl::Traits<A>::static_shape;
  return impl::Overwritten<impl::Element<A>, shape.rows, shape.cols>{impl::slice(a)};
}

}  // namespace kobalt
