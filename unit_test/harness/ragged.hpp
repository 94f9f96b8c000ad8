// Between `Dense` matrices of mixed sizes and a RaggedBatch.
#pragma once

#include <kobalt/ragged.hpp>

#include "harness/config.hpp"
#include "support/views.hpp"

namespace test {

using DeviceMemory = Kokkos::DefaultExecutionSpace::memory_space;

template <class T>
Kokkos::View<T*> view_of(const std::vector<T>& list) {
  return kobalt::impl::view_of_list<DeviceMemory>(Kokkos::DefaultExecutionSpace{}, "list", list);
}

template <class T>
std::vector<T> list_of(const Kokkos::View<T*>& view) {
  return kobalt::impl::host_list<T>(view);
}

/// `scattered` lays the matrices over a View of our own, backwards and with gaps of NaN.
template <class T>
kobalt::RaggedBatch<T> ragged_of(const Matrices& all, bool scattered = false) {
  std::vector<kobalt::Shape> shapes;
  std::vector<int> offsets(all.size());
  std::vector<T> values;
  for (std::size_t turn = 0; turn < all.size(); ++turn) {
    const std::size_t b = scattered ? all.size() - 1 - turn : turn;
    shapes.push_back({all[turn].rows, all[turn].cols});
    if (scattered) values.insert(values.end(), b % 3, support::narrow<T>(NAN));
    offsets[b] = static_cast<int>(values.size());
    for (const Complex x : all[b].entries) values.push_back(support::narrow<T>(x));
  }
  if (scattered) return {view_of(values), view_of(shapes), view_of(offsets)};
  const kobalt::RaggedBatch<T> batch("ragged", view_of(shapes));
  Kokkos::deep_copy(batch.values(), view_of(values));
  return batch;
}

template <class T>
Matrices read(const kobalt::RaggedBatch<T>& batch) {
  const auto host = kobalt::copy_to_host(batch);
  Matrices all;
  for (std::int64_t b = 0; b < host.size(); ++b) {
    Dense& a = all.emplace_back(host.shape(b).rows, host.shape(b).cols);
    for (int i = 0; i < a.rows; ++i) {
      for (int j = 0; j < a.cols; ++j) a(i, j) = support::widen(host.matrix(b)(i, j));
    }
  }
  return all;
}

}  // namespace test
