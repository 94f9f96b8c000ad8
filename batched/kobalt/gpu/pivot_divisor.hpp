// Division by a pivot, without the branch and the long chain of a GPU's own.
#pragma once

#include "kobalt/algorithm/scaling.hpp"
#include "kobalt/gpu/lane_reduce.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

/// It takes the reciprocal of the pivot scaled to just below 1, which cannot overflow. Each
/// quotient then gets its remainder back, so that x / x is 1. A zero pivot gives NaN.
template <Scalar T>
class PivotDivisor {
 public:
  PivotDivisor() = default;
  KOBALT_LANE explicit PivotDivisor(const T& pivot)
      : scale_(Scaling<T>(exponent_field(pivot)).down() / 2),
        by_(scale_ * pivot),
        size_(ComplexNumber<T> ? abs2(by_) : re(by_)),
        inverse_(1 / size_) {}

  KOBALT_LANE T operator()(const T& x) const {
    const T y = ComplexNumber<T> ? product(conjugate(by_), scale_ * x) : scale_ * x;
    const T rough = inverse_ * y;
    return mul_add(inverse_, mul_add(-size_, rough, y), rough);
  }

 private:
  Real<T> scale_{};
  T by_{};
  Real<T> size_{};
  Real<T> inverse_{};
};

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
