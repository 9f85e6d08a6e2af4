#include "app/window/whatif/layout_panel.h"

#include "app/window/controls/parts.h"
#include "app/window/session/session.h"
#include "app/window/whatif/layout_form.h"
#include "model/base/wording.h"
#include "model/layout/code.h"
#include "model/layout/document.h"
#include "model/layout/kernel_tile.h"
#include "model/scenario/directive_edits.h"
#include "views/export/run_notes.h"
#include "views/theme/qt_text.h"

#include <QClipboard>
#include <QFormLayout>
#include <QGuiApplication>
#include <QSpinBox>

namespace warpscope {
namespace {

constexpr int kLayoutFormWidth = 232;

std::shared_ptr<const layout::Study> sharedStudy(layout::Study study) {
    return std::make_shared<const layout::Study>(std::move(study));
}

QString searchResultOf(const layout::Study& best) {
    const QString title = qtText(titleOf(best.bench->tile, best.arrangement));
    return best.ideal()
               ? QString("%1: the smallest layout that makes both ideal.").arg(title)
               : QString("No layout that we tried makes both ideal. This is the cheapest.");
}

} // namespace

LayoutPanel::LayoutPanel(Session& session)
    : WhatIfPanel(session, "Layout", nullptr), session_(session), state_{.view = View::Layout},
      surface_(new SceneSurface(state_, selection_, this)), form_(new LayoutForm),
      arrayRow_(new QWidget), arrays_(choiceBox(tr("Shared array"))), rowLength_(new QSpinBox),
      status_(proseLabel("muted")), emptyHint_(proseLabel("muted")) {
    nameWidget(*surface_, tr("Layout view"));
    nameWidget(*status_, tr("Layout status"));
    status_->setAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    emptyHint_->setAlignment(Qt::AlignCenter);
    addButtons();

    auto* side = new QWidget;
    QVBoxLayout* controls = columnIn(side, {}, 4);
    addArrayRow(*controls);
    controls->addWidget(form_);
    controls->addStretch(1);
    QScrollArea* scrolling = scrollingColumn(side);
    scrolling->setFixedWidth(kLayoutFormWidth);
    auto* body = new QHBoxLayout;
    body->setSpacing(kControlGap);
    body->addWidget(scrolling);
    body->addWidget(surface_, 1);
    body->addWidget(emptyHint_, 1);
    column_->addLayout(body, 1);
    needStudy_ << scrolling << surface_;
    giveAdvice_ << form_;

    connect(form_, &LayoutForm::changed, this, &LayoutPanel::takeForm);
    connect(&session.document(), &ScenarioDocument::edited, this, [this] {
        if (isVisible())
            followText();
    });
    connect(&session, &Session::answerHiddenChanged, this, &LayoutPanel::refresh);
    connect(&session.document(), &ScenarioDocument::loaded, this, [this] {
        followedText_.clear();
        followedRun_.reset();
        arrays_->clear();
        const QSignalBlocker silent(rowLength_);
        rowLength_->setValue(0);
    });
}

LayoutPanel::~LayoutPanel() {
    // It reads members that are destroyed before QWidget would delete it.
    delete surface_;
}

void LayoutPanel::addButtons() {
    const auto add = [this](const QString& text, const char* role, const QString& purpose,
                            auto act) {
        QPushButton* button = textButton(text, role);
        button->setToolTip(purpose);
        connect(button, &QPushButton::clicked, this, act);
        controls_->addWidget(button);
        return button;
    };
    giveAdvice_ << add(tr("Find the best"), "primary",
                       tr("Search for the smallest layout that makes the write and the read ideal"),
                       [this] { findBest(); });
    add(tr("New tile"), nullptr, tr("Start from a tile, with no code"), [this] {
        const layout::Design design;
        const layout::Study study = layout::study(benchOf(design, machine()), design.arrangement);
        std::string text = documentOf(design, study);
        if (state_.run && state_.run->preamble.settings.arch && !machine().gpu->id.empty())
            text = withDirective(text, "arch", machine().gpu->id);
        emit scenarioWanted({.text = text, .name = "tile.cu"});
        // An example starts to play, which this page does not show.
        session_.playback().pause();
    });
    controls_->addWidget(status_, 1);
    giveAdvice_ << add(tr("Copy as CUDA"), "link", tr("The declaration and the index"),
                       [this] { copy(layout::cudaText, "CUDA"); })
                << add(tr("Copy as CuTe"), "link", tr("The layout, and a tensor over it"),
                       [this] { copy(layout::cuteText, "CuTe"); });
}

void LayoutPanel::addArrayRow(QVBoxLayout& column) {
    nameWidget(*rowLength_, tr("Elements in a row"));
    rowLength_->setToolTip(tr("How many elements the kernel has in a row, with its padding"));
    rowLength_->setRange(0, layout::kMostCells);
    rowLength_->setSpecialValueText(tr("auto"));
    rowLength_->setKeyboardTracking(false);
    arrays_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    auto* rows = new QFormLayout(arrayRow_);
    rows->setContentsMargins(0, 0, 4, 0);
    rows->setVerticalSpacing(4);
    rows->addRow(headingLabel(tr("Of this kernel")));
    rows->addRow(plainLabel(tr("Array"), "muted"), arrays_);
    rows->addRow(plainLabel(tr("Row"), "muted"), rowLength_);
    column.addWidget(arrayRow_);
    connect(arrays_, &QComboBox::activated, this, &LayoutPanel::openArray);
    connect(rowLength_, &QSpinBox::valueChanged, this, &LayoutPanel::openArray);
}

Machine LayoutPanel::machine() const {
    Diagnostics ignored;
    return state_.run ? state_.run->machine : configure({}, ignored);
}

bool LayoutPanel::hidesAdvice() const {
    return !design_ && state_.run && state_.run->preamble.hidesAdvice;
}

void LayoutPanel::refresh() {
    const std::shared_ptr<const Run> run = workspace_.run();
    state_.theme = &theme();
    state_.hideAnswer = session_.answerHidden();
    state_.run = run;
    surface_->invalidate();
    if (!isVisible())
        return;
    followText();
    if (design_) {
        const Machine& counted = study()->bench->machine;
        if (run &&
            (counted.gpu != run->machine.gpu || counted.bankBytes != run->machine.bankBytes ||
             counted.dlcm != run->machine.dlcm))
            present(
                sharedStudy(layout::study(benchOf(*design_, run->machine), design_->arrangement)));
        return;
    }
    if (!run) {
        present(nullptr);
        emptyHint_->setText(
            tr("Choose New tile to start without code, or open a kernel that uses shared memory."));
    } else if (run != followedRun_ && run->scenario.text == followedText_) {
        const QString chosen = arrays_->currentText();
        arrays_->clear();
        for (const int array : layout::sharedArraysOf(*run))
            arrays_->addItem(qtText(run->report.arrays[array].name), array);
        arrays_->setCurrentIndex(std::max(0, arrays_->findText(chosen)));
        openArray();
    }
}

void LayoutPanel::followText() {
    const std::string text = session_.document().text();
    if (std::exchange(followedText_, text) == text)
        return;
    const bool wasDesign = std::exchange(design_, layout::designIn(text, machine())).has_value();
    say({});
    if (wasDesign && !design_) {
        present(nullptr);
        emptyHint_->setText(tr("The code was edited. Its tile shows here once it runs."));
    }
    if (!design_)
        return;
    stopJob();
    followedRun_.reset();
    arrayRow_->hide();
    form_->present(*design_, false);
    present(sharedStudy(layout::study(benchOf(*design_, machine()), design_->arrangement)));
}

void LayoutPanel::openArray() {
    const std::shared_ptr<const Run> run = state_.run;
    if (!run)
        return;
    const auto array =
        arrays_->count() > 0 ? std::optional(arrays_->currentData().toInt()) : std::nullopt;
    startJob(std::to_string(++jobsStarted_),
             ArrayStudyTask{run, array, static_cast<std::uint64_t>(rowLength_->value())},
             [this, run](const ArrayStudy& found) { takeArray(run, found); });
}

void LayoutPanel::takeArray(const RunPointer& run, const ArrayStudy& found) {
    const StudyPointer& given = found.study;
    // A larger sample of the same text must not take back the layout on trial.
    const bool onTrial = given && study() != nullptr && followedRun_ &&
                         followedRun_->scenario.text == run->scenario.text &&
                         study()->bench->tile == given->bench->tile;
    followedRun_ = run;
    arrayRow_->show();
    emptyHint_->setText(escapedText(found.problem) + "<br>" +
                        tr("Choose New tile to start without code."));
    present(onTrial ? sharedStudy(layout::study(given->bench, study()->arrangement)) : given);
    if (given && !onTrial) {
        form_->present({given->bench->tile, given->arrangement}, true);
        say(hidesAdvice()
                ? tr("This assignment hides the advice, so the layout is yours to find.")
                : tr("Layouts are tried on the kernel's own requests. Its code stays as it is."));
    }
}

void LayoutPanel::takeForm(bool continuesDrag) {
    if (study() == nullptr)
        return;
    const layout::Design& wanted = form_->design();
    const bool sameRequests =
        !design_ || (wanted.tile == design_->tile && wanted.write == design_->write &&
                     wanted.read == design_->read);
    if (design_)
        stopJob();
    try {
        present(sharedStudy(layout::study(
            sameRequests ? study()->bench : benchOf(wanted, machine()), wanted.arrangement)));
    } catch (const InputError& error) {
        state_.dimmed = true;
        surface_->invalidate();
        say(error.what(), true);
        return;
    }
    say({});
    if (!design_)
        return;
    design_ = wanted;
    followedText_ = documentOf(wanted, *study(), followedText_);
    session_.applyDrag(followedText_, continuesDrag);
}

void LayoutPanel::findBest() {
    std::shared_ptr<const layout::Bench> bench = study()->bench;
    try {
        // The form may be ahead of the picture, with a shape that its layout does not suit.
        bench = design_ ? benchOf(form_->design(), machine()) : bench;
    } catch (const InputError& error) {
        say(error.what(), true);
        return;
    }
    startJob(std::to_string(++jobsStarted_), BestLayoutTask{bench},
             [this](const StudyPointer& best) {
                 layout::Design found = form_->design();
                 found.arrangement = best->arrangement;
                 form_->present(found, !design_);
                 takeForm(false);
                 say(searchResultOf(*best));
             });
}

void LayoutPanel::copy(std::string (*textOf)(const layout::Study&), const QString& language) {
    QGuiApplication::clipboard()->setText(qtText(textOf(*study())));
    say(tr("Copied the layout as %1.").arg(language));
}

void LayoutPanel::jobCutShort(const QString& reason) {
    say(capitalised(reason), true);
}

void LayoutPanel::present(std::shared_ptr<const layout::Study> study) {
    for (QWidget* part : std::as_const(needStudy_))
        part->setVisible(study != nullptr);
    for (QWidget* part : std::as_const(giveAdvice_))
        part->setVisible(study != nullptr && !hidesAdvice());
    emptyHint_->setVisible(!study);
    if (study)
        surface_->setAccessibleDescription(qtText(summaryOf(*study)));
    state_.options.study = std::move(study);
    state_.dimmed = false;
    selection_.clear();
    surface_->invalidate();
}

void LayoutPanel::say(const QString& message, bool isProblem) {
    status_->setText(
        QString("<span style='color:%1'>%2</span>")
            .arg((isProblem ? theme().error : theme().muted).name(), message.toHtmlEscaped()));
}

ExportSubject LayoutPanel::exportSubject() const {
    ExportSubject subject = emptySubject("layout");
    if (study() == nullptr || !state_.run)
        return subject;
    // Without the run's counters, which are not those of a layout on trial.
    const auto draw = [run = state_.run, options = state_.options](RequestRange) {
        const std::shared_ptr<Drawing> view = drawingOfView(run, View::Layout, {}, options);
        auto drawing = std::make_unique<StillDrawing>();
        drawing->words = {.title = qtText("The layout of " + options.study->bench->tile.name),
                          .settings = settingsLine(*run),
                          .description = qtText(summaryOf(*options.study))};
        drawing->source = view->scenario();
        drawing->height = [view](double width) { return view->heightFor(width, 0, {}); };
        drawing->painting = [view](QPainter& painter, const QRectF& area,
                                   const DrawingStyle& style) {
            view->paint(painter, area, {}, style);
        };
        return drawing;
    };
    subject.pictures = {{"Layout", draw}};
    subject.data = {
        {"The layout as CUDA", "cuh", [shown = state_.options.study] { return cudaText(*shown); }},
        {"The layout as CuTe", "cuh", [shown = state_.options.study] { return cuteText(*shown); }}};
    return subject;
}

} // namespace warpscope
