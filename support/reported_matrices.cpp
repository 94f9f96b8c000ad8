#include "support/reported_matrices.hpp"

#include <cstdlib>
#include <sstream>

namespace support {
namespace {

struct Record {
  const char* name;
  const char* source;
  ScalarKind kind;
  int rows;
  int cols;
  const char* entries;  // row by row; a complex entry is "re,im"
  const char* singular_values;
};

constexpr Record records[] = {
#include "support/reported_matrices.inc"
};

std::vector<Complex> parse_numbers(const char* text) {
  std::vector<Complex> numbers;
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    char* rest = nullptr;
    const double real = std::strtod(word.c_str(), &rest);
    numbers.emplace_back(real, *rest == ',' ? std::strtod(rest + 1, nullptr) : 0.0);
  }
  return numbers;
}

ReportedMatrix parse(const Record& record) {
  Dense a(record.rows, record.cols);
  a.entries = parse_numbers(record.entries);
  Dense values(0, 1);
  values.entries = parse_numbers(record.singular_values);
  values.rows = static_cast<int>(values.entries.size());
  return {record.name, record.source, record.kind, rounded(a, record.kind), values};
}

}  // namespace

const std::vector<ReportedMatrix>& reported_matrices() {
  static const std::vector<ReportedMatrix> matrices = [] {
    std::vector<ReportedMatrix> all;
    for (const Record& record : records) all.push_back(parse(record));
    return all;
  }();
  return matrices;
}

}  // namespace support
