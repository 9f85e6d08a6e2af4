#include "model/advice/array_uses.h"

#include "model/advice/addresses.h"
#include "model/advice/variables.h"
#include "model/tokens/words.h"

#include <algorithm>
#include <set>

namespace warpscope::advice {
namespace {

/// The array or pointer that a pointer's initialiser starts from, if there is no cast.
std::optional<std::size_t> plainSource(const Code& code, const Declaration& pointer) {
    const std::size_t first =
        pointer.initialiser.begin + (code[pointer.initialiser.begin].is("&") ? 1 : 0);
    const bool plain = pointer.pointer && !pointer.initialiser.empty() &&
                       code[first].isIdentifier() && !code[first + 1].is("<") &&
                       !code[first + 1].is("(");
    return plain ? std::optional(first) : std::nullopt;
}

class UseFinder {
public:
    explicit UseFinder(const Code& code) : code_(code) {}

    /// `like` gives the base and element size of every use of this name.
    void follow(std::size_t name, const IndexUse& like) {
        const Declaration* declaration = code_.declarationOf(name);
        if (!followed_.insert(declaration).second)
            return;
        for (const std::size_t token : namesOf(name)) {
            IndexUse use = like;
            use.name = token;
            if (!classify(std::move(use), declaration) || servesOthersToo(token, declaration))
                uses.obstacle = uses.obstacle.value_or(token);
        }
        if (declaration != nullptr && hasTwin(*declaration))
            doubt(declaration->name);
    }

    /// A function whose parameter was followed must get this array from every caller.
    void checkCallers() {
        for (const auto& [function, position] : calledWith_) {
            for (std::size_t at = 0; at < code_.size(); ++at) {
                if (at == function->name || !code_[at].is(code_[function->name].text))
                    continue;
                const bool prototype =
                    code_.functionAround(at) == nullptr && !code_.inDirective(at);
                const std::vector<Span> arguments = code_.listAfter(code_.nextOutside(at, {"("}));
                const bool ours =
                    position < arguments.size() && passed_.contains(arguments[position].begin);
                if (!prototype && !ours)
                    uses.obstacle = uses.obstacle.value_or(at);
                const std::size_t last =
                    position < arguments.size() ? arguments[position].end - 1 : at;
                if (prototype && code_[last].is("]"))
                    uses.prototypeRows.push_back({code_.partner(last) + 1, last});
            }
        }
    }

    ArrayUses uses;

private:
    /// The tokens that refer to the same thing as this one, without its declaration.
    std::vector<std::size_t> namesOf(std::size_t name) const {
        const Declaration* declaration = code_.declarationOf(name);
        std::vector<std::size_t> names;
        for (std::size_t at = 0; at < code_.size(); ++at) {
            if (!code_[at].is(code_[name].text) || code_[at - 1].is(".") ||
                code_[at - 1].is("->") || (declaration != nullptr && at == declaration->name))
                continue;
            if (code_.inDirective(at) ? !isMacroParameter(code_, at) && !inMacros_.contains(at) &&
                                            meaningsInMacro(at).contains(declaration)
                                      : code_.declarationOf(at) == declaration)
                names.push_back(at);
        }
        return names;
    }

    /// What a name in a macro refers to, wherever that macro is used.
    std::set<const Declaration*> meaningsInMacro(std::size_t name) const {
        std::set<const Declaration*> meanings;
        std::vector<const Macro*> macros{code_.macroAround(name)};
        for (std::size_t next = 0; next < macros.size() && macros[next] != nullptr; ++next) {
            for (std::size_t at = 0; at < code_.size(); ++at) {
                if (!code_[at].is(code_[macros[next]->name].text))
                    continue;
                const Macro* outer = code_.macroAround(at);
                if (!code_.inDirective(at))
                    meanings.insert(code_.declarationAt(code_[name].text, at));
                else if (outer != nullptr && std::ranges::count(macros, outer) == 0)
                    macros.push_back(outer);
            }
        }
        return meanings;
    }

    bool servesOthersToo(std::size_t name, const Declaration* declaration) const {
        return code_.inDirective(name) && meaningsInMacro(name) != std::set{declaration};
    }

