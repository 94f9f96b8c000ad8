// Division by a pivot, without the branch and the long chain of a GPU's own.
#pragma once

#include "kobalt/step/scaling.hpp"
#include "kobalt/worker/lanes.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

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
        inverse_(inverse_of(size_)) {}

  KOBALT_LANE T operator()(const T& x) const {
    const T y = ComplexNumber<T> ? product(conjugate(by_), scale_ * x) : scale_ * x;
    const T rough = inverse_ * y;
    return mul_add(inverse_, mul_add(-size_, rough, y), rough);
  }

 private:
  /// Of a normal number, to about one unit in the last place.
  KOBALT_LANE static Real<T> inverse_of(Real<T> x) {
#ifdef __CUDA_ARCH__
    Real<T> y;
    if constexpr (sizeof x == 8) {
      asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(x));
    } else {
      asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x));
    }
    const Real<T> error = mul_add(-x, y, Real<T>(1));
    return mul_add(y, mul_add(error, error, error), y);
#else
    return 1 / x;
#endif
  }

  Real<T> scale_{};
  T by_{};
  Real<T> size_{};
  Real<T> inverse_{};
};

}  // namespace kobalt::impl::inline KOBALT_ABI
