#pragma once

#include "views/export/svg_device.h"

#include <QJsonArray>

#include <unordered_map>

namespace warpscope {

/// The frames of the HTML player. Each distinct shape is stored once, and a frame lists runs of
/// shape numbers, so a frame costs only what moves in it.
class PlayerFilm {
public:
    /// Returns the frame's number. Throws ExportError once the film is too large for a page.
    int add(SvgContent frame);

    const std::map<std::string, std::string>& definitions() const { return definitions_; }
    /// In base64, a zlib stream of lines: the frames as JSON, and then a shape on each.
    std::string packed() const;

private:
    std::unordered_map<std::string, int> numbers_;
    std::string shapes_;
    QJsonArray frames_; ///< Each is a first shape and a count, over and over.
    std::map<std::string, std::string> definitions_;
};

} // namespace warpscope
