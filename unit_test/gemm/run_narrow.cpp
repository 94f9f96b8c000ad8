#include "gemm/run_as.hpp"

template test::GemmRunner test::run_gemm_as<kobalt::Half>;
template test::GemmRunner test::run_gemm_as<kobalt::BFloat16>;
template test::GemmRunner test::run_gemm_as<std::int8_t>;
