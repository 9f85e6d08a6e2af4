#include "app/platform/decoding.h"

#include "app/platform/input_bytes.h"
#include "model/base/characters.h"

#include <QStringDecoder>

namespace warpscope {
namespace {

/// Small enough that a piece stays in the processor's cache on its way through UTF-16.
constexpr std::size_t kDecodedPieceBytes = std::size_t{32} << 10;

QStringConverter::Encoding encodingOf(std::string_view head) {
    return QStringConverter::encodingForData(QByteArrayView(head)).value_or(QStringConverter::Utf8);
}

class DecodedStream final : public TextStream {
public:
    explicit DecodedStream(InputBytes bytes) : bytes_(std::move(bytes)) {}

    bool appendTo(std::string& text) override {
        const std::string_view piece(piece_.data(), bytes_.read(piece_));
        if (!decoder_.isValid())
            decoder_ = QStringDecoder(encodingOf(piece));
        characters_ = decoder_(QByteArrayView(piece));
        const QByteArray utf8 = encoder_(characters_);
        text.append(utf8.constData(), utf8.size());
        return !piece.empty();
    }
    double fractionRead() const override { return bytes_.fractionRead(); }
    bool cutOff() const override { return bytes_.cutOff(); }
    bool growsSuspiciously() const override { return bytes_.growsSuspiciously(); }

private:
    InputBytes bytes_;
    std::string piece_ = std::string(kDecodedPieceBytes, '\0');
    QString characters_;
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
