// The batches on which the rows of a benchmark run.
#pragma once

#include <Kokkos_Core.hpp>

#include "support/views.hpp"
#include "sweep.hpp"

namespace perf {

using Space = Kokkos::DefaultExecutionSpace;
using HostSpace = Kokkos::DefaultHostExecutionSpace;
inline constexpr bool on_gpu = !std::is_same_v<Space, HostSpace>;

enum class Order : std::uint8_t {
  right,   ///< LayoutRight
  left,    ///< LayoutLeft: the batch index runs fastest
  columns  ///< one column-major matrix after another, as LAPACK and the vendors want them
};

/// What suits a kernel with a thread a matrix.
inline constexpr Order thread_order = on_gpu ? Order::left : Order::right;
using ThreadLayout = std::conditional_t<on_gpu, Kokkos::LayoutLeft, Kokkos::LayoutRight>;

inline Order order_of(const Case& c) { return c.layout_left ? Order::left : Order::right; }

template <class T, class Where = Space>
class Operand {
 public:
  using Memory = typename Where::memory_space;
  using Strided = Kokkos::View<T***, Kokkos::LayoutStride, Memory, Kokkos::MemoryUnmanaged>;

  Operand(std::int64_t count, int m, int n, Order order) : storage_("operand", count * m * n) {
    const std::int64_t size = std::int64_t{m} * n;
    Kokkos::LayoutStride layout(count, size, m, n, n, 1);
    if (order == Order::left) layout = Kokkos::LayoutStride(count, 1, m, count, n, count * m);
    if (order == Order::columns) layout = Kokkos::LayoutStride(count, size, m, 1, n, m);
    view_ = Strided(storage_.data(), layout);
  }

  Operand(const Case& c, std::int64_t count, Order order) : Operand(count, c.m, c.n, order) {
    fill(c.samples(), c.unrepeated());
  }

  /// Repeats the samples along the batch, but for the first `once`.
  void fill(const std::vector<support::Dense>& samples, int once = 0) const {
    const auto distinct = static_cast<std::int64_t>(samples.size());
    const Kokkos::View<T***, Memory> source("samples", distinct, view_.extent(1), view_.extent(2));
    const auto host = Kokkos::create_mirror_view(source);
    for (std::int64_t b = 0; b < distinct; ++b) support::store_at(host, b, samples[b]);
    Kokkos::deep_copy(source, host);
    const Strided to = view_;
    const int n = to.extent_int(2);
    const int size = to.extent_int(1) * n;
    Kokkos::parallel_for(
        "fill", Kokkos::RangePolicy<Where, Kokkos::IndexType<std::int64_t>>(0, to.size()),
        KOKKOS_LAMBDA(std::int64_t t) {
          const std::int64_t b = t / size;
          const int entry = static_cast<int>(t % size);
          const std::int64_t sample = b < once ? b : once + (b - once) % (distinct - once);
          to(b, entry / n, entry % n) = source(sample, entry / n, entry % n);
        });
    Kokkos::fence();
  }

  [[nodiscard]] T* data() const { return storage_.data(); }
  [[nodiscard]] const Strided& view() const { return view_; }
  [[nodiscard]] auto vectors() const { return Kokkos::subview(view_, Kokkos::ALL, Kokkos::ALL, 0); }

  /// The same memory under the layout that it was made with, which a kernel then knows statically.
  template <class Layout, class Data = T***>
  [[nodiscard]] auto as() const {
    using Typed = Kokkos::View<Data, Layout, Memory, Kokkos::MemoryUnmanaged>;
    if constexpr (Typed::rank_dynamic == 1) {
      return Typed(data(), view_.extent(0));
    } else if constexpr (Typed::rank == 2) {
      return Typed(data(), view_.extent(0), view_.extent(1));
    } else {
      return Typed(data(), view_.extent(0), view_.extent(1), view_.extent(2));
    }
  }

  void clear() const { Kokkos::deep_copy(storage_, T{}); }
  void copy_from(const Operand& other) const { Kokkos::deep_copy(storage_, other.storage_); }

  [[nodiscard]] support::Dense at(std::int64_t b) const {
    const Kokkos::View<T***, Memory> one("one", 1, view_.extent(1), view_.extent(2));
    const Strided from = view_;
    const int n = from.extent_int(2);
    Kokkos::parallel_for(
        "pick", Kokkos::RangePolicy<Where>(0, one.size()),
        KOKKOS_LAMBDA(int t) { one(0, t / n, t % n) = from(b, t / n, t % n); });
    return support::dense_at(support::on_host(one), 0);
  }

 private:
  Kokkos::View<T*, Memory> storage_;
  Strided view_;
};

/// The worst of `error(b)` over the checked places.
template <class F>
double worst_of(std::int64_t count, const F& error) {
  double worst = 0;
  const Kokkos::Timer timer;
  int done = 0;
  for (const std::int64_t b : Case::checked(count)) {
    if (++done > 2 && timer.seconds() > 0.03) break;  // Large matrices take long to check.
    const auto here = static_cast<double>(error(b));
    if (!(here <= worst) && worst == worst) worst = here;
  }
  return worst;
}

/// f(b, thread) for each matrix, in equal shares on the host's threads.
template <class F>
void on_host_threads(std::int64_t count, const F& f) {
  const int threads = HostSpace().concurrency();
  Kokkos::parallel_for(
      "peer", Kokkos::RangePolicy<HostSpace>(0, threads, Kokkos::ChunkSize(1)), [&](int t) {
        for (std::int64_t b = count * t / threads; b < count * (t + 1) / threads; ++b) f(b, t);
      });
}

/// Picks one of four things by the scalar type, in LAPACK's order s, d, c, z.
template <class T, class... Four>
constexpr auto by_scalar(Four... four) {
  return std::get<static_cast<std::size_t>(support::kind_of<T>)>(std::tuple{four...});
}

/// Converts to whatever pointer a C library asks for: each has its own complex type.
struct Raw {
  void* pointer;
  template <class P>
  operator P*() const {  // NOLINT(google-explicit-constructor)
    return static_cast<P*>(pointer);
  }
};

}  // namespace perf
