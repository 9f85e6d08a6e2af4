#pragma once

#include "model/tokens/words.h"

namespace warpscope {

/// What a `//@` line does for an assignment.
enum class DirectiveRole {
    Presents, ///< It changes only what is shown.
    Marks,    ///< It says what is compared, and how.
    ShapesTheRun,
};

inline DirectiveRole roleOfDirective(std::string_view name) {
    if (source::isOneOf(name, {"title", "note", "question", "view", "hide"}))
        return DirectiveRole::Presents;
    return source::isOneOf(name,
                           {"kernel", "reference", "tolerance", "scratch", "keep", "seed", "vary"})
               ? DirectiveRole::Marks
               : DirectiveRole::ShapesTheRun;
}

} // namespace warpscope
