// Prints docs/kernels.md, by asking each routine's `choose`. With an argument of float or
// complex_double, it prints the tables for that type.
#include <iostream>
#include <kobalt/kobalt.hpp>

#include "gpu_model/jobs.hpp"
#include "support/kernel_names.hpp"

namespace {

using namespace kobalt::impl;  // NOLINT(google-build-using-namespace)

constexpr int largest = 512;

/// One routine, on an n x n problem.
struct Row {
  std::string name;
  std::function<Task(int n)> task;
  void (*choose)(Chooser&);
  bool has_fallback;
  Wanted matrix_out;
};

template <class R>
Row row_of(const char* name, const R& routine, Wanted matrix_out = Wanted::either) {
  const auto task = [=](int n) {
    Task own = task_of(test::job_of(routine, {n, n}, matrix_out == Wanted::no ? 1 : n).value());
    own.fast_double = true;
    return own;
  };
  return {name, task, R::choose, R::has_fallback, matrix_out};
}

/// For a band of n columns, whose storage has so many rows.
template <class R>
Row band_of(const char* name, const R& routine, int rows) {
  const auto task = [=](int n) { return task_of(test::job_of(routine, {rows, n}).value()); };
  return {name, task, R::choose, false, Wanted::either};
}

template <class T>
std::vector<Row> rows_for() {
  const Svd<T> svd{{}, "", {}, true, true};
  const auto product = [](int n) {
    return Task{.size = {n, n}, .a = {n, n}, .contiguous_rows = true, .fast_double = true};
  };
  const auto substitute = Substitute<T>::for_cholesky();
  return {row_of("`svd`", svd, Wanted::yes),
          row_of("`svd_graded`", SvdGraded<T>{svd}, Wanted::yes),
          row_of("`pinv`", Pinv<T>{}),
          row_of("`polar`", Polar<T>{}),
          row_of("`eigh`", Eigh<T>{{}, "", {}, true}),
          row_of("`eigh_generalized`", EighGeneralized<T>{{}, {}, true}),
          row_of("`hermitian_function`", HermitianFunction<T>{}),
          row_of("`eig`", Eig<T>{{}, "", {}, true}),
          row_of("`schur`", Schur<T>{{}, {}, true}),
          row_of("`expm`", Expm<T>{}),
          row_of("`qr`", Qr<T>{}),
          row_of("`form_q`", MultiplyByQ<T>{{}, "", {false, QProduct::formed}}),
          row_of("`apply_q`", MultiplyByQ<T>{{}, "", {false, QProduct::plain}}),
          row_of("`qr_pivoted`", QrPivoted<T>{}),
          row_of("`lstsq`, one side", Lstsq<T>{}, Wanted::no),
          row_of("`lu`", Lu<T>{}),
          row_of("`cholesky`", Cholesky<T>{}),
          row_of("`solve`, one side", Solve<T>{}, Wanted::no),
          row_of("`solve`, n sides", Solve<T>{}, Wanted::yes),
          row_of("`inverse`", Inverse<T>{}),
          row_of("`determinant`, `slogdet`", Determinant<T>{{}, "", true}, Wanted::no),
          row_of("`rcond`", Rcond<T>{}),
          row_of("`trsm`, `lu_solve`, `cholesky_solve`, one side", substitute, Wanted::no),
          row_of("the same, n sides", substitute, Wanted::yes),
          {"`gemm`", product, Gemm<T, false, false>::choose, false, Wanted::either},
          band_of("`band_lu`, 4 and 4 wide", BandLu<T>{{}, {4, 4}}, 13),
          band_of("`band_lu_solve`, the same", BandSubstitute<T>::for_lu({4, 4}), 13),
          band_of("`band_cholesky`, 4 wide", BandCholesky<T>{}, 5),
          band_of("`tridiagonal_solve`", TridiagonalSolve<T>{}, 1)};
}

struct Column {
  const char* title;
  std::function<Site(int n)> site;
};

Kernel kernel_for(const Row& row, Site site, int n, int first = 0) {
  site.has_fallback = row.has_fallback;
  if (!site.is_batch()) site.matrix_out = row.matrix_out;
  Candidates all;
  Chooser chooser(site, row.task(n), Kernel::any, first, &all);
  row.choose(chooser);
  const Kernel kernel = all.at[chooser.chosen()].kernel;
  return kernel == Kernel::gemm_odd_tiled ? kernel_for(row, site, n, chooser.chosen() + 1) : kernel;
}

/// Each kernel with the last n of its range.
std::string cell(const Row& row, const Column& column) {
  std::string text;
  Kernel current = kernel_for(row, column.site(2), 2);
  for (int n = 3; n <= largest; ++n) {
    const Kernel next = kernel_for(row, column.site(n), n);
    if (next != current) text += support::name_of(current) + " to " + std::to_string(n - 1) + ", ";
    current = next;
  }
  return text + support::name_of(current);
}

void print_table(const char* heading, const std::vector<Row>& rows,
                 const std::vector<Column>& columns) {
  std::cout << "\n## " << heading << "\n\n| routine |";
  for (const Column& column : columns) std::cout << ' ' << column.title << " |";
  std::cout << "\n|---|";
  for (std::size_t i = 0; i < columns.size(); ++i) std::cout << "---|";
  for (const Row& row : rows) {
    std::cout << "\n| " << row.name << " |";
    for (const Column& column : columns) std::cout << ' ' << cell(row, column) << " |";
  }
  std::cout << '\n';
}

template <class T>
void print_tables() {
  constexpr NumberKind number = NumberKind::of<T>();
  const auto cpu = [=](int /*n*/) {
    return Site{Level::cpu_batch, number, 64 / number.part_bytes()};
  };
  const auto gpu = [=](int /*n*/) {
    return Site{.level = Level::gpu_batch,
                .number = number,
                .lanes = 32,
                .sums_in_double = number.part_bytes() == 4};
  };
  const auto thread = [=](bool on_gpu, int n) {
    return Site{.number = number, .on_gpu = on_gpu, .known = {n, n}, .known_terms = n};
  };
  const auto lanes = [=](int n) {
    Site site = thread(true, n);
    if (const int width = best_width(number.bytes, {n, n}, 32); width > 1) {
      site.level = Level::lanes;
      site.lanes = width;
    }
    return site;
  };
  const auto team = [=](int /*n*/) {
    return Site{.level = Level::team, .number = number, .lanes = 32, .on_gpu = true};
  };
  const std::vector<Row> rows = rows_for<T>();
  print_table("The batch level", rows, {{"a CPU with AVX2", cpu}, {"an H100", gpu}});
  print_table("One thread", rows,
              {{"a CPU, static extents", [&](int n) { return thread(false, n); }},
               {"a CPU, run-time extents", [&](int /*n*/) { return thread(false, 0); }},
               {"a GPU, static extents", [&](int n) { return thread(true, n); }}});
  const auto packs = [&](int n) {
    Site site = thread(false, n);
    site.number.is_built_in = false;
    site.number.is_pack = true;
    return site;
  };
  print_table(
      "Packs on a CPU", rows,
      {{"static extents", packs}, {"run-time extents", [&](int /*n*/) { return packs(0); }}});
  print_table("Lanes and teams on a GPU", rows,
              {{"`lanes_for`'s lanes, static extents", lanes}, {"a team, run-time extents", team}});
}

constexpr const char* introduction = R"(# Which kernel runs

The test program `kernel_tables` prints this page. Each cell gives the kernels for n x n in double and LayoutRight, from n = 2 to 512, each
with the last n that it takes. For other types, run that program with `float` or `complex_double`. A kernel is chosen by type,
shape and layout, and a matrix has the same result in a batch of any length.

- A GPU that lacks the shared memory for a kernel takes the next that suits.
- Where GEMM's tiles are large, rows of odd length without gaps take `gemm_odd_tiled` instead, up to 64 entries.
- On a CPU, a batch of fewer matrices than fill about half a pack for each thread goes one at a time, with a pack's bits. That is for `lu`, `cholesky` and
  the substitutions from 12 x 12, and for `band_cholesky` and real `band_lu` from about 12 diagonals.
  In the other routines, `narrow_pack` stands in for `pack` up to 2 matrices a thread in double precision and 4 in single, or with AVX-512 up to three times as many.
- A matrix that a kernel doubts goes to the routine's [careful method](accuracy.md).
- [Inside a kernel](in_kernel.md#static-extents) has the sizes that run-time extents compile, and what a team leaves to one thread.
)";

}  // namespace

int main(int argc, char** argv) try {
  const std::string type = argc > 1 ? argv[1] : "double";
  if (type == "float") {
    print_tables<float>();
  } else if (type == "complex_double") {
    print_tables<Kokkos::complex<double>>();
  } else if (type == "double") {
    std::cout << introduction;
    print_tables<double>();
    std::cout << "\n## The kernels\n\n| name | |\n|---|---|\n";
    for (const support::KernelName& kernel : support::kernel_names().subspan(1))
      std::cout << "| " << kernel.name << " | " << kernel.meaning << " |\n";
  } else {
    throw std::invalid_argument("'" + type + "' is not float, double or complex_double");
  }
} catch (const std::exception& error) {
  std::cerr << "kernel_tables: " << error.what() << '\n';
  return 1;
}
