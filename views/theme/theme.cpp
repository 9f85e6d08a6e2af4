#include "views/theme/theme.h"

#include "model/explain/explanation.h"

#include <algorithm>
#include <cmath>

namespace warpscope {
namespace {

/// Light, dark, greyscale.
using Shades = std::array<QRgb, 3>;

struct NamedColour {
    QColor Theme::*member;
    Shades shades;
};

constexpr std::array kNamedColours{
    NamedColour{&Theme::background, {0xf3f5f9, 0x11151c, 0xffffff}},
    NamedColour{&Theme::surface, {0xffffff, 0x1a202a, 0xffffff}},
    NamedColour{&Theme::inset, {0xf1f3f8, 0x232a37, 0xf3f3f3}},
    NamedColour{&Theme::border, {0xdfe3eb, 0x2d3544, 0xcfcfcf}},
    NamedColour{&Theme::outline, {0xb9c1cf, 0x4b566b, 0x9a9a9a}},
    NamedColour{&Theme::text, {0x1a2130, 0xe9edf5, 0x111111}},
    NamedColour{&Theme::muted, {0x586377, 0xa2adc0, 0x4d4d4d}},
    NamedColour{&Theme::faint, {0x8691a5, 0x717d92, 0x808080}},
    NamedColour{&Theme::accent, {0x3358d4, 0x7c9cff, 0x222222}},
    NamedColour{&Theme::onAccent, {0xffffff, 0x0e1320, 0xffffff}},
    NamedColour{&Theme::selection, {0xe9eefb, 0x252f47, 0xe6e6e6}},
    NamedColour{&Theme::hit, {0x087f6e, 0x3ccfb4, 0x6b6b6b}},
    NamedColour{&Theme::miss, {0xc94c0c, 0xff9057, 0x111111}},
    NamedColour{&Theme::conflict, {0xc2254d, 0xff7a9a, 0x111111}},
    NamedColour{&Theme::waste, {0xc3cad7, 0x525e76, 0xb0b0b0}},
    NamedColour{&Theme::dirty, {0x7a4bc4, 0xc3a2ff, 0x333333}},
    NamedColour{&Theme::warning, {0x976c00, 0xe9c04d, 0x444444}},
    NamedColour{&Theme::error, {0xcc2936, 0xff7b81, 0x000000}},
    NamedColour{&Theme::keyword, {0x2f5fd0, 0x82aaff, 0x111111}},
    NamedColour{&Theme::builtin, {0x8250c8, 0xc7a0ff, 0x333333}},
    NamedColour{&Theme::number, {0x0b7a75, 0x5fd4c4, 0x333333}},
    NamedColour{&Theme::comment, {0x6e798d, 0x8490a5, 0x6e6e6e}},
};

// Neighbours differ in lightness or along the blue-yellow axis, which red-green colour blindness
// spares. None is the teal of a hit or the orange of a miss.
constexpr std::array<Shades, Theme::kGroupCount> kGroupShades{{
    {0x2f6fdb, 0x62a0ff, 0x262626},
    {0xc8457f, 0xf57fb2, 0x757575},
    {0x9a7400, 0xe2bb4a, 0x404040},
    {0x0f7fa6, 0x55c8ec, 0x8f8f8f},
    {0x5b3cb5, 0xa98bff, 0x595959},
    {0x5c7f1c, 0xa3c95c, 0xa8a8a8},
}};

constexpr std::array kThemeNames{"light", "dark", "greyscale"};

Theme buildTheme(ThemeKind kind, bool paper) {
    const auto column = static_cast<std::size_t>(kind);
    Theme theme;
    theme.kind = kind;
    for (const NamedColour& colour : kNamedColours)
        theme.*colour.member = QColor(colour.shades[column]);
    for (std::size_t index = 0; index < kGroupShades.size(); ++index)
        theme.groups[index] = QColor(kGroupShades[index][column]);
    theme.paper = paper;
    if (paper)
        theme.background = theme.surface;
    return theme;
}

double luminanceOf(const QColor& colour) {
    const auto linear = [](double channel) {
        return channel <= 0.04045 ? channel / 12.92 : std::pow((channel + 0.055) / 1.055, 2.4);
    };
    return 0.2126 * linear(colour.redF()) + 0.7152 * linear(colour.greenF()) +
           0.0722 * linear(colour.blueF());
}

QFont fontOf(const QStringList& families, QFont::StyleHint hint, int pixels, QFont::Weight weight) {
    QFont font;
    font.setFamilies(families);
    font.setStyleHint(hint, QFont::StyleStrategy(QFont::PreferNoShaping | QFont::PreferAntialias |
                                                 QFont::NoSubpixelAntialias));
    font.setPixelSize(pixels);
    font.setWeight(weight);
    // Unhinted text keeps its width at every scale, so that one layout serves screen and paper.
    font.setHintingPreference(QFont::PreferNoHinting);
    return font;
}

} // namespace

const char* nameOf(ThemeKind kind) {
    return kThemeNames[static_cast<std::size_t>(kind)];
}

std::optional<ThemeKind> themeNamed(std::string_view name) {
    const auto found =
        std::find(kThemeNames.begin(), kThemeNames.end(), name == "grayscale" ? "greyscale" : name);
    if (found == kThemeNames.end())
        return std::nullopt;
    return static_cast<ThemeKind>(found - kThemeNames.begin());
}

const Theme& Theme::of(ThemeKind kind, bool paper) {
    const auto allKinds = [](bool forPaper) {
        return std::array{buildTheme(ThemeKind::Light, forPaper),
                          buildTheme(ThemeKind::Dark, forPaper),
                          buildTheme(ThemeKind::Greyscale, forPaper)};
    };
    static const std::array themes{allKinds(false), allKinds(true)};
    return themes[paper ? 1 : 0][static_cast<std::size_t>(kind)];
}

QColor Theme::costColour(double cost) const {
    const Verdict verdict = verdictOf(cost);
    return verdict == Verdict::Ideal ? hit : verdict == Verdict::Wasteful ? warning : miss;
}

QColor Theme::tint(const QColor& colour, double strength) const {
    return mix(surface, colour, strength);
}

QColor Theme::textOn(const QColor& fill) const {
    constexpr double kBrightFill = 0.24;
    if (luminanceOf(fill) < kBrightFill)
        return Qt::white;
    return isDark() ? background : text;
}

QPalette Theme::palette() const {
    QPalette palette(text, surface, surface, outline, border, text, text, surface, background);
    palette.setColor(QPalette::AlternateBase, inset);
    palette.setColor(QPalette::ButtonText, text);
    palette.setColor(QPalette::Highlight, accent);
    palette.setColor(QPalette::HighlightedText, onAccent);
    palette.setColor(QPalette::Link, accent);
    palette.setColor(QPalette::PlaceholderText, faint);
    palette.setColor(QPalette::ToolTipBase, surface);
    palette.setColor(QPalette::ToolTipText, text);
    for (const auto role : {QPalette::Text, QPalette::WindowText, QPalette::ButtonText})
        palette.setColor(QPalette::Disabled, role, faint);
    return palette;
}

QColor mix(const QColor& from, const QColor& to, double amount) {
    const double share = std::clamp(amount, 0.0, 1.0);
    const auto between = [share](int start, int end) {
        return static_cast<int>(std::lround(start + (end - start) * share));
    };
    return {between(from.red(), to.red()), between(from.green(), to.green()),
            between(from.blue(), to.blue()), between(from.alpha(), to.alpha())};
}

double contrastOf(const QColor& first, const QColor& second) {
    const double ratio = (luminanceOf(first) + 0.05) / (luminanceOf(second) + 0.05);
    return std::max(ratio, 1 / ratio);
}

QFont sansFont(int pixels, QFont::Weight weight) {
    return fontOf({"Inter", "Segoe UI", "Helvetica Neue", "Noto Sans", "DejaVu Sans"},
                  QFont::SansSerif, pixels, weight);
}

QFont monoFont(int pixels, QFont::Weight weight) {
    return fontOf({"JetBrains Mono", "Cascadia Mono", "Menlo", "Consolas", "DejaVu Sans Mono"},
                  QFont::Monospace, pixels, weight);
}

} // namespace warpscope
