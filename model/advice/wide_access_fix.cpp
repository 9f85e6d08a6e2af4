// A thread that takes neighbouring elements one at a time, as in a[4 * i] and a[4 * i + 1], fetches
// the same sectors for each. One access of a vector type takes them together, and the data stays
// where it is. The vector is loaded before the first statement that needs it and stored after the
// last, so nothing between them may jump, wait for other threads or use the array in another way.

#include "model/advice/addresses.h"
#include "model/advice/global_array.h"
#include "model/advice/kernel_body.h"
#include "model/advice/variables.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace warpscope::advice {
namespace {

constexpr std::uint64_t kWidestVectorBytes = 16;
constexpr std::uint64_t kMostVectorsInLoop = 4;
constexpr std::string_view kVectorMembers = "xyzw";

/// "uchar" for unsigned char, as in uchar4.
std::optional<std::string_view> vectorStemOf(const std::string& scalar) {
    static const std::map<std::string_view, std::string_view> kStems{
        {"char", "char"},           {"signed char", "char"},   {"int8_t", "char"},
        {"unsigned char", "uchar"}, {"uchar", "uchar"},        {"uint8_t", "uchar"},
        {"short", "short"},         {"int16_t", "short"},      {"unsigned short", "ushort"},
        {"ushort", "ushort"},       {"uint16_t", "ushort"},    {"int", "int"},
        {"int32_t", "int"},         {"unsigned", "uint"},      {"unsigned int", "uint"},
        {"uint", "uint"},           {"uint32_t", "uint"},      {"float", "float"},
        {"double", "double"},       {"long long", "longlong"}, {"unsigned long long", "ulonglong"}};
    const auto found = kStems.find(scalar);
    return found == kStems.end() ? std::nullopt : std::optional(found->second);
}

/// `a[start + 2]`, or `a[start + k]` in a loop that counts k.
struct Neighbour {
    Span access;
    Span statement; ///< That holds it, or its loop.
    std::uint64_t offset = 0;
    std::string counter;
    bool read = true;
    bool written = false;
};

/// Accesses from one start, in statements that run together.
struct Neighbourhood {
    std::string start; ///< Empty for a pointer's own first element.
    std::vector<Span> startTerms;
    std::string loopBound; ///< Empty without a loop.
    std::uint64_t loopSteps = 0;
    std::vector<Neighbour> members;

    Span statements() const {
        return {members.front().statement.begin, members.back().statement.end};
    }
};

class Widening {
public:
    Widening(const Subject& subject, const GlobalArray& array, std::uint64_t count)
        : subject(subject), code(subject.code()), array(array), count(count), rewrite(code) {}

    /// False if nothing could be widened.
    bool apply() {
        std::vector<IndexUse> uses = array.uses.indexed;
        std::ranges::sort(uses, {}, &IndexUse::name);
        for (const IndexUse& use : uses)
            collect(use);
        for (const auto& [key, neighbours] : neighbourhoods) {
            if (mayBeGathered(neighbours))
                widen(neighbours);
        }
        return !starts.empty();
    }

    std::string text() const { return rewrite.text(); }
    const std::string& vectorType() const { return vector; }

    std::string condition() const {
        return fmt::format("{} lies on a boundary of {} bytes, as the start of an array from "
                           "cudaMalloc does{}{}",
                           starts.front(), count * array.elementBytes, furtherCondition,
                           crossesStores ? ", and no other pointer reaches those elements" : "");
    }

private:
    void collect(const IndexUse& use) {
        std::vector<Span> around = statementsAround(code, use.name);
        if (use.indices.size() != 1 || !code[use.name + 1].is("[") || use.elementBytes ||
            code.inDirective(use.name) || around.empty() ||
            !isUnconditionalIn(code, around.back(), use.name))
            return;
        Neighbour neighbour{{use.name, use.indices[0].end + 1}, around.back()};
        neighbour.written = isWrittenAt(code, neighbour.access);
        neighbour.read = !code[neighbour.access.end].is("=");
        const std::optional<CountedLoop> loop =
            around.size() > 1 ? countedLoopAt(code, around[around.size() - 2]) : std::nullopt;
        Neighbourhood found;
        for (const Span term : operandsOf(code, use.indices[0], "+")) {
            if (const std::optional<std::uint64_t> number = integerOf(code, term))
                neighbour.offset += *number;
            else if (loop && neighbour.counter.empty() && code.spellingOf(term) == loop->counter)
                neighbour.counter = loop->counter;
            else
                found.startTerms.push_back(term);
        }
        if (loop && !neighbour.counter.empty()) {
            around.pop_back();
            neighbour.statement = around.back();
            found.loopBound = code.textOf(loop->bound);
            found.loopSteps = subject.valueOf(loop->bound).value_or(0);
            if (neighbour.offset != 0 || found.loopSteps == 0 || found.loopSteps % count != 0 ||
                found.loopSteps > kMostVectorsInLoop * count)
                return;
        }
        std::string spelling = code[use.name].text + " " + found.loopBound;
        for (const Span term : found.startTerms) {
            const bool loose =
                code.nextOutside(term.begin, {"?", "<<", ">>", "&", "|", "^"}) < term.end;
            spelling += " + " + code.spellingOf(withoutParentheses(code, term));
            found.start += (found.start.empty() ? "" : " + ") +
                           (loose ? code.operandOf(term) : code.textOf(term));
        }
        const std::size_t block = needsBraces(neighbour.statement)
                                      ? neighbour.statement.begin
                                      : code.enclosing(neighbour.statement.begin);
        neighbourhoods.try_emplace({block, spelling}, std::move(found))
            .first->second.members.push_back(std::move(neighbour));
    }

