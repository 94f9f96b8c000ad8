// Factors a built-in job, or the user's own .npy file, and reports rate, accuracy and status.
#include <cmath>
#include <cstdio>
#include <iostream>
#include <kobalt/kobalt.hpp>
#include <numbers>
#include <string>

#include "support/accuracy.hpp"
#include "support/npy.hpp"
#include "support/reported_matrices.hpp"
#include "support/views.hpp"

namespace {

using support::Dense;
using support::Wide;

constexpr const char* usage =
    "usage: kobalt_demo [FILE.npy [--write PREFIX]]\n"
    "  FILE.npy holds (batch, rows, columns) or (rows, columns).\n"
    "  --write saves PREFIX_U.npy, PREFIX_S.npy and PREFIX_Vh.npy.\n";

/// A factored batch, on the host.
template <class T>
struct Factored {
  template <class Data>
  using View = Kokkos::View<Data, Kokkos::LayoutRight>;
  template <class Data>
  using HostView = decltype(support::on_host(View<Data>()));

  HostView<T***> a, u, vh;
  HostView<support::RealOf<T>**> s;
  HostView<kobalt::Info*> info;
  kobalt::Summary summary;
  double seconds = 0;

  /// `matrix(b)` gives the input.
  template <class Source>
  Factored(std::int64_t count, int m, int n, const Source& matrix) {
    const Kokkos::DefaultExecutionSpace space;
    const int k = std::min(m, n);
    const View<T***> on_a("A", count, m, n);
    const View<T***> on_u("U", count, m, k);
    const View<T***> on_vh("Vh", count, k, n);
    const View<support::RealOf<T>**> on_s("S", count, k);
    const View<kobalt::Info*> on_info("info", count);
    a = support::on_host(on_a);
    for (std::int64_t b = 0; b < count; ++b) support::store_at(a, b, matrix(b));
    Kokkos::deep_copy(on_a, a);

    // A short first call also pays for starting threads and loading kernels, so it is repeated.
    for (int call = 0; call < 2 && seconds < 1; ++call) {
      const Kokkos::Timer timer;
      kobalt::svd(space, on_a, on_u, on_s, on_vh, on_info);
      space.fence();
      seconds = timer.seconds();
    }
    summary = kobalt::summarize(space, on_info);
    u = support::on_host(on_u);
    s = support::on_host(on_s);
    vh = support::on_host(on_vh);
    info = support::on_host(on_info);
  }

  [[nodiscard]] bool is_finite(std::int64_t b) const {
    return info(b).status != kobalt::Status::non_finite;
  }

  /// The largest |A - U S Vh| / |A|.
  [[nodiscard]] double worst_residual() const {
    using support::dense_at;
    Wide worst = 0;
    for (std::int64_t b = 0; b < summary.total; ++b) {
      if (!is_finite(b)) continue;
      const Dense input = dense_at(a, b);
      const Wide error = support::residual(input, dense_at(u, b), dense_at(s, b), dense_at(vh, b));
      if (error != 0) worst = support::worse(worst, error / support::frobenius_norm(input));
    }
    return static_cast<double>(worst);
  }

