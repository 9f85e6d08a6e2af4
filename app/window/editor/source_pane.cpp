#include "app/window/editor/source_pane.h"

#include "app/window/controls/command.h"
#include "app/window/controls/parts.h"
#include "app/window/editor/access_marks.h"
#include "app/window/editor/code_editor.h"
#include "app/window/editor/find_bar.h"
#include "app/window/editor/other_file_view.h"
#include "app/window/editor/trace_list.h"
#include "app/window/session/session.h"
#include "model/base/toolkit.h"
#include "model/ptx/compiled_front_end.h"
#include "model/sass/syntax/listing.h"
#include "model/scenario/directive_edits.h"
#include "views/scenes/naming.h"
#include "views/theme/qt_text.h"
#include "views/widgets/shared_selection.h"

#include <QScopedValueRollback>
#include <QSplitter>
#include <QTextBlock>

namespace warpscope {
namespace {

constexpr int kSnippetPixels = 14;
constexpr int kKernelPixels = 12;
constexpr int kPtxPixels = 11;
constexpr int kShortLine = 30;
/// Lines up to this long fit the column at its usual width, as the lessons' do.
constexpr int kUsualLine = 38;
constexpr int kLongestLineShown = 120;

/// Of the lines in sight that may hold an access, or of all of them.
int longestLineOf(const QTextDocument& document, bool subscriptedOnly) {
    int longest = 0;
    for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
        const QString line = subscriptedOnly ? block.text().section("//", 0, 0) : block.text();
        if (block.isVisible() && (!subscriptedOnly || line.contains('[')))
            longest = std::max(longest, static_cast<int>(line.size()));
    }
    return longest;
}

} // namespace

SourcePane::SourcePane(Session& session, SharedSelection& selection)
    : session_(session), heading_(headingLabel(tr("Kernel"))),
      kernels_(choiceBox(tr("Kernel"), "link")), directives_(textButton(tr("Directives"), "link")),
      showsPtx_(textButton(tr("Show PTX"), "link")), compiler_(choiceBox(tr("Front end"), "link")),
      editor_(new CodeEditor(&session.document())), findBar_(new FindBar(*editor_)),
      otherFile_(new OtherFileView), ptx_(new CodeView), traceList_(new TraceList) {
    nameWidget(*editor_, tr("Code"));
    editor_->setPlaceholderText(
        tr("Type an access, such as a[threadIdx.x * 2], or paste a kernel."));
    editor_->setLineWrapMode(QPlainTextEdit::WidgetWidth);
    // A dropped file is opened by the window, rather than typed in as its address.
    editor_->setAcceptDrops(false);
    nameWidget(*ptx_, tr("PTX"));
    ptx_->setReadOnly(true);
    auto* panes = new QSplitter(Qt::Vertical);
    panes->setHandleWidth(1);
    panes->setChildrenCollapsible(false);
    for (QWidget* pane : std::initializer_list<QWidget*>{editor_, otherFile_, ptx_, traceList_}) {
        panes->addWidget(pane);
        pane->setVisible(pane == editor_);
    }
    QVBoxLayout* column = columnIn(this);
    column->addWidget(makeHeading());
    column->addWidget(findBar_);
    column->addWidget(panes, 1);
    setTextScale(1);

    for (CodeView* view : {static_cast<CodeView*>(editor_), &otherFile_->code(), ptx_}) {
        connect(view, &CodeView::accessClicked, &session_, &Session::goToNextOf);
        connect(&selection, &SharedSelection::changed, view,
                [view, &selection] { view->setPointedSite(selection.current().site); });
        connect(view, &CodeView::accessHovered, &selection,
                [&selection](std::optional<SiteRef> site) { selection.hover({.site = site}); });
    }
    connect(otherFile_, &OtherFileView::inputPlaceChosen, this, &SourcePane::showPlace);
    connect(traceList_, &TraceList::accessClicked, &session_, &Session::goToNextOf);
    connect(editor_, &CodeEditor::foldingChanged, this, &SourcePane::presentFolding);
    connect(editor_, &CodeEditor::cursorPositionChanged, this, &SourcePane::followCursorInPtx);
    followSession();
}

