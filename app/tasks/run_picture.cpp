#include "app/tasks/run_picture.h"

#include "views/export/side_by_side.h"

namespace warpscope {

std::unique_ptr<Drawing> RunPicture::operator()(RequestRange range) const {
    if (!pinned)
        return drawingOfView(run, view, range, options);
    const std::optional<RequestIndex> match =
        matchingRequest(compareRuns(*pinned, *run), *pinned, *run, range.first);
    if (!match)
        throw ExportError("the pinned run has no access like this request's: choose another");
    return sideBySide(drawingOfView(pinned, view, {*match, *match + range.count() - 1}, options),
                      drawingOfView(run, view, range, options));
}

} // namespace warpscope
