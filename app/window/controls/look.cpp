#include "app/window/controls/look.h"

#include <QApplication>
#include <QComboBox>
#include <QFile>
#include <QIconEngine>
#include <QListView>
#include <QPainter>
#include <QProxyStyle>
#include <QStyledItemDelegate>
#include <QSvgRenderer>
#include <QToolTip>

namespace warpscope {
namespace {

constexpr const char* kAppliedThemeProperty = "warpscopeTheme";

QByteArray resourceBytes(const QString& path) {
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

const Theme& appliedTheme() {
    return Theme::of(static_cast<ThemeKind>(qApp->property(kAppliedThemeProperty).toInt()));
}

class ThemedIconEngine : public QIconEngine {
public:
    ThemedIconEngine(QByteArray svg, QColor Theme::*colour)
        : svg_(std::move(svg)), colour_(colour) {}

    void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State) override {
        const Theme& theme = appliedTheme();
        const QColor colour = mode == QIcon::Disabled ? theme.outline : theme.*colour_;
        QSvgRenderer(QByteArray(svg_).replace("currentColor", colour.name().toLatin1()))
            .render(painter, rect);
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override {
        QPixmap picture(size);
        picture.fill(Qt::transparent);
        QPainter painter(&picture);
        paint(&painter, picture.rect(), mode, state);
        return picture;
    }

    QIconEngine* clone() const override { return new ThemedIconEngine(svg_, colour_); }

private:
    QByteArray svg_;
    QColor Theme::*colour_;
};

/// The parts of the window's look that a style sheet cannot set.
class WindowStyle : public QProxyStyle {
public:
    WindowStyle() : QProxyStyle("fusion") {}

    using QProxyStyle::polish;
    void polish(QWidget* widget) override {
        QProxyStyle::polish(widget);
        // A combo box's own delegate ignores the style sheet.
        auto* box = qobject_cast<QComboBox*>(widget);
        if (box && !box->findChild<QStyledItemDelegate*>({}, Qt::FindDirectChildrenOnly))
            box->setItemDelegate(new QStyledItemDelegate(box));
    }

    int styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                  QStyleHintReturn* result) const override {
        if (hint == SH_Slider_AbsoluteSetButtons)
            return Qt::LeftButton;
        if (hint == SH_UnderlineShortcut)
            return QGuiApplication::keyboardModifiers().testFlag(Qt::AltModifier) ||
                   QApplication::activePopupWidget();
        if (hint == SH_EtchDisabledText)
            return 0;
        return QProxyStyle::styleHint(hint, option, widget, result);
    }

    QIcon standardIcon(StandardPixmap icon, const QStyleOption* option,
                       const QWidget* widget) const override {
        if (icon == SP_MessageBoxWarning)
            return themedIcon("warning", &Theme::warning);
        if (icon == SP_MessageBoxCritical)
            return themedIcon("error", &Theme::error);
        if (icon == SP_MessageBoxInformation || icon == SP_MessageBoxQuestion)
            return themedIcon("info", &Theme::accent);
        if (icon == SP_LineEditClearButton)
            return themedIcon("close", &Theme::muted);
        return QProxyStyle::standardIcon(icon, option, widget);
    }
};

QString styleSheetOf(const Theme& theme) {
    QString sheet = QString::fromUtf8(resourceBytes(":/window.qss"));
    // "@accentHover" comes before "@accent", which would otherwise replace its start.
    const std::initializer_list<std::pair<const char*, QColor>> colours{
        {"@accentHover", mix(theme.accent, theme.text, 0.18)},
        {"@accent", theme.accent},
        {"@onAccent", theme.onAccent},
        {"@background", theme.background},
        {"@surface", theme.surface},
        {"@inset", theme.inset},
        {"@border", theme.border},
        {"@outline", theme.outline},
        {"@text", theme.text},
        {"@muted", theme.muted},
        {"@faint", theme.faint},
        {"@selection", theme.selection},
        {"@error", theme.error}};
    for (const auto& [name, colour] : colours)
        sheet.replace(name, colour.name());
    return sheet;
}

} // namespace

void applyLook(const Theme& theme) {
    const bool first = !qApp->property(kAppliedThemeProperty).isValid();
    if (!first && &appliedTheme() == &theme)
        return;
    qApp->setProperty(kAppliedThemeProperty, static_cast<int>(theme.kind));
    if (first) {
        QApplication::setStyle(new WindowStyle);
        QApplication::setFont(sansFont(13));
        QApplication::setWindowIcon(themedIcon("warpscope"));
    }
    QApplication::setPalette(theme.palette());
    qApp->setStyleSheet(styleSheetOf(theme));
    // Windows gives these a font of their own, and a new style sheet brings that back.
    for (const char* menus : {"QMenuBar", "QMenu"})
        QApplication::setFont(sansFont(13), menus);
    QToolTip::setFont(sansFont(12));
}

QIcon themedIcon(const QString& name, QColor Theme::*colour) {
    return QIcon(new ThemedIconEngine(resourceBytes(":/icons/" + name + ".svg"), colour));
}

} // namespace warpscope
