// A batch whose matrices each have a shape of their own. The reference is docs/ragged.md.
#pragma once

#include <functional>
#include <optional>
#include <stdexcept>

#include "kobalt/core/host_copy.hpp"
#include "kobalt/core/ragged_index.hpp"

namespace kobalt {

/// The shapes of the thin factors of an m x n matrix, with k = min(m, n).
constexpr Shape left_factor_shape(Shape a) { return {a.rows, std::min(a.rows, a.cols)}; }
constexpr Shape diagonal_shape(Shape a) { return {std::min(a.rows, a.cols), 1}; }
constexpr Shape right_factor_shape(Shape a) { return {std::min(a.rows, a.cols), a.cols}; }

/// Row-major matrices in one allocation. Like a View it is a handle: copies share the entries, and
/// a kernel captures it by value. The shapes are copied when it is built, and never change.
template <class T, class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space>
class RaggedBatch {
 public:
  // NOLINTBEGIN(readability-identifier-naming): as a View has them
  using value_type = T;
  using const_value_type = const T;
  using memory_space = typename MemorySpace::memory_space;
  // NOLINTEND(readability-identifier-naming)
  using Values = Kokkos::View<T*, Kokkos::LayoutRight, memory_space>;
  using MatrixView = Kokkos::View<T**, Kokkos::LayoutRight, memory_space, Kokkos::MemoryUnmanaged>;
  using VectorView = Kokkos::View<T*, Kokkos::LayoutRight, memory_space, Kokkos::MemoryUnmanaged>;

  RaggedBatch() = default;

  /// Zeros, back to back, on the device of `space`. Matrix b has the shape `shapes(b)`, or what
  /// `map` makes of that.
  template <ExecutionSpace Space, impl::ListOf<Shape> Shapes>
  RaggedBatch(const Space& space, const std::string& label, const Shapes& shapes,
              const std::function<Shape(Shape)>& map = {}) {
    std::vector<Shape> own = impl::host_list<Shape>(shapes);
    for (Shape& shape : own) {
      if (map && shape.rows >= 0 && shape.cols >= 0) shape = map(shape);
    }
    build(space, label, own, nullptr);
    values_ = typename Values::non_const_type(Kokkos::view_alloc(space, label), index().entries());
    space.fence("kobalt::RaggedBatch");
  }

  /// Over your own entries, which are on the device of `space`: matrix b starts at
  /// `values(offsets(b))`. `offsets` may have one more entry, which is ignored.
  template <ExecutionSpace Space, impl::ListOf<Shape> Shapes, impl::IntegerList Offsets>
  RaggedBatch(const Space& space, const Values& values, const Shapes& shapes,
              const Offsets& offsets)
      : values_(values) {
    const std::vector<std::int64_t> places = impl::host_list<std::int64_t>(offsets);
    build(space, values.label(), impl::host_list<Shape>(shapes), &places);
  }

  /// The same two on the default device.
  template <impl::ListOf<Shape> Shapes>
  RaggedBatch(const std::string& label, const Shapes& shapes,
              const std::function<Shape(Shape)>& map = {})
      : RaggedBatch(typename memory_space::execution_space{}, label, shapes, map) {}
  template <impl::ListOf<Shape> Shapes, impl::IntegerList Offsets>
  RaggedBatch(const Values& values, const Shapes& shapes, const Offsets& offsets)
      : RaggedBatch(typename memory_space::execution_space{}, values, shapes, offsets) {}

  /// The same batch with const entries.
  template <class U, class Other>
    requires std::same_as<const U, T> && (!std::same_as<U, T>)
  KOKKOS_FUNCTION RaggedBatch(  // NOLINT(google-explicit-constructor)
      const RaggedBatch<U, Other>& other)
      : values_(other.values_),
        shapes_(other.shapes_),
        offsets_(other.offsets_),
        index_(other.index_) {}

  /// The number of matrices.
  KOKKOS_FUNCTION std::int64_t size() const { return static_cast<std::int64_t>(shapes_.extent(0)); }
  KOKKOS_FUNCTION const Values& values() const { return values_; }
  KOKKOS_FUNCTION Kokkos::View<const Shape*, memory_space> shapes() const { return shapes_; }
  KOKKOS_FUNCTION Kokkos::View<const std::int64_t*, memory_space> offsets() const {
    return offsets_;
  }

  // These three are for code that can reach the memory space.
  KOKKOS_FUNCTION Shape shape(std::int64_t b) const { return shapes_(b); }
  KOKKOS_FUNCTION MatrixView matrix(std::int64_t b) const {
    return MatrixView(values_.data() + offsets_(b), shapes_(b).rows, shapes_(b).cols);
  }
  /// The entries of matrix b in a row; for a single column, that column.
  KOKKOS_FUNCTION VectorView vector(std::int64_t b) const {
    return VectorView(values_.data() + offsets_(b), matrix(b).size());
  }

  // What makes it an operand.
  using IsOperand = void;
  using IsRagged = void;
  using Element = T;
  static constexpr int rank = 3;
  static constexpr Shape static_shape{0, 0};

  friend impl::Batch<T> descriptor_of(const RaggedBatch& batch) {
    const impl::RaggedIndex& index = batch.index();
    T* const data = batch.values_.data();
    if (batch.size() != 1) {
      return {
          {batch.size(), 0, 0, index.alignment(), 0, 1, 3, nullptr, batch.offsets_.data(), &index},
          data};
    }
    const Shape shape = index.shape(0);  // As a plain batch of one, it can serve any other.
    return {{1, shape.rows, shape.cols, 0, shape.cols, 1, 3},
            data == nullptr ? nullptr : data + index.offsets()[0]};
  }

 private:
  template <class, class>
  friend class RaggedBatch;

  const impl::RaggedIndex& index() const {
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): `build` has filled it
    return index_.is_allocated() ? **index_.data() : impl::RaggedIndex::empty();
  }

  template <ExecutionSpace Space>
  void build(const Space& space, const std::string& label, const std::vector<Shape>& shapes,
             const std::vector<std::int64_t>* offsets) {
    impl::require_reach<Space, Values>();
    const auto upload = [space](const std::vector<std::int64_t>& list) {
      const auto view = impl::view_of_list<memory_space>(space, "kobalt::ragged_order", list);
      return impl::Uploaded(view.data(), [view](const std::int64_t*) {});
    };
    index_ =
        decltype(index_)(Kokkos::view_alloc("kobalt::ragged_index", Kokkos::SequentialHostInit));
    const impl::RaggedIndex& index =
        index_.data()->emplace(label, shapes, offsets, sizeof(T),
                               values_.data() == nullptr ? 0 : values_.extent(0), upload);
    shapes_ = impl::view_of_list<memory_space>(space, "kobalt::ragged_shapes", shapes);
    offsets_ = impl::view_of_list<memory_space>(space, "kobalt::ragged_offsets", index.offsets());
  }

  Values values_;
  Kokkos::View<Shape*, memory_space> shapes_;
  Kokkos::View<std::int64_t*, memory_space> offsets_;
  // A View, since device code cannot copy a shared pointer.
  Kokkos::View<std::optional<impl::RaggedIndex>, Kokkos::HostSpace> index_;
};

/// A copy in host memory, with the same shapes and offsets.
template <class T, class MemorySpace>
RaggedBatch<T, Kokkos::HostSpace> copy_to_host(const RaggedBatch<T, MemorySpace>& batch) {
  const auto values = Kokkos::create_mirror(Kokkos::HostSpace{}, batch.values());
  Kokkos::deep_copy(values, batch.values());
  return {values, batch.shapes(), batch.offsets()};
}

}  // namespace kobalt
