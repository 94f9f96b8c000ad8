// kobalt::all_reduce on three ranks. Given a folder, it writes the inputs of example.cmake there.
#include <iostream>
#include <kobalt/mpi.hpp>
#include <sstream>

#include "support/npy.hpp"
#include "support/samples.hpp"

namespace {

bool is(const kobalt::Summary& summary, const std::string& expected) {
  std::ostringstream text;
  text << summary;
  if (text.str() != expected) std::cerr << text.str() << "\n  is not\n" << expected << '\n';
  return text.str() == expected;
}

/// Rank r has 10 r matrices. Rank 2's matrices 3 and 4 fail. So does rank 1's matrix 7.
bool reduces(int rank, int ranks) {
  using std::to_string;
  const kobalt::Summary clean{.total = 10 * rank, .success = 10 * rank};
  const int total = 5 * ranks * (ranks - 1);
  kobalt::Summary own = clean;
  if (rank == 1) own = {10, 1, 7, 9, 1};
  if (rank == 2) own = {20, 2, 3, 18, 0, 0, 1, 1};
  const std::string counts =
      "30 matrices: 27 success, 1 not_converged, 1 singular, 1 not_positive_definite";
  bool right = is(kobalt::all_reduce(clean, MPI_COMM_WORLD),
                  to_string(total) + " matrices: " + to_string(total) + " success");
  right &= kobalt::all_reduce(clean, MPI_COMM_WORLD).first_failed == -1;
  right &= is(kobalt::all_reduce(own, MPI_COMM_WORLD), counts + "; first failure at index 7");
  if (rank == 1) own = {.total = 10, .success = 10};
  right &= kobalt::all_reduce(own, MPI_COMM_WORLD).first_failed == 13;
  right &= kobalt::all_reduce(own, MPI_COMM_WORLD, std::int64_t{rank} << 40).first_failed ==
           (std::int64_t{2} << 40) + 3;
  try {
    kobalt::all_reduce(own, MPI_COMM_WORLD, rank == 1 ? -5 : 0);
  } catch (const std::invalid_argument&) {
    return right;
  }
  return false;
}

void write_inputs(const std::string& folder) {
  support::Sampler sampler(support::ScalarKind::float64, 1);
  std::vector<double> values(std::size_t{100} * 7 * 5);
  for (double& x : values) x = sampler.uniform();
  const auto write = [&](const std::string& name, const std::vector<std::int64_t>& shape) {
    support::write_npy(folder + '/' + name + ".npy", support::ScalarKind::float64, shape,
                       values.data());
  };
  write("many", {100, 7, 5});
  write("two", {2, 3, 3});
  write("one", {4, 9});
  write("none", {0, 3, 3});
  values[77 * 35] = NAN;
  write("nan", {100, 7, 5});
}

}  // namespace

int main(int argc, char** argv) {
  if (argc == 2) return write_inputs(argv[1]), 0;
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const bool right = ranks == 3 && reduces(rank, ranks);
  MPI_Finalize();
  return right ? 0 : 1;
}
