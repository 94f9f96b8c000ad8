#include "kobalt/core/ragged_index.hpp"

#include <algorithm>
#include <limits>
#include <mutex>
#include <numeric>
#include <stdexcept>
#include <unordered_map>

namespace kobalt::impl {
namespace {

using Integers = std::vector<std::int64_t>;

[[noreturn]] void refuse(const std::string& label, const std::string& why) {
  throw std::invalid_argument("kobalt::RaggedBatch '" + label + "': " + why);
}

std::string about(std::int64_t b, Shape shape) {
  using std::to_string;
  return "matrix " + to_string(b) + " is " + to_string(shape.rows) + " x " + to_string(shape.cols);
}

std::int64_t entries_of(Shape shape) { return std::int64_t{shape.rows} * shape.cols; }

/// Replaces the keys by numbers from 0, in the order in which they first appear. Returns how many.
std::int64_t renumber(Integers& keys) {
  std::unordered_map<std::int64_t, std::int64_t> numbers;
  for (std::int64_t& key : keys) key = numbers.try_emplace(key, std::ssize(numbers)).first->second;
  return std::ssize(numbers);
}

std::shared_ptr<const Grouping> group(const Integers& group_of, std::int64_t groups,
                                      const Upload& upload) {
  Grouping grouping{Integers(groups + 1), {}, {}};
  for (const std::int64_t g : group_of) ++grouping.starts[g + 1];
  std::partial_sum(grouping.starts.begin(), grouping.starts.end(), grouping.starts.begin());
  Integers next = grouping.starts;
  Integers order(group_of.size());
  for (std::int64_t b = 0; b < std::ssize(order); ++b) order[next[group_of[b]]++] = b;
  for (std::int64_t g = 0; g < groups; ++g) grouping.leaders.push_back(order[grouping.starts[g]]);
  grouping.order = upload(order);
  return std::make_shared<const Grouping>(std::move(grouping));
}

}  // namespace

/// The joint groupings that a batch has led, each with the batches that it was made for.
struct RaggedIndex::Memory {
  using Key = std::weak_ptr<Memory>;
  struct Entry {
    std::vector<Key> batches;
    std::shared_ptr<const Grouping> grouping;
  };
  std::mutex mutex;
  std::vector<Entry> entries;
};

RaggedIndex::RaggedIndex(const std::string& label, const std::vector<Shape>& shapes,
                         const Integers* offsets, std::size_t entry_bytes, std::size_t workspace,
                         Upload upload)
    : upload_(std::move(upload)), memory_(std::make_shared<Memory>()) {
  const auto most =
      static_cast<std::int64_t>(std::numeric_limits<std::int64_t>::max() / entry_bytes);
  for (const Shape shape : shapes) {
    if (shape.rows < 0 || shape.cols < 0)
      refuse(label, about(size(), shape) + ", but no extent may be negative");
    if (entries_of(shape) > most - entries_)
      refuse(label, about(size(), shape) + ", and with it the batch's bytes overflow 64 bits");
    offsets_.push_back(entries_);
    entries_ += entries_of(shape);
    group_of_.push_back(std::int64_t{shape.rows} << 32 | shape.cols);
  }
  const std::int64_t groups = renumber(group_of_);
  grouping_ = group(group_of_, groups, upload_);
  for (const std::int64_t b : grouping_->leaders) shapes_.push_back(shapes[b]);

  if (offsets != nullptr) {
    if (offsets->size() != shapes.size() && offsets->size() != shapes.size() + 1) {
      refuse(label, "there are " + std::to_string(offsets->size()) + " offsets for " +
                        std::to_string(size()) + " shapes");
    }
    std::copy_n(offsets->begin(), size(), offsets_.begin());
    find_places(label, workspace);
  } else {
    extent_ = entries_;
  }
  const std::int64_t bits =
      std::reduce(offsets_.begin(), offsets_.end(), std::int64_t{16}, std::bit_or{});
  alignment_ = bits & -bits;
}

const RaggedIndex& RaggedIndex::empty() {
  static const RaggedIndex index("", {}, nullptr, 1, 0, [](const Integers&) { return Uploaded(); });
  return index;
}

void RaggedIndex::find_places(const std::string& label, std::size_t workspace) {
  std::vector<std::pair<std::int64_t, std::int64_t>> spans;
  for (std::int64_t b = 0; b < size(); ++b) {
    const std::int64_t length = entries_of(shape(b));
    if (offsets_[b] < 0 || offsets_[b] > static_cast<std::int64_t>(workspace) - length) {
      refuse(label, about(b, shape(b)) + " at offset " + std::to_string(offsets_[b]) +
                        ", but values has " + std::to_string(workspace) + " entries");
    }
    extent_ = std::max(extent_, offsets_[b] + entries_of(shape(b)));
    packed_ = packed_ && (b == 0 || offsets_[b] == offsets_[b - 1] + entries_of(shape(b - 1)));
    if (length > 0) spans.emplace_back(offsets_[b], offsets_[b] + length);
  }
  if (packed_) return;
  std::ranges::sort(spans);
  overlaps_ = std::ranges::adjacent_find(spans, [](const auto& one, const auto& next) {
                return one.second > next.first;
              }) != spans.end();
}

std::shared_ptr<const Grouping> RaggedIndex::joint(std::span<const RaggedIndex* const> batches) {
  const RaggedIndex& leader = *batches.front();
  if (batches.size() == 1) return leader.grouping_;
  const std::scoped_lock lock(leader.memory_->mutex);
  std::vector<Memory::Entry>& known = leader.memory_->entries;
  const auto same = [](const Memory::Key& key, const RaggedIndex* batch) {
    return key.lock() == batch->memory_;
  };
  for (const Memory::Entry& entry : known) {
    if (std::ranges::equal(entry.batches, batches, same)) return entry.grouping;
  }
  std::erase_if(known, [](const Memory::Entry& entry) {
    // Under relaxed constexpr, nvcc takes a pointer to this member for device code.
    return std::ranges::any_of(entry.batches, [](const Memory::Key& key) { return key.expired(); });
  });

  Memory::Entry entry;
  Integers keys(leader.size());
  std::int64_t groups = 0;
  for (const RaggedIndex* batch : batches) {
    for (std::int64_t b = 0; b < leader.size(); ++b)
      keys[b] = keys[b] * std::ssize(batch->shapes_) + batch->group_of_[b];
    groups = renumber(keys);
    entry.batches.push_back(batch->memory_);
  }
  // As a rule one batch's shapes decide all the others', and its own groups serve.
  for (const RaggedIndex* batch : batches) {
    if (std::ssize(batch->shapes_) == groups) entry.grouping = batch->grouping_;
  }
  if (!entry.grouping) entry.grouping = group(keys, groups, leader.upload_);
  return known.emplace_back(std::move(entry)).grouping;
}

}  // namespace kobalt::impl