void SourcePane::fillEditMenu(QMenu& menu) {
    QAction* undo = addCommand(menu, tr("&Undo"), QKeySequence::Undo, [this] { editor_->undo(); });
    QAction* redo = addCommand(menu, tr("&Redo"), QKeySequence::Redo, [this] { editor_->redo(); });
    redo->setShortcuts(QKeySequence::Redo);
    undo->setEnabled(false);
    redo->setEnabled(false);
    connect(editor_, &QPlainTextEdit::undoAvailable, undo, &QAction::setEnabled);
    connect(editor_, &QPlainTextEdit::redoAvailable, redo, &QAction::setEnabled);
    menu.addSeparator();
    addCommand(menu, tr("Cu&t"), QKeySequence::Cut, [this] { editor_->cut(); });
    addCommand(menu, tr("&Copy"), QKeySequence::Copy, [this] { editor_->copy(); });
    addCommand(menu, tr("&Paste"), QKeySequence::Paste, [this] { editor_->paste(); });
    addCommand(menu, tr("Select &All"), QKeySequence::SelectAll, [this] {
        editor_->setFocus();
        editor_->selectAll();
    });
    menu.addSeparator();
    addCommand(menu, tr("&Find…"), QKeySequence::Find, [this] { findBar_->open(); });
    addCommand(menu, tr("Find &Next"), QKeySequence::FindNext,
               [this] { findBar_->findNext(Direction::Forward); });
    addCommand(menu, tr("Find Pre&vious"), QKeySequence::FindPrevious,
               [this] { findBar_->findNext(Direction::Back); });
    menu.addSeparator();
    addCommand(menu, tr("Show or Fold &Directives"), {"Ctrl+Shift+D"},
               [this] { editor_->setFolded(!editor_->folded()); });
    addCommand(menu, tr("&Go to This Line's Requests"), {"F4"},
               [this] { session_.goToNextOf(editor_->sitesOn(editor_->textCursor().block())); });
}

void SourcePane::switchCompiler() {
    if (!compiler_->isEnabled() || showsTrace_)
        return;
    const RunPointer& run = session_.latestRun();
    const bool imitates = run && !canCompile(run->scenario) && !run->outline.snippet;
    const bool disassembles = run && !run->outline.snippet && canCompile(run->scenario) &&
                              run->scenario.toolkit->has(Toolkit::Tool::Disassembler);
    const Compiler other = compiler_->currentData() != nameOf(Compiler::Builtin) ? Compiler::Builtin
                           : imitates     ? Compiler::Optimised
                           : disassembles ? Compiler::Sass
                                          : Compiler::Nvrtc;
    emit compiler_->activated(compiler_->findData(nameOf(other)));
}

void SourcePane::setTextScale(double scale) {
    textScale_ = scale;
    const bool shortLines = longestLineOf(*editor_->document(), false) < kShortLine;
    editor_->setFontPixels(qRound((shortLines ? kSnippetPixels : kKernelPixels) * scale));
    otherFile_->code().setFontPixels(qRound(kKernelPixels * scale));
    ptx_->setFontPixels(qRound(kPtxPixels * scale));
}

int SourcePane::heightWanted() const {
    if (showsTrace_ || !ptx_->isHidden() || !otherFile_->isHidden())
        return QWIDGETSIZE_MAX;
    return editor_->mapTo(this, QPoint()).y() +
           (editor_->document()->lineCount() + 1) * editor_->fontMetrics().lineSpacing();
}

void SourcePane::showSite(SiteRef site) {
    editor_->setCurrentSite(site, true);
    otherFile_->setCurrentSite(site);
    ptx_->setCurrentSite(site, true);
    traceList_->setCurrentSite(site);
}

void SourcePane::showActiveLanes(const std::map<int, double>& shares) {
    editor_->setActiveLanes(shares);
}

void SourcePane::showPlace(const SourceRange& range) {
    editor_->showSelection(editor_->cursorOver(range));
    editor_->setFocus();
}

