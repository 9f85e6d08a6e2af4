#include "views/export/player_film.h"

#include "model/base/wording.h"
#include "views/export/export_options.h"

#include <QJsonDocument>

#include <algorithm>
#include <utility>

namespace warpscope {
namespace {

constexpr std::size_t kMaxFilmBytes = std::size_t{64} << 20;
/// qCompress puts the length before the zlib stream.
constexpr int kCompressedLengthBytes = 4;

} // namespace

int PlayerFilm::add(SvgContent frame) {
    definitions_.merge(frame.definitions);
    QJsonArray runs;
    int first = 0;
    int count = 0;
    for (std::string& shape : frame.shapes) {
        std::replace(shape.begin(), shape.end(), '\n', ' ');
        const auto [place, added] = numbers_.try_emplace(shape, static_cast<int>(numbers_.size()));
        if (added)
            shapes_ += '\n' + shape;
        if (place->second != first + count) {
            runs << first << std::exchange(count, 0);
            first = place->second;
        }
        ++count;
    }
    runs << first << count;
    if (shapes_.size() > kMaxFilmBytes)
        throw ExportError("these steps take more than " + formatBytes(kMaxFilmBytes) +
                          " of shapes, which is too much for one page: choose fewer");
    frames_.append(runs);
    return static_cast<int>(frames_.size()) - 1;
}

std::string PlayerFilm::packed() const {
    const QByteArray lines = QJsonDocument(frames_).toJson(QJsonDocument::Compact).append(shapes_);
    return qCompress(lines, 6).mid(kCompressedLengthBytes).toBase64().toStdString();
}

} // namespace warpscope
