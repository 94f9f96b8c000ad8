// A group of GPU lanes as coroutines on the host, so that the lane kernels are tested where there
// is no GPU, and at 64 lanes too.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>
#include <kobalt/core/types.hpp>

namespace test {

/// Runs `body` on `width` lanes, each up to its next exchange in turn. Successive runs take the
/// lanes in opposite orders, which shows a missing barrier. Aborts if some lanes wait for others
/// that have finished.
void emulate_lanes(int width, const std::function<void()>& body);
int emulated_lane();

using LaneWord = std::array<unsigned char, 16>;
/// Posts the calling lane's word, and returns those of all lanes.
const LaneWord* exchange(const LaneWord& own);

template <int Width>
struct EmulatedLanes {
  static constexpr int width = Width;

  [[nodiscard]] int lane() const { return emulated_lane(); }

  template <class T>
  [[nodiscard]] T from(int source, const T& value) const {
    LaneWord word{};
    std::memcpy(word.data(), &value, sizeof value);
    T result;
    std::memcpy(static_cast<void*>(&result), exchange(word)[source].data(), sizeof result);
    return result;
  }

  [[nodiscard]] int first_with(bool condition) const {
    const LaneWord* const votes = exchange({condition});
    int first = 0;
    while (first < Width && votes[first][0] == 0) ++first;
    return first;
  }
  [[nodiscard]] bool any(bool condition) const { return first_with(condition) < Width; }
  [[nodiscard]] bool any_together(bool condition) const { return any(condition); }
  [[nodiscard]] unsigned largest(unsigned value) const {
    for (int bit = 1; bit < Width; bit *= 2) value = std::max(value, from(lane() ^ bit, value));
    return value;
  }
  static bool stay(bool condition) { return condition; }
  [[nodiscard]] EmulatedLanes in_step(kobalt::Shape /*extents*/) const { return *this; }
  void sync() const { exchange({}); }
};

}  // namespace test
