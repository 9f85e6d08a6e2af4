#include "views/scenes/explanation_box.h"

#include "views/scenes/context.h"
#include "views/theme/qt_text.h"

namespace warpscope::scenes {
namespace {

constexpr double kBoxMargin = 18;
constexpr double kBoxLine = 19;

} // namespace

ExplanationBox::ExplanationBox(const SceneInput& input, const SceneStyle& style, double width) {
    if (!style.explanation || input.run == nullptr || input.step == nullptr)
        return;
    if (input.hideAnswer) {
        headline_ = qtText(questionFor(*input.run, *input.step));
        return;
    }
    const Explanation explanation = explain(*input.run, *input.step);
    headline_ = qtText(explanation.headline);
    detail_ = wrapped(qtText(explanation.detail), type::kBody, width - 2 * kBoxMargin);
    fix_ = wrapped(qtText(explanation.fix), type::kBody, width - 2 * kBoxMargin);
    cost_ = input.step->outcome.tally.cost();
}

double ExplanationBox::heightWithGap() const {
    return headline_.isEmpty() ? 0 : kCardGap + 44 + (detail_.size() + fix_.size()) * kBoxLine;
}

void ExplanationBox::paint(Canvas& canvas, const QRectF& area) const {
    if (headline_.isEmpty())
        return;
    const Theme& theme = canvas.theme();
    QRectF card = area;
    card.setTop(area.bottom() - heightWithGap() + kCardGap);
    canvas.card(card);
    canvas.fill({card.left(), card.top() + 12, 4, card.height() - 24},
                cost_ ? theme.costColour(*cost_) : theme.accent, 2);
    QRectF line(card.left() + kBoxMargin, card.top() + 12, card.width() - 2 * kBoxMargin, kBoxLine);
    canvas.label(line, headline_, type::kTitle, theme.text);
    line.translate(0, 3);
    for (const QString& text : detail_)
        canvas.label(line = line.translated(0, kBoxLine), text, type::kBody, theme.muted);
    for (const QString& text : fix_)
        canvas.label(line = line.translated(0, kBoxLine), text, type::kBody, theme.accent);
}

} // namespace warpscope::scenes
