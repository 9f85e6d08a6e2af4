#include "views/export/frame_files.h"

#include "app/platform/output_file.h"
#include "views/export/diagram_files.h"
#include "views/export/frame_plan.h"
#include "views/theme/qt_text.h"

#include <QRegularExpression>
#include <QTemporaryDir>

namespace warpscope {
namespace {

QRegularExpressionMatch frameNumberIn(const std::filesystem::path& path) {
    return QRegularExpression("%(0[1-9])?d").match(qtPath(path.stem()));
}

/// A hidden folder beside the frames, from which they can be renamed into place.
class FrameStage {
public:
    explicit FrameStage(std::filesystem::path target)
        : target_(std::move(target)),
          folder_(QFileInfo(qtPath(target_)).absoluteDir().filePath(".warpscope-XXXXXX")) {
        if (!folder_.isValid())
            throw WriteError(target_, folder_.errorString().toStdString());
    }

    void add(std::string_view png) {
        const std::filesystem::path& path =
            paths_.emplace_back(framePath(target_, paths_.size() + 1));
        std::error_code ignored;
        if (std::filesystem::is_directory(path, ignored))
            throw WriteError(path, "it is a folder");
        refuseToReplaceInput(path);
        QFile file(staged(path));
        if (!file.open(QIODevice::WriteOnly) ||
            file.write(png.data(), std::ssize(png)) != std::ssize(png) || !file.flush())
            throw WriteError(path, file.errorString().toStdString());
    }

    std::vector<std::filesystem::path> commit() {
        for (const std::filesystem::path& path : paths_) {
            std::error_code error;
            std::filesystem::rename(staged(path), path, error);
            if (error)
                throw WriteError(path, error.message());
        }
        return paths_;
    }

private:
    std::filesystem::path staged(const std::filesystem::path& path) const {
        return stdPath(folder_.path()) / path.filename();
    }

    std::filesystem::path target_;
    QTemporaryDir folder_;
    std::vector<std::filesystem::path> paths_;
};

} // namespace

bool hasFrameNumber(const std::filesystem::path& path) {
    return frameNumberIn(path).hasMatch();
}

std::filesystem::path framePath(const std::filesystem::path& path, std::size_t number) {
    QString stem = qtPath(path.stem());
    const QString digits = QString::number(number);
    if (const QRegularExpressionMatch place = frameNumberIn(path); place.hasMatch())
        stem.replace(place.capturedStart(), place.capturedLength(),
                     digits.rightJustified(place.captured(1).toInt(), '0'));
    else
        stem += '-' + digits.rightJustified(4, '0');
    return path.parent_path() / (stem.toStdU16String() + path.extension().u16string());
}

std::vector<std::filesystem::path>
writeFrames(const Sheet& sheet, const std::filesystem::path& path, const Control& control) {
    const FramePlan plan = planFrames(sheet.beats(), sheet.options());
    const std::optional<EmbeddedScenario> scenario = sheet.scenario();
    FrameStage stage(path);
    double done = 0;
    for (const PlannedFrame& frame : plan.frames) {
        control.progress(done++ / static_cast<double>(plan.frames.size()));
        const std::string png = pngOf(sheet.image(frame.time), scenario);
        for (int repeat = 0; repeat < frame.repeats; ++repeat)
            stage.add(png);
    }
    control.throwIfCancelled();
    return stage.commit();
}

} // namespace warpscope
