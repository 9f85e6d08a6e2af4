#include "model/course/targets.h"

#include "model/base/real_from_chars.h"
#include "model/paste/cleaning.h"
#include "model/tokens/words.h"

#include <fmt/format.h>

#include <cmath>

namespace warpscope {
namespace {

using Formula = Target::Formula;
using Figure = std::optional<double>;

constexpr std::array<std::string_view, 5> kRelationSigns{"<", "<=", "==", ">=", ">"};
/// The longest expect line. This also bounds the parser's recursion.
constexpr std::size_t kMaxTargetTokens = 200;
/// Quotients that are equal on paper may differ in their last bits.
constexpr double kRoundingSlack = 1e-12;

Formula constantFormula(double value) {
    return [value](const RunSummary&) { return Figure(value); };
}

Formula combined(Formula left, char sign, Formula right) {
    return [left = std::move(left), sign, right = std::move(right)](const RunSummary& run) {
        const Figure a = left(run);
        const Figure b = right(run);
        if (!a || !b)
            return Figure();
        const double result = sign == '+'   ? *a + *b
                              : sign == '-' ? *a - *b
                              : sign == '*' ? *a * *b
                                            : *a / *b;
        return std::isfinite(result) ? result : Figure();
    };
}

class TargetReader {
public:
    TargetReader(const source::Directive& directive, const std::vector<Parameter>& parameters)
        : directive_(directive), parameters_(parameters), tokens_(directive.tokens()) {}

    Target read() {
        if (tokens_.size() > kMaxTargetTokens)
            throw InputError("This expect line is too long.", directive_.range,
                             InputError::Kind::Limit);
        Target target{directive_.argument, sum()};
        const bool oneMetric = units_.size() == 1 && operands_ == 1;
        const auto sign = std::ranges::find(kRelationSigns, tokens_[at_].text);
        if (sign == kRelationSigns.end())
            failAsMalformed();
        ++at_;
        target.relation = static_cast<Target::Relation>(sign - kRelationSigns.begin());
        target.bound = sum();
        if (tokens_[at_].kind != source::TokenKind::End || units_.empty())
            failAsMalformed();
        if (oneMetric)
            target.unit = units_.front();
        if (target.unit == Metric::Unit::Share && target.bound({}).value_or(0) > 1)
            throw InputError("A share lies between 0 and 1: write 75% or 0.75.", directive_.range);
        return target;
    }

private:
    [[noreturn]] void failAsMalformed() const {
        throw InputError("An expect line reads '//@ expect shared.load.wavefronts <= 128', with a "
                         "counter or a metric, and one of <, <=, ==, >= and >.",
                         directive_.range);
    }

    bool accept(std::string_view text) {
        const bool found = tokens_[at_].is(text);
        at_ += found ? 1 : 0;
        return found;
    }

    // sum = product (("+" | "-") product)*
    Formula sum() {
        Formula result = product();
        while (accept("+") || accept("-")) {
            const char sign = tokens_[at_ - 1].text[0];
            result = combined(std::move(result), sign, product());
        }
        return result;
    }

    // product = operand (("*" | "/") operand)*
    Formula product() {
        Formula result = operand();
        while (accept("*") || accept("/")) {
            const char sign = tokens_[at_ - 1].text[0];
            result = combined(std::move(result), sign, operand());
        }
        return result;
    }

    // operand = "(" sum ")" | number "%"? | name ("." name)*
    Formula operand() {
        if (accept("(")) {
            Formula inner = sum();
            if (!accept(")"))
                failAsMalformed();
            return inner;
        }
        ++operands_;
        if (tokens_[at_].isIdentifier())
            return named();
        const std::string& text = tokens_[at_].text;
        double number = 0;
        const auto parsed = realFromChars(text.data(), text.data() + text.size(), number);
        if (parsed.ec != std::errc() || parsed.ptr != text.data() + text.size())
            failAsMalformed();
        ++at_;
        return constantFormula(accept("%") ? number / 100 : number);
    }

