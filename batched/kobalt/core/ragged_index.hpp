// What the host knows of a ragged batch: its matrices in groups of one shape, and their places.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "kobalt/core/batch.hpp"

namespace kobalt::impl {

/// A list of integers in the batch's memory space.
using Uploaded = std::shared_ptr<const std::int64_t>;
using Upload = std::function<Uploaded(const std::vector<std::int64_t>&)>;

/// A batch's matrices in groups. Group g is the entries `starts[g]` to `starts[g + 1] - 1` of
/// `order`, in ascending order, and `leaders[g]` is the first of those.
struct Grouping {
  std::vector<std::int64_t> starts;
  std::vector<std::int64_t> leaders;
  Uploaded order;
};

class RaggedIndex {
 public:
  /// Without `offsets`, the matrices lie back to back. With them, they must lie within `room`
  /// entries. Throws std::invalid_argument.
  RaggedIndex(const std::string& label, const std::vector<Shape>& shapes,
              const std::vector<std::int64_t>* offsets, std::size_t entry_bytes, std::size_t room,
              Upload upload);

  /// That of a batch with no matrices.
  static const RaggedIndex& empty();

  [[nodiscard]] std::int64_t size() const { return std::ssize(group_of_); }
  [[nodiscard]] Shape shape(std::int64_t b) const { return shapes_[group_of_[b]]; }
  [[nodiscard]] const std::vector<std::int64_t>& offsets() const { return offsets_; }
  /// The entries of all matrices together.
  [[nodiscard]] std::int64_t entries() const { return entries_; }
  /// The entries up to the end of the matrix that lies last.
  [[nodiscard]] std::int64_t extent() const { return extent_; }
  /// Whether the matrices lie back to back, in order.
  [[nodiscard]] bool is_packed() const { return packed_; }
  [[nodiscard]] bool overlaps() const { return overlaps_; }
  /// A power of two that divides every offset.
  [[nodiscard]] std::int64_t alignment() const { return alignment_; }

  /// Groups within which each of these batches, all of one length, has one shape. The first call
  /// on a set of batches reads all their shapes; the first batch then keeps the result.
  static std::shared_ptr<const Grouping> joint(std::span<const RaggedIndex* const> batches);

 private:
  struct Memory;
  void find_places(const std::string& label, std::size_t room);

  std::vector<Shape> shapes_;  // of each group
  std::vector<std::int64_t> group_of_;
  std::vector<std::int64_t> offsets_;
  std::int64_t entries_ = 0;
  std::int64_t extent_ = 0;
  std::int64_t alignment_ = 1;
  bool packed_ = true;
  bool overlaps_ = false;
  Upload upload_;
  std::shared_ptr<const Grouping> grouping_;
  std::shared_ptr<Memory> memory_;
};

}  // namespace kobalt::impl
