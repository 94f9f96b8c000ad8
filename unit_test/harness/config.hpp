// How a test calls a routine: the scalar type, the level and the layout, all chosen at run time.
// Only the small `run_*.cpp` sources instantiate Kobalt's templates.
#pragma once

#include <gtest/gtest.h>

#include <iosfwd>
#include <string>
#include <vector>

#include "support/dense.hpp"

namespace test {

using support::Complex;
using support::Dense;
using support::ScalarKind;
using Matrices = std::vector<Dense>;

enum class Level : std::uint8_t {
  batch,
  host_batch,  ///< the batch level on the host, in a GPU build
  serial,
  team,
  shuffled,  ///< a host worker that runs each loop's iterations in a random order
  serial_functor,
  team_functor,
  team_vector_functor,
  lanes,  ///< `kobalt::lanes` on a GPU; on a host, the same kernels on emulated lanes
  packs   ///< a thread or a team on the host, with a matrix in each SIMD lane
};

enum class Layout : std::uint8_t {
  right,
  left,
  strided  ///< with gaps in every dimension, and no alignment beyond the scalar's
};

enum class Flip : std::uint8_t { none, transposed, adjoint };

inline Dense flipped(const Dense& a, Flip flip) {
  return flip == Flip::none ? a : (flip == Flip::transposed ? transposed(a) : adjoint(a));
}

struct Config {
  ScalarKind kind;
  Level level;
  Layout layout = Layout::right;
  int width = 0;  ///< of the lanes
  int side = 0;   ///< if not 0, A is this many rows and columns, and passed with static extents

  [[nodiscard]] bool is_batch() const {
    return level == Level::batch || level == Level::host_batch;
  }
  [[nodiscard]] bool is_functor() const {
    return level >= Level::serial_functor && level <= Level::team_vector_functor;
  }
  [[nodiscard]] bool on_host() const {
    return level == Level::host_batch || level == Level::shuffled || level == Level::packs;
  }
  [[nodiscard]] bool is_variant() const { return width > 0 || side > 0 || level == Level::packs; }
  [[nodiscard]] Config with(Layout other) const { return {kind, level, other, width, side}; }
  /// One of the layouts, so that a loop over many cases meets all three.
  [[nodiscard]] Config varied(int turn) const { return with(static_cast<Layout>(turn % 3)); }
};

std::ostream& operator<<(std::ostream& out, const Config& config);
std::string name_of(const Config& config);

/// Every scalar type at each of these levels that this build has. For lanes and packs, those of
/// variant.hpp.
std::vector<Config> configs(const std::vector<Level>& levels);
/// The variants that have static extents.
std::vector<Config> static_configs();
inline const std::vector<Level> batch_levels{Level::batch, Level::host_batch};
/// Whichever of those runs on the CPU.
Level cpu_batch_level();
inline const std::vector<Level> kernel_levels{Level::serial, Level::team, Level::lanes,
                                              Level::packs};
inline const std::vector<Level> own_levels{Level::batch, Level::host_batch, Level::serial,
                                           Level::team,  Level::shuffled,   Level::lanes,
                                           Level::packs};
inline const std::vector<Level> functor_levels{Level::serial_functor, Level::team_functor,
                                               Level::team_vector_functor};

/// What the `run_as.hpp` templates are compiled for: every level but lanes and packs, or else one
/// variant.
template <Level At = Level::batch, int Width = 0, int Side = 0>
struct Build {
  static constexpr bool plain = At == Level::batch;
  static constexpr Level level = At;
  static constexpr int width = Width;
  static constexpr int side = Side;
};

using WithConfig = testing::TestWithParam<test::Config>;

struct NameOfConfig {
  std::string operator()(const testing::TestParamInfo<Config>& info) const {
    return name_of(info.param);
  }
};

}  // namespace test

#define KOBALT_TEST_LEVELS(prefix, suite, ...)                                           \
  INSTANTIATE_TEST_SUITE_P(prefix, suite, testing::ValuesIn(test::configs(__VA_ARGS__)), \
                           test::NameOfConfig{})

#define KOBALT_TEST_STATIC(suite)                                                    \
  INSTANTIATE_TEST_SUITE_P(Static, suite, testing::ValuesIn(test::static_configs()), \
                           test::NameOfConfig{})
