#pragma once

#include "model/ir/passes/timing/node_maker.h"

#include <deque>

namespace warpscope::ir::timing {

/// What the compiler knows memory to hold, because it was loaded or stored a moment ago.
class ValuesInMemory {
public:
    explicit ValuesInMemory(const NodeMaker& maker) : maker_(maker) {}

    struct Entry {
        Term address;
        int bytes = 0;
        Target target;
        Term value;
        PieceId piece = 0;
    };

    const Entry* find(const Term& address, int bytes) const;
    void note(const Term& address, int bytes, const Target& target, const Term& value);
    void forgetChangedBy(const Term& address, int bytes, const Target& store);
    /// Returns the values.
    std::vector<Term> forgetAll();
    std::vector<Term> values() const;

private:
    const NodeMaker& maker_;
    std::deque<Entry> entries_; ///< The latest is first.
};

/// Whether two accesses go to different bytes, by their numbers alone.
inline bool liesApart(const Term& a, int aBytes, const Term& b, int bBytes) {
    const auto distance = static_cast<std::int64_t>(b.offset - a.offset);
    return a.node == b.node && (distance >= aBytes || distance <= -bBytes);
}

} // namespace warpscope::ir::timing
