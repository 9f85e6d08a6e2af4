// A post shows a kernel and then its improved version, and a notebook defines it again in a later
// cell. Both are wanted, so from its second definition on a name becomes name_2.

#include "model/paste/rules.h"
#include "model/tokens/words.h"

#include <fmt/format.h>

namespace warpscope::paste {
namespace {

/// What tells a definition at file scope from every other, overloads too. It is empty if the token
/// is not the name of one.
std::string signatureAt(const Token* name) {
    if (!source::isName(*name) || !(name[-1].isIdentifier() || name[-1].is("*")))
        return {};
    if (source::isOneOf(name[1].text, {"=", "[", "{"}))
        return name[-1].is("namespace") ? "" : name->text;
    if (!name[1].is("(") || !source::skipGroup(name + 1)->is("{"))
        return {};
    std::string signature = name->text + "(";
    for (const Line parameter : source::listIn(name + 1))
        signature += source::spell(parameter.first(parameter.size() - 1)) + ",";
    return signature;
}

} // namespace

void numberDuplicates(Page& page) {
    // The branches of an #if may each define a name.
    const auto hasBranches = [](Line line) {
        return line.size() > 1 && line[0].is("#") && line[1].text.starts_with("if");
    };
    if (!page.isPasted() || !page.hasKernel() || std::ranges::any_of(page.lines(), hasBranches))
        return;
    std::map<std::string, int> definitions;
    std::map<std::string, std::string> newNames;
    const std::vector<const Token*>& code = page.code();
    int depth = 0;
    bool inTemplate = false; // Two templates may differ in their parameters alone.
    for (const Token* token : code) {
        inTemplate = token->is("template") || (inTemplate && !endsStatement(*token));
        const std::string signature =
            depth == 0 && !inTemplate && token != code.front() ? signatureAt(token) : "";
        if (const int count = signature.empty() ? 0 : ++definitions[signature]; count > 1) {
            newNames[token->text] = fmt::format("{}_{}", token->text, count);
            page.record(Repair::Duplicates, token->range.line);
        }
        if (const auto found = newNames.find(token->text); found != newNames.end())
            page.replace(token->range, found->second);
        depth += source::opensBracket(*token) ? 1 : source::closesBracket(*token) ? -1 : 0;
    }
}

} // namespace warpscope::paste
