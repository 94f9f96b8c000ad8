// What every routine's benchmark shares: the cases from the command line, and the timing of a row.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "support/dense.hpp"

namespace perf {

struct Case {
  support::ScalarKind kind;
  int m;
  int n;
  std::string input;  ///< as the option --inputs has it
  bool layout_left;   ///< for Kobalt's batch level; every other row has its own best layout
  std::string job;
  std::int64_t count;  ///< 0 leaves the length of the batch to each row

  /// The batch repeats these matrices, but for the first `unrepeated()`. A family has others for a
  /// routine that takes `hermitian` ones.
  [[nodiscard]] const std::vector<support::Dense>& samples(bool hermitian = false) const;
  [[nodiscard]] int unrepeated() const { return input == "one_hard" ? 1 : 0; }
  /// The length for a row whose matrices should together have about this many entries.
  [[nodiscard]] std::int64_t length(double entries) const;
  /// The places in a batch whose results are checked.
  [[nodiscard]] static std::vector<std::int64_t> checked(std::int64_t length);
};

/// One implementation, ready to run on one case.
struct Trial {
  std::int64_t count;
  std::function<void()> restore;  ///< not timed; may be empty
  std::function<void()> run;      ///< enqueues the work; the harness waits for it
  std::function<double()> error;  ///< the worst error, as a multiple of the promised bound
};

struct Row {
  std::string name;
  std::string level;  ///< "batch", "lanes", "team" or "serial" for Kobalt; "peer"; or "floor"
  std::function<Trial()> prepare;
};

/// What a routine's source gives the harness, once for each scalar type.
struct Routine {
  std::string name;               ///< or none, if each job starts with one and a slash
  std::vector<std::string> jobs;  ///< the first is the default
  std::function<std::vector<Row>(const Case&)> rows;
};

bool offer(support::ScalarKind kind, Routine routine);

}  // namespace perf
