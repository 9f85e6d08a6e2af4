#include "views/export/diagram_files.h"

#include "views/export/markup.h"
#include "views/export/svg_device.h"

#include <QBuffer>
#include <QPageSize>
#include <QPdfWriter>

#include <fmt/format.h>

namespace warpscope {
namespace {

/// QPdfWriter ignores failed writes, and no exception may pass through it: this keeps the failure.
class PdfOutlet : public QIODevice {
public:
    explicit PdfOutlet(OutputFile& file) : file_(file) { QIODevice::open(WriteOnly); }

    void throwIfFailed() const {
        if (failure_)
            std::rethrow_exception(failure_);
    }

protected:
    qint64 readData(char*, qint64) override { return -1; }

    qint64 writeData(const char* data, qint64 size) override {
        try {
            if (!failure_)
                file_.write({data, static_cast<std::size_t>(size)});
        } catch (const WriteError&) {
            failure_ = std::current_exception();
        }
        return size;
    }

private:
    OutputFile& file_;
    std::exception_ptr failure_;
};

std::string svgPageSize(const Sheet& sheet) {
    const bool printed = sheet.options().preset == SizePreset::Column;
    const QSizeF size = sheet.pageSize() * (printed ? 0.75 : 1);
    return fmt::format(R"( width="{1}{0}" height="{2}{0}")", printed ? "pt" : "",
                       markupNumber(size.width()), markupNumber(size.height()));
}

} // namespace

std::string svgOf(const Sheet& sheet) {
    SvgDevice device(sheet.size());
    QPainter painter(&device);
    sheet.paint(painter, {});
    painter.end();
    const SvgContent content = device.takeContent();

    std::string svg = fmt::format(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
        R"(<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"{}{}>)"
        "\n<title>{}</title>\n",
        svgPageSize(sheet), svgRootAttributes(sheet.size()), escapedMarkup(sheet.title()));
    if (const QString& description = sheet.notes().description;
        !description.isEmpty() && !sheet.options().hideAnswer)
        svg += fmt::format("<desc>{}</desc>\n", escapedMarkup(description));
    if (const auto scenario = sheet.scenario())
        svg += svgScenarioElement(*scenario) + '\n';
    svg += svgDefinitions(content.definitions);
    for (const std::string& shape : content.shapes)
        svg += shape + '\n';
    return svg + "</svg>\n";
}

std::string pngOf(QImage image, const std::optional<EmbeddedScenario>& scenario) {
    // Qt's name for zlib's level 3, which takes half the time of the default.
    constexpr int kQuickPngQuality = 65;
    // A sheet's background is all there or all missing, and its corner shows which.
    if (qAlpha(image.pixel(0, 0)) == 255)
        image.reinterpretAsFormat(QImage::Format_RGB32);
    QBuffer buffer;
    if (!image.save(&buffer, "PNG", kQuickPngQuality))
        throw ExportError("the picture could not be encoded as PNG");
    const std::string png = buffer.data().toStdString();
    return scenario ? pngWithScenario(png, *scenario) : png;
}

void writePdf(const Sheet& sheet, OutputFile& file, const Control& control) {
    // Pages are whole points. Rounding down lets the background reach every edge.
    const QSizeF wanted = sheet.pageSize() * 0.75;
    const double width = std::round(wanted.width());
    const QSizeF points(width, std::floor(wanted.height() * width / wanted.width() + 0.01));

    PdfOutlet outlet(file);
    QPdfWriter writer(&outlet);
    writer.setTitle(sheet.title());
    writer.setCreator("warpscope");
    writer.setResolution(96);
    writer.setPageSize(QPageSize(points, QPageSize::Point, {}, QPageSize::ExactMatch));
    writer.setPageMargins({});

    QPainter painter(&writer);
    const double scale = points.width() / 0.75 / sheet.size().width();
    painter.scale(scale, scale);
    const std::size_t pages = sheet.beats().size();
    for (std::size_t page = 0; page < pages; ++page) {
        control.progress(static_cast<double>(page) / static_cast<double>(pages));
        if (page > 0)
            writer.newPage();
        sheet.paint(painter, {page, 1});
        outlet.throwIfFailed();
    }
    painter.end();
    outlet.throwIfFailed();
}

} // namespace warpscope
