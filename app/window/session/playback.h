#pragma once

#include "app/tasks/navigation.h"
#include "views/scenes/stages.h"
#include "views/scenes/warp_history.h"

#include <QElapsedTimer>
#include <QTimer>

namespace warpscope {

/// The window's clock: the request in view, and how far its animation has come. Its timer runs only
/// while something moves.
class Playback : public QObject {
    Q_OBJECT

public:
    explicit Playback(QObject* parent = nullptr);

    /// May be null. The index is clamped to the recording. An animation under way goes on.
    void setRun(RunPointer run, RequestIndex index);
    const RunPointer& run() const { return run_; }
    std::shared_ptr<const Playhead> playhead() const { return playhead_; }
    std::shared_ptr<const WarpHistory> warpHistory() const { return warpHistory_; }
    /// Null without requests.
    const Step* step() const { return playhead_ ? &playhead_->step() : nullptr; }
    RequestIndex position() const { return playhead_ ? playhead_->step().index : 0; }

    Moment moment() const;
    /// Null without requests.
    const Stage* stage() const;
    /// How much of the request has played, from 0 to 1.
    double fraction() const;

    /// At the end of the run, it starts over.
    void play(Direction direction = Direction::Forward);
    void pause();
    bool playing() const { return playing_; }
    Direction direction() const { return direction_; }
    /// Whether the clock is ticking.
    bool moving() const { return timer_.isActive(); }

    void stepOnce(Direction direction);
    /// Shows a request complete, or plays on from its start.
    void seek(RequestIndex index);
    /// Animates the request in view from its start, and stays on it unless playing.
    void replayRequest();
    /// Pauses on the complete picture.
    void finishRequest();

    void setUnit(StepUnit unit);
    StepUnit unit() const { return unit_; }
    void setSpeed(double speed) { speed_ = speed; }
    double speed() const { return speed_; }
    /// Off for a view that does not animate: stages then count as whole requests.
    void setStagesVisible(bool visible) { stagesVisible_ = visible; }
    /// For a view of time: playing moves its cursor, and the request stays.
    void setSweeping(bool sweeping);
    void setReducedMotion(bool reduced) { reducedMotion_ = reduced; }
    void setLooping(bool looping) { looping_ = looping; }

signals:
    /// The run or the request in view.
    void stepChanged();
    void momentChanged();
    void playingChanged();
    /// Playback waits until setRun brings this request.
    void recordingNeeded(warpscope::RequestIndex index);

private:
    bool staged() const { return unit_ == StepUnit::Stage && stagesVisible_; }
    int stageIndex() const;
    double endOfStage(int stage) const;
    void tick();
    void playStages(double seconds);
    void sweepBy(double share);
    void playWholeRequests(double seconds);
    bool moveTo(RequestIndex index);
    void reachEnd();
    void stepByStage(Direction direction);
    void glideTo(double seconds);
    void setSeconds(double seconds);
    void setPlaying(bool playing);
    void updateTimer();

    RunPointer run_;
    std::shared_ptr<Playhead> playhead_;
    std::shared_ptr<WarpHistory> warpHistory_;
    std::vector<Stage> stages_;
    double seconds_ = 0;      ///< How far the request's animation has come.
    double dwellSeconds_ = 0; ///< Time spent on this request, when whole requests are played.
    std::optional<double> glideTarget_; ///< Where a single step stops, in seconds.
    Moment shownMoment_;

    QTimer timer_;
    QElapsedTimer clock_;
    StepUnit unit_ = StepUnit::Stage;
    Direction direction_ = Direction::Forward;
    double speed_ = 1;
    bool playing_ = false;
    bool waiting_ = false; ///< The request to show next is not recorded yet.
    bool stagesVisible_ = true;
    bool sweeping_ = false;
    std::optional<double> swept_; ///< How far the cursor has come. Nothing while it rests.
    bool reducedMotion_ = false;
    bool looping_ = false;
};

} // namespace warpscope
