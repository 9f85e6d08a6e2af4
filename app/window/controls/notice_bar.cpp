#include "app/window/controls/notice_bar.h"

#include "app/window/controls/parts.h"

#include <QAccessible>

namespace warpscope {

NoticeBar::NoticeBar(const QString& name) : text_(proseLabel()), offer_(textButton({}, "link")) {
    setProperty("role", "notice");
    nameWidget(*this, name);
    text_->setAlignment(Qt::AlignVCenter);
    QToolButton* close = iconButton("close", tr("Dismiss"));
    QHBoxLayout* row = rowIn(this, {kPanelMargin, 4, 4, 4});
    row->addWidget(text_, 1);
    row->addWidget(offer_);
    row->addWidget(close);
    hide();

    connect(close, &QToolButton::clicked, this, &QWidget::hide);
    connect(close, &QToolButton::clicked, this, &NoticeBar::dismissed);
    connect(offer_, &QPushButton::clicked, this, [this] {
        hide();
        std::exchange(accept_, nullptr)();
    });
}

void NoticeBar::say(const QString& message, const QString& offer, std::function<void()> accept) {
    text_->setText(message.toHtmlEscaped());
    setAccessibleDescription(message);
    accept_ = std::move(accept);
    offer_->setText(offer);
    nameWidget(*offer_, offer);
    offer_->setVisible(accept_ != nullptr);
    show();
    QAccessibleEvent alert(this, QAccessible::Alert);
    QAccessible::updateAccessibility(&alert);
}

} // namespace warpscope