    /// Another declaration of the same memory: on the other side of an #if, or any second
    /// `extern __shared__` array that the same kernel could reach.
    bool hasTwin(const Declaration& declaration) const {
        const auto isDynamic = [&](const Declaration& each) {
            return code_.mentions(each.type, "extern") && code_.mentions(each.type, "__shared__");
        };
        const auto kernelOf = [&](const Declaration& each) {
            const Function* function = code_.functionAround(each.name);
            return function != nullptr && function->kernel ? function : nullptr;
        };
        return std::ranges::any_of(code_.declarations(), [&](const Declaration& other) {
            if (&other == &declaration)
                return false;
            const bool apart = kernelOf(other) != nullptr && kernelOf(declaration) != nullptr &&
                               kernelOf(other) != kernelOf(declaration);
            return (isDynamic(declaration) && isDynamic(other) && !apart) ||
                   (code_[other.name].is(code_[declaration.name].text) &&
                    code_.enclosing(other.name) == code_.enclosing(declaration.name));
        });
    }

    void doubt(std::size_t token) { uses.doubt = uses.doubt.value_or(token); }

    void noteReach(std::size_t name, std::optional<std::uint64_t> bytes) {
        if (!bytes)
            doubt(name);
        uses.widestCast = std::max(uses.widestCast, bytes.value_or(0));
    }

    bool classify(IndexUse use, const Declaration* declaration) {
        const std::size_t at = use.name;
        if (code_.inDirective(at))
            inMacros_.insert(at);
        const std::size_t rank =
            declaration != nullptr ? declaration->rank() : code_.subscriptsAfter(at).size();
        if (code_[at - 1].is("sizeof") || code_[at - 2].is("sizeof")) {
            if (code_.subscriptsAfter(at).size() < rank)
                doubt(at);
            return true;
        }
        if (rank == 1 && followPointer(use))
            return true;
        if (code_[at + 1].is("[")) {
            use.indices = code_.subscriptsAfter(at);
            const bool complete = use.indices.size() >= rank && rank > 0;
            use.indices.resize(std::min(use.indices.size(), rank));
            noteReach(at, bytesReachedByElement(code_, accessAt(code_, at)));
            return complete && add(std::move(use));
        }
        if (code_[at + 1].is("+") && rank <= 1 && !followsCast(at)) {
            use.indices = {
                {at + 2, code_.nextOutside(at + 2, {",", ";", "?", ":", "==", "!=", "<"})}};
            noteReach(at, bytesReachedByPointer(code_, {at, use.indices[0].end}));
            return add(std::move(use));
        }
        if (!use.base.empty())
            return onlyMoves(at);
        return followCall(use) || (rank <= 1 && addRecast(use));
    }

    /// Moving a derived pointer does no harm: its offset is taken anew.
    bool onlyMoves(std::size_t at) const {
        const bool counted = code_[at + 1].is("++") || code_[at - 1].is("++");
        const std::size_t opening = code_.enclosing(at);
        const bool ownStatement = source::isOneOf(code_[at - (code_[at - 1].is("++") ? 2 : 1)].text,
                                                  {";", ",", "{", "}", ")", "else"}) &&
                                  (!code_[opening].is("(") || code_[opening - 1].is("for"));
        return ownStatement && (counted || code_[at + 1].is("+=") || code_[at + 1].is("-="));
    }

    bool add(IndexUse use) {
        uses.indexed.push_back(std::move(use));
        return true;
    }

    bool followsCast(std::size_t at) const {
        return code_[at - 1].is(")") && code_[at - 2].is("*");
    }

    /// `((float4*)a)[i]` and `reinterpret_cast<float4*>(a)[i]`
    bool addRecast(IndexUse use) {
        const std::size_t at = use.name;
        if (!code_[at + 1].is(")") || !code_[at + 2].is("[") ||
            !code_[at - 3].is("*") == !followsCast(at))
            return false;
        std::size_t type = at - 1;
        while (type > 0 && !code_[type].is("<") && type != code_.partner(at - 1))
            --type;
        use.elementBytes = bytesOfType(code_, {type, at});
        use.indices = {code_.subscriptsAfter(at + 1).front()};
        noteReach(at, use.elementBytes);
        if (code_[code_.partner(at + 1) - 1].is("&") || code_[type - 2].is("&"))
            doubt(at);
        return use.elementBytes && add(std::move(use));
    }