    Formula named() {
        SourceRange range = tokens_[at_].range;
        std::string name = tokens_[at_++].text;
        for (; tokens_[at_].is(".") && tokens_[at_ + 1].isIdentifier(); at_ += 2) {
            name += "." + tokens_[at_ + 1].text;
            range = source::spanning(range, tokens_[at_ + 1].range);
        }
        const auto parameter = std::ranges::find(parameters_, name, &Parameter::name);
        if (parameter != parameters_.end() &&
            std::ranges::count(metrics(), name, &Metric::name) == 0)
            return constantFormula(static_cast<double>(parameter->value));
        try {
            Metric metric = findMetric(name);
            units_.push_back(metric.unit);
            // A count of nothing is zero, where a ratio of nothing has no value.
            const bool counts =
                metric.unit == Metric::Unit::Count || metric.unit == Metric::Unit::Bytes;
            return [of = std::move(metric.of), counts](const RunSummary& run) {
                return counts ? of(run).value_or(0) : of(run);
            };
        } catch (const InputError& error) {
            throw InputError(error.what(), range);
        }
    }

    const source::Directive& directive_;
    const std::vector<Parameter>& parameters_;
    source::Tokens tokens_;
    std::size_t at_ = 0;
    int operands_ = 0;
    std::vector<Metric::Unit> units_; ///< Of each metric that was named.
};

bool relationHolds(double value, Target::Relation relation, double bound) {
    const bool equal = std::abs(value - bound) <= kRoundingSlack * std::abs(bound);
    const std::array holds{!equal && value < bound, equal || value < bound, equal,
                           equal || value > bound, !equal && value > bound};
    return holds[static_cast<std::size_t>(relation)];
}

/// With more digits where rounding would make a miss look like a hit.
std::string describeMiss(const Target& target, double value, double bound) {
    constexpr std::array kWanted{"under", "at most", "exactly", "at least", "over"};
    std::string found = formatMetric(target.unit, value);
    std::string wanted =
        formatMetric(bound < 0 || bound > 1e18 ? Metric::Unit::Ratio : target.unit, bound);
    if (found == wanted && value != bound) {
        found = fmt::format("{:.9g}", value);
        wanted = fmt::format("{:.9g}", bound);
    }
    return fmt::format("{}, and should be {} {}", found,
                       kWanted[static_cast<std::size_t>(target.relation)], wanted);
}

} // namespace

TargetResult Target::resultOn(const RunSummary& run) const {
    TargetResult result{.name = text, .value = value(run), .bound = bound(run)};
    if (!run.complete) {
        result.detail = "not known, since some traffic could not be counted";
    } else if (!result.value || !result.bound) {
        result.detail = "the run has no such traffic";
    } else {
        result.met = relationHolds(*result.value, relation, *result.bound);
        result.detail = result.met ? formatMetric(unit, *result.value)
                                   : describeMiss(*this, *result.value, *result.bound);
    }
    return result;
}

std::vector<source::Directive> directivesOf(std::string_view text) {
    return source::readDirectives(paste::cleaned(text).text);
}

std::vector<Target> readTargets(const std::vector<source::Directive>& directives,
                                const std::vector<Parameter>& parameters) {
    std::vector<Target> targets;
    for (const source::Directive& directive : directives)
        if (directive.name == "expect")
            targets.push_back(TargetReader(directive, parameters).read());
    return targets;
}

Mark markOfRun(const Run& run, const std::vector<Target>& further) {
    Mark mark{.file = run.scenario.name, .error = firstErrorIn(run.diagnostics)};
    if (mark.error)
        return mark;
    try {
        std::vector<Target> targets =
            readTargets(directivesOf(run.scenario.text), run.outline.parameters);
        targets.insert(targets.end(), further.begin(), further.end());
        if (targets.empty())
            throw InputError("there is nothing to check: the file has no '//@ expect' or "
                             "'//@ reference' line");
        const RunSummary summary = summaryOf(run);
        mark.counters = summary.counters;
        for (const Target& target : targets)
            mark.targets.push_back(target.resultOn(summary));
    } catch (const InputError& error) {
        mark.error = error.diagnostic;
    }
    return mark;
}

} // namespace warpscope
