#pragma once

#include "model/tokens/lexer.h"

#include <string>
#include <vector>

namespace warpscope {

/// `name = value` in the source, as a declaration or an assignment.
struct Definition {
    std::string name;
    SourceRange value;
};

/// The definitions of the names on some lines, of the names in those, and so on. Names are matched
/// by spelling alone, so some may be of other variables.
std::vector<Definition> definitionsBehind(const source::Tokens& tokens, int firstLine,
                                          int lastLine);

} // namespace warpscope
