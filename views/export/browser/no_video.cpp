#include "views/export/video_file.h"

namespace warpscope {

std::optional<std::string> whyNoVideo() {
    return "MP4 and WebM need the desktop program and ffmpeg. Here, export a GIF or PNG frames";
}

void writeVideo(const Sheet& /*sheet*/, const std::filesystem::path& /*path*/,
                const Control& /*control*/) {
    throw ExportError(whyNoVideo().value_or(""));
}

} // namespace warpscope
