#pragma once

#include "model/simulation/simulate.h"
#include "views/theme/canvas.h"

namespace warpscope {

/// The picture in the timeline. Running totals let it sum up any stretch of requests at once.
class CostStrip {
public:
    /// The run may be null.
    explicit CostStrip(std::shared_ptr<const Run> run);

    const Run* run() const { return run_.get(); }
    RequestIndex length() const { return length_; }

    struct Look {
        double strength = 1; ///< Of the colours: pale for what has not played yet.
        bool hideAnswer = false;
    };
    void paint(Canvas& canvas, const QRectF& rect, RequestIndex first, RequestIndex end,
               Look look) const;
    /// Plain text.
    QString describe(RequestIndex index, bool hideAnswer) const;

private:
    /// How many of the recorded requests before one were not ideal.
    struct Totals {
        std::uint32_t wasteful = 0;
        std::uint32_t costly = 0;
    };

    void paintSingly(Canvas& canvas, const QRectF& rect, RequestIndex first, RequestIndex end,
                     Look look) const;
    void paintSummed(Canvas& canvas, const QRectF& rect, RequestIndex first, RequestIndex end,
                     Look look) const;

    std::shared_ptr<const Run> run_;
    RequestIndex length_ = 0;
    std::vector<Totals> totals_;
    std::vector<RequestIndex> launchStarts_;
    bool severalWarps_ = false;
};

} // namespace warpscope
