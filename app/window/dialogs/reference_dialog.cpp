#include "app/window/dialogs/reference_dialog.h"

#include "app/window/controls/parts.h"

#include <QHeaderView>
#include <QScreen>
#include <QTreeWidget>

namespace warpscope {

ReferenceDialog::ReferenceDialog(const QString& name, QSize size, QWidget* parent)
    : QDialog(parent), column_(columnIn(this, {20, kPanelMargin, 20, kPanelMargin}, kControlGap)),
      title_(proseLabel("title")), subtitle_(proseLabel("muted")) {
    setWindowTitle(name);
    nameWidget(*this, name);
    resize(size.boundedTo(screen()->availableSize() * 0.92));
    for (QLabel* label : {title_, subtitle_}) {
        label->setFocusPolicy(Qt::NoFocus);
        column_->addWidget(label);
    }
}

void ReferenceDialog::setHeading(const QString& title, const QString& subtitle) {
    title_->setText(title.toHtmlEscaped());
    subtitle_->setText(subtitle.toHtmlEscaped().replace('\n', "<br>"));
}

void ReferenceDialog::addBody(QWidget* widget, int stretch) {
    column_->addWidget(widget, stretch);
}

QTreeWidget* ReferenceDialog::addTable(const QStringList& columns) {
    auto* table = new QTreeWidget;
    table->setAccessibleName(windowTitle());
    table->setHeaderLabels(columns);
    table->setRootIsDecorated(false);
    table->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    table->header()->setSectionResizeMode(static_cast<int>(columns.size()) - 1,
                                          QHeaderView::Stretch);
    addBody(table, 1);
    return table;
}

} // namespace warpscope
