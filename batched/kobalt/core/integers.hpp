// Whole numbers that are kept in a routine's workspace, which is of its scalar type.
#pragma once

#include <cstring>

#include "kobalt/core/matrix.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// An integer of type I in memory of any type.
template <std::integral I>
class StoredInteger {
 public:
  KOBALT_INLINE explicit StoredInteger(void* place) : place_(place) {}

  KOBALT_INLINE int get() const {
    I value = 0;
    memcpy(&value, __builtin_assume_aligned(place_, alignof(I)), sizeof value);
    return value;
  }
  KOBALT_INLINE void set(int value) const {
    const auto narrowed = static_cast<I>(value);
    memcpy(__builtin_assume_aligned(place_, alignof(I)), &narrowed, sizeof narrowed);
  }
  KOBALT_INLINE void add(int more) const { set(get() + more); }

 private:
  void* place_;
};

/// An `Index<T>` in each of these numbers. One matrix's number may not count to every int, but it
/// can hold the bits of one.
template <Number T>
struct Indices {
  Vector<T> room;

  KOBALT_INLINE void set(int k, const Index<T>& index) const {
    if constexpr (Packed<T>) {
      *real_storage(&room[k]) = index;
    } else {
      StoredInteger<int>(&room[k]).set(index);
    }
  }
  KOBALT_INLINE Index<T> operator[](int k) const {
    if constexpr (Packed<T>) {
      return re(room[k]);
    } else {
      return StoredInteger<int>(&room[k]).get();
    }
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI
