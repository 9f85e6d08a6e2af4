#pragma once

#include "app/tasks/navigation.h"
#include "model/whatif/compare.h"
#include "views/export/view_drawing.h"

namespace warpscope {

/// A view of a run, as data from which any thread or worker can draw it.
struct RunPicture {
    RunPointer run;
    View view = View::Journey;
    ViewOptions options;
    /// If there is one, its matching requests are drawn on the left.
    RunPointer pinned;

    /// Throws ExportError.
    std::unique_ptr<Drawing> operator()(RequestRange range) const;
};

} // namespace warpscope
