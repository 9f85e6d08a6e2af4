#include "model/advice/buffer_lines.h"

#include "model/advice/rewrite.h"
#include "model/scenario/directive_edits.h"
#include "model/scenario/directives.h"

namespace warpscope::advice {
namespace {

/// `edit` gets the line's declaration, and the bracket that opens its size.
std::string withBufferLines(std::string text,
                            const std::function<void(Rewrite&, const Code&, std::size_t)>& edit) {
    const std::vector<source::Directive> directives = source::readDirectives(text);
    for (auto line = directives.rbegin(); line != directives.rend(); ++line) {
        if (line->name != "buffer")
            continue;
        const Code code(line->argument);
        Rewrite rewrite(code);
        if (const std::size_t bracket = code.nextOutside(0, {"["});
            code.partner(bracket) < code.size())
            edit(rewrite, code, bracket);
        text.replace(offsetOf(text, line->range.line, line->range.column), line->argument.size(),
                     rewrite.text());
    }
    return text;
}

} // namespace

std::string withLongerBuffer(const std::string& text, const std::string& name,
                             std::uint64_t elements) {
    return withBufferLines(text, [&](Rewrite& rewrite, const Code& code, std::size_t bracket) {
        if (elements > 0 && code[bracket - 1].is(name))
            rewrite.lengthen({bracket + 1, code.partner(bracket)}, elements);
    });
}

std::string withoutContents(const std::string& text, Contents which) {
    const bool hostFills = which == Contents::All && text.find("cudaMalloc") != std::string::npos;
    return withBufferLines(hostFills ? withDirective(text, "host-buffers", "off") : text,
                           [&](Rewrite& rewrite, const Code& code, std::size_t bracket) {
                               const std::string type = code.textOf({0, bracket - 1});
                               const bool floating = type.find("float") != std::string::npos ||
                                                     type.find("double") != std::string::npos ||
                                                     type.find("half") != std::string::npos;
                               const std::size_t equals = code.nextOutside(bracket, {"="});
                               if (equals < code.size() && (floating || which == Contents::All))
                                   rewrite.replace({equals, code.size()}, "");
                           });
}

} // namespace warpscope::advice
