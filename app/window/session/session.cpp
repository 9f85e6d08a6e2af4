#include "app/window/session/session.h"

#include "app/window/session/log.h"
#include "app/window/session/toggle_effects.h"
#include "model/scenario/directive_edits.h"
#include "model/whatif/assumption_trials.h"
#include "views/scenes/access_rows.h"

#include <QScopedValueRollback>

#include <cmath>
#include <fmt/format.h>

namespace warpscope {
namespace {

/// Quicker runs replace the picture without a flicker.
constexpr int kStaleAfterMilliseconds = 200;
constexpr int kRefineAfterMilliseconds = 1000;
/// The last refinement takes about two minutes. More would keep a laptop's fan running.
constexpr double kEffortStep = 4;

bool sameRequests(const RunPointer& run, const Scenario& scenario) {
    return run && !run->preview && hasRequests(*run) && run->scenario.text == scenario.text;
}

/// Records one stretch of the run after another, from `from` round to it again, until one has a
/// match.
Run searchRun(const Scenario& scenario, RunOptions options, const RequestFilter& filter) {
    const RequestIndex from = options.recordFrom;
    options.onPreview = nullptr;
    for (bool wrapped = false;;) {
        Run run = simulateAndWeigh(scenario, options);
        if (!hasRequests(run))
            return run;
        const Recording& recording = *run.recording;
        const bool atEnd = recording.end() >= recording.runLength();
        if (findRequest(recording, recording.first(), Direction::Forward, filter) ||
            (wrapped && recording.end() >= from) || (atEnd && from == 0))
            return run;
        wrapped = wrapped || atEnd;
        options.recordFrom = atEnd ? 0 : recording.end();
    }
}

} // namespace

Session::Session(QObject* parent) : Workspace(parent) {
    staleTimer_.setSingleShot(true);
    refineTimer_.setSingleShot(true);
    connect(&staleTimer_, &QTimer::timeout, this, [this] { setState(activity_, true); });
    connect(&refineTimer_, &QTimer::timeout, this, &Session::refine);
    connect(&document_, &ScenarioDocument::mostlyReplaced, this,
            [this] { newText_ = newText_ || !controlEditing_; });
    connect(&document_, &ScenarioDocument::edited, this, [this] {
        typed_ = !controlEditing_;
        destination_.reset();
        plannedToggle_.reset();
        runText();
    });
    connect(&document_, &ScenarioDocument::folderAllowed, this, &Session::rerun);
    connect(&worker_, &RunWorker::previewed, this, &Session::takePreview);
    connect(&worker_, &RunWorker::finished, this, &Session::takeResult);
    connect(&worker_, &RunWorker::progressed, this, &Session::progressed);
    connect(&playback_, &Playback::recordingNeeded, this, &Session::recordAround);
    connect(&playback_, &Playback::momentChanged, this, &Workspace::momentChanged);
    connect(&playback_, &Playback::stepChanged, this, [this] {
        // The user has gone elsewhere, and no longer waits for a distant request.
        if (activity_ == Activity::Seeking && worker_.busy())
            stopWorker();
        conceal();
        emit positionChanged();
    });
}

Scenario Session::scenario() const {
    Scenario scenario = document_.scenario();
    if (gpuInUse_ && !directiveValue(scenario.text, "arch") &&
        !directiveValue(scenario.text, "trace"))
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
    thoroughness_.exact = true;
    const bool recorded = sameRequests(shownRun(), scenario());
    startRun(recorded ? Activity::Refining : Activity::Running,
             recorded ? shownRun()->recording->first() : 0);
}

void Session::cancel() {
    refinementCancelled_ = true;
    stopWorker();
}

void Session::setRefinesWhileIdle(bool refines) {
    refinesWhileIdle_ = refines;
    if (!refines && activity_ == Activity::Refining && !thoroughness_.exact)
        stopWorker();
    if (activity_ == Activity::Idle)
        planRefinement(kRefineAfterMilliseconds);
}

void Session::stopWorker() {
    worker_.cancel();
    refineTimer_.stop();
    staleTimer_.stop();
    thoroughness_ = reachedThoroughness_;
    destination_.reset();
    if (activity_ != Activity::Refining)
        playback_.pause();
    if (activity_ == Activity::Running)
        emit remarked(tr("The run was cancelled. Run ▸ Run Again starts it over."));
    setState(Activity::Idle, shownRun() && shownRun()->scenario.text != document_.text());
}

void Session::goToNext(const RequestFilter& filter, RequestIndex from, const QString& otherwise) {
    if (!playback_.step())
        return;
    const Recording& recording = *shownRun()->recording;
    const bool whole = recording.first() == 0 && recording.end() >= recording.runLength();
    const bool searchable = !whole && sameRequests(shownRun(), scenario());
    auto found = findRequest(recording, from, Direction::Forward, filter);
    if (!found && !searchable)
        found = findRequest(recording, recording.first(), Direction::Forward, filter);
    if (found) {
        goTo(*found);
    } else if (!searchable) {
        emit remarked(otherwise);
    } else {
        const bool inRecording = from >= recording.first();
        const RequestIndex next = !inRecording ? from : recording.end() % recording.runLength();
        thoroughness_ = reachedThoroughness_;
        startRun(Activity::Seeking, next, filter);
        searchFailure_ = otherwise;
    }
}

void Session::goToNextOf(const std::vector<SiteRef>& sites) {
    if (sites.empty())
        return;
    playback_.pause();
    goToNext(madeByAny(sites), position() + 1,
             tr("This access makes none of the requests that were simulated."));
}

void Session::setView(View view) {
    view_ = view;
    playback_.setStagesVisible(isAnimated(view));
}

void Session::setTheme(const Theme& theme) {
    theme_ = &theme;
    emit themeChanged();
}

void Session::setPredicting(bool predicting) {
    predicting_ = predicting;
    revealed_ = false;
    if (predicting)
        playback_.pause();
    emit answerHiddenChanged();
}

void Session::reveal() {
    if (!answerHidden())
        return;
    revealed_ = true;
    playback_.replayRequest();
    emit answerHiddenChanged();
}

void Session::conceal() {
    if (predicting_ && std::exchange(revealed_, false)) {
        playback_.pause();
        emit answerHiddenChanged();
    }
}

void Session::runText() {
    thoroughness_ = reachedThoroughness_ = {};
    refinementCancelled_ = false;
    aimInDraft_.reset();
    if (!staleTimer_.isActive())
        staleTimer_.start(kStaleAfterMilliseconds);
    startRun(Activity::Running, 0);
}

void Session::startRun(Activity activity, RequestIndex recordFrom, const RequestFilter& search) {
    refineTimer_.stop();
    search_ = search;
    runClock_.start();
    worker_.start([scenario = scenario(), thoroughness = thoroughness_, recordFrom,
                   search](RunOptions options) {
        options.effort = std::pow(kEffortStep, thoroughness.refinement);
        options.exact = thoroughness.exact;
        options.recordFrom = recordFrom;
        return search ? searchRun(scenario, options, search) : simulateAndWeigh(scenario, options);
    });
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
    // Where typing has led meanwhile is the place to keep.
    const bool reached = run->recording && run->recording->contains(wanted);
    destination_ = reached ? std::nullopt : std::optional(wanted);
    setState(activity_, false);
}

void Session::takeResult(const RunPointer& run) {
    logDebug(fmt::format("ran {} in {} ms{}", run->scenario.name, runClock_.elapsed(),
                         run->failed() ? ", with errors" : ""));
    if (search_) {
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
    reachedThoroughness_ = thoroughness_;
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
    const RequestFilter filter = std::exchange(search_, nullptr);
    if (hasRequests(*run))
        destination_ =
            findRequest(*run->recording, run->recording->first(), Direction::Forward, filter);
    if (destination_) {
        takeResult(run);
        return;
    }
    setState(Activity::Idle, stale_);
    emit remarked(searchFailure_);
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
    // The compiler may order the requests otherwise than its draft did.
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
    if (refinesWhileIdle_ && !refinementCancelled_ && goodRun_ && goodRun_->report.sampled() &&
        reachedThoroughness_.refinement < kRefinements)
        refineTimer_.start(milliseconds);
    else
        refineTimer_.stop();
}

void Session::refine() {
    if (!sameRequests(shownRun(), scenario()))
        return;
    ++thoroughness_.refinement;
    startRun(Activity::Refining, shownRun()->recording->first());
}

void Session::recordAround(RequestIndex index) {
    if (activity_ == Activity::Running) {
        destination_ = index;
    } else if (sameRequests(shownRun(), scenario()) && index < shownRun()->recording->runLength()) {
        // The stretch starts before the request, so that a step back needs no run of its own.
        const Recording& recording = *shownRun()->recording;
        const RequestIndex lead = (recording.end() - recording.first()) / 4;
        thoroughness_ = reachedThoroughness_;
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
