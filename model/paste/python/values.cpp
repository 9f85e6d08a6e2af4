#include "model/paste/python/values.h"

#include "model/base/ascii.h"
#include "model/tokens/integer_expression.h"
#include "model/tokens/limits.h"
#include "model/tokens/literals.h"
#include "model/tokens/words.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace warpscope::paste::python {
namespace {

using source::isOneOf;
using Kind = ScriptValue::Kind;

constexpr int kDeepestEvaluation = 60;
constexpr std::size_t kMostEvaluatedWords = 200'000;
constexpr std::size_t kMostItems = 64;
constexpr std::size_t kLongestString = 1 << 14;

/// All arithmetic is in doubles, which hold every size exactly and cannot overflow.
ScriptValue numberOf(double value, bool integer) {
    constexpr double kLargestExact = 9e15;
    if (!(std::abs(value) < (integer ? kLargestExact : 1e300)))
        return {};
    return integer ? ScriptValue{Kind::Integer, static_cast<std::int64_t>(value), std::trunc(value)}
                   : ScriptValue{Kind::Real, 0, value};
}

ScriptValue literalOf(std::string_view spelling) {
    std::string digits = lowercased(spelling);
    std::erase(digits, '_');
    const int base = digits.starts_with("0x")   ? 16
                     : digits.starts_with("0o") ? 8
                     : digits.starts_with("0b") ? 2
                                                : 10;
    std::int64_t whole = 0;
    const char* end = digits.data() + digits.size();
    if (const auto parsed = std::from_chars(digits.data() + (base == 10 ? 0 : 2), end, whole, base);
        parsed.ec == std::errc() && parsed.ptr == end)
        return numberOf(static_cast<double>(whole), true);
    const std::optional<double> real = source::realOf(digits);
    return real ? numberOf(*real, false) : ScriptValue();
}

/// What -D or a param line gives: a number, integer arithmetic as C has it, or else text.
ScriptValue valueOfGivenText(const std::string& text) {
    const std::optional<std::int64_t> integer = source::evaluateInteger(source::tokenize(text));
    const ScriptValue number =
        integer ? numberOf(static_cast<double>(*integer), true) : literalOf(text);
    return number.isNumber() ? number : ScriptValue{.kind = Kind::String, .text = text};
}

/// Whether the word is "+=" or one of its kin. The lexer gives the rarer ones as two signs.
bool isAugmentedAssignment(const Word* sign) {
    return isOneOf(sign->text, {"+=", "-=", "*=", "/="}) ||
           (isOneOf(sign->text, {"//", "%", "**", "<<", ">>", "&", "|", "^"}) && sign[1].is("="));
}

/// The name whose list or dictionary the statement changes, as in `grid[0] = 4` or
/// `sizes.append(4)`. It is empty for any other statement.
std::string_view nameChangedInPlaceBy(const Word* first) {
    if (first->kind != Word::Kind::Name)
        return {};
    if (first[1].is("[")) {
        const Word* sign = afterGroup(first + 1);
        return sign->is("=") || isAugmentedAssignment(sign) ? first->text : std::string_view();
    }
    const bool changes = isOneOf(first->lastPart(), {"append", "extend", "insert", "pop", "remove",
                                                     "reverse", "sort", "update"});
    return changes && first[1].is("(") ? first->text.substr(0, first->text.rfind('.'))
                                       : std::string_view();
}

int precedenceOf(const Word& sign) {
    if (sign.kind != Word::Kind::Sign)
        return 0;
    return isOneOf(sign.text, {"<<", ">>"})            ? 1
           : isOneOf(sign.text, {"+", "-"})            ? 2
           : isOneOf(sign.text, {"*", "/", "//", "%"}) ? 3
           : sign.is("**")                             ? 5
                                                       : 0;
}

ScriptValue combined(const ScriptValue& left, std::string_view sign, const ScriptValue& right) {
    if (left.kind == Kind::Array || right.kind == Kind::Array)
        return left.kind == Kind::Array ? left : right;
    if (sign == "+" && left.kind == right.kind && !left.isNumber()) {
        ScriptValue joined = left;
        joined.text += right.text;
        joined.items.insert(joined.items.end(), right.items.begin(), right.items.end());
        return joined.items.size() > kMostItems || joined.text.size() > kLongestString
                   ? ScriptValue()
                   : joined;
    }
    if (!left.isNumber() || !right.isNumber())
        return {};
    const double a = left.real;
    const double b = right.real;
    const std::map<std::string_view, double> results{{"+", a + b},
                                                     {"-", a - b},
                                                     {"*", a * b},
                                                     {"/", a / b},
                                                     {"//", std::floor(a / b)},
                                                     {"%", a - b * std::floor(a / b)},
                                                     {"**", std::pow(a, b)},
                                                     {"<<", a * std::exp2(b)},
                                                     {">>", std::floor(a / std::exp2(b))}};
    return numberOf(results.at(sign), left.kind == Kind::Integer && right.kind == Kind::Integer &&
                                          sign != "/" && (sign != "**" || b >= 0));
}

ScriptValue arrayOf(std::vector<ScriptValue> extents) {
    if (extents.size() == 1 && extents[0].kind == Kind::Sequence)
        extents = std::vector(extents[0].items);
    // An extent of -1 is one that reshape() works out.
    std::ranges::replace_if(
        extents, [](const ScriptValue& each) { return each.real < 0; }, ScriptValue());
    return {.kind = Kind::Array, .items = std::move(extents)};
}

ScriptValue itemOf(const ScriptValue& sequence, std::int64_t index) {
    const std::int64_t count = std::ssize(sequence.items);
    return sequence.kind == Kind::Sequence && index >= -count && index < count
               ? sequence.items[static_cast<std::size_t>((index + count) % count)]
               : ScriptValue();
}

ScriptValue attributeOf(const ScriptValue& object, std::string_view name) {
    if (object.kind != Kind::Array)
        return {};
    if (name == "shape")
        return {.kind = Kind::Sequence, .items = object.items};
    ScriptValue count = numberOf(1, true);
    for (const ScriptValue& extent : object.items)
        count = combined(count, "*", extent);
    return isOneOf(name, {"size", "numel"}) ? count : ScriptValue();
}

/// `object` is what stands before the last dot, if that has a value.
ScriptValue resultOf(std::string_view function, const ScriptValue& object,
                     std::vector<ScriptValue> arguments) {
    if (function == "dict")
        return {.kind = Kind::Sequence, .items = std::move(arguments)};
    const auto size = std::ranges::find(arguments, "size", &ScriptValue::key);
    if (size != arguments.end())
        return arrayOf({*size});
    std::erase_if(arguments,
                  [](const ScriptValue& each) { return !each.key.empty() && each.key != "shape"; });
    if (object.kind == Kind::Array) {
        if (function == "size" && arguments.size() == 1)
            return arguments[0].kind == Kind::Integer
                       ? itemOf(attributeOf(object, "shape"), arguments[0].integer)
                       : ScriptValue();
        if (isOneOf(function, {"reshape", "view"}))
            return arrayOf(std::move(arguments));
        return isOneOf(function, {"astype", "copy", "cuda", "contiguous", "to", "float", "half"})
                   ? object
                   : attributeOf(object, function);
    }
    if (arguments.empty())
        return {};
    ScriptValue first = arguments[0];
    if (isOneOf(function, {"rand", "randn"}) ||
        (isOneOf(function, {"zeros", "ones", "empty"}) &&
         std::ranges::all_of(arguments, &ScriptValue::isNumber)))
        return arrayOf(std::move(arguments));
    if (isOneOf(function, {"zeros", "ones", "empty", "full", "random"}) ||
        (function == "arange" && arguments.size() == 1))
        return arrayOf({first});
    if (first.kind == Kind::Array &&
        (function.ends_with("_like") ||
         isOneOf(function, {"asarray", "array", "to_gpu", "ascontiguousarray", "from_numpy"})))
        return first;
    if (function == "len")
        return first.kind == Kind::Array ? itemOf(attributeOf(first, "shape"), 0)
               : first.kind == Kind::Sequence
                   ? numberOf(static_cast<double>(first.items.size()), true)
                   : ScriptValue();
    if (function == "str" && first.spelled())
        return {.kind = Kind::String, .text = *first.spelled()};
    if (function == "tuple")
        return first.kind == Kind::Sequence ? first : ScriptValue();
    if (!std::ranges::all_of(arguments, &ScriptValue::isNumber))
        return {};
    if (arguments.size() == 2 &&
        isOneOf(function, {"cdiv", "ceil_div", "ceildiv", "div_up", "divup", "iDivUp"}))
        return numberOf(std::ceil(first.real / arguments[1].real), true);
    if (isOneOf(function, {"min", "max"}))
        return function == "min" ? std::ranges::min(arguments, {}, &ScriptValue::real)
                                 : std::ranges::max(arguments, {}, &ScriptValue::real);
    if (isOneOf(function, {"ceil", "floor"}))
        return numberOf(function == "ceil" ? std::ceil(first.real) : std::floor(first.real), true);
    if (isOneOf(function, {"float", "float32", "float64", "double", "sqrt"}))
        return numberOf(function == "sqrt" ? std::sqrt(first.real) : first.real, false);
    return isOneOf(function, {"int", "intc", "intp", "int32", "uint32", "int64", "uint64", "int16",
                              "uint16", "uintp", "c_int"})
               ? numberOf(first.real, true)
               : ScriptValue();
}

/// Precedence climbing over the words of one expression.
class Evaluator {
public:
    Evaluator(const Constants& constants, Words words, const Word* place)
        : constants_(constants), at_(words.data()), end_(at_ + words.size()), place_(place) {}

