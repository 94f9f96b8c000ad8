// Operands whose shapes do not fit. Each routine states its rules once, for all three levels.
#pragma once

#include <Kokkos_Abort.hpp>

#include "kobalt/core/config.hpp"
#include "kobalt/core/types.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// The first broken rule, or none. A vector's shape is (length, -1).
struct ShapeError {
  const char* operand = nullptr;
  Shape shape{};
  const char* rule = nullptr;
  const char* reference = nullptr;
  Shape reference_shape{};

  KOBALT_INLINE constexpr explicit operator bool() const { return operand != nullptr; }
};

KOBALT_INLINE constexpr Shape of_length(int length) { return {length, -1}; }

KOBALT_INLINE constexpr ShapeError square_error(const char* name, Shape a) {
  return a.rows == a.cols ? ShapeError{} : ShapeError{name, a, "square"};
}

/// Of an operand that must be as large as the square A.
KOBALT_INLINE constexpr ShapeError like_square_error(const char* name, Shape x, Shape a) {
  if (a.rows != a.cols) return square_error("A", a);
  return x == a ? ShapeError{} : ShapeError{name, x, "n x n", "A", a};
}

/// Of eigenvalues w, and their vectors if those are wanted.
KOBALT_INLINE constexpr ShapeError eigen_error(Shape a, int length, Shape v, bool wants_v) {
  if (a.rows == a.cols && length != a.rows) return {"w", of_length(length), "n long", "A", a};
  return like_square_error("V", wants_v ? v : a, a);
}

/// Of A X = B, for an A of any shape.
KOBALT_INLINE constexpr ShapeError system_error(Shape a, Shape b, Shape x) {
  if (b.rows != a.rows) return {"B", b, "as tall as A", "A", a};
  if (x.rows != a.cols) return {"X", x, "as tall as A is wide", "A", a};
  if (x.cols != b.cols) return {"X", x, "as wide as B", "B", b};
  return {};
}

/// A vector with an entry for each step of a factorisation of `a`.
KOBALT_INLINE constexpr ShapeError steps_error(const char* name, int length, const char* of,
                                               Shape a) {
  if (length == (a.rows < a.cols ? a.rows : a.cols)) return {};
  return {name, of_length(length), "min(m, n) long", of, a};
}

/// A list of places below `count`, in integers that hold up to `largest`.
KOBALT_INLINE constexpr ShapeError places_error(const char* name, int length, int count,
                                                int largest, Shape a) {
  if (count - 1 <= largest) return {};
  return {name, of_length(length), "of an integer type that holds every index", "A", a};
}

/// A message that device code can build too.
class Message {
 public:
  KOBALT_FUNCTION Message(const char* routine, const ShapeError& shape_error) {
    *this << routine << ": " << shape_error.operand << " is " << shape_error.shape
          << ", but must be " << shape_error.rule;
    if (shape_error.reference == nullptr) return;
    *this << ", where " << shape_error.reference << " is " << shape_error.reference_shape;
  }

  KOBALT_FUNCTION const char* text() const { return text_; }

 private:
  KOBALT_FUNCTION Message& operator<<(char c) {
    if (length_ + 1 < capacity) text_[length_++] = c;
    text_[length_] = '\0';
    return *this;
  }
  KOBALT_FUNCTION Message& operator<<(const char* words) {
    for (; *words != '\0'; ++words) *this << *words;
    return *this;
  }
  KOBALT_FUNCTION Message& operator<<(int count) {
    int place = 1;
    while (count / place >= 10) place *= 10;
    for (; place > 0; place /= 10) *this << static_cast<char>('0' + count / place % 10);
    return *this;
  }
  KOBALT_FUNCTION Message& operator<<(Shape shape) {
    *this << shape.rows;
    return shape.cols < 0 ? *this << " long" : *this << " x " << shape.cols;
  }

  static constexpr int capacity = 224;
  char text_[capacity];
  int length_ = 0;
};

/// How an in-kernel routine that returns nothing refuses a call.
__attribute__((noinline, cold)) KOBALT_FUNCTION void abort_call(const char* routine,
                                                                ShapeError shape_error) {
  Kokkos::abort(Message(routine, shape_error).text());
}

KOBALT_INLINE void require_fit(const char* routine, const ShapeError& shape_error) {
  if (shape_error) abort_call(routine, shape_error);
}

}  // namespace kobalt::impl::inline KOBALT_ABI
