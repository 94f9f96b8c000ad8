// Each MPI rank reads its share of one .npy file, factors it, and writes its share of the factors.
//
//   mpirun -n 3 mpi_svd FILE.npy PREFIX    saves PREFIX_U.npy, PREFIX_S.npy and PREFIX_Vh.npy
#include <filesystem>
#include <functional>
#include <iostream>
#include <kobalt/kobalt.hpp>
#include <kobalt/mpi.hpp>
#include <optional>

#include "support/npy.hpp"
#include "support/views.hpp"

namespace {

int rank = 0;
int ranks = 1;

/// Runs a step on every rank. If it throws on any, all throw the first such rank's message, so that
/// none is left waiting in a later collective call.
void together(const std::function<void()>& step) {
  std::string message;
  int failed = ranks;
  try {
    step();
  } catch (const std::exception& error) {
    message = error.what();
    failed = rank;
  }
  MPI_Allreduce(MPI_IN_PLACE, &failed, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
  if (failed == ranks) return;
  int length = static_cast<int>(message.size());
  MPI_Bcast(&length, 1, MPI_INT, failed, MPI_COMM_WORLD);
  message.resize(length);
  MPI_Bcast(message.data(), length, MPI_CHAR, failed, MPI_COMM_WORLD);
  throw std::runtime_error(message);
}

/// This rank's part of one output file.
struct Piece {
  std::string path;
  std::string header;
  std::int64_t offset;  // in bytes, after the header
  std::string_view bytes;

  [[nodiscard]] std::string partial() const { return path + ".partial"; }

  void check(int code) const {
    if (code == MPI_SUCCESS) return;
    std::array<char, MPI_MAX_ERROR_STRING> text{};
    int length = 0;
    MPI_Error_string(code, text.data(), &length);
    throw std::runtime_error(path + ": cannot be written: " + text.data());
  }

  void write_at(MPI_File file, std::int64_t place, std::string_view rest) const {
    while (!rest.empty()) {
      MPI_Status status;
      int written = 0;
      const auto count = static_cast<int>(std::min<std::size_t>(rest.size(), 1 << 30));
      check(MPI_File_write_at(file, place, rest.data(), count, MPI_BYTE, &status));
      MPI_Get_count(&status, MPI_BYTE, &written);
      check(written > 0 ? MPI_SUCCESS : MPI_ERR_IO);
      place += written;
      rest.remove_prefix(written);
    }
  }

  void write() const {
    MPI_File file = MPI_FILE_NULL;
    together([&] {
      check(MPI_File_open(MPI_COMM_WORLD, partial().c_str(), MPI_MODE_CREATE | MPI_MODE_WRONLY,
                          MPI_INFO_NULL, &file));
    });
    together([&] { check(MPI_File_set_size(file, 0)); });
    together([&] {
      if (rank == 0) write_at(file, 0, header);
      write_at(file, std::ssize(header) + offset, bytes);
    });
    together([&] { check(MPI_File_close(&file)); });
  }
};

/// The files get their names only once all of them are whole.
void write_all(const std::vector<Piece>& pieces) {
  try {
    for (const Piece& piece : pieces) piece.write();
    together([&] {
      for (const Piece& piece : pieces) {
        if (rank == 0) std::filesystem::rename(piece.partial(), piece.path);
      }
    });
  } catch (const std::runtime_error&) {
    std::error_code absent;
    for (const Piece& piece : pieces) std::filesystem::remove(piece.partial(), absent);
    throw;
  }
}

template <class T>
kobalt::Summary factor(const support::NpyBatch& file, const std::string& prefix) {
  using Matrices = Kokkos::View<T***, Kokkos::LayoutRight>;
  using Vectors = Kokkos::View<support::RealOf<T>**, Kokkos::LayoutRight>;
  const Kokkos::DefaultExecutionSpace space;
  const std::int64_t count = file.count();
  const int k = std::min(file.rows(), file.cols());
  decltype(support::on_host(Matrices())) host_u, host_vh;
  decltype(support::on_host(Vectors())) host_s;
  kobalt::Summary own;
  together([&] {
    const Matrices a("A", count, file.rows(), file.cols());
    const Matrices u("U", count, file.rows(), k);
    const Matrices vh("Vh", count, k, file.cols());
    const Vectors s("S", count, k);
    const Kokkos::View<kobalt::Info*> info("info", count);
    const auto host_a = support::on_host(a);
    for (std::int64_t b = 0; b < count; ++b) support::store_at(host_a, b, file.matrix(b));
    Kokkos::deep_copy(a, host_a);
    kobalt::svd(space, a, u, s, vh, info);
    own = kobalt::summarize(space, info);
    host_u = support::on_host(u);
    host_s = support::on_host(s);
    host_vh = support::on_host(vh);
  });

  const auto piece = [&]<class View>(const char* name, const View& view) {
    using Entry = typename View::value_type;
    const std::vector<std::int64_t> shape =
        file.result_shape(view.extent_int(1), View::rank == 3 ? view.extent_int(2) : -1);
    const std::size_t each = sizeof(Entry) * view.extent(1) * view.extent(2);
    return Piece{prefix + name,
                 support::npy_header(support::kind_of<Entry>, shape),
                 static_cast<std::int64_t>(each * file.first()),
                 {reinterpret_cast<const char*>(view.data()), each * count}};
  };
  write_all({piece("_U.npy", host_u), piece("_S.npy", host_s), piece("_Vh.npy", host_vh)});
  return kobalt::all_reduce(own, MPI_COMM_WORLD);
}

int run(const std::vector<std::string>& words) {
  std::optional<support::NpyBatch> file;
  together([&] {
    if (words.size() != 2) throw std::runtime_error("usage: mpi_svd FILE.npy PREFIX");
    support::require_factorable(file.emplace(words[0], support::Share{rank, ranks}), words[0],
                                words[1]);
  });
  const support::NpyBatch& share =
      *file;  // NOLINT(bugprone-unchecked-optional-access): or it threw
  const kobalt::Summary summary =
      support::with_scalar(share.kind(), [&]<class T>(T) { return factor<T>(share, words[1]); });
  if (rank == 0) std::cout << summary << '\n';
  return summary.failed == 0 ? 0 : 2;
}

}  // namespace

/// Every rank exits with 0 if all matrices succeeded, 1 for a bad file or arguments, and 2
/// otherwise.
int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  int status = 1;
  try {
    // Kokkos gives the ranks of one machine its GPUs in turn.
    const Kokkos::ScopeGuard kokkos(Kokkos::InitializationSettings().set_disable_warnings(true));
    status = run({argv + 1, argv + argc});
  } catch (const std::runtime_error& error) {
    std::cerr << "mpi_svd, rank " + std::to_string(rank) + ": " + error.what() + '\n' << std::flush;
  }
  MPI_Finalize();
  return status;
}
