#include "app/platform/decoding.h"

#include "app/platform/input_bytes.h"
#include "model/base/characters.h"

#include <QStringDecoder>

#include <cstring>

namespace warpscope {
namespace {

constexpr std::size_t kDecodedPieceBytes = std::size_t{256} << 10;

QStringConverter::Encoding encodingOf(std::string_view head) {
    return QStringConverter::encodingForData(QByteArrayView(head)).value_or(QStringConverter::Utf8);
}

/// Eight bytes at a time, since every byte of a trace passes through here.
bool isAllAscii(std::string_view bytes) {
    std::uint64_t bits = 0;
    for (std::uint64_t word = 0; bytes.size() >= sizeof word; bytes.remove_prefix(sizeof word)) {
        std::memcpy(&word, bytes.data(), sizeof word);
        bits |= word;
    }
    for (const char byte : bytes)
        bits |= static_cast<unsigned char>(byte);
    return (bits & 0x8080'8080'8080'8080) == 0;
}

class DecodedStream final : public TextStream {
public:
    explicit DecodedStream(InputBytes bytes) : bytes_(std::move(bytes)) {}

    bool appendTo(std::string& text) override {
        const std::size_t kept = text.size();
        appendPiece(text);
        const std::string_view piece = std::string_view(text).substr(kept);
        if (piece.empty())
            return false;
        // Nearly every piece of a trace is ASCII, which decoding would give back unchanged.
        if (utf8_ && betweenCharacters_ && isAllAscii(piece))
            return true;
        if (!decoder_.isValid()) {
            decoder_ = QStringDecoder(encodingOf(piece));
            utf8_ = !hasWideCharacters(piece);
        }
        const QByteArray utf8 = encoder_(QString(decoder_(QByteArrayView(piece))));
        betweenCharacters_ = endsInAscii(piece);
        text.replace(kept, piece.size(), utf8.constData(), utf8.size());
        return true;
    }
    double fractionRead() const override { return bytes_.fractionRead(); }
    bool cutOff() const override { return bytes_.cutOff(); }
    bool growsSuspiciously() const override { return bytes_.growsSuspiciously(); }

private:
    static bool endsInAscii(std::string_view piece) {
        return piece.empty() || static_cast<unsigned char>(piece.back()) < 0x80;
    }

    /// The piece ends in ASCII if it can. Where a piece ends in a byte that only seems to start a
    /// character, Qt 6.4 drops the first byte of the next, which may be a line's end.
    void appendPiece(std::string& text) {
        const std::size_t kept = text.size();
        // Most headers are far shorter than a piece, and making room means clearing it.
        for (const std::size_t bytes : {kDecodedPieceBytes / 16, kDecodedPieceBytes}) {
            const std::size_t filled = text.size();
            text.resize(kept + bytes);
            text.resize(filled + bytes_.read(std::span(text).subspan(filled)));
            if (text.size() < kept + bytes)
                break;
        }
        char byte = 0;
        while (text.size() < kept + 2 * kDecodedPieceBytes && !endsInAscii(text) &&
               bytes_.read({&byte, 1}) == 1)
            text += byte;
    }

    InputBytes bytes_;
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
