// GEMM's rows, for C = A B with A m x n and B n x n. Compiled once for each KOBALT_SCALAR.
//
// Under float32, the jobs `half`, `bfloat16` and `int8` give the inputs those types.
#include "support/kokkos_kernels_compat.hpp"
//
#include <cblas.h>

#include <KokkosBatched_Gemm_Decl.hpp>
#include <kobalt/gemm.hpp>
#ifdef KOBALT_HAS_XSMM
#include <libxsmm.h>
#endif

#include "in_kernel.hpp"
#include "kobalt_scalar.hpp"
#include "support/accuracy.hpp"
#include "vendor.hpp"

namespace perf::gemm {

using kobalt::impl::Accumulator;
using Kokkos::ALL;
using Kokkos::subview;
using support::Dense;

inline constexpr double entries = on_gpu ? 1 << 25 : 1 << 20;

template <class In, class Where = Space>
struct Problem {
  Case given;
  std::int64_t count;
  Operand<In, Where> a, b;
  Operand<Accumulator<In>, Where> c;

  Problem(const Case& sizes, double size, Order order) : Problem(sizes, size, order, order) {}

  Problem(const Case& sizes, double size, Order order_of_a, Order order)
      : given(sizes),
        count(given.length(size)),
        a(count, given.m, given.n, order_of_a),
        b(count, given.n, given.n, order),
        c(count, given.m, given.n, order) {
    std::vector<Dense> samples = given.samples();
    for (Dense& x : samples) x = scaled(x, std::is_integral_v<In> ? 6 : 0);
    a.fill(samples);
    for (Dense& x : samples) {  // B is the same entries, backwards and repeated as needed.
      Dense square(given.n, given.n);
      for (std::size_t i = 0; i < square.entries.size(); ++i)
        square.entries[i] = x.entries.rbegin()[i % x.entries.size()];
      x = square;
    }
    b.fill(samples);
  }

  [[nodiscard]] support::Wide error_at(std::int64_t i) const {
    const Dense left = a.at(i);
    const Dense right = b.at(i);
    const support::Wide bound =
        support::bounds_for(left, given.kind).d * support::frobenius_norm(right);
    return support::residual(c.at(i), left, Dense(given.n, 1, 1), right) / bound;
  }

  [[nodiscard]] Trial trial(const std::function<void()>& run) const {
    const Problem p = *this;
    return {count, {}, run, [p] {
              return worst_of(p.count, [&](std::int64_t i) { return p.error_at(i); });
            }};
  }
};

template <class In>
Trial kobalt_batch(const Case& c) {
  const Problem<In> p(c, entries, order_of(c));
  return p.trial([=] { kobalt::gemm(Space{}, 1, p.a.view(), p.b.view(), 0, p.c.view()); });
}

/// `Algo` is Kokkos Kernels' tag, or void for Kobalt.
template <class Algo, class View>
struct InKernel {
  using Member = Kokkos::TeamPolicy<>::member_type;
  using No = KokkosBatched::Trans::NoTranspose;
  using T = typename View::value_type;
  View a, b, c;

