// The main program of every test, the levels that this build can run, and its device memory.
#include <Kokkos_Core.hpp>
#include <bit>
#include <cfenv>
#include <iostream>
#include <map>

#include "harness/guarded.hpp"
#include "harness/replay.hpp"
#include "harness/variant.hpp"

namespace test {

std::string name_of(const Config& config) {
  constexpr std::array levels{"batch",    "host_batch",     "serial",       "team",
                              "shuffled", "serial_functor", "team_functor", "team_vector_functor",
                              "lanes",    "packs"};
  return std::string(support::name_of(config.kind)) + '_' +
         levels.at(static_cast<std::size_t>(config.level)) +
         (config.width > 0 ? std::to_string(config.width) : "") +
         (config.side > 0 ? "_static" + std::to_string(config.side) : "");
}

std::ostream& operator<<(std::ostream& out, const Config& config) {
  constexpr std::array layouts{"right", "left", "strided"};
  return out << name_of(config) << ", layout "
             << layouts.at(static_cast<std::size_t>(config.layout));
}

std::vector<Variant>& variants() {
  static std::vector<Variant> all;
  return all;
}

const Variant& variant_of(const Config& config) {
  return *std::ranges::find(variants(), name_of(config),
                            [](const Variant& variant) { return name_of(variant.config); });
}

std::vector<Config> configs(const std::vector<Level>& levels) {
  constexpr bool gpu =
      !std::is_same_v<Kokkos::DefaultExecutionSpace, Kokkos::DefaultHostExecutionSpace>;
  std::vector<Config> all;
  for (const Level level : levels) {
    for (const Variant& variant : variants()) {
      if (variant.config.level == level && variant.config.side == 0) all.push_back(variant.config);
    }
    for (const ScalarKind kind : support::all_kinds) {
      const Config config{kind, level};
      if (!is_built(kind) || level >= Level::lanes || (!gpu && level == Level::host_batch))
        continue;
      if (!config.is_functor() || KOBALT_HAS_FUNCTORS) all.push_back(config);
    }
  }
  return all;
}

std::vector<Config> static_configs() {
  std::vector<Config> all;
  for (const Variant& variant : variants()) {
    if (variant.config.side > 0) all.push_back(variant.config);
  }
  return all;
}

Level cpu_batch_level() {
  using Host = Kokkos::DefaultHostExecutionSpace;
  return std::same_as<Kokkos::DefaultExecutionSpace, Host> ? Level::batch : Level::host_batch;
}

Kokkos::View<char*> lease_device_bytes(std::size_t size) {
  static std::map<std::size_t, std::vector<Kokkos::View<char*>>> pool;
  if (pool.empty()) Kokkos::push_finalize_hook([] { pool.clear(); });
  size = std::bit_ceil(size);
  for (const Kokkos::View<char*>& buffer : pool[size]) {
    if (buffer.use_count() == 1) return buffer;
  }
  return pool[size].emplace_back("operand", size);
}

}  // namespace test

int main(int argc, char** argv) {
  std::fesetenv(FE_DFL_ENV);  // The user's link flags may have turned on flush-to-zero.
  testing::InitGoogleTest(&argc, argv);
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  try {
    test::start_reporting(argv[0]);
  } catch (const std::invalid_argument& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const int result = RUN_ALL_TESTS();
  return testing::UnitTest::GetInstance()->test_to_run_count() > 0 ? result : 1;
}
