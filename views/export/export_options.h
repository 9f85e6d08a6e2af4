#pragma once

#include "model/base/diagnostic.h"
#include "views/theme/theme.h"

#include <QSize>

#include <filesystem>
#include <optional>

namespace warpscope {

/// An export that cannot be made as asked. One that cannot be written is a WriteError.
struct ExportError : InputError {
    using InputError::InputError;
};

inline constexpr int kMinExportSide = 64;
inline constexpr int kMaxExportSide = 16'384;
inline constexpr std::int64_t kMaxDiagramPixels = 100'000'000;
inline constexpr std::int64_t kMaxFramePixels = 4096 * 2304;
inline constexpr double kMinExportScale = 0.1;
inline constexpr double kMaxExportScale = 32;
inline constexpr double kMinExportSpeed = 0.1;
inline constexpr double kMaxExportSpeed = 16;
inline constexpr int kMaxFramesPerSecond = 60;
inline constexpr std::uint64_t kMaxExportSteps = 1000;
inline constexpr std::size_t kMaxExportFrames = 20'000;

enum class ExportFormat { Svg, Pdf, Png, Gif, Mp4, Webm, PngFrames, PdfPages, Html };

/// By its extension, in any letter case: never PngFrames or PdfPages.
std::optional<ExportFormat> formatOfPath(const std::filesystem::path& path);
/// "svg"
const char* extensionOf(ExportFormat format);
/// Whether it holds a range of steps.
bool isSequence(ExportFormat format);
bool canBeTransparent(ExportFormat format);
bool canCarryScenario(ExportFormat format);
/// Whether it can be a worksheet.
bool canHideAnswer(ExportFormat format);
bool isRaster(ExportFormat format);
bool isVideo(ExportFormat format);

enum class SizePreset {
    Content, ///< As high as its content.
    Slide,   ///< 16:9
    Column,  ///< 3.4 inches wide, laid out so that its type stays legible.
    Custom,
};

struct ExportOptions {
    ExportFormat format = ExportFormat::Svg;
    SizePreset preset = SizePreset::Content;
    QSize size; ///< In pixels, if the preset is Custom. A height of zero crops to the content.
    /// Multiplies the pixels of raster formats. Empty suits the format and the preset.
    std::optional<double> scale;
    ThemeKind theme = ThemeKind::Light;
    bool transparent = false;
    bool paper =
        false; ///< As a journal would print it. It is a column wide unless a size is given.

    bool caption = true;
    bool legend = true;
    bool sourceLine = true;
    bool counters = true;
    bool scenario = true;
    bool hideAnswer = false; ///< A worksheet's blank figure, which never carries its scenario.
    bool everyStage = true;  ///< False gives each step one page or frame, with its end.

    double speed = 1;
    std::optional<int> framesPerSecond; ///< Empty suits the format.
};

/// Throws ExportError for options that are out of range or do not go together.
void checkExportOptions(const ExportOptions& options);

} // namespace warpscope