    /// It is all that an `if` or a loop governs.
    bool needsBraces(Span statement) const {
        return !code.inDirective(statement.begin - 1) &&
               (code[statement.begin - 1].is(")") || code[statement.begin - 1].is("else"));
    }

    bool mayBeGathered(const Neighbourhood& neighbours) const {
        const Span run = neighbours.statements();
        const std::size_t pointer = neighbours.members.front().access.begin;
        const bool writes = std::ranges::any_of(neighbours.members, &Neighbour::written);
        for (std::size_t at = run.begin; at < run.end; ++at) {
            const bool member = std::ranges::any_of(
                neighbours.members, [&](const Neighbour& each) { return each.access.begin == at; });
            const bool sameArray = std::ranges::count(array.uses.indexed, at, &IndexUse::name) != 0;
            const std::string& word = code[at].text;
            if (member ? !bytesReachedByElement(code, accessAt(code, at)) ||
                             (code[at - 1].is("&") && isPrefixAt(code, at - 1))
                : sameArray ? writes || isWrittenAt(code, accessAt(code, at))
                            : word == code[pointer].text)
                return false;
            if (word.starts_with("__sync") || word.starts_with("__threadfence") ||
                word.starts_with("atomic"))
                return false;
        }
        const auto changes = [&](Span term) {
            return hasSideEffects(code, term) || !onlyComputes(code, term) ||
                   changesWithin(code, term, run);
        };
        return !code.mentionsAnyOf(run, {"return", "break", "continue", "goto", "case", "default",
                                         "endif", "ifdef", "ifndef"}) &&
               !changes({pointer, pointer + 1}) &&
               std::ranges::none_of(neighbours.startTerms, changes);
    }

    std::string addressOf(const Neighbourhood& neighbours, std::uint64_t first) const {
        const std::string& pointer = code[neighbours.members.front().access.begin].text;
        if (neighbours.start.empty())
            return first == 0 ? pointer : fmt::format("&{}[{}]", pointer, first);
        return fmt::format("&{}[{}{}]", pointer, neighbours.start,
                           first == 0 ? "" : fmt::format(" + {}", first));
    }

    std::string newName(const std::string& wanted) {
        std::string name = code.freshName(wanted);
        for (int number = 2; !names.insert(name).second; ++number)
            name = code.freshName(fmt::format("{}_{}", wanted, number));
        return name;
    }

    void widen(const Neighbourhood& neighbours) {
        const Declaration* pointer = code.declarationOf(neighbours.members.front().access.begin);
        scalar = pointer != nullptr ? elementTypeOf(code, *pointer) : array.info->elementType;
        const std::optional<std::string_view> stem = vectorStemOf(scalar);
        if (!stem || (pointer != nullptr && code.mentions(pointer->type, "volatile")))
            return;
        vector = fmt::format("{}{}", *stem, count);
        before.clear();
        after.clear();
        if (neighbours.loopSteps > 0)
            widenLoop(neighbours);
        else
            widenElements(neighbours);
        if (before.empty())
            return;
        const Span run = neighbours.statements();
        for (std::size_t at = run.begin; at < neighbours.members.back().statement.begin; ++at)
            crossesStores = crossesStores || storesToMemoryAt(code, at);
        crossesStores = crossesStores || !after.empty() || neighbours.loopSteps > 0;
        const std::size_t first = afterDirectives(code, run.begin);
        const std::string gap =
            code[first].startsLine ? fmt::format("\n{}", indentationAt(code, first)) : " ";
        const bool braced = needsBraces(run);
        // A #pragma stays with its loop.
        rewrite.wrap(run, fmt::format("{}{}{}", braced ? "{ " : "", fmt::join(before, gap), gap),
                     fmt::format("{}{}{}", after.empty() ? "" : gap, fmt::join(after, gap),
                                 braced ? " }" : ""));
    }

