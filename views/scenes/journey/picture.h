#pragma once

// One frame of the Journey, and the painters of its bands.

#include "views/scenes/journey/layout.h"

namespace warpscope::scenes::journey {

/// How far each part of the animation has come, from 0 to 1.
struct Progress {
    double found = 1;
    double served = 0;   ///< In passes.
    int activePass = -1; ///< The one that is lit.
    double toL2 = 1;
    double toDram = 1;
    double fromDram = 1;
    double fromL2 = 1;
    double delivered = 1;
    QString caption; ///< Empty once the picture is complete.

    double ofPass(int pass) const { return within(served - pass, 0, 1); }
    /// Its lanes have reached their words, and its fate is known.
    bool reached(int pass) const { return pass >= 0 && ofPass(pass) >= kArrival; }

    static constexpr double kArrival = 0.6;
};

/// Many things leave one after another, and the last arrives as the phase ends.
double staggered(double phase, int index, int count);

struct Picture {
    const Context& context;
    Canvas& canvas;
    const Theme& theme;
    const Step& step;
    const Model& model;
    const Layout& layout;
    Progress progress;
    LaneMask selectedLanes = 0;

    QColor hue(int pass) const { return theme.group(pass); }
    bool isSelected(const Word& word) const;
    /// How visible a lane's colour is while lanes find their words.
    double foundShare(LaneMask lanes) const;
    /// A band's name, and a fact under or beside it if there is room. `labelled` is the part of the
    /// band that has labels in the left margin.
    void paintTitle(const QRectF& card, const QString& title, const QString& subtitle,
                    const QRectF& labelled = {}) const;
    /// Bytes that moved and that no lane wanted.
    void paintWasted(const QRectF& rect, const QColor& colour, double radius) const;
    /// A pill in the right margin, level with a row.
    void paintFate(const QRectF& row, const QString& text, const QColor& colour) const;
};

// From the back to the front.

void paintWarpCard(const Picture& picture);
void paintFirstCard(const Picture& picture);
void paintFates(const Picture& picture);
/// The cost, counting up as passes are served, and the share of the bytes that was of use.
void paintFigures(const Picture& picture);
void paintSharedLayoutCard(const Picture& picture);
void paintL2Card(const Picture& picture);
void paintDramCard(const Picture& picture);
void paintVictims(const Picture& picture, const QRectF& strip, const std::vector<Victim>& victims);
void paintWires(const Picture& picture);
void paintHeader(const Picture& picture);
void paintWords(const Picture& picture, const std::vector<Row>& rows, const RowStack& stack);
void paintCallout(const Picture& picture);
void paintLinks(const Picture& picture);
void paintFlights(const Picture& picture);

} // namespace warpscope::scenes::journey
