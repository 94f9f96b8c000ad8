#include "lists.hpp"

#include "kobalt/core/argument.hpp"
#include "spaces.hpp"
#include "src/generic/memory.hpp"
#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
#include "src/gpu/stream_memory.hpp"
#endif

namespace kobalt::impl {
inline namespace KOBALT_ABI {

/// It is not initialised, so a sparse mask touches few pages of its list.
template <class Space>
std::shared_ptr<void> allocate(const char* label, const Space& space, std::size_t bytes) {
#define KOBALT_IS(Host) || std::same_as<Space, Host>
  if constexpr (false KOBALT_HOST_SPACES(KOBALT_IS)) {
    return {operator new(bytes), [](void* memory) { operator delete(memory); }};
  } else {
    return generic::allocate(label, space, bytes);
  }
}

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
inline std::shared_ptr<void> allocate(const char* label, const gpu::Space& space,
                                      std::size_t bytes) {
  const auto memory = std::make_shared<gpu::StreamMemory>(label, space, bytes);
  return {memory, memory->data()};
}
#endif

/// f(an unsigned integer of that size).
template <class F>
void by_size(std::size_t bytes, const F& f) {
  if (bytes == 1) return f(std::uint8_t{});
  if (bytes == 2) return f(std::uint16_t{});
  return bytes == 4 ? f(std::uint32_t{}) : f(std::uint64_t{});
}

struct FillOffsets {
  std::int64_t* offsets;
  int count;
  BatchAxis axes[Argument::most_indices];

  KOKKOS_FUNCTION void operator()(std::int64_t b) const {
    std::int64_t offset = 0;
    std::int64_t rest = b;
    for (int d = count - 1; d > 0; --d) {
      offset += rest % axes[d].extent * axes[d].stride;
      rest /= axes[d].extent;
    }
    offsets[b] = offset + rest * axes[0].stride;
  }
};

template <class Word>
struct SelectMatrices {
  Batch<const Word> mask;
  std::int64_t* selected;

  KOKKOS_FUNCTION void operator()(std::int64_t b, std::int64_t& count, bool is_final) const {
    const bool wanted = mask.data[offset_at(mask, b)] != 0;
    if (is_final && wanted) selected[count] = mask.indices == nullptr ? b : mask.indices[b];
    count += static_cast<int>(wanted);
  }
};

template <class From, class To>
struct CopyPlaces {
  Batch<const From> from;
  Batch<To> to;
  std::uint64_t largest;

  KOKKOS_FUNCTION void operator()(std::int64_t t) const {
    const std::int64_t b = t / from.rows;
    const int i = static_cast<int>(t % from.rows);
    const std::uint64_t place = vector_at(from, b)[i];
    vector_at(to, b)[i] = static_cast<To>(place > largest ? ~std::uint64_t{0} : place);
  }
};

template <class Space>
class ListsOn final : public Lists {
 public:
  ListsOn(const char* label, const Space& space) : label_(label), space_(space) {}

  const std::int64_t* offsets(const std::vector<BatchAxis>& axes) override {
    std::int64_t count = 1;
    for (const BatchAxis& axis : axes) count *= axis.extent;
    FillOffsets fill{take<std::int64_t>(count), static_cast<int>(axes.size()), {}};
    std::ranges::copy(axes, &fill.axes[0]);
    Kokkos::parallel_for(label_, range(count), fill);
    return fill.offsets;
  }

  Selected select(const Integers& mask) override {
    auto* const selected = take<std::int64_t>(mask.count);
    std::int64_t count = 0;
    by_size(mask.bytes, [&]<class Word>(Word) {
      const SelectMatrices<Word> scan{{mask, static_cast<const Word*>(mask.data)}, selected};
      Kokkos::parallel_scan(label_, range(mask.count), scan, count);
    });
    return {selected, count};
  }

  Integers plain_like(const Layout& vectors) override {
    const Batch<int> workspace =
        packed_batch(take<int>(vectors.count * vectors.rows), vectors.count, shape_of(vectors));
    return {workspace, workspace.data, sizeof(int), true};
  }

  void copy(const Integers& from, const Integers& to) override {
    const int bits =
        smaller(8 * static_cast<int>(from.bytes) - static_cast<int>(from.is_signed), 31);
    const auto run = [&]<class From, class To>(From, To) {
      Kokkos::parallel_for(label_, range(from.count * from.rows),
                           CopyPlaces<From, To>{{from, static_cast<const From*>(from.data)},
                                                {to, static_cast<To*>(to.data)},
                                                (std::uint64_t{1} << bits) - 1});
    };
    if (to.bytes == sizeof(int)) return by_size(from.bytes, [&](auto word) { run(word, 0U); });
    by_size(to.bytes, [&](auto word) { run(0U, word); });
  }

 private:
  auto range(std::int64_t count) const {
    return Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>>(space_, 0, count);
  }
  template <class T>
  T* take(std::int64_t count) {
    return static_cast<T*>(memory_.emplace_back(allocate(label_, space_, count * sizeof(T))).get());
  }

  const char* label_;
  Space space_;
  std::vector<std::shared_ptr<void>> memory_;
};

}  // namespace KOBALT_ABI

template <class Space>
std::unique_ptr<Lists> lists_on(const char* label, const Space& space) {
  return std::make_unique<ListsOn<Space>>(label, space);
}

#define KOBALT_INSTANTIATE(Space) \
  template std::unique_ptr<Lists> lists_on(const char*, const Space&);
KOBALT_HOST_SPACES(KOBALT_INSTANTIATE)
KOBALT_GPU_SPACES(KOBALT_INSTANTIATE)
KOBALT_GENERIC_SPACES(KOBALT_INSTANTIATE)

}  // namespace kobalt::impl
