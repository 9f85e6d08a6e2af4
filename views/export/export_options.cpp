#include "views/export/export_options.h"

#include "views/theme/qt_text.h"

#include <QString>

#include <fmt/format.h>

#include <array>

namespace warpscope {
namespace {

struct FormatTraits {
    const char* extension;
    bool sequence;
    bool transparency;
    bool scenario;
    bool raster;
};

/// In the order of ExportFormat.
constexpr std::array<FormatTraits, 9> kFormatTraits{{
    {.extension = "svg", .transparency = true, .scenario = true},
    {.extension = "pdf", .transparency = true},
    {.extension = "png", .transparency = true, .scenario = true, .raster = true},
    {.extension = "gif", .sequence = true, .raster = true},
    {.extension = "mp4", .sequence = true, .raster = true},
    {.extension = "webm", .sequence = true, .raster = true},
    {.extension = "png", .sequence = true, .transparency = true, .scenario = true, .raster = true},
    {.extension = "pdf", .sequence = true, .transparency = true},
    {.extension = "html", .sequence = true, .scenario = true},
}};

const FormatTraits& traitsOf(ExportFormat format) {
    return kFormatTraits[static_cast<std::size_t>(format)];
}

void requireWithin(const char* what, double value, double least, double most) {
    if (!(value >= least && value <= most))
        throw ExportError(
            fmt::format("the {} must be from {} to {}, not {}", what, least, most, value));
}

} // namespace

std::optional<ExportFormat> formatOfPath(const std::filesystem::path& path) {
    const QString extension = qtPath(path.extension()).toLower();
    for (std::size_t index = 0; index < kFormatTraits.size(); ++index) {
        if (extension.mid(1) == kFormatTraits[index].extension)
            return static_cast<ExportFormat>(index);
    }
    return extension == ".htm" ? std::optional(ExportFormat::Html) : std::nullopt;
}

const char* extensionOf(ExportFormat format) {
    return traitsOf(format).extension;
}

bool isSequence(ExportFormat format) {
    return traitsOf(format).sequence;
}

bool canBeTransparent(ExportFormat format) {
    return traitsOf(format).transparency;
}

bool canCarryScenario(ExportFormat format) {
    return traitsOf(format).scenario;
}

bool canHideAnswer(ExportFormat format) {
    return !isSequence(format) || format == ExportFormat::PdfPages;
}

bool isRaster(ExportFormat format) {
    return traitsOf(format).raster;
}

bool isVideo(ExportFormat format) {
    return format == ExportFormat::Mp4 || format == ExportFormat::Webm;
}

void checkExportOptions(const ExportOptions& options) {
    if (options.preset == SizePreset::Custom) {
        requireWithin("width", options.size.width(), kMinExportSide, kMaxExportSide);
        if (options.size.height() != 0)
            requireWithin("height", options.size.height(), kMinExportSide, kMaxExportSide);
    }
    requireWithin("scale", options.scale.value_or(1), kMinExportScale, kMaxExportScale);
    requireWithin("speed", options.speed, kMinExportSpeed, kMaxExportSpeed);
    requireWithin("frame rate", options.framesPerSecond.value_or(1), 1, kMaxFramesPerSecond);
    if (options.transparent && !canBeTransparent(options.format))
        throw ExportError("only SVG, PDF and PNG can have a transparent background");
    if (options.hideAnswer && !canHideAnswer(options.format))
        throw ExportError("a worksheet must be SVG, PDF or one PNG, since an animation would give "
                          "the answer away");
}

} // namespace warpscope
