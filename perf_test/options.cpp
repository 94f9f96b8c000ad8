#include "options.hpp"

#include <getopt.h>

#include <algorithm>
#include <cstdint>
#include <sstream>

namespace perf {
namespace {

Words split(const std::string& text, char separator) {
  Words words;
  std::istringstream stream(text);
  for (std::string word; std::getline(stream, word, separator);) words.push_back(word);
  return words;
}

}  // namespace

std::vector<std::pair<int, int>> parse_sizes(const Words& words) {
  std::vector<std::pair<int, int>> sizes;
  for (const std::string& word : words) {
    const Words sides = split(word, 'x');
    const Words range = split(word, ':');
    if (sides.size() == 2) {
      sizes.emplace_back(positive<int>(sides[0]), positive<int>(sides[1]));
    } else if (!range.empty() && range.size() <= 3) {
      const int last = positive<int>(range[range.size() > 1 ? 1 : 0]);
      const int step = range.size() > 2 ? positive<int>(range[2]) : 1;
      for (std::int64_t n = positive<int>(range[0]); n <= last; n += step) sizes.emplace_back(n, n);
    } else {
      throw std::invalid_argument("'" + word + "' is not a size");
    }
  }
  return sizes;
}

Options::Options(int argc, char** argv, std::map<std::string, std::string> defaults)
    : lists_(std::move(defaults)) {
  std::vector<option> known;
  for (const auto& entry : lists_)
    known.push_back({entry.first.c_str(), required_argument, nullptr, 0});
  known.push_back({});
  int index = 0;
  for (int found = 0; (found = getopt_long(argc, argv, "", known.data(), &index)) != -1;) {
    if (found != 0) throw std::invalid_argument("see --help");
    lists_[known[index].name] = optarg;
  }
  if (optind < argc) throw std::invalid_argument(std::string("unexpected '") + argv[optind] + "'");
}

Words Options::list(const std::string& name) const { return split(lists_.at(name), ','); }

Words Options::choice(const std::string& name, const Words& allowed) const {
  Words words = list(name);
  if (words.empty()) return {allowed.front()};
  if (words == Words{"all"}) return allowed;
  for (const std::string& word : words) {
    if (std::ranges::count(allowed, word) > 0) continue;
    std::string message = "--" + name + " has '" + word + "', which is not one of: all";
    for (const std::string& other : allowed) message += ", " + other;
    throw std::invalid_argument(message);
  }
  return words;
}

}  // namespace perf