    std::string load(const std::string& name, const std::string& address, bool constant) {
        starts.push_back(address);
        return fmt::format("{}{} {} = *reinterpret_cast<const {}*>({});", constant ? "const " : "",
                           vector, name, vector, address);
    }

    std::string store(const std::string& address, const std::string& value) {
        starts.push_back(address);
        return fmt::format("*reinterpret_cast<{}*>({}) = {};", vector, address, value);
    }

    void widenElements(const Neighbourhood& neighbours) {
        std::map<std::uint64_t, std::vector<const Neighbour*>> byVector;
        for (const Neighbour& member : neighbours.members)
            byVector[member.offset / count].push_back(&member);
        for (const auto& [number, members] : byVector) {
            std::set<std::uint64_t> touched;
            std::set<std::uint64_t> written;
            for (const Neighbour* member : members) {
                touched.insert(member->offset);
                if (member->written)
                    written.insert(member->offset);
            }
            // An element that the thread did not write may be another thread's.
            if (touched.size() < 2 || (!written.empty() && written.size() < count))
                continue;
            const std::string name = newName(fmt::format("{}{}", array.name, count));
            const std::string address = addressOf(neighbours, number * count);
            before.push_back(std::ranges::any_of(members, &Neighbour::read)
                                 ? load(name, address, written.empty())
                                 : fmt::format("{} {};", vector, name));
            if (!written.empty())
                after.push_back(store(address, name));
            if (!touched.contains(number * count + count - 1))
                furtherCondition = fmt::format(", and {} ends with a whole {}", array.name, vector);
            for (const Neighbour* member : members)
                rewrite.replace(member->access,
                                fmt::format("{}.{}", name, kVectorMembers[member->offset % count]));
        }
    }

    /// The counter indexes a small array, which stays in registers once the loop is unrolled.
    void widenLoop(const Neighbourhood& neighbours) {
        const bool read = std::ranges::any_of(neighbours.members, &Neighbour::read);
        const bool written = std::ranges::any_of(neighbours.members, &Neighbour::written);
        const std::string parts = newName(array.name + "Parts");
        std::vector<std::string> values;
        for (std::uint64_t first = 0; first < neighbours.loopSteps; first += count) {
            const std::string address = addressOf(neighbours, first);
            const std::string name = newName(fmt::format("{}{}", array.name, count));
            std::vector<std::string> results;
            for (std::uint64_t member = 0; member < count; ++member) {
                values.push_back(fmt::format("{}.{}", name, kVectorMembers[member]));
                results.push_back(fmt::format("{}[{}]", parts, first + member));
            }
            if (read)
                before.push_back(load(name, address, true));
            if (written)
                after.push_back(
                    store(address, fmt::format("make_{}({})", vector, fmt::join(results, ", "))));
        }
        before.push_back(
            fmt::format("{} {}[{}]{};", scalar, parts, neighbours.loopSteps,
                        read ? fmt::format(" = {{{}}}", fmt::join(values, ", ")) : ""));
        if (neighbours.loopBound != std::to_string(neighbours.loopSteps))
            furtherCondition =
                fmt::format(", and {} is {}", neighbours.loopBound, neighbours.loopSteps);
        for (const Neighbour& member : neighbours.members)
            rewrite.replace(member.access, fmt::format("{}[{}]", parts, member.counter));
    }

    const Subject& subject;
    const Code& code;
    const GlobalArray& array;
    std::uint64_t count; ///< Elements in a vector.
    Rewrite rewrite;
    /// By the block that holds their statements, and by their spelling.
    std::map<std::pair<std::size_t, std::string>, Neighbourhood> neighbourhoods;
    std::string scalar;
    std::string vector;
    std::vector<std::string> before; ///< Statements around the neighbourhood at hand.
    std::vector<std::string> after;
    std::set<std::string> names;
    std::vector<std::string> starts; ///< The address of each vector.
    std::string furtherCondition;
    bool crossesStores = false;
};

} // namespace

void proposeWideAccesses(Subject& subject) {
    for (const int index : subject.costlyArrays(Space::Global)) {
        const GlobalArray array = globalArrayOf(subject, index);
        for (const std::uint64_t count : {4, 2}) {
            const std::uint64_t bytes = count * array.elementBytes;
            if (bytes > kWidestVectorBytes || array.strideBytes % bytes != 0)
                continue;
            Widening widening(subject, array, count);
            if (!widening.apply())
                continue;
            subject
                .propose(FixKind::WideAccess, index,
                         fmt::format("Access {} as {}, {} bytes at a time", array.name,
                                     widening.vectorType(), bytes),
                         "Each thread takes neighbouring elements one at a time, and each request "
                         "fetches the same sectors again. One vector access takes them together, "
                         "and the host keeps its layout.",
                         widening.text())
                .premise = Premise::onAlignment(widening.condition());
        }
    }
}

} // namespace warpscope::advice
