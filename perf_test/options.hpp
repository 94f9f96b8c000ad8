// The command line of a benchmark, whose options each take a list.
#pragma once

#include <charconv>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

namespace perf {

using Words = std::vector<std::string>;

template <class I>
I positive(const std::string& word) {
  I value = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error != std::errc{} || end != word.data() + word.size() || value <= 0) {
    throw std::invalid_argument("'" + word + "' is not a positive whole number");
  }
  return value;
}

/// Rows and columns, from words of the forms n, first:last[:step] and MxN.
std::vector<std::pair<int, int>> parse_sizes(const Words& words);

class Options {
 public:
  /// `defaults` names all options.
  Options(int argc, char** argv, std::map<std::string, std::string> defaults);

  [[nodiscard]] Words list(const std::string& name) const;
  /// A list whose words must be among `allowed`. An empty one stands for the first of those.
  [[nodiscard]] Words choice(const std::string& name, const Words& allowed) const;

 private:
  std::map<std::string, std::string> lists_;
};

}  // namespace perf
