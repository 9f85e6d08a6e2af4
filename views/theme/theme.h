#pragma once

#include <QColor>
#include <QFont>
#include <QPalette>

#include <array>
#include <optional>
#include <string_view>

namespace warpscope {

enum class ThemeKind { Light, Dark, Greyscale };

/// "light", "dark", "greyscale"
const char* nameOf(ThemeKind kind);
/// Also takes "grayscale".
std::optional<ThemeKind> themeNamed(std::string_view name);

/// Every colour of the program. Those that carry meaning also differ by label or pattern.
struct Theme {
    static constexpr int kGroupCount = 6;

    /// On paper no type is smaller. A sheet's scale makes it 7 points.
    static constexpr int kSmallestPaperPixels = 11;

    ThemeKind kind = ThemeKind::Light;
    bool paper = false; ///< For print: rules in place of cards, and no meaning in hue alone.

    QColor background; ///< Behind the cards.
    QColor surface;    ///< Cards, panels, fields.
    QColor inset;      ///< Tracks, wells and empty cells on a surface.
    QColor border;
    QColor outline; ///< A border that must be seen from afar.
    QColor text;
    QColor muted; ///< Secondary text.
    QColor faint; ///< Disabled text, line numbers, axis ticks.
    QColor accent;
    QColor onAccent;
    QColor selection; ///< Behind the current line or row.

    QColor hit;  ///< Also whatever is ideal.
    QColor miss; ///< Also whatever is costly.
    QColor conflict;
    QColor waste; ///< The hatching on bytes that moved unwanted.
    QColor dirty; ///< Written, and not yet written back.
    QColor warning;
    QColor error;

    QColor keyword;
    QColor builtin;
    QColor number;
    QColor comment;

    std::array<QColor, kGroupCount> groups;

    /// Lives as long as the program.
    static const Theme& of(ThemeKind kind, bool paper = false);

    bool isDark() const { return kind == ThemeKind::Dark; }
    /// The hue of the nth group of lanes, array, warp or chart series.
    QColor group(std::size_t index) const { return groups[index % kGroupCount]; }
    /// For transactions over the ideal number: `hit` at 1, then `warning`, then `miss`.
    QColor costColour(double cost) const;
    /// An opaque wash of a colour on the surface.
    QColor tint(const QColor& colour, double strength = 0.16) const;
    /// The colour of text that can be read on a fill.
    QColor textOn(const QColor& fill) const;
    QPalette palette() const;
};

/// `from` at 0 and `to` at 1.
QColor mix(const QColor& from, const QColor& to, double amount);
/// As WCAG defines it, from 1 to 21.
double contrastOf(const QColor& first, const QColor& second);

/// Inter and JetBrains Mono, or the system's own. Without ligatures, so that 0x180 and <<< stay as
/// typed. Canvas::figures spaces figures evenly: tabular glyphs would lose their text in a PDF.
QFont sansFont(int pixels, QFont::Weight weight = QFont::Normal);
QFont monoFont(int pixels, QFont::Weight weight = QFont::Normal);

} // namespace warpscope