  void report() const {
    std::printf("  rate: %.3g matrices a second on %s\n",
                static_cast<double>(summary.total) / seconds,
                Kokkos::DefaultExecutionSpace::name());
    std::printf("  worst residual |A - U S Vh| / |A|: %.2g\n", worst_residual());
    std::cout << "  status: " << summary << '\n';
  }
};

/// At point b of a grid through a bar with a unit square section, which is twisted about its axis
/// and stretched along it at constant volume.
Dense deformation_gradient(std::int64_t b, int side) {
  const auto coordinate = [&](std::int64_t i) {
    return (static_cast<double>(i % side) + 0.5) / side;
  };
  const double length = 4;
  const double twist = std::numbers::pi / length;
  const double stretch = 1.1;
  const double x = coordinate(b) - 0.5;
  const double y = coordinate(b / side) - 0.5;
  const double angle = twist * length * coordinate(b / side / side);
  const double c = std::cos(angle) / std::sqrt(stretch);
  const double s = std::sin(angle) / std::sqrt(stretch);
  Dense f(3, 3);
  f.entries = {c, -s, -twist * (s * x + c * y), s, c, twist * (c * x - s * y), 0, 0, stretch};
  return f;
}

bool twisted_bar() {
  const int side = 100;
  std::printf("Principal stretches of a twisted bar: a million 3 x 3 deformation gradients\n");
  const Factored<double> f(std::int64_t{side} * side * side, 3, 3,
                           [&](std::int64_t b) { return deformation_gradient(b, side); });
  const auto [least, most] = std::minmax_element(f.s.data(), f.s.data() + f.s.size());
  std::printf("  stretches: from %.4f to %.4f\n", *least, *most);
  f.report();
  return f.summary.failed == 0;
}

bool reported_hangs() {
  std::printf("\nMatrices on which Kokkos Kernels' SerialSVD was reported to hang\n");
  bool all_well = true;
  for (const support::ReportedMatrix& reported : support::reported_matrices()) {
    const std::string issue = reported.source.substr(reported.source.rfind('/') + 1);
    if (issue != "2344" && issue != "2557" && issue != "2650") continue;
    const Dense& a = reported.a;
    const Factored<double> f(1, a.rows, a.cols, [&](std::int64_t) { return a; });
    std::printf("  issue %s, %d x %d: %s, residual %.2g, singular values", issue.c_str(), a.rows,
                a.cols, kobalt::to_string(f.info(0).status), f.worst_residual());
    for (std::size_t i = 0; i < f.s.size(); ++i) std::printf(" %.6g", f.s(0, i));
    std::printf("\n");
    all_well = all_well && f.summary.failed == 0;
  }
  return all_well;
}

template <class T>
bool factor_file(const support::NpyBatch& file, const std::string& prefix) {
  const Factored<T> f(file.count(), file.rows(), file.cols(),
                      [&](std::int64_t b) { return file.matrix(b); });
  f.report();
  Wide sum = 0;
  for (std::int64_t b = 0; b < file.count(); ++b) {
    for (std::size_t i = 0; i < f.s.extent(1) && f.is_finite(b); ++i) sum += f.s(b, i);
  }
  std::printf("  sum of all singular values%s: %.10Lg\n",
              f.summary.non_finite > 0 ? " of the finite matrices" : "", sum);

  const auto write = [&]<class View>(const char* name, const View& view) {
    const auto shape =
        file.result_shape(view.extent_int(1), View::rank == 3 ? view.extent_int(2) : -1);
    support::write_npy(prefix + name, support::kind_of<typename View::value_type>, shape,
                       view.data());
    std::printf("  wrote %s%s\n", prefix.c_str(), name);
  };
  if (!prefix.empty()) {
    write("_U.npy", f.u);
    write("_S.npy", f.s);
    write("_Vh.npy", f.vh);
  }
  return f.summary.failed == 0;
}

bool run_file(const std::string& path, const std::string& prefix) {
  const support::NpyBatch file(path);
  support::require_factorable(file, path, prefix);
  std::printf("%s: %lld x %d x %d, factored in %s\n", path.c_str(),
              static_cast<long long>(file.count()), file.rows(), file.cols(), name_of(file.kind()));
  return support::with_scalar(file.kind(),
                              [&]<class T>(T) { return factor_file<T>(file, prefix); });
}

}  // namespace

/// Exits with 0 if every matrix succeeded, 1 for a bad file or arguments, and 2 otherwise.
int main(int argc, char** argv) {
  if (argc == 2 && std::string(argv[1]) == "--help") {
    std::cout << usage;
    return 0;
  }
  try {
    const Kokkos::ScopeGuard kokkos(Kokkos::InitializationSettings().set_disable_warnings(true));
    const std::vector<std::string> words(argv + 1, argv + argc);
    if (words.empty()) return twisted_bar() && reported_hangs() ? 0 : 2;
    if (words.size() == 1) return run_file(words[0], "") ? 0 : 2;
    if (words.size() == 3 && words[1] == "--write") return run_file(words[0], words[2]) ? 0 : 2;
    std::cerr << usage;
  } catch (const std::exception& error) {
    std::cerr << "kobalt_demo: " << error.what() << '\n';
  }
  return 1;
}
