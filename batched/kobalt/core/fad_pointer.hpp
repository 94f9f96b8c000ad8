// A pointer to numbers with derivatives. A View of Sacado's holds no such objects: it has the
// values and each of the derivatives as plain numbers, at strides of its own.
#pragma once

#include "kobalt/core/bits.hpp"
#include "kobalt/core/matrix.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <class T>
class FadEntry;

/// T has its Sacado number as the member `fad`. It points either to objects or to a View's values,
/// and counts in those.
template <class T>
class FadPointer {
  using F = typename T::Float;
  using Fad = decltype(T::fad);

 public:
  // NOLINTNEXTLINE(google-explicit-constructor): as a pointer converts
  KOBALT_INLINE FadPointer(const T* objects) : objects_(const_cast<T*>(objects)) {}

  /// It asks the View's own entries where they lie, so any layout will do.
  template <class E, class View>
  KOBALT_INLINE static Matrix<E> columns_of_view(const View& view, int indices) {
    const int rows = static_cast<int>(view.extent(0));
    const int cols = indices > 1 ? static_cast<int>(view.extent(1)) : 1;
    if (rows == 0 || cols == 0 || indices > 2 || view.data() == nullptr)
      return {nullptr, rows, cols};
    const auto value = [&](int i, int j) { return const_cast<F*>(&view.access(i, j).val()); };
    auto entry = view.access(0, 0);
    FadPointer first(nullptr);
    first.values_ = value(0, 0);
    first.count_ = entry.size();
    if (first.count_ > 0) first.to_slopes_ = &entry.fastAccessDx(0) - first.values_;
    if (first.count_ > 1) first.slope_stride_ = &entry.fastAccessDx(1) - &entry.fastAccessDx(0);
    return {first, rows, cols, rows > 1 ? value(1, 0) - first.values_ : 0,
            cols > 1 ? value(0, 1) - first.values_ : 0};
  }

  KOBALT_INLINE FadPointer operator+(std::int64_t steps) const {
    FadPointer moved = *this;
    if (values_ == nullptr) {
      moved.objects_ += steps;
    } else {
      moved.values_ += steps;
    }
    return moved;
  }
  KOBALT_INLINE FadEntry<T> operator[](std::int64_t steps) const {
    return FadEntry<T>(*this + steps);
  }
  KOBALT_INLINE friend bool operator==(const FadPointer& a, const FadPointer& b) {
    return a.objects_ == b.objects_ && a.values_ == b.values_;
  }

  KOBALT_INLINE Bytes bytes(std::int64_t stride) const {
    if (values_ != nullptr) return {values_, stride * std::int64_t{sizeof(F)}};
    return {objects_ == nullptr ? nullptr : &objects_->fad.val(), stride * std::int64_t{sizeof(T)}};
  }

  KOBALT_FLATTEN T load() const {
    if (values_ == nullptr) return *objects_;
    T x(Fad(count_, *values_));
    for (int k = 0; k < x.fad.size(); ++k) x.fad.fastAccessDx(k) = slope(k);
    return x;
  }
  KOBALT_FLATTEN void store(const T& x) const {
    if (values_ == nullptr) {
      *objects_ = x;
    } else {
      *values_ = x.fad.val();
      for (int k = 0; k < count_; ++k) slope(k) = k < x.fad.size() ? x.fad.dx(k) : 0;
    }
  }

 private:
  KOBALT_INLINE F& slope(int k) const { return values_[to_slopes_ + k * slope_stride_]; }

  T* objects_;
  F* values_ = nullptr;
  std::int64_t to_slopes_ = 0;
  std::int64_t slope_stride_ = 0;
  int count_ = 0;
};

/// What stands for a reference: the number as it was, and a way to replace it. Only a temporary can
/// be assigned to, so a copy that `auto` made never writes by mistake.
template <class T>
class FadEntry : public T {
 public:
  KOBALT_INLINE explicit FadEntry(const FadPointer<T>& place) : T(place.load()), place_(place) {}
  FadEntry(const FadEntry&) = default;

  // NOLINTBEGIN(misc-unconventional-assign-operator, google-runtime-operator)
  KOBALT_INLINE void operator=(const T& x) && { place_.store(x); }
  KOBALT_INLINE void operator=(const FadEntry& x) && { place_.store(x); }
  KOBALT_INLINE FadPointer<T> operator&() const { return place_; }
  // NOLINTEND(misc-unconventional-assign-operator, google-runtime-operator)

 private:
  FadPointer<T> place_;
};

template <class X>
inline constexpr bool is_fad_entry = false;
template <class T>
inline constexpr bool is_fad_entry<FadEntry<T>> = true;

template <class X>
KOBALT_INLINE X as_number(const X& x) {
  return x;
}
template <class T>
KOBALT_INLINE const T& as_number(const FadEntry<T>& x) {
  return x;
}

template <class T>
KOBALT_INLINE void set_nan_if(bool mask, FadEntry<T>&& entry) {
  T x = entry;
  set_nan_if(mask, x);
  if (mask) (&entry).store(x);
}

/// The algorithms' words deduce their number type, which an entry is not.
#define KOBALT_TAKES_ENTRIES(word)         \
  template <class... X>                    \
    requires(is_fad_entry<X> || ...)       \
  KOBALT_INLINE auto word(const X&... x) { \
    return word(as_number(x)...);          \
  }
KOBALT_TAKES_ENTRIES(abs2)
KOBALT_TAKES_ENTRIES(add_abs2)
KOBALT_TAKES_ENTRIES(conjugate)
KOBALT_TAKES_ENTRIES(conjugate_if)
KOBALT_TAKES_ENTRIES(exponent_field)
KOBALT_TAKES_ENTRIES(exponent_of)
KOBALT_TAKES_ENTRIES(is_zero)
KOBALT_TAKES_ENTRIES(mul_add)
KOBALT_TAKES_ENTRIES(pivot_size)
KOBALT_TAKES_ENTRIES(product)
KOBALT_TAKES_ENTRIES(re)
KOBALT_TAKES_ENTRIES(select)
#undef KOBALT_TAKES_ENTRIES

}  // namespace kobalt::impl::inline KOBALT_ABI
