#include "model/ir/passes/timing/values_in_memory.h"

#include "model/ir/passes/timing/targets.h"

#include <algorithm>

namespace warpscope::ir::timing {

const ValuesInMemory::Entry* ValuesInMemory::find(const Term& address, int bytes) const {
    const auto found = std::ranges::find_if(entries_, [&](const Entry& entry) {
        return entry.address == address && entry.bytes == bytes;
    });
    return found == entries_.end() ? nullptr : &*found;
}

void ValuesInMemory::note(const Term& address, int bytes, const Target& target, const Term& value) {
    constexpr std::size_t kRegistersOfThread = 255;
    entries_.push_front({address, bytes, target, value, maker_.piece()});
    if (entries_.size() > kRegistersOfThread)
        entries_.pop_back();
}

void ValuesInMemory::forgetChangedBy(const Term& address, int bytes, const Target& store) {
    std::erase_if(entries_, [&](const Entry& entry) {
        return mayChange(store, entry.target) &&
               !liesApart(address, bytes, entry.address, entry.bytes);
    });
}

std::vector<Term> ValuesInMemory::values() const {
    std::vector<Term> values;
    values.reserve(entries_.size());
    for (const Entry& entry : entries_)
        values.push_back(entry.value);
    return values;
}

std::vector<Term> ValuesInMemory::forgetAll() {
    std::vector<Term> forgotten = values();
    entries_.clear();
    return forgotten;
}

} // namespace warpscope::ir::timing
