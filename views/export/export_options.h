#pragma once

#include "views/theme/theme.h"

#include <QSize>

#include <filesystem>
#include <optional>
#include <stdexcept>

namespace warpscope {

/// An export that cannot be made or written. Any earlier file of that name is still whole.
struct ExportError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

inline constexpr int kMinExportSide = 64;
inline constexpr int kMaxExportSide = 16'384;
inline constexpr std::int64_t kMaxDiagramPixels = 100'000'000;
inline constexpr std::int64_t kMaxFramePixels = 4096 * 2304;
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

    bool caption = true;
    bool legend = true;
    bool sourceLine = true;
    bool counters = true;
    bool scenario = true;
    bool hideAnswer = false; ///< A worksheet's blank figure, which never carries its scenario.

    double speed = 1;
    std::optional<int> framesPerSecond; ///< Empty suits the format.
};

} // namespace warpscope
