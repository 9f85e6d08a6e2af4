#include "model/advice/array_uses.h"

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

bool isMacroParameter(const Code& code, std::size_t token) {
    std::size_t hash = token;
    while (!code[hash].startsLine)
        --hash;
    const std::size_t list = hash + 3;
    return !code[hash + 1].is("define") ||
           (code[list].is("(") && !code[list].spaceBefore &&
            code.mentions({list, code.partner(list)}, code[token].text));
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
            if (!classify(std::move(use), declaration) && !uses.obstacle)
                uses.obstacle = token;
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
            if (code_.inDirective(at) ? !isMacroParameter(code_, at) && !inMacros_.contains(at)
                                      : code_.declarationOf(at) == declaration)
                names.push_back(at);
        }
        return names;
    }

    bool classify(IndexUse use, const Declaration* declaration) {
        const std::size_t at = use.name;
        if (code_.inDirective(at))
            inMacros_.insert(at);
        if (code_[at - 1].is("sizeof") || code_[at - 2].is("sizeof"))
            return true;
        const std::size_t rank =
            declaration != nullptr ? declaration->rank() : code_.subscriptsAfter(at).size();
        if (rank == 1 && followPointer(use))
            return true;
        if (code_[at + 1].is("[")) {
            use.indices = code_.subscriptsAfter(at);
            const bool complete = use.indices.size() >= rank && rank > 0;
            use.indices.resize(std::min(use.indices.size(), rank));
            return complete && add(std::move(use));
        }
        if (code_[at + 1].is("+") && rank <= 1 && !followsCast(at)) {
            use.indices = {
                {at + 2, code_.nextOutside(at + 2, {",", ";", "?", ":", "==", "!=", "<"})}};
            return add(std::move(use));
        }
        if (!use.base.empty()) // Moving a derived pointer does no harm: its offset is taken anew.
            return code_[at + 1].is("+=") || code_[at + 1].is("-=") ||
                   ((code_[at + 1].is("++") || code_[at - 1].is("++")) && !code_[at - 1].is("*"));
        return followCall(use) || (rank <= 1 && addRecast(use));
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
                if (arguments[index].begin == use.name && arguments[index].end == use.name + 1)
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
    std::set<std::size_t> inMacros_; ///< A macro is rewritten once, whoever uses it.
};

} // namespace

ArrayUses findUses(const Code& code, std::size_t name) {
    UseFinder finder(code);
    finder.follow(name, {});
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
