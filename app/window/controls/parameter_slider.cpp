#include "app/window/controls/parameter_slider.h"

#include "app/window/controls/parts.h"
#include "views/theme/theme.h"

#include <QLineEdit>
#include <QSlider>

#include <set>

namespace warpscope {
namespace {

constexpr std::uint64_t kWidestFullRange = 256;
constexpr int kStopsPerOctave = 4;

} // namespace

std::vector<std::int64_t> sliderStopsOf(const Parameter& parameter) {
    const std::int64_t low = std::min(parameter.low, parameter.high);
    const std::int64_t high = std::max(parameter.low, parameter.high);
    const std::uint64_t span = static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low);
    std::set<std::int64_t> stops{low, high, parameter.value};
    const auto addIfInside = [&](std::int64_t value) {
        if (value > low && value < high)
            stops.insert(value);
    };
    for (std::uint64_t step = 0; span <= kWidestFullRange && step < span; ++step)
        stops.insert(low + static_cast<std::int64_t>(step));
    for (std::int64_t unit = 1; unit < (std::int64_t{1} << 59); unit *= 2) {
        for (int multiple = 0; multiple < 2 * kStopsPerOctave; ++multiple) {
            addIfInside(unit * multiple);
            addIfInside(-unit * multiple);
        }
    }
    return {stops.begin(), stops.end()};
}

ParameterSlider::ParameterSlider(const QString& name)
    : slider_(new QSlider(Qt::Horizontal)), field_(new QLineEdit) {
    nameWidget(*slider_, name);
    nameWidget(*field_, tr("Value of %1").arg(name));
    field_->setProperty("role", "value");
    field_->setFont(monoFont(12));
    field_->setAlignment(Qt::AlignRight);
    field_->setFixedWidth(76);
    QHBoxLayout* row = rowIn(this, {}, 4);
    row->addWidget(slider_, 1);
    row->addWidget(field_);

    connect(slider_, &QSlider::sliderReleased, this, [this] { dragged_ = false; });
    connect(slider_, &QSlider::valueChanged, this, [this](int stop) {
        field_->setText(QString::number(stops_[stop]));
        emit moved(parameter_, stops_[stop], std::exchange(dragged_, slider_->isSliderDown()));
    });
    connect(field_, &QLineEdit::editingFinished, this, [this] {
        bool valid = false;
        const std::int64_t value = field_->text().remove(',').toLongLong(&valid);
        field_->setText(QString::number(valid ? value : parameter_.value));
        if (valid && value != parameter_.value)
            emit moved(parameter_, value, false);
    });
}

void ParameterSlider::step(int stops) {
    slider_->setValue(slider_->value() + stops);
}

void ParameterSlider::makePresentable(int pixels) {
    slider_->setFixedWidth(7 * pixels);
    field_->setFont(monoFont(pixels, QFont::DemiBold));
    field_->setAlignment(Qt::AlignLeft);
    field_->setReadOnly(true);
    for (QWidget* part : std::initializer_list<QWidget*>{slider_, field_})
        part->setFocusPolicy(Qt::NoFocus);
}

void ParameterSlider::present(const Parameter& parameter) {
    if (slider_->isSliderDown())
        return;
    parameter_ = parameter;
    stops_ = sliderStopsOf(parameter);
    const QSignalBlocker silent(slider_);
    slider_->setRange(0, static_cast<int>(stops_.size()) - 1);
    slider_->setValue(static_cast<int>(std::find(stops_.begin(), stops_.end(), parameter.value) -
                                       stops_.begin()));
    if (!field_->isModified() || !field_->hasFocus())
        field_->setText(QString::number(parameter.value));
}

} // namespace warpscope
