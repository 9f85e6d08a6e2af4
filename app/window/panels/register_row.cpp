#include "app/window/panels/register_row.h"

#include "app/window/controls/parameter_slider.h"
#include "app/window/controls/parts.h"
#include "app/window/session/session.h"
#include "model/base/diagnostic_codes.h"
#include "model/base/wording.h"
#include "model/scenario/directive_edits.h"
#include "views/theme/qt_text.h"

namespace warpscope {
namespace {

/// The assembler gives a thread at least so many.
constexpr int kFewestRegisters = 24;

QString spillsInWords(const Run& run) {
    std::uint64_t requests = 0;
    for (const LaunchReport& launch : run.report.launches) {
        for (const SiteReport& access : launch.sites)
            requests += access.site.spill ? access.tally.demand.requests : 0;
    }
    if (std::ranges::count(run.diagnostics, codes::kUncountedSpills, &Diagnostic::code) != 0)
        return RegisterRow::tr("spills that are not counted");
    if (run.outline.compiler != Compiler::Sass)
        return RegisterRow::tr("spills need machine code");
    return requests == 0 ? RegisterRow::tr("no spills")
                         : qtText(counted(requests, "spill request"));
}

} // namespace

RegisterRow::RegisterRow(Session& session)
    : session_(session), slider_(new ParameterSlider(tr("Registers"))),
      effect_(proseLabel("muted")), unlimited_(textButton(tr("No limit"), "link")) {
    setToolTip(tr("<p>The most registers that a thread may have. With fewer, more warps fit on an "
                  "SM, but values that find no register are spilled to local memory.</p>"));
    auto* control = new QWidget;
    QHBoxLayout* first = rowIn(control);
    first->addWidget(plainLabel(tr("Registers"), "muted"));
    first->addWidget(slider_, 1);
    auto* outcome = new QWidget;
    QHBoxLayout* second = rowIn(outcome);
    second->addWidget(effect_, 1);
    second->addWidget(unlimited_, 0, Qt::AlignTop);
    QVBoxLayout* column = columnIn(this);
    column->addWidget(control);
    column->addWidget(outcome);
    hide();

    connect(slider_, &ParameterSlider::moved, this,
            [this](const Parameter&, std::int64_t value, bool continuesDrag) {
                const std::int64_t registers = std::clamp<std::int64_t>(value, 1, kMostRegisters);
                session_.applyDrag(withDirective(session_.document().text(), "registers",
                                                 std::to_string(registers)),
                                   continuesDrag);
            });
    connect(unlimited_, &QPushButton::clicked, this, [this] { session_.toggle("registers", ""); });
    connect(&session, &Session::resultChanged, this, &RegisterRow::present);
}

void RegisterRow::present() {
    const RunPointer& run = session_.shownRun();
    // A number that the launch cannot take must leave the slider there, to be moved back.
    if (!run || run->report.launches.empty())
        return;
    const LaunchReport& launch = run->report.launches.front();
    const int most = run->machine.gpu->maxRegistersPerThread;
    const std::optional<int> limit =
        (session_.latestRun() ? *session_.latestRun() : *run).preamble.settings.registers;
    const bool asWritten = run->outline.snippet || run->outline.compiler == Compiler::Builtin;
    setVisible(!run->fromTrace && (!asWritten || limit));
    unlimited_->setVisible(limit.has_value());
    slider_->present({"registers", limit.value_or(most), std::min(kFewestRegisters, most), most});
    const QString used =
        launch.shape.registers == 0 ? QString() : tr("%1 used · ").arg(launch.shape.registers);
    effect_->setText(
        used + tr("room for ") +
        qtText(counted(static_cast<std::uint64_t>(launch.occupancy.warpsPerSm), "warp")) +
        tr(" on an SM · ") + spillsInWords(*run));
}

} // namespace warpscope