    /// `float* row = a + 32 * r` points into the array. `float* view = (float*)bytes` is taken as
    /// an array of its own, unless it only ever reaches one element.
    bool followPointer(const IndexUse& use) {
        for (const Declaration& pointer : code_.declarations()) {
            if (!pointer.pointer || !pointer.initialiser.contains(use.name))
                continue;
            IndexUse like = use;
            if (plainSource(code_, pointer) == use.name) {
                like.base = use.base.empty() ? code_[use.name].text : use.base;
            } else {
                const bool whole = !code_[use.name + 1].is("[") && !code_[use.name + 1].is("+");
                if (!whole && !isIndexedFreely(pointer))
                    return false;
                // Several views of one array may overlap, and one may choose between arrays.
                if (!whole || namesOf(use.name).size() > 1 ||
                    code_.mentionsAnyOf(pointer.initialiser, {"?", "+", "["}))
                    doubt(use.name);
                like.base.clear();
                like.elementBytes = bytesOfType(code_, {pointer.type.begin, use.name});
            }
            follow(pointer.name, like);
            return true;
        }
        return false;
    }

    bool isIndexedFreely(const Declaration& pointer) const {
        const std::vector<std::size_t> names = namesOf(pointer.name);
        return std::any_of(names.begin(), names.end(), [this](std::size_t at) {
            return code_[at + 1].is("+") || (code_[at + 1].is("[") && !code_[at + 2].is("0"));
        });
    }

    /// The whole array passed to one of the file's functions.
    bool followCall(const IndexUse& use) {
        const std::size_t opening = code_.enclosing(use.name);
        std::size_t callee = opening - 1;
        if (code_[callee].is(">")) {
            while (callee > 0 && !code_[callee + 1].is("<"))
                --callee;
        }
        const std::vector<Span> arguments = code_.listAfter(opening);
        bool found = false;
        for (const Function& function : code_.functions()) {
            if (!code_[function.name].is(code_[callee].text) ||
                function.parameters.size() != arguments.size())
                continue;
            for (std::size_t index = 0; index < arguments.size(); ++index) {
                if (arguments[index].begin != use.name || arguments[index].end != use.name + 1)
                    continue;
                passed_.insert(use.name);
                calledWith_.emplace(&function, index);
                found = followParameter(function.parameters[index], use) || found;
            }
        }
        return found;
    }

    bool followParameter(Span parameter, const IndexUse& like) {
        for (const Declaration& declaration : code_.declarations()) {
            if (parameter.contains(declaration.name)) {
                follow(declaration.name, like);
                return true;
            }
        }
        return false;
    }

    const Code& code_;
    std::set<const Declaration*> followed_;
    std::set<std::pair<const Function*, std::size_t>> calledWith_; ///< With the parameter's place.
    std::set<std::size_t> passed_;   ///< Arguments that are the array.
    std::set<std::size_t> inMacros_; ///< A macro is rewritten once, whoever uses it.
};

} // namespace

ArrayUses& ArrayUses::operator+=(const ArrayUses& more) {
    indexed.insert(indexed.end(), more.indexed.begin(), more.indexed.end());
    prototypeRows.insert(prototypeRows.end(), more.prototypeRows.begin(), more.prototypeRows.end());
    obstacle = obstacle ? obstacle : more.obstacle;
    doubt = doubt ? doubt : more.doubt;
    widestCast = std::max(widestCast, more.widestCast);
    return *this;
}

ArrayUses findUses(const Code& code, std::size_t name) {
    UseFinder finder(code);
    finder.follow(name, {});
    finder.checkCallers();
    return std::move(finder.uses);
}

std::size_t originOf(const Code& code, std::size_t name) {
    for (const Declaration* pointer = code.declarationOf(name); pointer != nullptr;) {
        const std::optional<std::size_t> source = plainSource(code, *pointer);
        if (!source || code.declarationOf(*source) == pointer)
            break;
        name = *source;
        pointer = code.declarationOf(name);
    }
    return name;
}

} // namespace warpscope::advice
