// swapcontext makes a system call, so it only starts each lane. After that, lanes jump to each
// other's stacks, which a fortified longjmp would refuse.
#undef _FORTIFY_SOURCE
#include "harness/emulated_lanes.hpp"

#include <ucontext.h>

#include <csetjmp>
#include <cstdlib>
#include <iostream>
#include <vector>

namespace test {
namespace {

constexpr int most_lanes = 64;
constexpr std::size_t stack_bytes = 1 << 19;

struct Emulation {
  const std::function<void()>* body = nullptr;
  int width = 0;
  int turn = 0;  // of the running lane, in this run's order
  bool backwards = false;
  int finished = 0;
  unsigned round = 0;
  std::jmp_buf home{};
  std::array<std::jmp_buf, most_lanes> places{};
  std::array<std::array<LaneWord, most_lanes>, 2> boards{};
  std::vector<char> stacks;
} state;

void pass_on() {
  if (_setjmp(state.places[state.turn]) != 0) return;
  if (state.finished == state.width) _longjmp(state.home, 1);
  if (++state.turn == state.width) {
    if (state.finished > 0) {
      std::cerr << "Some lanes wait for others that have finished\n";
      std::abort();
    }
    state.turn = 0;
    ++state.round;
  }
  _longjmp(state.places[state.turn], 1);
}

void lane_main() {
  if (_setjmp(state.places[state.turn]) == 0) _longjmp(state.home, 1);
  for (;;) {
    (*state.body)();
    ++state.finished;
    pass_on();
  }
}

void start_lane() {
  ucontext_t context{};
  getcontext(&context);
  context.uc_stack = {&state.stacks[state.turn * stack_bytes], 0, stack_bytes};
  makecontext(&context, lane_main, 0);
  if (_setjmp(state.home) == 0) setcontext(&context);
}

}  // namespace

void emulate_lanes(int width, const std::function<void()>& body) {
  if (state.stacks.empty()) {
    state.stacks.resize(most_lanes * stack_bytes);
    for (state.turn = 0; state.turn < most_lanes; ++state.turn) start_lane();
  }
  state.body = &body;
  state.width = width;
  state.backwards = !state.backwards;
  state.turn = state.finished = 0;
  if (_setjmp(state.home) == 0) _longjmp(state.places[0], 1);
}

int emulated_lane() { return state.backwards ? state.width - 1 - state.turn : state.turn; }

const LaneWord* exchange(const LaneWord& own) {
  auto& board = state.boards[state.round % 2];
  board[emulated_lane()] = own;
  pass_on();
  return board.data();
}

}  // namespace test
