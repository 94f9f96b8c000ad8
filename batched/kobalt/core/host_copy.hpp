// Copies between Views in any memory, at any strides, and the host.
#pragma once

#include <string>
#include <vector>

#include "kobalt/core/operand.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <class V, class T>
concept ListOf = Kokkos::is_view_v<V> && Traits<V>::rank == 1 && std::same_as<Value<V>, T>;
template <class V>
concept IntegerList = ListOf<V, Value<V>> && std::integral<Value<V>>;

/// Row-major. It waits for all work in flight.
template <class V>
auto host_copy(const V& view) {
  using T = typename V::non_const_value_type;
  using Data = std::conditional_t<Traits<V>::rank == 1, T*, T**>;
  Kokkos::LayoutRight extents(view.extent(0));
  if constexpr (Traits<V>::rank == 2) extents.dimension[1] = view.extent(1);
  // Only contiguous Views cross between memory spaces.
  const Kokkos::View<Data, Kokkos::LayoutRight, typename V::memory_space> packed("kobalt::copy",
                                                                                 extents);
  Kokkos::deep_copy(packed, view);
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, packed);
}

template <class T, class V>
std::vector<T> host_list(const V& view) {
  const auto copy = host_copy(view);
  return std::vector<T>(copy.data(), copy.data() + copy.size());
}

/// On the device of `space`, for which it waits.
template <class MemorySpace, class Space, class T>
Kokkos::View<T*, MemorySpace> view_of_list(const Space& space, const std::string& label,
                                           const std::vector<T>& list) {
  const Kokkos::View<T*, MemorySpace> view(
      Kokkos::view_alloc(space, Kokkos::WithoutInitializing, label), list.size());
  Kokkos::deep_copy(space, view,
                    Kokkos::View<const T*, Kokkos::HostSpace>(list.data(), list.size()));
  space.fence(label);
  return view;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