    ScriptValue run() {
        std::vector<ScriptValue> items{binary(1)};
        const bool isTuple = at_ < end_ && at_->is(",");
        while (at_ < end_ && at_->is(",") && ++at_ < end_ && items.size() < kMostItems)
            items.push_back(binary(1));
        if (at_ != end_)
            return {};
        return isTuple ? ScriptValue{.kind = Kind::Sequence, .items = std::move(items)} : items[0];
    }

private:
    ScriptValue binary(int lowest) {
        const source::DepthGuard guard(depth_);
        if (at_ >= end_ || depth_ > kDeepestEvaluation)
            return {};
        ScriptValue value;
        if (at_->is("-")) {
            ++at_;
            value = combined(numberOf(0, true), "-", binary(4));
        } else {
            value = postfix(primary());
        }
        while (at_ < end_ && precedenceOf(*at_) >= lowest) {
            const Word& sign = *at_++;
            value =
                combined(value, sign.text, binary(precedenceOf(sign) + (sign.is("**") ? -1 : 1)));
        }
        return value;
    }

    std::vector<ScriptValue> list() {
        std::vector<ScriptValue> items;
        for (const CallArgument& argument : argumentsAt(at_)) {
            if (items.size() == kMostItems)
                break;
            items.push_back(constants_.valueOf(argument.value, place_));
            items.back().key = argument.keyword;
        }
        at_ = afterGroup(at_);
        return items;
    }

