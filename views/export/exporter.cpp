#include "views/export/exporter.h"

#include "views/export/diagram_files.h"
#include "views/export/frame_files.h"
#include "views/export/gif_file.h"
#include "views/export/player_page.h"
#include "views/export/video_file.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QMimeData>

namespace warpscope {
namespace {

/// The formats that we encode ourselves into one file.
void writeSingleFile(Drawing& drawing, OutputFile& file, const ExportOptions& options,
                     const Control& control) {
    if (options.format == ExportFormat::Html) {
        file.write(playerPageOf(drawing, options, control));
        return;
    }
    const Sheet sheet(drawing, options);
    if (options.format == ExportFormat::Svg)
        file.write(svgOf(sheet));
    else if (options.format == ExportFormat::Png)
        file.write(pngOf(sheet.image({}), sheet.scenario()));
    else if (options.format == ExportFormat::Gif)
        writeGif(sheet, file, control);
    else
        writePdf(sheet, file, control);
}

Control halfOf(const Control& control, int half) {
    return {control.stop,
            [&control, half](double fraction) { control.progress((half + fraction) / 2); }};
}

} // namespace

std::vector<std::filesystem::path> exportDrawing(Drawing& drawing,
                                                 const std::filesystem::path& path,
                                                 const ExportOptions& options,
                                                 const Control& control) {
    checkExportOptions(options);
    if (options.format == ExportFormat::PngFrames)
        return writeFrames(Sheet(drawing, options), path, control);
    if (isVideo(options.format)) {
        writeVideo(Sheet(drawing, options), path, control);
        return {path};
    }
    OutputFile file(path);
    writeSingleFile(drawing, file, options, control);
    control.throwIfCancelled();
    file.commit();
    return {path};
}

std::filesystem::path solutionPath(std::filesystem::path path) {
    return path.replace_filename(path.stem().u16string() + u"-solution" +
                                 path.extension().u16string());
}

std::vector<std::filesystem::path> exportWorksheet(Drawing& drawing,
                                                   const std::filesystem::path& path,
                                                   ExportOptions options, const Control& control) {
    options.everyStage = false;
    options.hideAnswer = true;
    checkExportOptions(options);
    OutputFile blank(path);
    OutputFile solution(solutionPath(path));
    writeSingleFile(drawing, blank, options, halfOf(control, 0));
    options.hideAnswer = false;
    writeSingleFile(drawing, solution, options, halfOf(control, 1));
    control.throwIfCancelled();
    solution.commit();
    blank.commit();
    return {path, solutionPath(path)};
}

void copyToClipboard(Drawing& drawing, ExportOptions options) {
    options.format = ExportFormat::Png;
    const Sheet sheet(drawing, options);
    const QImage image = sheet.image({});
    auto data = std::make_unique<QMimeData>();
    data->setImageData(image);
    data->setData("image/png", QByteArray::fromStdString(pngOf(image, sheet.scenario())));
    data->setData("image/svg+xml", QByteArray::fromStdString(svgOf(sheet)));
    QGuiApplication::clipboard()->setMimeData(data.release());
}

} // namespace warpscope
