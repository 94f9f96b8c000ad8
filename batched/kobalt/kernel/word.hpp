// The widest piece of memory that a lane moves with one instruction.
#pragma once

#include "kobalt/core/number.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <class T>
  requires(16 % sizeof(T) == 0)
inline constexpr int word_size = 16 / static_cast<int>(sizeof(T));

template <class T>
struct alignas(16) Word {
  T at[word_size<T>];
};

}  // namespace kobalt::impl::inline KOBALT_ABI
