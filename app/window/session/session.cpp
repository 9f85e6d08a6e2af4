#include "app/window/session/session.h"

#include "app/tasks/request_search.h"
#include "app/window/host/host.h"
#include "app/window/session/log.h"
#include "app/window/session/toggle_effects.h"
#include "model/scenario/directive_edits.h"
#include "views/scenes/access_rows.h"

#include <QScopedValueRollback>

#include <fmt/format.h>

namespace warpscope {
namespace {

/// Quicker runs replace the picture without a flicker.
constexpr int kStaleAfterMilliseconds = 200;
constexpr int kRefineAfterMilliseconds = 1000;
/// A whole recording would take a gigabyte in the worker, and hold up the page while it is copied.
constexpr std::uint64_t kSectorsRecordedInBrowser = 160'000;

/// Whether running the scenario again would make the same requests as this run.
bool sameRequests(const RunPointer& run, const Scenario& scenario) {
    return run && !run->preview && hasRequests(*run) && run->scenario.text == scenario.text;
}

RunPointer runThatFailed(const QString& message) {
    Run run;
    run.diagnostics.push_back({.message = message.toStdString()});
    return std::make_shared<const Run>(std::move(run));
}

} // namespace

Session::Session(QObject* parent) : Workspace(parent) {
    staleTimer_.setSingleShot(true);
    connect(&staleTimer_, &QTimer::timeout, this, [this] { setState(activity_, true); });
    connect(&refinement_, &Refinement::due, this, &Session::refine);
    connect(&document_, &ScenarioDocument::mostlyReplaced, this,
            [this] { newText_ = newText_ || !controlEditing_; });
    connect(&document_, &ScenarioDocument::edited, this, [this] {
        typed_ = !controlEditing_;
        destination_.reset();
        plannedToggle_.reset();
        runText();
    });
    connect(&document_, &ScenarioDocument::folderAllowed, this, &Session::rerun);
    connect(&job_, &BackgroundJob::progressed, this, &Session::progressed);
    connect(&job_, &BackgroundJob::failed, this,
            [this](const QString& message) { takeResult(runThatFailed(message)); });
    connect(&prediction_, &Prediction::answerHiddenChanged, this, &Session::answerHiddenChanged);
    connect(&document_, &ScenarioDocument::loaded, &prediction_, &Prediction::resetScore);
    connect(this, &Workspace::viewChanged, this, [this] {
        playback_.setStagesVisible(isAnimated(view()));
        playback_.setSweeping(showsTime(view()));
    });
    connect(&playback_, &Playback::recordingNeeded, this, &Session::recordAround);
    connect(&playback_, &Playback::momentChanged, this, &Workspace::momentChanged);
    connect(&playback_, &Playback::stepChanged, this, [this] {
        // The user has gone elsewhere, and no longer waits for a distant request.
        if (activity_ == Activity::Seeking && job_.busy())
            stopRun();
        emit positionChanged();
    });
}

Scenario Session::scenario() const {
    Scenario scenario = document_.scenario();
    if (gpuInUse_ && !directiveValue(scenario.text, "arch") &&
        !directiveValue(scenario.text, "trace") && !directiveValue(scenario.text, "expect"))
        scenario.overrides.settings.arch = gpuInUse_;
    return scenario;
}

void Session::applyEdit(const std::string& text) {
    applyDrag(text, false);
}

void Session::applyDrag(const std::string& text, bool continuesDrag) {
    const QScopedValueRollback byControl(controlEditing_, true);
    document_.replaceText(text, continuesDrag);
}

void Session::open(Scenario scenario, const QString& path, std::optional<RequestIndex> start) {
    logInfo(fmt::format("opening {}", scenario.name));
    // Lessons and exports were made for their own GPU, and so was the first example.
    const bool follows = !path.isEmpty() && goodRun_ && (!document_.path().isEmpty() || gpuChosen_);
    gpuInUse_ = follows ? goodRun_->preamble.settings.arch : std::nullopt;
    gpuChosen_ = false;
    latestRun_ = goodRun_ = beforeToggle_ = nullptr;
    plannedToggle_.reset();
    typed_ = false;
    newText_ = true;
    document_.load(std::move(scenario), path);
    playback_.setRun(nullptr, 0);
    runText();
    destination_ = start;
    emit resultChanged();
    emit runChanged();
}

void Session::openAndToggle(Scenario scenario, const std::string& setting,
                            const std::string& value) {
    open(std::move(scenario));
    plannedToggle_ = {setting, value};
}

void Session::toggle(const std::string& setting, const std::string& value) {
    gpuChosen_ = gpuChosen_ || setting == "arch";
    applyEdit(withToggle(document_.scenario(), setting, value));
}

void Session::chooseKernel(const std::string& name) {
    newText_ = true;
    applyEdit(withDirective(document_.text(), "kernel", name));
}

void Session::rerun() {
    typed_ = false;
    runText();
}

void Session::runExactly() {
    refinement_.askForExact();
    const bool recorded = sameRequests(shownRun(), scenario());
    startRun(recorded ? Activity::Refining : Activity::Running,
             recorded ? shownRun()->recording->first() : 0);
}

void Session::cancel() {
    refinement_.giveUp();
    stopRun();
}

void Session::setRefinesWhileIdle(bool refines) {
    refinement_.setAllowed(refines);
    if (!refines && activity_ == Activity::Refining && refinement_.round() > 0)
        stopRun();
    if (activity_ == Activity::Idle)
        planRefinement(kRefineAfterMilliseconds);
}

void Session::stopRun() {
    job_.cancel();
    refinement_.dropPlan();
    staleTimer_.stop();
    refinement_.dropAsked();
    destination_.reset();
    if (activity_ != Activity::Refining)
        playback_.pause();
    if (activity_ == Activity::Running)
        emit remarked(tr("The run was cancelled. Run ▸ Run Again starts it over."));
    setState(Activity::Idle, shownRun() && shownRun()->scenario.text != document_.text());
}

void Session::goToNext(const SoughtRequest& sought, RequestIndex from, const QString& otherwise) {
    if (!playback_.step())
        return;
    const auto [match, continueAt] = searchRecording(*shownRun()->recording, filterFor(sought),
                                                     from, sameRequests(shownRun(), scenario()));
    if (match) {
        goTo(*match);
    } else if (continueAt) {
        refinement_.dropAsked();
        startRun(Activity::Seeking, *continueAt, {sought, otherwise});
    } else {
        emit remarked(otherwise);
    }
}

void Session::goToNextOf(const std::vector<SiteRef>& sites) {
    if (sites.empty())
        return;
    playback_.pause();
    goToNext(MadeByAny{sites}, position() + 1,
             tr("This access makes none of the requests that were simulated."));
}

void Session::runText() {
    refinement_.startOver();
    aimInDraft_.reset();
    if (!staleTimer_.isActive())
        staleTimer_.start(kStaleAfterMilliseconds);
    startRun(Activity::Running, 0);
}

void Session::startRun(Activity activity, RequestIndex recordFrom, const Search& search) {
    refinement_.dropPlan();
    search_ = search;
    runClock_.start();
    const RunOptions thoroughness = refinement_.options();
    RunTask task{scenario(), thoroughness.exact, thoroughness.effort, recordFrom, search.sought};
    if (host::kIsBrowser)
        task.recordSectors = kSectorsRecordedInBrowser;
    job_.start(
        std::move(task), [this](const RunPointer& run) { takeResult(run); },
        [this](const RunPointer& run) { takePreview(run); });
    setState(activity, stale_);
    emit progressed(0);
}

void Session::takePreview(const RunPointer& run) {
    if (activity_ != Activity::Running)
        return;
    aimAtWorstAccess(*run);
    const RequestIndex wanted = destination_.value_or(position());
    beforeToggle_ = nullptr;
    latestRun_ = run;
    show(run);
    // A preview may end before the request in view. The full run then returns to it.
    const bool reached = run->recording && run->recording->contains(wanted);
    destination_ = reached ? std::nullopt : std::optional(wanted);
    setState(activity_, false);
}

void Session::takeResult(const RunPointer& run) {
    logDebug(fmt::format("ran {} in {} ms{}", run->scenario.name, runClock_.elapsed(),
                         run->failed() ? ", with errors" : ""));
    if (search_.sought) {
        takeSearchResult(run);
        return;
    }
    const bool refined = activity_ == Activity::Refining;
    if (activity_ == Activity::Running) {
        aimAtWorstAccess(*run);
        const bool toggle =
            goodRun_ && !run->failed() && hasRequests(*run) && toggledSetting(*goodRun_, *run);
        beforeToggle_ = toggle ? goodRun_ : nullptr;
    }
    latestRun_ = run;
    refinement_.keepAsked();
    if (!run->failed())
        goodRun_ = run;
    // A name that is half typed is valid and makes no request, and must not wipe the picture.
    const bool drawable = hasRequests(*run) || (!run->failed() && !playback_.step());
    if (drawable)
        show(run);
    else
        emit resultChanged();
    destination_.reset();
    staleTimer_.stop();
    setState(Activity::Idle, !drawable);
    if (run->failed())
        return;
    emit runChanged();
    planRefinement(refined ? 0 : kRefineAfterMilliseconds);
    if (const auto planned = std::exchange(plannedToggle_, std::nullopt))
        toggle(planned->first, planned->second);
}

void Session::takeSearchResult(const RunPointer& run) {
    const Search search = std::exchange(search_, {});
    if (search.sought && hasRequests(*run))
        destination_ = findRequest(*run->recording, run->recording->first(), Direction::Forward,
                                   filterFor(*search.sought));
    if (destination_) {
        takeResult(run);
        return;
    }
    setState(Activity::Idle, stale_);
    emit remarked(search.otherwise);
}

void Session::show(const RunPointer& run) {
    staleTimer_.stop();
    const RequestIndex wanted = destination_.value_or(position());
    const bool recorded = run->recording && run->recording->contains(wanted);
    playback_.setRun(run, recorded ? wanted : 0);
    emit resultChanged();
    if (std::exchange(typed_, false) && !beforeToggle_)
        emit typedTextShown();
    if (std::exchange(newText_, false))
        emit newTextShown();
}

/// Most kernels begin with an ideal load, which says nothing of why they are slow.
void Session::aimAtWorstAccess(const Run& run) {
    // A draft is shown while NVRTC works. The compiled code may order the requests differently, so
    // it is aimed at again, unless the user has moved on.
    const bool stillAtDraftsAim = std::exchange(aimInDraft_, std::nullopt) == position();
    if ((!newText_ && !stillAtDraftsAim) || destination_ || !hasRequests(run) ||
        run.outline.snippet || !run.preamble.question.empty())
        return;
    if (const auto worst = scenes::worstAccessOf(run))
        destination_ = scenes::firstRequestOf(run, worst->site);
    if (run.outline.compiler == Compiler::Optimised)
        aimInDraft_ = destination_;
}

void Session::planRefinement(int milliseconds) {
    refinement_.dropPlan();
    if (goodRun_ && goodRun_->report.sampled())
        refinement_.planNextRound(milliseconds);
}

void Session::refine() {
    if (!sameRequests(shownRun(), scenario()))
        return;
    refinement_.askForNextRound();
    startRun(Activity::Refining, shownRun()->recording->first());
}

void Session::recordAround(RequestIndex index) {
    if (activity_ == Activity::Running) {
        destination_ = index;
    } else if (sameRequests(shownRun(), scenario()) && index < shownRun()->recording->runLength()) {
        // The stretch starts before the request, so that a step back needs no run of its own.
        const Recording& recording = *shownRun()->recording;
        const RequestIndex lead = (recording.end() - recording.first()) / 4;
        refinement_.dropAsked();
        destination_ = index;
        startRun(Activity::Seeking, index - std::min(index, lead));
    } else {
        playback_.pause();
    }
}

void Session::setState(Activity activity, bool stale) {
    activity_ = activity;
    stale_ = stale;
    emit activityChanged();
}

} // namespace warpscope
