// A span is one SIMD register of neighbouring entries of a row or a column. A complex number keeps
// its parts side by side there. Spans are counted from a line's first entry, wherever that lies, so
// no address changes how a result is rounded.
#pragma once

#include "kobalt/kernel/simd/native.hpp"
#include "kobalt/worker/loops.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <Scalar T>
struct Span {
  using R = Real<T>;
  using V = native::Register<R>;
  using Bits = native::Integers<R>;
  static constexpr int size = native::bytes / sizeof(T);

  /// x with the two parts of each entry exchanged.
  KOBALT_HOST_INLINE static V swapped(V x) {
    return native::crossed<1>(x, std::make_integer_sequence<int, native::lanes<R>>{});
  }
  KOBALT_HOST_INLINE static V conjugate(V x) { return ComplexNumber<T> ? times_i(V{} - 1) * x : x; }
  KOBALT_HOST_INLINE static V times_i(V x) { return native::times_i<R>(x); }

  /// The real or the imaginary part of each entry, in both of its places.
  template <int Part>
  KOBALT_HOST_INLINE static V part(V x) {
    return [&]<int... L>(std::integer_sequence<int, L...>) KOBALT_BODY {
      return native::shuffled<(L - L % parts<T> + Part)...>(x, x);
    }(std::make_integer_sequence<int, native::lanes<R>>{});
  }
  /// z in each entry. Lane by lane, GCC would build that in memory, and then wait to load it.
  KOBALT_HOST_INLINE static V each(const T& z) {
    if constexpr (RealNumber<T>) {
      return native::broadcast(z);
    } else if constexpr (sizeof(T) == 8) {
      return (V)native::broadcast(native::load<std::int64_t>(&z));
    } else {
#if KOBALT_X86_BYTES == 64
      return (V)_mm512_maskz_broadcast_f32x4(0xffff, native::load<__m128>(&z));
#elif KOBALT_X86_BYTES == 32
      return _mm256_broadcast_pd(reinterpret_cast<const __m128d*>(&z));
#else
      static_assert(size == 1);
      return native::load<V>(&z);
#endif
    }
  }

  /// sum + f x, where `turned` is `times_i(x)`, of which a real f needs nothing.
  KOBALT_HOST_INLINE static V mul_add(const T& f, V x, [[maybe_unused]] V turned, V sum) {
    sum = native::fused<R>(native::broadcast(re(f)), x, sum);
    if constexpr (ComplexNumber<T>) sum = native::fused<R>(native::broadcast(im(f)), turned, sum);
    return sum;
  }
  KOBALT_HOST_INLINE static V product(const T& f, V x) {
    if constexpr (ComplexNumber<T>) {
      return native::fused<R>(native::broadcast(re(f)), x, im(f) * times_i(x));
    } else {
      return f * x;
    }
  }

  /// The `pivot_size` of each entry, in both of its parts.
  KOBALT_HOST_INLINE static V sizes(V x) {
    x = (V)((Bits)x & std::numeric_limits<native::Integer<R>>::max());
    return ComplexNumber<T> ? x + swapped(x) : x;
  }

  /// f over the entries, part by part, in each entry of the result.
  template <int Bit = native::lanes<R> / 2, class X, class F>
  KOBALT_HOST_INLINE static X folded(X x, const F& f) {
    if constexpr (Bit < parts<T>) {
      return x;
    } else {
      constexpr std::make_integer_sequence<int, native::lanes<R>> each{};
      return folded<Bit / 2>(f(x, native::crossed<Bit>(x, each)), f);
    }
  }
  KOBALT_HOST_INLINE static T total(V x) {
    x = folded(x, [](V a, V b) KOBALT_BODY { return a + b; });
    if constexpr (ComplexNumber<T>) {
      return {x[0], x[1]};
    } else {
      return x[0];
    }
  }
  /// A NaN in `x` does not count.
  KOBALT_HOST_INLINE static V larger(V x, V most) { return x > most ? x : most; }
  KOBALT_HOST_INLINE static V largest(V x) {
    return folded(x, [](V a, V b) KOBALT_BODY { return larger(a, b); });
  }
};

/// The sum of x_i y_i, or of conj(x_i) y_i, a span at a time.
template <Scalar T>
struct SpanDot {
  using S = Span<T>;
  typename S::V straight{};
  typename S::V crossed{};