QWidget* SourcePane::makeHeading() {
    kernels_->hide();
    directives_->setCheckable(true);
    directives_->setToolTip(
        tr("<p>Show the //@ lines, which hold the toggles, the inputs and the launch.</p>"));
    showsPtx_->setText(tr("PTX"));
    showsPtx_->setCheckable(true);
    showsPtx_->setToolTip(tr("<p>Show what the compiler made of the code.</p>"));
    showsPtx_->hide();
    for (const Compiler compiler :
         {Compiler::Builtin, Compiler::Optimised, Compiler::Nvrtc, Compiler::Sass})
        compiler_->addItem(labelOf(compiler), nameOf(compiler));
    compiler_->setToolTip(
        tr("<p>A compiler merges and removes accesses. Not optimised shows every one that you "
           "wrote. NVRTC is NVIDIA's compiler, and needs the CUDA Toolkit. Its machine code also "
           "shows spills. Without the toolkit, warpscope "
           "can optimise a whole kernel much as nvcc would.</p>"));
    auto* heading = new QWidget;
    QHBoxLayout* row = rowIn(heading, {kPanelMargin, kControlGap, kPanelMargin - 4, 2}, 4);
    row->addWidget(heading_);
    row->addWidget(kernels_);
    row->addStretch(1);
    row->addWidget(directives_);
    row->addWidget(showsPtx_);
    row->addWidget(compiler_);

    connect(directives_, &QPushButton::clicked, editor_,
            [this](bool shown) { editor_->setFolded(!shown); });
    connect(kernels_, &QComboBox::textActivated, this,
            [this](const QString& kernel) { session_.chooseKernel(kernel.toStdString()); });
    connect(compiler_, &QComboBox::activated, this, [this](int index) {
        const QString name = compiler_->itemData(index).toString();
        if (name == nameOf(Compiler::Nvrtc))
            showsPtx_->setChecked(true);
        session_.toggle("compiler", name.toStdString());
    });
    connect(showsPtx_, &QPushButton::toggled, this, [this] {
        presentPtx();
        presentStep(false);
    });
    return heading;
}

void SourcePane::followSession() {
    for (const auto signal : {&Session::resultChanged, &Session::answerHiddenChanged})
        connect(&session_, signal, this, &SourcePane::present);
    connect(&session_, &Session::themeChanged, this, [this] {
        // A new style sheet gives each widget back the font that it first had.
        setTextScale(textScale_);
        present();
    });
    connect(&session_, &Session::positionChanged, this, [this] { presentStep(true); });
    connect(&session_, &Session::typedTextShown, this, &SourcePane::followTyping);
    connect(&session_.document(), &ScenarioDocument::loaded, this, [this] {
        editor_->setDiagnostics({});
        editor_->setActiveLanes({});
        editor_->setFolded(true);
        editor_->refold();
        editor_->moveCursor(QTextCursor::Start);
        fitToNewText();
    });
    connect(&session_.document(), &ScenarioDocument::mostlyReplaced, this,
            &SourcePane::fitToNewText, Qt::QueuedConnection);
    connect(&session_, &Session::newTextShown, this, [this] {
        // After the panels around it have taken their places.
        QTimer::singleShot(0, this, [this] {
            if (const Step* step = session_.playback().step())
                showSite(scenes::siteRefOf(step->record));
        });
    });
}

void SourcePane::fitToNewText() {
    awaitsNewText_ = true;
    setTextScale(textScale_);
    const int longest = std::min(longestLineOf(*editor_->document(), true), kLongestLineShown);
    emit widthWanted(longest > kUsualLine ? editor_->widthForColumns(longest) : 0);
}

void SourcePane::showFirstError(const Run& run) {
    for (const Diagnostic& diagnostic : run.diagnostics) {
        if (diagnostic.severity == Severity::Error && diagnostic.range.line > 0 &&
            diagnostic.file.empty()) {
            editor_->scrollToBlock(editor_->cursorOver(diagnostic.range).block());
            return;
        }
    }
}

void SourcePane::present() {
    const RunPointer& latest = session_.latestRun();
    const RunPointer& shown = session_.shownRun();
    const std::string text = session_.scenario().text;
    showsTrace_ = directiveValue(text, "trace").has_value();
    const bool current = shown && shown->scenario.text == text && !shown->fromTrace;
    for (CodeView* view : {static_cast<CodeView*>(editor_), &otherFile_->code(), ptx_}) {
        view->setTheme(session_.theme());
        view->setCostsHidden(session_.answerHidden());
    }
    // The places in a result mean nothing in a newer text.
    if (!latest || latest->scenario.text == text) {
        editor_->setAccesses(current ? sourceMarksOf(*shown) : std::vector<AccessMark>());
        editor_->setDiagnostics(latest ? latest->diagnostics : Diagnostics());
        editor_->refold();
        if (latest && std::exchange(awaitsNewText_, false))
            showFirstError(*latest);
    }
    otherFile_->present(shown);
    presentPtx();
    traceList_->present(shown && shown->fromTrace ? shown : nullptr, session_.theme(),
                        session_.answerHidden());
    if (latest)
        presentHeading(*latest);
    presentFolding();
    presentStep(false);
}

