#include "model/advice/struct_of_arrays.h"

#include "model/advice/global_array.h"
#include "model/advice/variables.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

namespace warpscope::advice {
namespace {

struct Member {
    std::string type;
    std::string name;
};

std::vector<Member> membersOf(const Code& code, std::size_t type) {
    const std::string& name = code[type].text;
    std::vector<Member> members;
    if (const Record* record = code.recordNamed(name)) {
        for (const Declaration& member : code.declarations()) {
            if (code.enclosing(member.name) != record->braces.begin)
                continue;
            if (member.rank() > 0)
                return {};
            members.push_back({code.textOf(member.type), code[member.name].text});
        }
    } else if (bytesOfType(code, {type, type + 1}) && name.back() >= '2' && name.back() <= '4') {
        std::string scalar = name.substr(0, name.size() - 1);
        if (scalar.starts_with('u'))
            scalar.replace(0, 1, "unsigned ");
        for (const char member : std::string_view("xyzw", name.back() - '0'))
            members.push_back({scalar, {member}});
    }
    return members;
}

std::string structDefinition(const std::string& name, const std::vector<Member>& members,
                             std::uint64_t count) {
    std::string text = fmt::format("struct {} {{", name);
    for (std::size_t at = 0; at < members.size(); ++at) {
        const bool sameType = at > 0 && members[at - 1].type == members[at].type;
        text += fmt::format("{} {}[{}]", sameType ? "," : (at > 0 ? "; " : " ") + members[at].type,
                            members[at].name, count);
    }
    return text + "; };\n";
}

/// `p[i].x`, `Particle q = p[i];` or `p[i] = q;`
bool rewriteElement(Rewrite& rewrite, const Code& code, const IndexUse& use,
                    const std::vector<Member>& members, std::optional<std::uint64_t> group) {
    if (!use.base.empty() || use.indices.size() != 1 || !code[use.name + 1].is("[") ||
        hasSideEffects(code, use.indices[0]))
        return false;
    const std::size_t after = use.indices[0].end + 1;
    const std::string& pointer = code[use.name].text;
    const auto element = [&](const std::string& member) {
        return group ? fmt::format("{0}[{1} / {2}].{3}[{1} % {2}]", pointer,
                                   code.operandOf(use.indices[0]), *group, member)
                     : fmt::format("{}->{}[{}]", pointer, member, code.textOf(use.indices[0]));
    };
    if (code[after].is(".")) {
        rewrite.replace({use.name, after + 2}, element(code[after + 1].text));
        return true;
    }
    const bool read = code[use.name - 1].is("=") && code[after].is(";");
    const bool written =
        code[after].is("=") && code[after + 1].isIdentifier() && code[after + 2].is(";");
    std::vector<std::string> parts;
    parts.reserve(members.size());
    for (const Member& member : members) {
        parts.push_back(
            fmt::format("{}{}", element(member.name),
                        written ? fmt::format(" = {}.{}", code[after + 1].text, member.name) : ""));
    }
    if (written)
        rewrite.replace({use.name, after + 2}, fmt::format("{}", fmt::join(parts, ", ")));
    else if (read)
        rewrite.replace({use.name, after}, fmt::format("{{{}}}", fmt::join(parts, ", ")));
    return read || written;
}

} // namespace

std::optional<std::string> withStructOfArrays(const Code& code, std::size_t pointer,
                                              std::uint64_t count, bool grouped) {
    const Declaration* declaration = code.declarationOf(pointer);
    if (declaration == nullptr || !declaration->pointer)
        return std::nullopt;
    const std::size_t type = typeNameOf(code, *declaration);
    const std::vector<Member> members = membersOf(code, type);
    const ArrayUses uses = findUses(code, pointer);
    if (members.size() < 2 || uses.obstacle || uses.doubt || uses.widestCast > 0)
        return std::nullopt;

    Rewrite rewrite(code);
    std::set<std::size_t> typeNames{type};
    for (const IndexUse& use : uses.indexed) {
        if (!rewriteElement(rewrite, code, use, members,
                            grouped ? std::optional(count) : std::nullopt))
            return std::nullopt;
        if (const Declaration* through = code.declarationOf(use.name))
            typeNames.insert(typeNameOf(code, *through));
    }
    const std::string arrays = code.freshName(code[type].text + "Arrays");
    for (const std::size_t name : typeNames)
        rewrite.replace(name, arrays);
    rewrite.insertAbove(*typeNames.begin(), structDefinition(arrays, members, count));
    return rewrite.text();
}

} // namespace warpscope::advice