  KOBALT_HOST_INLINE void add(typename S::V x, typename S::V y) {
    straight = native::fused<Real<T>>(x, y, straight);
    if constexpr (ComplexNumber<T>) crossed = native::fused<Real<T>>(x, S::swapped(y), crossed);
  }
  /// Each entry's own sum, with x or y conjugated.
  KOBALT_HOST_INLINE typename S::V each([[maybe_unused]] bool of_x,
                                        [[maybe_unused]] bool of_y) const {
    if constexpr (ComplexNumber<T>) {
      // Side by side, these become x_re (y_re, y_im) and x_im (y_im, y_re).
      auto by_real = straight;
      auto by_imaginary = crossed;
      native::exchange_blocks<1>(by_real, by_imaginary,
                                 std::make_integer_sequence<int, 2 * S::size>{});
      const auto sum = of_x == of_y ? by_real - S::conjugate(by_imaginary)
                                    : by_real + S::conjugate(by_imaginary);
      return of_y ? S::conjugate(sum) : sum;
    } else {
      return straight;
    }
  }
  KOBALT_HOST_INLINE T total([[maybe_unused]] bool conjugated) const {
    if constexpr (ComplexNumber<T>) {
      const T alike = S::total(straight);
      const T unlike = S::total(crossed);
      const Real<T> sign = conjugated ? -1 : 1;
      return {alike.real() - sign * alike.imag(), unlike.real() + sign * unlike.imag()};
    } else {
      return S::total(straight);
    }
  }
};

/// The span of any line that starts at its entry `first`.
template <Scalar T>
struct WholeSpan {
  using V = typename Span<T>::V;
  int first;

  KOBALT_HOST_INLINE V load(const T* line) const { return native::load<V>(line + first); }
  KOBALT_HOST_INLINE void store(T* line, V x) const {
    native::store(real_storage(line + first), x);
  }
};

/// The same with only `count` entries. It touches no memory past those, and loads zeros there.
template <Scalar T>
struct PartSpan {
  using V = typename Span<T>::V;
  int first;
  int count;

  KOBALT_HOST_INLINE V load(const T* line) const {
    [[maybe_unused]] const auto* const words = reinterpret_cast<const float*>(line + first);
#if KOBALT_X86_BYTES == 64
    return (V)_mm512_maskz_loadu_ps(mask(), words);
#elif KOBALT_X86_BYTES == 32
    return (V)_mm256_maskload_ps(words, mask());
#else
    V x{};
    in_order<native::lanes<Real<T>>>(parts<T> * count, [&](int t) KOBALT_BODY {
      x[t] = reinterpret_cast<const Real<T>*>(line + first)[t];
    });
    return x;
#endif
  }
  KOBALT_HOST_INLINE void store(T* line, V x) const {
    [[maybe_unused]] auto* const words = reinterpret_cast<float*>(line + first);
#if KOBALT_X86_BYTES == 64
    _mm512_mask_storeu_ps(words, mask(), (__m512)x);
#elif KOBALT_X86_BYTES == 32
    // AMD's processors take 20 cycles for a store under a mask.
    const int total = count * static_cast<int>(sizeof(T)) / 4;
    if (total == 8) return native::store(words, x);
    __m128 rest = _mm256_castps256_ps128((__m256)x);
    if ((total & 4) != 0) {
      _mm_storeu_ps(words, rest);
      rest = _mm256_extractf128_ps((__m256)x, 1);
    }
    if ((total & 2) != 0) {
      memcpy(words + (total & 4), &rest, 8);
      rest = _mm_movehl_ps(rest, rest);
    }
    if ((total & 1) != 0) memcpy(words + (total & 6), &rest, 4);
#else
    in_order<native::lanes<Real<T>>>(
        parts<T> * count, [&](int t) KOBALT_BODY { real_storage(line + first)[t] = x[t]; });
#endif
  }

 private:
  KOBALT_HOST_INLINE auto mask() const {
    const int words = count * static_cast<int>(sizeof(T)) / 4;
#if KOBALT_X86_BYTES == 32
    return (__m256i)(native::Integers<float>{0, 1, 2, 3, 4, 5, 6, 7} < words);
#else
    return static_cast<std::uint16_t>((1U << words) - 1);
#endif
  }
};

/// f(span) for the spans of a line of n entries.
template <Scalar T, class F>
KOBALT_HOST_INLINE void for_each_span(int n, const F& f) {
  int first = 0;
  for (; first + Span<T>::size <= n; first += Span<T>::size) f(WholeSpan<T>{first});
  if (first < n) f(PartSpan<T>{first, n - first});
}

/// The entries of the whole spans that hold n.
template <Scalar T>
constexpr int in_whole_spans(int n) {
  return (n + Span<T>::size - 1) / Span<T>::size * Span<T>::size;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
