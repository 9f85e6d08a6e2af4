#include "app/window/editor/highlighter.h"

#include "model/scenario/directives.h"

#include <QRegularExpression>
#include <QSet>

namespace warpscope {
namespace {

constexpr int kInsideComment = 1;
/// Generated tables can make one line megabytes long.
constexpr qsizetype kLongestColouredLine = 4096;

QSet<QString> wordSet(const char* words) {
    const QStringList list = QString(words).split(' ');
    return {list.begin(), list.end()};
}

QColor Theme::*colourOfWord(const QString& word) {
    static const QSet<QString> keywords = wordSet(
        "alignas auto bool break case char class const constexpr continue default do double else "
        "enum extern false float for goto half if inline int long namespace nullptr "
        "reinterpret_cast return short signed size_t sizeof static static_cast struct switch "
        "template true typedef typename union unsigned using void volatile while dim3 __global__ "
        "__device__ __host__ __shared__ __constant__ __restrict__ __forceinline__ __half "
        "ld st atom red bar bra call ret ldmatrix stmatrix cp");
    static const QSet<QString> builtIns =
        wordSet("threadIdx blockIdx blockDim gridDim warpSize tid lane");
    static const QRegularExpression sizedType(
        "^(u?(char|short|int|long)|float|double|half)[1-4]$|^u?int(8|16|32|64)_t$");
    if (keywords.contains(word) || word.startsWith('#') || sizedType.match(word).hasMatch())
        return &Theme::keyword;
    if (builtIns.contains(word) || word.startsWith("__") || word.startsWith("atomic"))
        return &Theme::builtin;
    return nullptr;
}

QColor Theme::*colourOfToken(const QString& token) {
    if (token.startsWith("//"))
        return source::isDirectiveLine(token.toStdString()) ? &Theme::muted : &Theme::comment;
    if (token.front().isDigit() || token.startsWith('"'))
        return &Theme::number;
    return colourOfWord(token);
}

} // namespace

void Highlighter::setTheme(const Theme& theme) {
    if (std::exchange(theme_, &theme) != &theme)
        rehighlight();
}

void Highlighter::highlightBlock(const QString& text) {
    static const QRegularExpression tokens(
        R"(//.*|/\*|"(?:[^"\\]|\\.)*+"|\d[\w.]*|#?[A-Za-z_]\w*)");
    setCurrentBlockState(0);
    qsizetype at = previousBlockState() == kInsideComment ? colourComment(text, 0, 0) : 0;
    while (at < std::min(text.size(), kLongestColouredLine)) {
        const QRegularExpressionMatch match = tokens.match(text, at);
        if (!match.hasMatch())
            return;
        at = match.capturedEnd();
        if (match.capturedView() == u"/*")
            at = colourComment(text, match.capturedStart(), at);
        else if (const auto colour = colourOfToken(match.captured()))
            setFormat(match.capturedStart(), match.capturedLength(), theme_->*colour);
    }
}

qsizetype Highlighter::colourComment(const QString& text, qsizetype start, qsizetype searchFrom) {
    const qsizetype close = text.indexOf("*/", searchFrom);
    const qsizetype end = close < 0 ? text.size() : close + 2;
    setFormat(start, end - start, theme_->comment);
    setCurrentBlockState(close < 0 ? kInsideComment : 0);
    return end;
}

} // namespace warpscope
