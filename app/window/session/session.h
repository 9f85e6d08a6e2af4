#pragma once

#include "app/window/session/background_job.h"
#include "app/window/session/prediction.h"
#include "app/window/session/refinement.h"
#include "app/window/session/scenario_document.h"
#include "app/window/session/workspace.h"

namespace warpscope {

/// One open scenario. It runs the text whenever that changes, and decides which run the panels show
/// and at which request. One run is under way at a time: for a new text, for a larger sample of the
/// same text, or to record a request that lies beyond the recording.
class Session : public Workspace {
    Q_OBJECT

public:
    enum class Activity { Idle, Running, Refining, Seeking };

    explicit Session(QObject* parent = nullptr);

    Scenario scenario() const override;
    RunPointer run() const override { return goodRun_; }
    RequestIndex position() const override { return playback_.position(); }
    double playedFraction() const override { return playback_.fraction(); }
    void applyEdit(const std::string& text) override;

    ScenarioDocument& document() { return document_; }
    Playback& playback() { return playback_; }
    Prediction& prediction() { return prediction_; }
    bool answerHidden() const { return prediction_.answerHidden(); }
    const Refinement& refinement() const { return refinement_; }
    /// The run on screen: run(), a preview, or the requests that came before an error.
    const RunPointer& shownRun() const { return playback_.run(); }
    /// The last result for the text, good or not. Null while its first run is under way.
    const RunPointer& latestRun() const { return latestRun_; }
    /// The run before a toggle, if nothing else has changed since.
    const RunPointer& runBeforeToggle() const { return beforeToggle_; }
    /// Whether the picture is of an earlier text, and no new one is about to replace it.
    bool stale() const { return stale_; }
    Activity activity() const { return activity_; }

    /// Without a start, a kernel or trace opens at its worst access, and a lesson or snippet at its
    /// first request.
    void open(Scenario scenario, const QString& path = {}, std::optional<RequestIndex> start = {});
    /// Opens a scenario and then changes a setting, so that the differences show.
    void openAndToggle(Scenario scenario, const std::string& setting, const std::string& value);
    /// Takes the names and values of setSetting. An empty value asks for the default.
    void toggle(const std::string& setting, const std::string& value);
    /// Runs another kernel of the file, and opens it as a new text would be.
    void chooseKernel(const std::string& name);
    /// The edits of one drag make one step of undo.
    void applyDrag(const std::string& text, bool continuesDrag);

    void rerun() override;
    void runExactly();
    /// Also ends the refinement of this text for good.
    void cancel();
    void setRefinesWhileIdle(bool refines);

    void goTo(RequestIndex index) override { playback_.seek(index); }
    /// Goes to the next match, running again for requests beyond the recording and starting over at
    /// the end. Without one it says `otherwise`.
    void goToNext(const SoughtRequest& sought, RequestIndex from, const QString& otherwise);
    /// Pauses on the next request of any of these accesses.
    void goToNextOf(const std::vector<SiteRef>& sites);

signals:
    /// latestRun(), shownRun() or runBeforeToggle() has changed.
    void resultChanged();
    /// The first picture of a text that was typed, rather than changed by a control.
    void typedTextShown();
    /// The first picture of a text that was opened or pasted.
    void newTextShown();
    /// activity() or stale() has changed.
    void activityChanged();
    void progressed(double fraction);
    void answerHiddenChanged();
    void remarked(const QString& message);

private:
    struct Search {
        std::optional<SoughtRequest> sought; ///< Empty unless the run under way is a search.
        QString otherwise;                   ///< What to say if nothing matches.
    };

    void runText();
    void startRun(Activity activity, RequestIndex recordFrom, const Search& search = {});
    void takePreview(const RunPointer& run);
    void takeResult(const RunPointer& run);
    void takeSearchResult(const RunPointer& run);
    void show(const RunPointer& run);
    void aimAtWorstAccess(const Run& run);
    void planRefinement(int milliseconds);
    void refine();
    void stopRun();
    void recordAround(RequestIndex index);
    void setState(Activity activity, bool stale);

    ScenarioDocument document_;
    /// For a file that names no GPU. It stays out of the text, which is the user's.
    std::optional<std::string> gpuInUse_;
    Playback playback_;
    Prediction prediction_{playback_};
    Refinement refinement_;
    RunPointer latestRun_;
    RunPointer goodRun_;
    RunPointer beforeToggle_;

    Activity activity_ = Activity::Idle;
    std::optional<RequestIndex> destination_; ///< The request to show when the run has ended.
    std::optional<RequestIndex> aimInDraft_;  ///< Where aimAtWorstAccess() led in a draft.
    Search search_;
    std::optional<std::pair<std::string, std::string>> plannedToggle_;
    bool gpuChosen_ = false; ///< By the user, since this text was opened.
    bool stale_ = false;
    bool controlEditing_ = false; ///< A control is making the edit, rather than the keyboard.
    bool typed_ = false;
    bool newText_ = false; ///< Opened or pasted, and not yet shown.
    QTimer staleTimer_;
    QElapsedTimer runClock_;

    BackgroundJob job_; ///< Last, so that it ends before what it delivers to.
};

} // namespace warpscope
