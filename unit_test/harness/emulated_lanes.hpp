// A group of GPU lanes as coroutines on the host, so that the lane algorithms are tested where
// there is no GPU, and at 64 lanes too.
#pragma once

#include <ucontext.h>

#include <array>
#include <cstring>
#include <functional>
#include <vector>

namespace test {

template <int Width>
class EmulatedLanes {
 public:
  static constexpr int width = Width;

  /// Runs body(group) on every lane, each up to its next exchange in turn.
  static void run(const std::function<void(const EmulatedLanes&)>& body) {
    static Shared state;
    shared() = &state;
    state.body = &body;
    state.exchanges = {};
    state.finished = 0;
    for (int lane = 0; lane < Width; ++lane) prepare(state, lane);
    while (state.finished < Width) {
      for (state.lane = 0; state.lane < Width; ++state.lane) {
        swapcontext(&state.scheduler, &state.contexts[state.lane]);
      }
    }
  }

  [[nodiscard]] int lane() const { return shared()->lane; }

  template <class T>
  T from(int source, const T& value) const {
    Shared& state = *shared();
    auto& board = state.boards[state.exchanges[state.lane]++ % 2];
    std::memcpy(board[state.lane].data(), &value, sizeof value);
    swapcontext(&state.contexts[state.lane], &state.scheduler);
    T result;
    std::memcpy(static_cast<void*>(&result), board[source].data(), sizeof result);
    return result;
  }

  [[nodiscard]] bool any(bool condition) const {
    for (int bit = 1; bit < Width; bit *= 2) condition = from(lane() ^ bit, condition) || condition;
    return condition;
  }

  [[nodiscard]] bool any_in_warp(bool condition) const { return any(condition); }

  bool stay(bool condition) { return condition; }
  void sync() const { static_cast<void>(from(0, 0)); }

 private:
  static constexpr std::size_t stack_bytes = 1 << 17;

  struct Shared {
    const std::function<void(const EmulatedLanes&)>* body = nullptr;
    ucontext_t scheduler{};
    std::array<ucontext_t, Width> contexts{};
    std::vector<char> stacks = std::vector<char>(Width * stack_bytes);
    std::array<std::array<std::array<char, 16>, Width>, 2> boards{};
    std::array<unsigned, Width> exchanges{};
    int lane = 0;
    int finished = 0;
  };

  static Shared*& shared() {
    static Shared* state = nullptr;
    return state;
  }

  static void prepare(Shared& state, int lane) {
    ucontext_t* const context = &state.contexts[lane];
    context->uc_stack = {&state.stacks[lane * stack_bytes], 0, stack_bytes};
    getcontext(context);
    context->uc_link = &state.scheduler;
    makecontext(context, lane_main, 0);
  }

  static void lane_main() {
    (*shared()->body)(EmulatedLanes{});
    ++shared()->finished;
  }
};

}  // namespace test
