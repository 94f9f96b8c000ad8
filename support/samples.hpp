// Seeded matrices, rounded to a scalar type.
#pragma once

#include <random>

#include "support/dense.hpp"

namespace support {

class Sampler {
 public:
  Sampler(ScalarKind kind, std::uint64_t seed) : kind_(kind), seed_(seed), engine_(seed) {}

  [[nodiscard]] ScalarKind kind() const { return kind_; }

  /// In (-1, 1).
  double uniform();
  /// In [0, n).
  int below(int n);
  /// Entries uniform in (-1, 1).
  Dense random(int m, int n);
  /// With these min(m, n) singular values, and random singular vectors.
  Dense with_spectrum(int m, int n, const std::vector<double>& values);
  /// Singular values that fall evenly in the logarithm from 1 to 1 / condition.
  Dense graded(int m, int n, double condition);

 private:
  Complex entry();
  void reflect_at_random(Dense& a);

  ScalarKind kind_;
  std::uint64_t seed_;
  std::mt19937_64 engine_;
};

}  // namespace support
