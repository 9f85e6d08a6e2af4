// CuTe prints a layout in one way and C++ spells it in several, but all are names and numbers in
// nested brackets. So the text is first read as such a tree, whatever its brackets. The swizzle,
// the shape and the stride are then picked out of the tree.

#include "model/layout/cute_text.h"

#include "model/base/ascii.h"
#include "model/base/diagnostic.h"
#include "model/tokens/words.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <charconv>

namespace warpscope::layout {
namespace {

constexpr std::size_t kLongestCuteText = 400;
/// These two limits keep every sum of sizes times strides within 64 bits.
constexpr std::int64_t kLargestCuteNumber = 1 << 24;
constexpr int kSwizzledBits = 24;

/// A number, a name, or a list in any kind of brackets with perhaps a name before it.
struct Term {
    std::string_view name;
    std::optional<std::int64_t> number;
    std::vector<Term> parts;
};

[[noreturn]] void refuseCute(std::string_view why) {
    throw InputError(fmt::format("{} A layout looks like Swizzle<3,3,3> o (8,64):(64,1).", why));
}

std::optional<std::int64_t> cuteNumberOf(std::string_view word) {
    word.remove_prefix(word.starts_with('_') ? 1 : 0);
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
    if (error != std::errc() || end != word.data() + word.size())
        return std::nullopt;
    if (value > kLargestCuteNumber || value < -kLargestCuteNumber)
        refuseCute(fmt::format("{} is too large.", value));
    return value;
}

/// Reads up to the closing bracket, or to the end of the text if that is 0.
std::vector<Term> readTerms(std::string_view& rest, char closing) {
    constexpr std::string_view kOpening = "(<[{";
    constexpr std::string_view kClosing = ")>]}";
    std::vector<Term> terms;
    for (;;) {
        rest.remove_prefix(std::min(rest.find_first_not_of(" \t\n,:;"), rest.size()));
        if (rest.empty() && closing != 0)
            refuseCute(fmt::format("A '{}' is missing.", closing));
        if (rest.empty() || (closing != 0 && rest.front() == closing)) {
            rest.remove_prefix(rest.empty() ? 0 : 1);
            return terms;
        }
        std::size_t length = 0;
        while (length < rest.size() && (isNameByte(rest[length]) || rest[length] == '-'))
            ++length;
        Term term{rest.substr(0, length)};
        term.number = cuteNumberOf(term.name);
        rest.remove_prefix(length);
        if (term.name == "o" || term.name == "cute")
            continue;
        if (length == 0 && kOpening.find(rest.front()) == std::string_view::npos)
            refuseCute(fmt::format("{} is out of place.", source::inQuotes(rest)));
        while (!rest.empty() && kOpening.find(rest.front()) != std::string_view::npos) {
            const char partner = kClosing[kOpening.find(rest.front())];
            rest.remove_prefix(1);
            for (Term& part : readTerms(rest, partner))
                term.parts.push_back(std::move(part));
        }
        terms.push_back(std::move(term));
    }
}

bool isTuple(const Term& term) {
    return source::isOneOf(term.name, {"", "Shape", "Stride", "make_shape", "make_stride", "Int"});
}

/// Pairs the numbers of a shape with those of a stride that is nested alike.
void addDigits(const Term& shape, const Term& stride, Mode& mode) {
    for (const Term* term : {&shape, &stride}) {
        if (!term->number && !isTuple(*term))
            refuseCute(fmt::format("{} is not a number.", source::inQuotes(term->name)));
    }
    if (shape.number && stride.number) {
        if (*shape.number < 1 || *stride.number < 0)
            refuseCute("Sizes start at 1, and strides at 0.");
        mode.push_back({*shape.number, *stride.number});
        if (sizeOf(mode) > kLargestCuteNumber)
            refuseCute("The shape is too large.");
    } else if (shape.parts.size() == 1 || stride.parts.size() == 1) {
        addDigits(shape.parts.size() == 1 ? shape.parts[0] : shape,
                  stride.parts.size() == 1 ? stride.parts[0] : stride, mode);
    } else if (shape.parts.size() != stride.parts.size() || shape.parts.empty()) {
        refuseCute("The shape and the stride are not nested alike.");
    } else {
        for (std::size_t index = 0; index < shape.parts.size(); ++index)
            addDigits(shape.parts[index], stride.parts[index], mode);
    }
}

Swizzle swizzleOf(const Term& term) {
    std::vector<int> numbers;
    numbers.reserve(term.parts.size());
    for (const Term& part : term.parts)
        numbers.push_back(static_cast<int>(part.number.value_or(kLargestCuteNumber)));
    if (numbers.size() != 3 || numbers[0] < 0 || numbers[1] < 0 ||
        std::abs(numbers[2]) < numbers[0] ||
        numbers[0] + numbers[1] + std::abs(numbers[2]) > kSwizzledBits)
        refuseCute("Swizzle<B,M,S> takes three small numbers, and S may not be less than B.");
    return {numbers[0], numbers[1], numbers[2]};
}

struct CuteParts {
    std::optional<Swizzle> swizzle;
    bool swizzlesBytes = false;
    std::vector<const Term*> tuples;