    bool isAt(std::string_view sign) const { return at_ < end_ && at_->is(sign); }

    ScriptValue primary() {
        if (isAt("(") || isAt("[") || isAt("{")) {
            const bool groups = isAt("(");
            const Word* opening = at_;
            std::vector<ScriptValue> items = list();
            // Neither a comprehension nor a list that was cut short shows its length.
            if (items.size() == kMostItems ||
                (!groups &&
                 std::any_of(opening, at_, [](const Word& word) { return word.is("for"); })))
                return {};
            return groups && items.size() == 1 && !at_[-2].is(",")
                       ? items[0]
                       : ScriptValue{.kind = Kind::Sequence, .items = std::move(items)};
        }
        const Word& word = *at_++;
        if (word.kind == Word::Kind::Number)
            return literalOf(word.text);
        if (word.kind == Word::Kind::String)
            return word.isFormatted
                       ? ScriptValue()
                       : ScriptValue{.kind = Kind::String, .text = std::string(word.text)};
        if (!isAt("("))
            return constants_.valueOfName(word.text, place_);
        const std::size_t dot = word.text.rfind('.');
        const ScriptValue object = dot == std::string_view::npos
                                       ? ScriptValue()
                                       : constants_.valueOfName(word.text.substr(0, dot), place_);
        return resultOf(word.lastPart(), object, list());
    }

    ScriptValue postfix(ScriptValue value) {
        while (at_ < end_) {
            if (isAt("[")) {
                const std::vector<ScriptValue> index = list();
                const auto keyed = std::ranges::find(
                    value.items, index.empty() ? "" : index[0].text, &ScriptValue::key);
                value = index.size() != 1                ? ScriptValue()
                        : index[0].kind == Kind::Integer ? itemOf(value, index[0].integer)
                        : index[0].kind == Kind::String && keyed != value.items.end()
                            ? ScriptValue(*keyed)
                            : ScriptValue();
            } else if (at_->kind == Word::Kind::Name && at_->text.starts_with('.')) {
                const std::string_view name = (at_++)->lastPart();
                if (isAt("(")) {
                    std::vector<ScriptValue> arguments = list();
                    value = value.kind == Kind::Array ? resultOf(name, value, std::move(arguments))
                                                      : ScriptValue();
                } else {
                    value = attributeOf(value, name);
                }
            } else {
                break;
            }
        }
        return value;
    }

    const Constants& constants_;
    const Word* at_;
    const Word* end_;
    const Word* place_;
    int depth_ = 0;
};

} // namespace

std::optional<std::string> ScriptValue::spelled() const {
    if (kind == Kind::Integer || kind == Kind::String)
        return kind == Kind::String ? text : std::to_string(integer);
    if (kind != Kind::Real)
        return std::nullopt;
    const std::string shortest = fmt::format("{}", real);
    return source::containsAnyOf(shortest, {".", "e"}) ? shortest : shortest + ".0";
}

