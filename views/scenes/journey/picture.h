#pragma once

// One frame of the Journey, and the painters of its bands.

#include "views/scenes/journey/layout.h"
#include "views/scenes/progress.h"

namespace warpscope::scenes::journey {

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

    QColor hue(int pass) const { return theme.group(theme.paper ? 0 : pass); }
    TypeStyle titleStyle() const { return theme.paper ? TypeStyle{12, QFont::Bold} : type::kTitle; }
    TypeStyle noteStyle() const { return theme.paper ? type::kSmall : type::kBody; }
    bool isSelected(const Word& word) const;
    /// How visible a lane's colour is while lanes find their words.
    double foundShare(LaneMask lanes) const;
    /// Whether a sector of a row in the first band is full: found there, come up, or written.
    bool holdsSector(int row, int sector) const;
    /// The same for a sector that L2 was asked for.
    bool holdsInL2(int line, int sector) const;
    /// How far a pass's words have come on their way up to its lanes.
    double deliveredShare(int pass) const;
    /// The outline of what is wanted and not there.
    void paintEmptySlot(const QRectF& rect, double radius) const;
    /// A sector, filled as far as lanes want it.
    void paintSector(const QRectF& rect, int wantedBytes, const QColor& colour,
                     double radius) const;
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
/// Banks over shared memory. Sectors over cache lines, and their banks only while words pass.
void paintHeader(const Picture& picture);
void paintWords(const Picture& picture, const std::vector<Row>& rows, const RowStack& stack);
void paintCallout(const Picture& picture);
void paintLinks(const Picture& picture);
void paintFlights(const Picture& picture);

} // namespace warpscope::scenes::journey
