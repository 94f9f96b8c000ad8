#include "kobalt/print.hpp"

#include <array>
#include <charconv>
#include <ostream>
#include <stdexcept>

namespace kobalt::impl {
namespace {

constexpr int gap = -1;

std::vector<int> shown(int extent, int corner) {
  std::vector<int> places;
  for (int i = 0; i < extent; ++i) {
    const bool cut = corner > 0 && i == corner && extent - corner > corner;
    places.push_back(cut ? gap : i);
    if (cut) i = extent - corner - 1;
  }
  return places;
}

std::string text_of(double x, bool single) {
  std::array<char, 32> text{};
  return {text.data(), single ? std::to_chars(text.data(), &text.back(), static_cast<float>(x)).ptr
                              : std::to_chars(text.data(), &text.back(), x).ptr};
}

}  // namespace

void print_entries(std::ostream& out, Shape shape, PrintedType type, const PrintOptions& options,
                   const std::function<std::complex<double>(int, int)>& entry) {
  if (options.corner < 0) {
    throw std::invalid_argument("kobalt::print: corner is " + std::to_string(options.corner) +
                                ", but must not be negative");
  }
  const auto cell = [&](int i, int j) -> std::string {
    if (i == gap || j == gap) return "...";
    const std::complex<double> x = entry(i, j);
    const std::string real = text_of(x.real(), type.single);
    return type.complex ? '(' + real + ',' + text_of(x.imag(), type.single) + ')' : real;
  };
  const std::vector<int> rows = shown(shape.cols == 0 ? 0 : shape.rows, options.corner);
  std::vector<std::string> lines(rows.size());
  for (const int j : shown(shape.cols, options.corner)) {
    std::size_t width = 0;
    for (const int i : rows) width = std::max(width, cell(i, j).size());
    for (std::size_t r = 0; r < rows.size(); ++r) {
      const std::string text = cell(rows[r], j);
      lines[r].append(width + 2 - text.size(), ' ').append(text);
    }
  }
  out << std::to_string(shape.rows) << " x " << std::to_string(shape.cols) << '\n';
  for (const std::string& line : lines) out << line << '\n';
}

}  // namespace kobalt::impl
