// The batch level as a guest in an application: on its execution-space instances, in its CUDA
// graphs, and before its profiler.
#include <gtest/gtest.h>

#include <kobalt/kobalt.hpp>
#include <thread>

#include "harness/tools.hpp"
#include "support/samples.hpp"
#include "support/views.hpp"

namespace test {
namespace {

using Space = Kokkos::DefaultExecutionSpace;

/// Every routine, each on what the one before it wrote. Calls that overtake each other, or share a
/// workspace, end in other bits.
struct Chain {
  using Matrices = Kokkos::View<double***, Kokkos::LayoutRight>;
  using Vectors = Kokkos::View<double**, Kokkos::LayoutRight>;
  Matrices a, x, y, z;
  Vectors s;
  Kokkos::View<int**> columns;
  Kokkos::View<kobalt::Info*> info;

  Chain(int count, int n, std::uint64_t seed)
      : a("A", count, n, n),
        x("X", count, n, n),
        y("Y", count, n, n),
        z("Z", count, n, n),
        s("S", count, n),
        columns("columns", count, n),
        info("info", count) {
    support::Sampler sampler(support::ScalarKind::float64, seed);
    const auto host = Kokkos::create_mirror_view(a);
    for (int b = 0; b < count; ++b) support::store_at(host, b, sampler.random(n, n));
    Kokkos::deep_copy(a, host);
  }

  inline static const std::vector<std::string> labels{
      "kobalt::gemm",           "kobalt::svd",     "kobalt::qr",
      "kobalt::form_q",         "kobalt::apply_q", "kobalt::qr_pivoted",
      "kobalt::svd_values",     "kobalt::polar",   "kobalt::cholesky",
      "kobalt::cholesky_solve", "kobalt::trsm",    "kobalt::pinv",
      "kobalt::inverse",        "kobalt::solve",   "kobalt::lu",
      "kobalt::lu_solve",       "kobalt::lstsq",   "kobalt::eigh"};

  void enqueue(const Space& space) const {
    kobalt::gemm(space, 1, a, a, 0, x);
    kobalt::svd(space, x, y, s, z, info);
    kobalt::qr(space, x, s);
    kobalt::form_q(space, x, s, z);
    kobalt::apply_q(space, kobalt::Side::left, kobalt::Op::none, x, s, y);
    kobalt::qr_pivoted(space, y, s, columns, info);
    kobalt::svd_values(space, y, s, info);
    kobalt::polar(space, a, x, y, info);
    kobalt::cholesky(space, y, info);
    kobalt::cholesky_solve(space, y, x);
    kobalt::trsm(space, kobalt::Side::left, kobalt::Triangle::lower, kobalt::Diagonal::non_unit, 1,
                 y, z);
    kobalt::pinv(space, x, x, info);
    kobalt::inverse(space, x, x, info);
    kobalt::solve(space, x, z, z, info);
    kobalt::lu(space, x, columns, info);
    kobalt::lu_solve(space, x, columns, s);
    kobalt::lstsq(space, a, s, s, info);
    kobalt::eigh(space, z, Kokkos::subview(x, Kokkos::ALL, 0, Kokkos::ALL), y, info);
  }

