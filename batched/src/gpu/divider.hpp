// Division by a number that the host knows, as one multiplication.
#pragma once

#include "src/gpu/runtime.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

/// Exact while the dividend times the divisor is below 2^31.
class Divider {
 public:
  explicit Divider(int divisor = 1)
      : divisor_(divisor), inverse_(((1U << 31) - 1) / static_cast<unsigned>(divisor) + 1) {}

  __host__ __device__ int divisor() const { return divisor_; }

  /// Returns the quotient, and leaves the remainder in `t`.
  __device__ int split(int& t) const {
    const auto quotient = static_cast<int>(__umulhi(2U * t, inverse_));
    t -= quotient * divisor_;
    return quotient;
  }

 private:
  int divisor_;
  unsigned inverse_;
};

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