    void gather(const std::vector<Term>& terms) {
        for (const Term& term : terms) {
            if (source::isOneOf(term.name, {"Sw", "Swizzle"}) && !swizzle && tuples.empty())
                swizzle = swizzleOf(term);
            else if (term.name == "smem_ptr")
                swizzlesBytes = true;
            else if (source::isOneOf(term.name, {"composition", "decltype", "Layout", "make_layout",
                                                 "ComposedLayout"}))
                gather(term.parts);
            else if (isTuple(term))
                tuples.push_back(&term);
            else if (term.number != 0)
                refuseCute(fmt::format("{} is out of place.", source::inQuotes(term.name)));
        }
    }
};

/// The sizes or the strides of a mode, as a number or as a list in `list`'s brackets.
std::string numbersText(const Mode& mode, std::int64_t Digit::*field, std::string_view list) {
    std::vector<std::string> numbers;
    for (const Digit& digit : mode)
        numbers.push_back(list.empty() ? std::to_string(digit.*field)
                                       : fmt::format("Int<{}>", digit.*field));
    return numbers.size() == 1 ? numbers[0]
           : list.empty()      ? fmt::format("({})", fmt::join(numbers, ","))
                               : fmt::format("{}<{}>", list, fmt::join(numbers, ", "));
}

} // namespace

Placement readCute(std::string_view text, int elementBytes) {
    if (text.size() > kLongestCuteText)
        refuseCute("The text is too long.");
    const std::vector<Term> terms = readTerms(text, 0);
    CuteParts found;
    found.gather(terms);
    if (found.tuples.size() != 2 || found.tuples[0]->parts.size() != 2 ||
        found.tuples[1]->parts.size() != 2)
        refuseCute("A tile needs a shape and a stride, each with a mode for rows and for columns.");
    Placement placement{.swizzle = found.swizzle.value_or(Swizzle{})};
    addDigits(found.tuples[0]->parts[0], found.tuples[1]->parts[0], placement.rows);
    addDigits(found.tuples[0]->parts[1], found.tuples[1]->parts[1], placement.columns);
    if (found.swizzlesBytes && placement.swizzle.bits > 0)
        placement.swizzle.base -= std::countr_zero<unsigned>(elementBytes);
    if (placement.swizzle.base < 0)
        refuseCute("The swizzle would tear elements apart.");
    return placement;
}

std::string printedCute(const Placement& placement) {
    const auto& [rows, columns, swizzle, outer] = placement;
    return fmt::format("{}({},{}):({},{})",
                       swizzle.bits == 0 ? ""
                                         : fmt::format("Swizzle<{},{},{}> o ", swizzle.bits,
                                                       swizzle.base, swizzle.shift),
                       numbersText(rows, &Digit::size, ""), numbersText(columns, &Digit::size, ""),
                       numbersText(rows, &Digit::stride, ""),
                       numbersText(columns, &Digit::stride, ""));
}

std::string cuteExpression(const Placement& placement) {
    const auto& [rows, columns, swizzle, outer] = placement;
    std::string text = fmt::format(
        "Layout<Shape<{}, {}>, Stride<{}, {}>>{{}}", numbersText(rows, &Digit::size, "Shape"),
        numbersText(columns, &Digit::size, "Shape"), numbersText(rows, &Digit::stride, "Stride"),
        numbersText(columns, &Digit::stride, "Stride"));
    if (swizzle.bits > 0)
        text = fmt::format("composition(Swizzle<{}, {}, {}>{{}},\n    {})", swizzle.bits,
                           swizzle.base, swizzle.shift, text);
    if (outer.empty())
        return text;
    return fmt::format("make_composed_layout(Layout<{}, {}>{{}}, Int<0>{{}},\n    {})",
                       numbersText(outer, &Digit::size, "Shape"),
                       numbersText(outer, &Digit::stride, "Stride"), text);
}

} // namespace warpscope::layout