  /// The results, which are then cleared.
  [[nodiscard]] std::vector<double> take() const {
    std::vector<double> all;
    const auto add = [&](const auto& view) {
      const auto host = support::on_host(view);
      all.insert(all.end(), host.data(), host.data() + host.size());
      Kokkos::deep_copy(view, 0);
    };
    add(y);
    add(z);
    add(s);
    return all;
  }
};

/// For a thread, lanes and a block on a GPU, and with a workspace in its memory.
constexpr std::array<std::pair<int, int>, 4> batches{{{3000, 3}, {500, 12}, {30, 40}, {2, 180}}};

TEST(Instances, TwoAtOnceGiveWhatEachDoesAlone) {
  const auto halves = Kokkos::Experimental::partition_space(Space{}, std::vector{1, 1});
  for (const auto& [count, n] : batches) {
    const std::array chains{Chain(count, n, 1), Chain(count, n, 2)};
    std::vector<std::vector<double>> alone;
    for (const Chain& chain : chains) {
      chain.enqueue(Space{});
      alone.push_back(chain.take());
    }
    const auto work = [&](int which) {
      for (int repeat = 0; repeat < 3; ++repeat) chains.at(which).enqueue(halves[which]);
      halves[which].fence();
    };
    std::thread other(work, 1);
    work(0);
    other.join();
    EXPECT_TRUE(chains[0].take() == alone[0] && chains[1].take() == alone[1]) << n;
    EXPECT_NE(alone[0], alone[1]);
  }
}

TEST(Instances, TakeRaggedBatchesThatAreBuiltOnThem) {
  const Space own = Kokkos::Experimental::partition_space(Space{}, std::vector{1})[0];
  const Kokkos::View<kobalt::Shape*> shapes("shapes", 2);
  Kokkos::deep_copy(Kokkos::subview(shapes, 0), kobalt::Shape{1, 1});
  Kokkos::deep_copy(Kokkos::subview(shapes, 1), kobalt::Shape{4, 1});
  const Kokkos::View<kobalt::Info*> info("info", 2);
  const kobalt::RaggedBatch<double> first(own, "A", shapes);
  const kobalt::RaggedBatch<double> a(own, first.values(), shapes, first.offsets());
  const kobalt::RaggedBatch<double> s(own, "S", shapes, kobalt::diagonal_shape);
  Kokkos::deep_copy(own, first.values(), 3.0);
  kobalt::svd_values(own, a, s, info);
  own.fence();
  EXPECT_NEAR(support::on_host(s.values())(1), 6, 1e-14);
}

TEST(Tools, SeeALabelOnEveryKernelAndNoFence) {
  for (const auto& [count, n] : batches) {
    const Chain chain(count, n, 1);
    const ToolEvents events;
    chain.enqueue(Space{});
    std::vector<std::string> seen = events.take();
    seen.erase(std::unique(seen.begin(), seen.end()), seen.end());
    EXPECT_EQ(seen, Chain::labels) << n;
    static_cast<void>(kobalt::summarize(Space{}, chain.info));
    EXPECT_EQ(std::ranges::count(events.take(), "kobalt::summarize"), 1);
  }
}

#ifdef KOKKOS_ENABLE_CUDA
TEST(Graphs, CaptureEveryCallAfterAWarmUp) {
  const Space space = Kokkos::Experimental::partition_space(Space{}, std::vector{1})[0];
  for (const auto& [count, n] : batches) {
    const Chain chain(count, n, 1);
    chain.enqueue(space);
    const std::vector<double> expected = chain.take();

    cudaGraph_t graph = nullptr;
    cudaGraphExec_t ready = nullptr;
    ASSERT_EQ(cudaStreamBeginCapture(space.cuda_stream(), cudaStreamCaptureModeGlobal),
              cudaSuccess);
    chain.enqueue(space);
    ASSERT_EQ(cudaStreamEndCapture(space.cuda_stream(), &graph), cudaSuccess);
    ASSERT_EQ(cudaGraphInstantiateWithFlags(&ready, graph, 0), cudaSuccess);
    EXPECT_EQ(chain.take(), std::vector<double>(expected.size())) << "the capture ran";
    for (int replay = 0; replay < 2; ++replay) {
      ASSERT_EQ(cudaGraphLaunch(ready, space.cuda_stream()), cudaSuccess);
      EXPECT_TRUE(chain.take() == expected) << n;
    }
    cudaGraphExecDestroy(ready);

    // As Kokkos does with a capture: it becomes part of another graph, which outlives it.
    cudaGraph_t parent = nullptr;
    cudaGraphNode_t child = nullptr;
    ASSERT_EQ(cudaGraphCreate(&parent, 0), cudaSuccess);
    ASSERT_EQ(cudaGraphAddChildGraphNode(&child, parent, nullptr, 0, graph), cudaSuccess);
    cudaGraphDestroy(graph);
    ASSERT_EQ(cudaGraphInstantiateWithFlags(&ready, parent, 0), cudaSuccess);
    ASSERT_EQ(cudaGraphLaunch(ready, space.cuda_stream()), cudaSuccess);
    EXPECT_TRUE(chain.take() == expected) << n;
    cudaGraphExecDestroy(ready);
    cudaGraphDestroy(parent);
  }
}

TEST(Errors, TheApplicationsOwnIsNotThrown) {
  const Chain chain(2, 180, 1);
  chain.enqueue(Space{});
  const std::vector<double> expected = chain.take();
  void* memory = nullptr;
  ASSERT_EQ(cudaMalloc(&memory, std::size_t{1} << 50), cudaErrorMemoryAllocation);
  ASSERT_EQ(cudaPeekAtLastError(), cudaErrorMemoryAllocation);
  EXPECT_NO_THROW(chain.enqueue(Space{}));
  static_cast<void>(cudaGetLastError());
  EXPECT_TRUE(chain.take() == expected);
}
#endif

}  // namespace
}  // namespace test
