// The widest piece of memory that a lane moves with one instruction.
#pragma once

#include "kobalt/core/number.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <Scalar T>
inline constexpr int word_size = 16 / static_cast<int>(sizeof(T));

template <Scalar T>
struct alignas(16) Word {
  T at[word_size<T>];
};

}  // namespace kobalt::impl::inline KOBALT_ABI
