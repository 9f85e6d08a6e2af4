#include "app/window/panels/inputs_panel.h"

#include "app/window/controls/parameter_slider.h"
#include "app/window/controls/parts.h"
#include "app/window/panels/array_rows.h"
#include "app/window/session/qt_text.h"
#include "app/window/session/session.h"
#include "model/source/directive_edits.h"

#include <QGridLayout>
#include <QLineEdit>
#include <QRegularExpression>

#include <span>

namespace warpscope {
namespace {

constexpr std::size_t kMostSliders = 64;
constexpr std::array kSchedulers{SchedulerPolicy::RoundRobin, SchedulerPolicy::Greedy,
                                 SchedulerPolicy::Random};

QString textOfShape(const Dim3& shape) {
    QString text = QString::number(shape.x);
    if (shape.y * shape.z > 1)
        text += QString(", %1").arg(shape.y);
    return shape.z > 1 ? text + QString(", %1").arg(shape.z) : text;
}

void presentShape(QLineEdit& field, const Dim3& shape) {
    if (field.hasFocus() && field.isModified())
        return;
    field.setText(textOfShape(shape));
    setStyleFlag(field, "invalid", false);
}

} // namespace

std::optional<Dim3> shapeFromText(const QString& text) {
    static const QRegularExpression separators("[\\s,x×*]+");
    const QStringList parts = text.split(separators, Qt::SkipEmptyParts);
    std::array<std::uint64_t, 3> sides{1, 1, 1};
    if (parts.isEmpty() || parts.size() > std::ssize(sides))
        return std::nullopt;
    for (qsizetype side = 0; side < parts.size(); ++side) {
        sides[side] = parts[side].toULongLong();
        if (sides[side] == 0)
            return std::nullopt;
    }
    return Dim3{sides[0], sides[1], sides[2]};
}

InputsPanel::InputsPanel(Session& session)
    : session_(session), grid_(new QLineEdit), block_(new QLineEdit),
      scheduler_(choiceBox(tr("Scheduler"), "link")), parameters_(new QWidget) {
    auto* sliders = new QGridLayout(parameters_);
    sliders->setContentsMargins({});
    sliders->setVerticalSpacing(2);
    sliders->setColumnStretch(1, 1);
    parameters_->hide();
    QVBoxLayout* column = columnIn(this, {kPanelMargin, kControlGap, kPanelMargin - 4, 12}, 12);
    column->addWidget(makeLaunchSection());
    column->addWidget(parameters_);
    column->addWidget(new ArrayRows(session));
    column->addStretch();
    connect(&session, &Session::resultChanged, this, &InputsPanel::present);
}

QWidget* InputsPanel::makeLaunchSection() {
    for (const SchedulerPolicy policy : kSchedulers)
        scheduler_->addItem(nameOf(policy));
    scheduler_->setToolTip(tr("The order in which an SM's warps take turns"));
    connect(scheduler_, &QComboBox::textActivated, this,
            [this](const QString& policy) { session_.toggle("scheduler", policy.toStdString()); });
    auto* heading = new QHBoxLayout;
    heading->addWidget(headingLabel(tr("Launch")), 1);
    heading->addWidget(scheduler_);

    launch_ = new QWidget;
    QHBoxLayout* row = rowIn(launch_);
    for (const auto& [name, field] :
         {std::pair{tr("Grid"), grid_}, std::pair{tr("Block"), block_}}) {
        nameWidget(*field, name);
        field->setFont(monoFont(13));
        field->setToolTip(tr("One to three sides, such as 256 or 32, 8"));
        connect(field, &QLineEdit::editingFinished, this,
                [this, edited = field] { applyShape(*edited); });
        row->addWidget(plainLabel(name, "muted"));
        row->addWidget(field, 1);
    }
    auto* section = new QWidget;
    QVBoxLayout* column = columnIn(section, {}, 4);
    column->addLayout(heading);
    column->addWidget(launch_);
    return section;
}

void InputsPanel::present() {
    const RunPointer& latest = session_.latestRun();
    if (!latest)
        return;
    // A value that the launch cannot take must leave its slider there, to be moved back.
    const RunPointer& shown = session_.shownRun() ? session_.shownRun() : latest;
    presentParameters(latest->outline.parameters.empty() ? *shown : *latest);
    presentLaunch(*shown);
}

void InputsPanel::presentLaunch(const Run& run) {
    scheduler_->setCurrentText(nameOf(run.machine.scheduler));
    launch_->setVisible(!run.fromTrace);
    if (run.report.launches.empty() || session_.latestRun().get() != &run)
        return;
    const LaunchShape& shape = run.report.launches.front().shape;
    presentShape(*grid_, shape.grid);
    presentShape(*block_, shape.block);
}

void InputsPanel::presentParameters(const Run& run) {
    const std::vector<Parameter>& all = run.outline.parameters;
    const std::span parameters(all.data(), std::min(all.size(), kMostSliders));
    QStringList names;
    for (const Parameter& parameter : parameters)
        names << qtText(parameter.name);
    const bool renamed = std::exchange(parameterNames_, names) != names;
    if (renamed) {
        auto* grid = static_cast<QGridLayout*>(parameters_->layout());
        clearLayout(*grid);
        sliders_.clear();
        grid->addWidget(headingLabel(tr("Inputs")), 0, 0, 1, 2);
        for (const QString& name : std::as_const(names)) {
            ParameterSlider* slider = sliders_.emplace_back(new ParameterSlider(name));
            grid->addWidget(nameLabel(name), static_cast<int>(sliders_.size()), 0);
            grid->addWidget(slider, static_cast<int>(sliders_.size()), 1);
            connect(slider, &ParameterSlider::moved, this,
                    [this](const Parameter& parameter, std::int64_t value, bool continuesDrag) {
                        session_.applyDrag(
                            withParameter(session_.document().text(), parameter, value),
                            continuesDrag);
                    });
        }
        parameters_->setVisible(!names.isEmpty());
    }
    const bool current = run.scenario.text == session_.scenario().text;
    for (std::size_t index = 0; index < parameters.size(); ++index) {
        if (current || renamed)
            sliders_[index]->present(parameters[index]);
    }
}

void InputsPanel::applyShape(QLineEdit& field) {
    if (!field.isModified())
        return;
    const std::optional<Dim3> shape = shapeFromText(field.text());
    setStyleFlag(field, "invalid", !shape);
    if (!shape)
        return;
    field.setModified(false);
    const std::string text = session_.document().text();
    session_.applyEdit(&field == grid_ ? withGrid(text, *shape) : withBlock(text, *shape));
}

} // namespace warpscope
