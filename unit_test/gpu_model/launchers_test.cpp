// The GPU's launchers against a model of its runtime, for each device with KOBALT_MODEL_WARP_SIZE
// lanes.
#include "src/gpu/vendor.hpp"
//
#if KOBALT_MODEL_WARP_SIZE == 32
#define KOKKOS_ARCH_HOPPER90  // for the GEMM that sums float in double
#endif
#include <gtest/gtest.h>

#include <kobalt/kobalt.hpp>

#include "src/gpu/launchers.hpp"
//
#include "jobs.hpp"
#include "src/after_eigh.hpp"
#include "src/after_svd.hpp"
#include "src/gpu/around_eigh.hpp"
#include "src/gpu/gemm_launch.hpp"
#include "src/gpu/gram_schmidt.hpp"
#include "src/gpu/phases/eigh.hpp"
#include "src/gpu/phases/svd.hpp"
#include "src/gpu/reflector_launch.hpp"
#include "src/gpu/staged_rows.hpp"
#include "src/gpu/streamed_triangle.hpp"
#include "src/gpu/window_launch.hpp"
#include "src/run_batch.hpp"

namespace test {
namespace {

using namespace kobalt::impl;  // NOLINT(google-build-using-namespace)
using kobalt::Shape;
using model::Device;
using model::state;

constexpr std::size_t kb = 1024;
constexpr std::size_t gb = kb * kb * kb;
const std::vector<Device> devices =
    warp_size == 64 ? std::vector<Device>{{"gfx90a", 64 * kb, false, 104, 64 * gb},
                                          {"gfx942", 64 * kb, false, 304, 192 * gb}}
                    : std::vector<Device>{{"gfx1100", 64 * kb, false, 48, 24 * gb},
                                          {"sm_70", 96 * kb, true, 80, 16 * gb},
                                          {"sm_80", 163 * kb, true, 108, 40 * gb},
                                          {"sm_89", 99 * kb, true, 128, 24 * gb},
                                          {"sm_90", 227 * kb, true, 132, 80 * gb}};

void start_on(const Device& device) {
  const std::uintptr_t address = state.next_address;
  state = {};
  state.device = device;
  state.next_address = address;
}

template <class R>
bool launch_job(const R& routine, Shape a, int sides = 1, bool interleaved = false) {
  const std::optional<Job<R>> job = job_of(routine, a, sides, interleaved);
  if (job) run_job("model", gpu::Space{}, *job);
  return job.has_value();
}

/// Whether `call` was taken, ended in a launch, and gave back its memory.
testing::AssertionResult launches(const std::function<bool()>& call) {
  state.launches.clear();
  try {
    if (!call()) return testing::AssertionFailure() << "the shapes do not fit";
  } catch (const std::runtime_error& error) {
    return testing::AssertionFailure() << error.what();
  }
  if (state.launches.empty()) return testing::AssertionFailure() << "nothing was launched";
  return testing::AssertionResult(state.pooled.empty()) << "memory was kept";
}

template <class R>
void expect_every_size(const R& routine, bool tall = false) {
  for (const Device& device : devices) {
    start_on(device);
    for (int n = 1; n <= 600; ++n) {
      for (const int m : {n, n + 1, 3 * n, 2000 + n}) {
        for (const int sides : {1, n}) {
          if (m > n && !tall) continue;
          ASSERT_TRUE(launches([&] { return launch_job(routine, {m, n}, sides); }))
              << routine.name << " of " << m << " x " << n << " with " << sides << " on "
              << device.name;
        }
      }
    }
  }
}

/// `make(k)` is the routine for k diagonals, and the rows of its storage.
template <class Make>
void expect_every_band(const Make& make) {
  for (const Device& device : devices) {
    start_on(device);
    for (int k = 0; k <= 80; ++k) {
      const auto [routine, rows] = make(k);
      for (const int n : {1, 2, 33, 64, 150, 1024}) {
        for (const int sides : {1, 1 + k}) {
          for (const bool interleaved : {false, true}) {
            const std::pair job(routine, Shape{rows, n});
            ASSERT_TRUE(launches([&] {
              return launch_job(job.first, job.second, sides, interleaved);
            })) << job.first.name
                << " of " << n << " with " << k << " diagonals on " << device.name;
          }
        }
      }
    }
  }
}

template <class In>
GemmBatch<In> product_of(int m, int n, int k, std::uintptr_t address = 4096) {
  using T = Accumulator<In>;
  return {batch_of<const In>({m, k}, false, address),
          batch_of<const In>({k, n}, false, address),
          batch_of<T>({m, n}, false, address),
          T(1),
          T(0),
          false,
          false};
}

template <class In>
void expect_every_product() {
  for (const Device& device : devices) {
    start_on(device);
    for (int n = 1; n <= 200; ++n) {
      for (const auto& [m, k] :
           {std::pair(n, n), std::pair(1, n), std::pair(300, 300), std::pair(n, 3)}) {
        const std::vector groups{product_of<In>(m, n, k)};
        ASSERT_TRUE(launches([&] { return run_gemm("model", gpu::Space{}, groups), true; }))
            << m << " x " << n << " x " << k << " on " << device.name;
      }
    }
  }
}

template <class T>
struct Sizes : testing::Test {};
using Scalars = testing::Types<float, double, Kokkos::complex<float>, Kokkos::complex<double>>;
TYPED_TEST_SUITE(Sizes, Scalars);

TYPED_TEST(Sizes, OfEachDenseRoutineHaveAKernelThatFits) {
  using T = TypeParam;
  expect_every_size(Svd<T>{{}, "svd", {}, true, true}, true);
  expect_every_size(SvdGraded<T>{Svd<T>{{}, "svd_graded", {}, true, true}}, true);
  expect_every_size(Eigh<T>{{}, "eigh", {}, true});
  expect_every_size(EighGeneralized<T>{{}, {}, true});
  expect_every_size(HermitianFunction<T>{});
  expect_every_size(Schur<T>{{}, {}, true});
  expect_every_size(Eig<T>{{}, "eig", {}, true});
  expect_every_size(Expm<T>{});
  expect_every_size(Qr<T>{}, true);
  expect_every_size(QrPivoted<T>{}, true);
  expect_every_size(MultiplyByQ<T>{{}, "apply_q", {false, QProduct::plain}}, true);
  expect_every_size(Lstsq<T>{}, true);
  expect_every_size(Pinv<T>{});
  expect_every_size(Polar<T>{}, true);
  expect_every_size(Lu<T>{}, true);
  expect_every_size(Solve<T>{});
  expect_every_size(Inverse<T>{});
  expect_every_size(Determinant<T>{{}, "slogdet", true});
  expect_every_size(Rcond<T>{});
  expect_every_size(Cholesky<T>{});
  expect_every_size(Substitute<T>::for_lu_solve(kobalt::Op::none));
  expect_every_product<T>();
}

TYPED_TEST(Sizes, OfEachBandHaveAKernelThatFits) {
  using T = TypeParam;
  expect_every_band([](int k) { return std::pair(BandLu<T>{{}, {k, k}}, 3 * k + 1); });
  expect_every_band([](int k) { return std::pair(BandSubstitute<T>::for_lu({k, k}), 3 * k + 1); });
  expect_every_band([](int k) { return std::pair(BandCholesky<T>{}, k + 1); });
  expect_every_band([](int k) { return std::pair(BandSubstitute<T>::for_cholesky(), k + 1); });
  expect_every_band([](int /*k*/) { return std::pair(TridiagonalSolve<T>{}, 1); });
}

TEST(Gemm, NarrowTypesHaveAKernelThatFits) {
  expect_every_product<kobalt::Half>();
  expect_every_product<std::int8_t>();
}

// std::complex is aligned as Kokkos' is when that is built without KOKKOS_ENABLE_COMPLEX_ALIGN.
TEST(Gemm, MovesNoWordThatIsNotAligned) {
  for (const std::uintptr_t address : {4096, 4100, 4104, 4108}) {
    const auto check = [&]<class T>(T /*type*/) {
      if (address % alignof(T) != 0) return;
      const gpu::Panel<T> panel(batch_of<const T>({32, 32}, false, address), 32, 32, 64);
      EXPECT_EQ(panel.copy_bytes(), address % 16 == 0 ? 16 : (address % 8 == 0 ? 8 : 4)) << address;
    };
    check(std::complex<float>{});
    check(std::complex<double>{});
    check(float{});
    const gpu::TiledGemmKernel<Kokkos::complex<float>, 16> kernel(
        product_of<Kokkos::complex<float>>(32, 32, 32, address), 64 * kb);
    EXPECT_EQ(kernel.stores_pairs(), address % 16 == 0) << address;
  }
}

TEST(Gemm, MovesAsOneStretchOnlyWhatIsOne) {
  const auto serves = [](const GemmBatch<double>& batch) {
    return gpu::TiledGemmKernel<double, 32, double, true>(batch, 227 * kb).serves();
  };
  EXPECT_TRUE(serves(product_of<double>(63, 63, 63, 4104)));
  EXPECT_FALSE(serves(product_of<double>(63, 62, 63)));
  EXPECT_FALSE(serves(product_of<double>(63, 63, 65)));
  GemmBatch<double> gaps = product_of<double>(63, 63, 63);
  gaps.c.row_stride = 64;
  EXPECT_FALSE(serves(gaps));
}

TEST(Gemm, FillsWholeWavefronts) {
  EXPECT_EQ(
      (gpu::TiledGemmKernel<double, 16>(product_of<double>(16, 48, 48), 64 * kb).grid().threads),
      warp_size == 64 ? 192 : 96);
}

#ifdef KOKKOS_ARCH_HOPPER90
TEST(Gemm, SumsFloatInDoubleOnlyWhereThatIsFast) {
  for (const auto& [name, ratio, fast] :
       {std::tuple{"NVIDIA H100 80GB HBM3", 2, true}, std::tuple{"NVIDIA H200", 2, true},
        std::tuple{"NVIDIA GH200 480GB", 2, true}, std::tuple{"NVIDIA H20", 2, false},
        std::tuple{"NVIDIA H20-3e", 2, false}, std::tuple{"NVIDIA H800", 2, false},
        std::tuple{"another", 64, false}}) {
    start_on({name, 227 * kb, true, 132, 80 * gb, 1, ratio});
    run_gemm("model", gpu::Space{}, std::vector{product_of<float>(64, 64, 64)});
    const std::string_view kernel = state.launches.at(0)->type;
    EXPECT_EQ(kernel.find("double") != kernel.npos, fast) << name << ": " << kernel;
  }
}
#endif

/// It takes workspace, and launches several kernels.
void large_svd() { launch_job(Svd<double>{{}, "svd", {}, true, true}, {200, 200}); }

TEST(Errors, TheApplicationsOwnIsNeitherThrownNorRead) {
  start_on(devices.back());
  state.last_error = model::ErrorMemoryAllocation;
  EXPECT_NO_THROW(large_svd());
  EXPECT_EQ(model::GetLastError(), model::ErrorMemoryAllocation);
}

TEST(Errors, OursIsThrownAndNotLeftForTheApplication) {
  start_on(devices.back());
  state.full = true;
  EXPECT_THROW(large_svd(), std::runtime_error);
  EXPECT_EQ(model::GetLastError(), model::Success);
}

TEST(Workspace, WithoutPoolsGoesOnlyAfterItsKernels) {
  start_on(devices.front());
  state.device.memoryPoolsSupported = 0;
  large_svd();
  EXPECT_TRUE(state.plain.empty());
  EXPECT_FALSE(state.freed_early);
  EXPECT_EQ(model::GetLastError(), model::Success);
}

TEST(Workspace, OfACapturedCallLivesAsLongAsItsGraph) {
  start_on(devices.back());
  const auto capture = [] {
    model::Graph graph;
    state.capture = &graph;
    large_svd();
    state.capture = nullptr;
    EXPECT_EQ(graph.memory_nodes, 0);
    EXPECT_EQ(state.mode, model::StreamCaptureModeGlobal);
    return graph;
  };
  const model::Graph first = capture();
  const std::size_t each = first.objects.size();
  EXPECT_GT(each, 0);
  capture();
  EXPECT_EQ(state.plain.size(), 2 * each);
  for (const model::UserObject& object : first.objects) object.destroy(object.data);
  capture();
  EXPECT_EQ(state.plain.size(), 2 * each);
  EXPECT_EQ(model::GetLastError(), model::Success);
}

}  // namespace
}  // namespace test

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return RUN_ALL_TESTS();
}