  KOKKOS_FUNCTION static auto at(const View& all, int i) { return subview(all, i, ALL, ALL); }
  KOKKOS_FUNCTION void operator()(int i) const {
    if constexpr (std::is_void_v<Algo>) {
      kobalt::gemm(kobalt::ThisThread{}, 1, at(a, i), at(b, i), 0, at(c, i));
    } else {
      KokkosBatched::SerialGemm<No, No, Algo>::invoke(T(1), at(a, i), at(b, i), T(0), at(c, i));
    }
  }
  KOKKOS_FUNCTION void operator()(const Member& team) const {
    const int i = team.league_rank();
    if constexpr (std::is_void_v<Algo>) {
      kobalt::gemm(team, 1, at(a, i), at(b, i), 0, at(c, i));
    } else if constexpr (std::is_same_v<Algo, KokkosBatched::Algo::Gemm::Blocked>) {
      KokkosBatched::TeamGemm<Member, No, No, Algo>::invoke(team, T(1), at(a, i), at(b, i), T(0),
                                                            at(c, i));
    } else {
      KokkosBatched::TeamVectorGemm<Member, No, No, Algo>::invoke(team, T(1), at(a, i), at(b, i),
                                                                  T(0), at(c, i));
    }
  }
};

template <class T, class Algo, bool Team>
Trial in_kernel(const Case& c) {
  using Layout = std::conditional_t<Team, Kokkos::LayoutRight, ThreadLayout>;
  const Problem<T> p(c, Team ? entries / 8 : thread_entries(c, entries),
                     Team ? Order::right : thread_order);
  return with_extents<T>(c, [&]<class Data>(std::type_identity<Data>) {
    const auto typed = [](const auto& operand) { return operand.template as<Layout, Data>(); };
    const InKernel<Algo, decltype(typed(p.a))> kernel{typed(p.a), typed(p.b), typed(p.c)};
    if constexpr (Team) {
      return on_best_teams(p.trial({}), kernel);
    } else {
      return p.trial([=] { Kokkos::parallel_for("thread_each", p.count, kernel); });
    }
  });
}

/// A loop of `multiply(A, B, C)` over the host's threads, on column-major matrices.
template <class T, class Multiply>
Trial host_loop(const Case& c, const Multiply& multiply) {
  const Problem<T, HostSpace> p(c, on_gpu ? 1 << 16 : entries, Order::columns);
  const std::int64_t size = std::int64_t{c.m} * c.n;
  return p.trial([=, a = p.a.data(), b = p.b.data(), out = p.c.data(), n = std::int64_t{c.n}] {
    on_host_threads(p.count, [&](std::int64_t i, int) {
      multiply(a + i * size, b + i * n * n, out + i * size);
    });
  });
}

template <class T>
Trial blas(const Case& c) {
  return host_loop<T>(c, [m = c.m, n = c.n](T* a, T* b, T* out) {
    const T one(1);
    const T zero(0);
    const auto call = [&](auto alpha, auto beta) {
      by_scalar<T>(cblas_sgemm, cblas_dgemm, cblas_cgemm, cblas_zgemm)(
          CblasColMajor, CblasNoTrans, CblasNoTrans, m, n, n, alpha, a, m, b, n, beta, out, m);
    };
    if constexpr (support::is_complex_type<T>) {
      call(&one, &zero);
    } else {
      call(one, zero);
    }
  });
}

#ifdef KOBALT_HAS_XSMM
template <class T>
Trial xsmm(const Case& c, bool prefetch) {
  const libxsmm_mmfunction<T> kernel(LIBXSMM_GEMM_FLAG_NONE, c.m, c.n, c.n, T(1), T(0),
                                     prefetch ? LIBXSMM_PREFETCH_AUTO : LIBXSMM_PREFETCH_NONE);
  if (!kernel) throw std::runtime_error("LIBXSMM has no kernel for this size");
  return host_loop<T>(c, [=, size = c.m * c.n, square = c.n * c.n](T* a, T* b, T* out) {
    kernel(a, b, out, a + size, b + square, out + size);
  });
}
#endif

#ifdef KOKKOS_ENABLE_CUDA
template <class In>
Trial cublas_gemm(const Case& c, cudaDataType in, cudaDataType out, cublasComputeType_t compute) {
  constexpr bool by_rows = std::is_integral_v<In>;  // Its integer kernels want A transposed.
  const Problem<In> p(c, c.n < 8 ? entries / 16 : entries, by_rows ? Order::right : Order::columns,
                      Order::columns);
  return p.trial([=] {
    const Accumulator<In> one(1);
    const Accumulator<In> zero(0);
    vendor_check(cublasGemmStridedBatchedEx(
        cublas(), by_rows ? CUBLAS_OP_T : CUBLAS_OP_N, CUBLAS_OP_N, c.m, c.n, c.n, &one, p.a.data(),
        in, by_rows ? c.n : c.m, c.m * c.n, p.b.data(), in, c.n, c.n * c.n, &zero, p.c.data(), out,
        c.m, c.m * c.n, static_cast<int>(p.count), compute, CUBLAS_GEMM_DEFAULT));
  });
}

template <class In>
Trial cublas_gemm(const Case& c) {
  if constexpr (kobalt::Scalar<In>) {
    return cublas_gemm<In>(c, data_type<In>, data_type<In>,
                           is_single(c.kind) ? CUBLAS_COMPUTE_32F : CUBLAS_COMPUTE_64F);
  } else if constexpr (std::is_integral_v<In>) {
    return cublas_gemm<In>(c, CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I);
  } else {
    return cublas_gemm<In>(c, c.job == "half" ? CUDA_R_16F : CUDA_R_16BF, CUDA_R_32F,
                           CUBLAS_COMPUTE_32F);
  }
}
#endif

template <class In>
std::vector<Row> rows_for(const Case& c) {
  std::vector<Row> all{{"kobalt_batch", "batch", [=] { return kobalt_batch<In>(c); }}};
  if constexpr (kobalt::Scalar<In>) {
    using Algo = KokkosBatched::Algo::Gemm;
    all.push_back({"kobalt_team", "team", [=] { return in_kernel<In, void, true>(c); }});
    all.push_back(
        {"kokkos_kernels_team", "peer", [=] { return in_kernel<In, Algo::Blocked, true>(c); }});
    all.push_back({"kokkos_kernels_team_vector", "peer",
                   [=] { return in_kernel<In, Algo::Unblocked, true>(c); }});
    if (threads_fit(c)) {
      all.push_back({"kobalt_serial", "serial", [=] { return in_kernel<In, void, false>(c); }});
      all.push_back({"kokkos_kernels_serial", "peer",
                     [=] { return in_kernel<In, Algo::Blocked, false>(c); }});
      all.push_back({"kokkos_kernels_serial_unblocked", "peer",
                     [=] { return in_kernel<In, Algo::Unblocked, false>(c); }});
    }
    all.push_back({"blas", "peer", [=] { return blas<In>(c); }});
  }
#ifdef KOBALT_HAS_XSMM
  if constexpr (std::is_floating_point_v<In>) {
    all.push_back({"libxsmm", "peer", [=] { return xsmm<In>(c, false); }});
    all.push_back({"libxsmm_prefetch", "peer", [=] { return xsmm<In>(c, true); }});
  }
#endif
#ifdef KOKKOS_ENABLE_CUDA
  if (!std::is_integral_v<In> || (c.m | c.n) % 4 == 0) {
    all.push_back({"cublas", "peer", [=] { return cublas_gemm<In>(c); }});
  }
#endif
  all.push_back(floor_row(c.length(entries),
                          sizeof(In) * (c.m + c.n) * c.n + sizeof(Accumulator<In>) * c.m * c.n));
  return all;
}

template <class T>
std::vector<Row> rows(const Case& c) {
  if (c.job == "plain") return rows_for<T>(c);
  if constexpr (std::is_same_v<T, float>) {
    if (c.job == "half") return rows_for<kobalt::Half>(c);
    return c.job == "bfloat16" ? rows_for<kobalt::BFloat16>(c) : rows_for<std::int8_t>(c);
  } else {
    return {};
  }
}

const bool offered = offer(support::kind_of<KOBALT_SCALAR>,
                           {"gemm", {"plain", "half", "bfloat16", "int8"}, rows<KOBALT_SCALAR>});

}  // namespace perf::gemm