Constants::Constants(Words script, const GivenValues& given)
    : script_(script), given_(given), blockEnds_(script.size(), script.size()) {
    std::vector<std::size_t> inOpenBlocks;
    for (std::size_t at = 1; at < script.size(); ++at) {
        if (script[at - 1].kind == Word::Kind::LineEnd) {
            for (; !inOpenBlocks.empty() && script[inOpenBlocks.back()].indent > script[at].indent;
                 inOpenBlocks.pop_back())
                blockEnds_[inOpenBlocks.back()] = at;
            readStatement(&script[at]);
        }
        if (script[at].kind != Word::Kind::LineEnd)
            inOpenBlocks.push_back(at);
    }
}

void Constants::readStatement(const Word* first) {
    if (first->is("def") && first[1].kind == Word::Kind::Name && first[2].is("(")) {
        for (const CallArgument& parameter : argumentsAt(first + 2)) {
            const Word* name = parameter.value.data() - (parameter.keyword.empty() ? 0 : 2);
            bindings_[name->text].push_back({name});
        }
    } else if (first->is("for")) {
        for (const Word* at = first + 1; at->kind != Word::Kind::LineEnd && !at->is("in"); ++at)
            bindings_[at->text].push_back({at});
    } else if (first->is("with")) {
        for (const Word* at = first + 1; at->kind != Word::Kind::LineEnd; ++at)
            if (at[-1].is("as"))
                bindings_[at->text].push_back({at});
    } else if (first->kind == Word::Kind::Name && isAugmentedAssignment(first + 1)) {
        bindings_[first->text].push_back({first});
    } else if (const std::string_view name = nameChangedInPlaceBy(first); !name.empty()) {
        firstChangesInPlace_.emplace(name, first);
    } else {
        readAssignment(first);
    }
}

/// a = b = 4; rows, columns = 4, 8; n: int = 4
void Constants::readAssignment(const Word* first) {
    std::vector<Words> parts;
    const Word* at = first;
    for (const Word* start = first; parts.empty() || at->is("="); start = at + 1) {
        for (at = start; at->kind != Word::Kind::LineEnd && !at->is("=");)
            at = afterGroup(at);
        parts.emplace_back(start, at);
    }
    for (Words targets : std::span(parts).first(parts.size() - 1)) {
        if (targets.size() > 2 && targets[0].is("("))
            targets = targets.subspan(1, targets.size() - 2);
        const bool unpacks = targets.size() > 1 && targets[1].is(",");
        if (!unpacks && !targets.empty() && (targets.size() == 1 || targets[1].is(":")))
            bindings_[targets[0].text].push_back({targets.data(), parts.back()});
        for (std::size_t k = 0; unpacks && k < targets.size(); k += 2)
            bindings_[targets[k].text].push_back({&targets[k], parts.back(), k / 2});
    }
}

const Constants::Binding* Constants::bindingAt(std::string_view name, const Word* place) const {
    const auto found = bindings_.find(name);
    if (found == bindings_.end())
        return nullptr;
    const std::vector<Binding>& all = found->second;
    const auto later = std::ranges::lower_bound(all, place, {}, &Binding::target);
    // A function may use a name that is set below it.
    if (later == all.begin() || all.size() == 1)
        return all.size() == 1 && all[0].target != place ? all.data() : nullptr;
    const Binding& last = later[-1];
    // An assignment in a block that has ended may or may not have run.
    return blockEnds_[last.target - script_.data()] <=
                   static_cast<std::size_t>(place - script_.data())
               ? nullptr
               : &last;
}

Words Constants::expressionOf(std::string_view name, const Word* place) const {
    const Binding* binding = bindingAt(name, place);
    return binding == nullptr || binding->item ? Words() : binding->value;
}

ScriptValue Constants::valueOf(Words expression, const Word* place) const {
    const source::DepthGuard guard(depth_);
    steps_ += expression.size();
    if (expression.empty() || depth_ > kDeepestEvaluation || steps_ > kMostEvaluatedWords)
        return {};
    return Evaluator(*this, expression, place).run();
}

ScriptValue Constants::valueOfName(std::string_view name, const Word* place) const {
    if (const auto given = given_.find(std::string(name)); given != given_.end())
        return valueOfGivenText(given->second);
    if (name == "True" || name == "False")
        return numberOf(name == "True" ? 1 : 0, true);
    if (const Binding* binding = bindingAt(name, place)) {
        const ScriptValue value = valueOf(binding->value, binding->target);
        // An array keeps its shape when its elements change, but a list is its elements.
        const auto change = firstChangesInPlace_.find(name);
        if (value.kind == Kind::Sequence && !binding->item &&
            change != firstChangesInPlace_.end() && change->second < place)
            return {};
        return binding->item ? itemOf(value, static_cast<std::int64_t>(*binding->item)) : value;
    }
    const std::size_t dot = name.rfind('.');
    const std::string_view object = name.substr(0, dot);
    return dot != std::string_view::npos && bindings_.contains(object)
               ? attributeOf(valueOfName(object, place), name.substr(dot + 1))
               : ScriptValue();
}

} // namespace warpscope::paste::python
