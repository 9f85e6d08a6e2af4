#include "app/window/controls/toggle_control.h"

#include "app/window/controls/parts.h"

#include <QButtonGroup>

namespace warpscope {
namespace {

constexpr int kMostSegments = 3;

} // namespace

ToggleControl::ToggleControl(const QString& label, const QString& name, QString purpose)
    : purpose_(std::move(purpose)), segments_(frameWithRole("segments")),
      buttons_(new QButtonGroup(this)), list_(choiceBox(name + " choices")) {
    nameWidget(*this, name);
    list_->setToolTip({});
    QHBoxLayout* segmentRow = rowIn(segments_, {2, 2, 2, 2}, 0);
    for (int index = 0; index < kMostSegments; ++index) {
        QPushButton* button = textButton({});
        button->setCheckable(true);
        buttons_->addButton(button, index);
        segmentRow->addWidget(button);
    }
    QHBoxLayout* row = rowIn(this);
    if (!label.isEmpty())
        row->addWidget(plainLabel(label, "muted"));
    row->addWidget(segments_);
    row->addWidget(list_);
    rebuild();

    connect(buttons_, &QButtonGroup::idClicked, this, &ToggleControl::choose);
    connect(list_, &QComboBox::activated, this, &ToggleControl::choose);
}

void ToggleControl::present(const QList<ToggleChoice>& choices, const QString& value,
                            const QString& whyNot) {
    if (std::exchange(choices_, choices) != choices)
        rebuild();
    current_ = list_->findData(value);
    list_->setCurrentIndex(current_);
    buttons_->setExclusive(false);
    for (int index = 0; index < kMostSegments; ++index)
        buttons_->button(index)->setChecked(index == current_);
    buttons_->setExclusive(true);

    const QString help = whyNot.isEmpty() ? purpose_ : whyNot;
    setEnabled(whyNot.isEmpty());
    setToolTip("<p>" + help.toHtmlEscaped() + "</p>");
    setAccessibleDescription(help);
}

void ToggleControl::cycle() {
    if (isEnabled() && !choices_.isEmpty())
        choose((current_ + 1) % static_cast<int>(choices_.size()));
}

void ToggleControl::choose(int index) {
    if (std::exchange(current_, index) != index)
        emit chosen(QString(choices_[index].value)); // A copy, as a slot may replace the choices.
}

void ToggleControl::rebuild() {
    list_->clear();
    for (const ToggleChoice& choice : std::as_const(choices_))
        list_->addItem(choice.label, choice.value);
    for (int index = 0; index < kMostSegments; ++index) {
        QAbstractButton* button = buttons_->button(index);
        button->setText(choices_.value(index).label);
        button->setVisible(index < choices_.size());
        nameWidget(*button, accessibleName() + " " + button->text());
    }
    segments_->setVisible(choices_.size() <= kMostSegments);
    list_->setVisible(choices_.size() > kMostSegments);
}

} // namespace warpscope
