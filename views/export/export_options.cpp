#include "views/export/export_options.h"

#include <QString>

#include <array>

namespace warpscope {
namespace {

struct FormatTraits {
    const char* extension;
    bool sequence;
    bool transparency;
    bool scenario;
};

/// In the order of ExportFormat.
constexpr std::array<FormatTraits, 9> kFormatTraits{{
    {.extension = "svg", .transparency = true, .scenario = true},
    {.extension = "pdf", .transparency = true},
    {.extension = "png", .transparency = true, .scenario = true},
    {.extension = "gif", .sequence = true},
    {.extension = "mp4", .sequence = true},
    {.extension = "webm", .sequence = true},
    {.extension = "png", .sequence = true, .transparency = true, .scenario = true},
    {.extension = "pdf", .sequence = true, .transparency = true},
    {.extension = "html", .sequence = true, .scenario = true},
}};

const FormatTraits& traitsOf(ExportFormat format) {
    return kFormatTraits[static_cast<std::size_t>(format)];
}

} // namespace

std::optional<ExportFormat> formatOfPath(const std::filesystem::path& path) {
    const QString extension = QString::fromStdU16String(path.extension().u16string()).toLower();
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

} // namespace warpscope
