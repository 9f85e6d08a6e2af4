#include "model/executor/detail_table.h"

#include "model/memory/line_index.h"

#include <algorithm>

namespace warpscope::ir {

const DetailTable::Entry*& DetailTable::entryOfCopy(const CopyKey& key) {
    constexpr int kBits = 12;
    copies_.resize(std::size_t{1} << kBits);
    const std::uint64_t hash = scrambled(
        scrambled(std::bit_cast<std::uintptr_t>(key.own) + key.step) +
        std::bit_cast<std::uintptr_t>(key.other) + (std::uint64_t{key.phase} << 48) + key.reading);
    auto& known = copies_[hash >> (64 - kBits)];
    if (known.first != key)
        known = {key, nullptr};
    return known.second;
}

const DetailTable::Entry* DetailTable::attach(const RequestDetail& detail, WarpRequest& out) {
    constexpr std::size_t kMostEntries = 1 << 14;
    if (out.pattern != nullptr) {
        const std::uint64_t hash = hashOf(detail) + std::bit_cast<std::uintptr_t>(out.pattern);
        const auto [first, end] = entries_.equal_range(hash);
        auto found = std::find_if(first, end, [&](const auto& each) {
            return each.second.original == out.pattern && *each.second.detail == detail;
        });
        if (found != end || entries_.size() < kMostEntries) {
            if (found == end)
                found = entries_.emplace(hash, Entry{out.pattern, *out.pattern,
                                                     std::make_shared<RequestDetail>(detail)});
            attach(found->second, out);
            return &found->second;
        }
    }
    out.fillAddresses();
    out.pattern = nullptr;
    out.request.detail = std::make_shared<RequestDetail>(detail);
    return nullptr;
}

} // namespace warpscope::ir
