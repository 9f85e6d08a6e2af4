#include "model/memory/line_history.h"

#include <algorithm>

namespace warpscope {
namespace {

constexpr std::size_t kCachefulsRemembered = 3;
constexpr std::size_t kFewestLinesRemembered = 1 << 13;
constexpr std::size_t kFirstIndexSize = 64;

} // namespace

void LineHistory::restart(std::size_t cacheLines) {
    cacheLines_ = std::max<std::size_t>(cacheLines, 1);
    ++launch_;
    for (std::uint32_t number = newest_; fittingCount_ > 0; --fittingCount_) {
        entries_[number].wouldFit = false;
        number = entries_[number].older;
    }
}

/// The new entry is the oldest until it is marked.
std::uint32_t LineHistory::add(std::uint64_t address) {
    auto number = static_cast<std::uint32_t>(entries_.size());
    if (number >= std::max(kFewestLinesRemembered, kCachefulsRemembered * cacheLines_)) {
        number = entries_[newest_].newer;
        Entry& oldest = entries_[number];
        index_.erase(oldest.address, number);
        oldest = {address, oldest.newer, oldest.older};
    } else {
        if (number == index_.capacity()) {
            index_.reset(std::max<std::size_t>(kFirstIndexSize, 2 * number));
            for (std::uint32_t known = 0; known < number; ++known)
                index_.insert(entries_[known].address, known);
        }
        entries_.push_back({address, number, number});
        if (number > 0)
            relinkAfter(entries_.data(), number, entries_[newest_].newer);
    }
    index_.insert(address, number);
    return number;
}

void LineHistory::markNewest(std::uint32_t number) {
    Entry& entry = entries_[number];
    if (fittingCount_ == 0)
        lastFitting_ = number;
    else if (number == lastFitting_ && number != newest_)
        lastFitting_ = entry.newer;
    makeNewest(entries_.data(), number, newest_);
    if (entry.wouldFit)
        return;
    entry.wouldFit = true;
    if (fittingCount_ < cacheLines_) {
        ++fittingCount_;
    } else {
        entries_[lastFitting_].wouldFit = false;
        lastFitting_ = entries_[lastFitting_].newer;
    }
}

MissCause LineHistory::whyAbsent(const Entry& entry) const {
    if (entry.everHeld == 0)
        return MissCause::FirstTouch;
    if (entry.launch != launch_)
        return MissCause::InvalidatedAtLaunch;
    if (entry.dropped != MissCause::None)
        return entry.dropped;
    return entry.wouldFit ? MissCause::SetConflict : MissCause::Capacity;
}

LineHistory::Entry& LineHistory::use(std::uint64_t address, bool wasPresent) {
    std::uint32_t number = index_.find(address, entries_);
    if (number == LineIndex::kNone)
        number = add(address);
    Entry& entry = entries_[number];
    if (!wasPresent)
        entry.cause = whyAbsent(entry);
    entry.dropped = MissCause::None;
    entry.launch = launch_;
    markNewest(number);
    return entry;
}

void LineHistory::noteDrop(std::uint64_t address, MissCause cause) {
    const std::uint32_t number = index_.find(address, entries_);
    if (number != LineIndex::kNone)
        entries_[number].dropped = cause;
}

std::size_t LineHistory::storageBytes() const {
    return entries_.size() * sizeof(Entry) + index_.storageBytes();
}

} // namespace warpscope
