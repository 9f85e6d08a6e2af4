#include "app/window/whatif/axis_chooser.h"

#include "app/window/controls/parts.h"
#include "views/theme/qt_text.h"

#include <QLineEdit>

namespace warpscope {

AxisChooser::AxisChooser(const QString& label, const QString& name, bool optional)
    : names_(choiceBox(name)), values_(new QLineEdit), optional_(optional) {
    nameWidget(*values_, name + " values");
    values_->setToolTip(
        "1..32, in steps 0..64:8, doubling 32..4096:x2, a list 1,2,4, or all GPUs: all");
    names_->setMaximumWidth(140);
    QHBoxLayout* row = rowIn(this, {}, kControlGap / 2);
    row->addWidget(plainLabel(label, "muted"));
    row->addSpacing(kControlGap / 2);
    row->addWidget(names_);
    row->addWidget(values_, 1);
    connect(names_, &QComboBox::activated, this, [this] {
        takeSuggestedValues();
        emit changed();
    });
    connect(values_, &QLineEdit::editingFinished, this, &AxisChooser::changed);
}

void AxisChooser::offer(const std::vector<std::string>& axes, std::size_t fallback) {
    const QString chosen = names_->currentText();
    const bool typed = values_->text() != names_->currentData().toString();
    names_->clear();
    for (const std::string& axis : axes)
        names_->addItem(qtText(axis).section('=', 0, 0), qtText(axis).section('=', 1));
    if (optional_)
        names_->addItem("nothing else");
    const int kept = names_->findText(chosen);
    names_->setCurrentIndex(kept >= 0 ? kept
                                      : std::min(static_cast<int>(fallback), names_->count() - 1));
    if (kept < 0 || !typed)
        takeSuggestedValues();
}

void AxisChooser::choose(const std::string& axis) {
    const int index = names_->findText(qtText(axis).section('=', 0, 0));
    names_->setCurrentIndex(index >= 0 ? index : names_->count() - 1);
    takeSuggestedValues();
}

std::string AxisChooser::axis() const {
    return values_->isEnabled() ? (names_->currentText() + "=" + values_->text()).toStdString()
                                : "";
}

void AxisChooser::takeSuggestedValues() {
    values_->setText(names_->currentData().toString());
    values_->setCursorPosition(0);
    values_->setEnabled(names_->currentData().isValid());
}

} // namespace warpscope