void SourcePane::presentPtx() {
    const RunPointer& shown = session_.shownRun();
    const auto hasPtx = [](const RunPointer& run) {
        return run && !run->outline.ptx.empty() && !looksLikePtx(run->scenario.text);
    };
    // While a draft is shown, the earlier PTX stays, so that the pane does not come and go.
    const bool awaited = shown && shown->outline.compiler == Compiler::Optimised &&
                         !showsPtx_->isHidden() && shown != session_.run();
    showsPtx_->setVisible(hasPtx(shown) || awaited);
    ptx_->setVisible(!showsPtx_->isHidden() && showsPtx_->isChecked());
    const bool current = hasPtx(shown) && !ptx_->isHidden();
    if (current && ptx_->toPlainText() != qtText(shown->outline.ptx))
        ptx_->setPlainText(qtText(shown->outline.ptx));
    ptx_->setAccesses(current ? ptxMarksOf(*shown) : std::vector<AccessMark>());
}

void SourcePane::presentHeading(const Run& run) {
    const Compiler asked = run.preamble.settings.compiler.value_or(Compiler::Auto);
    const bool listing = sass::looksLikeListing(run.scenario.text);
    const bool isCompiled = listing || looksLikePtx(run.scenario.text);
    const Compiler shown =
        isCompiled
            ? (listing || run.outline.compiler == Compiler::Sass ? Compiler::Sass : Compiler::Nvrtc)
        : run.failed() && asked != Compiler::Auto ? asked
                                                  : run.outline.compiler;
    // A slip in the code says nothing of what Auto will choose once it is mended.
    if (!run.failed() || asked != Compiler::Auto || isCompiled || !session_.run())
        compiler_->setCurrentIndex(compiler_->findData(nameOf(shown)));
    compiler_->setEnabled(!isCompiled);
    // A kernel that cannot run must leave the others to be chosen.
    if (run.failed() && run.outline.kernels.empty() && session_.shownRun())
        return;
    kernels_->clear();
    for (const std::string& kernel : run.outline.kernels)
        kernels_->addItem(qtText(kernel));
    const std::string launched =
        run.report.launches.empty() ? "" : run.report.launches.front().kernel;
    kernels_->setCurrentText(
        qtText(directiveValue(run.scenario.text, "kernel").value_or(launched)).section('<', 0, 0));
    kernels_->setVisible(kernels_->count() > 1 && !run.outline.hasLaunchDirectives);
    heading_->setVisible(kernels_->isHidden()); // The kernel's name needs the room.
}

void SourcePane::presentFolding() {
    const bool failed = session_.latestRun() && session_.latestRun() != session_.shownRun();
    heading_->setText(showsTrace_ ? tr("TRACE") : tr("KERNEL"));
    compiler_->setVisible(!showsTrace_);
    traceList_->setVisible(showsTrace_);
    editor_->setVisible(!showsTrace_ || !editor_->folded() || failed);
    directives_->setText(tr("Settings"));
    directives_->setChecked(!editor_->folded());
    directives_->setVisible(editor_->directiveCount() > 0);
}

void SourcePane::presentStep(bool stepped) {
    const Step* step = session_.playback().step();
    const auto site = step ? std::optional(scenes::siteRefOf(step->record)) : std::nullopt;
    const bool sameRun =
        std::exchange(steppedRun_, session_.shownRun().get()) == session_.shownRun().get();
    // Only a step that was asked for may scroll the text from under someone who is typing.
    const bool asked = stepped && sameRun && !followsTyping_ && !session_.playback().playing();
    const bool typing = editor_->hasFocus() && session_.document().isUndoAvailable();
    editor_->setCurrentSite(site, asked || !typing);
    otherFile_->setCurrentSite(site);
    ptx_->setCurrentSite(site, true);
    if (site && showsTrace_)
        traceList_->setCurrentSite(*site);
}

void SourcePane::followTyping() {
    Playback& playback = session_.playback();
    if (!playback.step())
        return;
    const QScopedValueRollback following(followsTyping_, true);
    const MadeByAny typed{editor_->sitesOn(editor_->textCursor().block())};
    if (!typed(playback.step()->record)) {
        if (const auto found =
                findRequest(*playback.run()->recording, 0, Direction::Forward, typed))
            playback.seek(*found);
    }
    if (!session_.answerHidden())
        playback.replayRequest();
}

void SourcePane::followCursorInPtx() {
    if (ptx_->isHidden() || !editor_->hasFocus() || !session_.shownRun())
        return;
    if (const auto line =
            ptxLineOf(*session_.shownRun(), editor_->textCursor().blockNumber() + 1)) {
        const QTextCursor place = ptx_->cursorOver({*line, 1});
        ptx_->setMatches({place});
        ptx_->scrollToBlock(place.block());
    }
}

} // namespace warpscope
