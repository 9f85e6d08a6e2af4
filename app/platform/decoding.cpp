#include "app/platform/decoding.h"

#include "app/platform/input_bytes.h"
#include "model/base/characters.h"

#include <QStringDecoder>

namespace warpscope {
namespace {

/// Small enough that a piece stays in the processor's cache.
constexpr std::size_t kDecodedPieceBytes = std::size_t{32} << 10;

QStringConverter::Encoding encodingOf(std::string_view head) {
    return QStringConverter::encodingForData(QByteArrayView(head)).value_or(QStringConverter::Utf8);
}

class DecodedStream final : public TextStream {
public:
    explicit DecodedStream(InputBytes bytes) : bytes_(std::move(bytes)) {}

    bool appendTo(std::string& text) override {
        const std::string_view piece = nextPiece();
        // Nearly every piece of a trace is plain UTF-8, which decoding would give back unchanged.
        if (utf8_ && betweenCharacters_ && QByteArrayView(piece).isValidUtf8()) {
            text += piece;
            return !piece.empty();
        }
        if (!decoder_.isValid()) {
            decoder_ = QStringDecoder(encodingOf(piece));
            utf8_ = !hasWideCharacters(piece);
        }
        const QByteArray utf8 = encoder_(QString(decoder_(QByteArrayView(piece))));
        text.append(utf8.constData(), utf8.size());
        betweenCharacters_ = endsInAscii(piece);
        return !piece.empty();
    }
    double fractionRead() const override { return bytes_.fractionRead(); }
    bool cutOff() const override { return bytes_.cutOff(); }
    bool growsSuspiciously() const override { return bytes_.growsSuspiciously(); }

private:
    static bool endsInAscii(std::string_view piece) {
        return piece.empty() || static_cast<unsigned char>(piece.back()) < 0x80;
    }

    /// It ends in ASCII if it can. Where a piece ends in a byte that only seems to start a
    /// character, Qt 6.4 drops the first byte of the next, which may be a line's end.
    std::string_view nextPiece() {
        const std::span<char> room(buffer_);
        std::size_t size = bytes_.read(room.first(kDecodedPieceBytes));
        while (size < room.size() && !endsInAscii({room.data(), size}) &&
               bytes_.read(room.subspan(size, 1)) == 1)
            ++size;
        return {room.data(), size};
    }

    InputBytes bytes_;
    std::string buffer_ = std::string(2 * kDecodedPieceBytes, '\0');
    bool utf8_ = false;
    bool betweenCharacters_ = true;
    // Both remember a character that is split between two pieces.
    QStringDecoder decoder_;
    QStringEncoder encoder_{QStringEncoder::Utf8};
};

} // namespace

bool hasWideCharacters(std::string_view head) {
    return encodingOf(head) != QStringConverter::Utf8;
}

std::string decodeText(std::string_view bytes) {
    QString text =
        QStringDecoder(encodingOf(bytes), QStringDecoder::Flag::Stateless)(QByteArrayView(bytes));
    // Qt's editor would turn these into line ends. So they are kept as undecodable bytes are.
    for (const char16_t separator : {u'\u2029', u'\uFDD0', u'\uFDD1'})
        text.replace(separator, QChar::ReplacementCharacter);
    return withUnixLineEnds(text.toStdString());
}

std::unique_ptr<TextStream> decodedStream(InputBytes bytes) {
    return std::make_unique<DecodedStream>(std::move(bytes));
}

} // namespace warpscope
