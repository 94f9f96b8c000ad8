// The eigenvalue problems beyond `eigh`, and the functions of a matrix, at any level.
#pragma once

#include <kobalt/core/types.hpp>

#include "harness/config.hpp"

namespace test::functions {

enum class Method : std::uint8_t { schur, eig, generalized, expm, function };

struct Call {
  Method method;
  bool vectors = true;
  kobalt::Function f = kobalt::Function::sqrt;
  kobalt::IterationOptions options{};
};

struct Result {
  Dense x;  ///< T or X
  Dense w;
  Dense v;  ///< or Q
  kobalt::Info info;
};
using Results = std::vector<Result>;

/// Where `Level::lanes` has this width, two matrices share their barriers, as in a GPU's batch.
inline constexpr int sharing_width = 2;
inline constexpr int lanes_width = 8;
inline constexpr int static_side = 3;

/// All types for a batch and a thread, a real and a complex one for the other levels, and one
/// static size.
std::vector<Config> all_configs();

template <class T>
Results run_as(const Config& config, const Call& call, const Matrices& a, const Matrices& b);
/// b is for `Method::generalized`.
Results run(const Config& config, const Call& call, const Matrices& a, const Matrices& b = {});

/// Those that the configuration takes, and has time for.
std::vector<int> sizes_for(const Config& config);
/// Each matrix gets the same bits alone as among the others.
void expect_independent(const Config& config, const Call& call, const Matrices& a,
                        const Matrices& b = {});
void expect_all_nan(const Result& result, kobalt::Status status);

}  // namespace test::functions

#define KOBALT_TEST_FUNCTIONS(suite) \
  INSTANTIATE_TEST_SUITE_P(All, suite, testing::ValuesIn(all_configs()), NameOfConfig{})
