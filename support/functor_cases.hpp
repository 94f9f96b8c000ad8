// Inputs for each call of functor_calls.hpp, and what it must make of them.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "support/accuracy.hpp"

namespace support {

/// Matrices a, b, c and e; vectors x and y; workspace w; integers p; and real numbers d.
struct FunctorOperands : std::map<char, Dense> {
  int code = 0;
  int rank = 0;
};
inline constexpr std::string_view functor_letters = "abcexywpd";
inline constexpr double functor_alpha = 0.75;
inline constexpr double functor_beta = -0.5;

struct FunctorCase {
  /// The operands that may be larger than the call needs, and must not be smaller.
  std::string loose;
  /// Changes n x n inputs that are diagonally dominant.
  std::function<void(FunctorOperands& in)> prepare;
  /// Changes copies of the inputs and of the outputs, which must then agree.
  std::function<void(FunctorOperands& in, FunctorOperands& out)> reconcile;

  [[nodiscard]] FunctorOperands inputs(ScalarKind kind, int n, std::uint64_t seed) const;
  /// As a multiple of 100 n epsilon times the largest entry.
  [[nodiscard]] Wide error(ScalarKind kind, FunctorOperands in, FunctorOperands out) const;
};

FunctorCase functor_case(const std::string& name);

/// The first rows and columns.
Dense corner(const Dense& a, int rows, int cols);

}  // namespace support
