#include "app/window/controls/fitted_section.h"

#include "app/window/controls/parts.h"

#include <QEvent>

namespace warpscope {

FittedSection::FittedSection(QWidget* contents, std::function<int()> tallest, Qt::Edge ruled,
                             QWidget* parent)
    : QWidget(parent), contents_(contents), tallest_(std::move(tallest)) {
    auto* holder = new QWidget;
    columnIn(holder)->addWidget(contents);
    holder->installEventFilter(this);
    parent->installEventFilter(this);
    QVBoxLayout* column = columnIn(this);
    column->addWidget(scrollingColumn(holder));
    column->insertWidget(ruled == Qt::TopEdge ? 0 : 1, ruleLine());
}

void FittedSection::fit() {
    const int wanted = contents_->hasHeightForWidth()
                           ? contents_->heightForWidth(parentWidget()->width())
                           : contents_->sizeHint().height();
    setFixedHeight(contents_->isHidden() ? 0 : std::min(wanted + 1, tallest_()));
}

bool FittedSection::eventFilter(QObject* watched, QEvent* event) {
    if (event->type() == (watched == parent() ? QEvent::Resize : QEvent::LayoutRequest))
        fit();
    return false;
}

} // namespace warpscope
