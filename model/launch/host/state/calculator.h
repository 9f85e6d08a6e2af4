#pragma once

// C's arithmetic on host values. Numbers give a number, a formula gives a formula, and anything
// else gives an unknown value.

#include "model/launch/host/state/value.h"
#include "model/tokens/operators.h"

#include <map>

namespace warpscope::source::host {

/// The value of each counter.
using Counters = std::map<std::uint64_t, std::uint64_t>;

class Calculator {
public:
    HostValue apply(const ir::Operation& operation, std::initializer_list<HostValue> operands);
    HostValue convert(const HostValue& value, ir::Type scalar);
    /// Also of pointers and texts.
    HostValue binary(std::string_view sign, const HostValue& left, const HostValue& right);
    HostValue unary(std::string_view sign, const HostValue& operand);
    /// A Bool.
    HostValue truthOf(const HostValue& value);
    /// A pointer or a place, that many bytes further on.
    HostValue moved(HostValue pointer, const HostValue& bytes);

    /// The I64 that counts a loop's iterations from zero.
    HostValue newCounter();
    /// Stands in for rand(): a hash of the counters, and another one at each call.
    HostValue random(std::span<const HostValue> counters);

private:
    const Term* termOf(const HostValue& value);
    HostValue onPointers(const BinaryOperator& op, const HostValue& left, const HostValue& right);

    std::deque<Term> terms;
    std::uint64_t serial = 0;
};

/// Nothing if it uses a counter that is not given.
std::optional<std::uint64_t> evaluate(const Term& term, const Counters& counters);
/// Whether it is a sum of counters times constants, and a constant.
bool isLinear(const Term& term);

} // namespace warpscope::source::host
