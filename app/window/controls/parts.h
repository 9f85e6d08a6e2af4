#pragma once

// Small widgets in the window's look. A role names a rule of resources/window.qss.

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QPushButton>
#include <QScrollArea>
#include <QToolButton>

namespace warpscope {

inline constexpr int kPanelMargin = 16;
inline constexpr int kControlGap = 8;

/// Never takes its text for markup.
QLabel* plainLabel(const QString& text = {}, const char* role = nullptr);
/// Wraps, takes markup, and can be selected and read aloud.
QLabel* proseLabel(const char* role = nullptr);
QLabel* headingLabel(const QString& text);
/// A name from the user's code, shortened if it is long.
QLabel* nameLabel(const QString& name, int pixels = 12);
QFrame* frameWithRole(const char* role);
/// A hairline.
QFrame* ruleLine(Qt::Orientation orientation = Qt::Horizontal);
QScrollArea* scrollingColumn(QWidget* contents);

/// A click leaves the keyboard's focus where it was.
QPushButton* textButton(const QString& text, const char* role = nullptr);
QToolButton* iconButton(const QString& icon, const QString& name);
QToolButton* buttonForAction(QAction* action);
/// The wheel scrolls past it, and its list is as wide as its items.
QComboBox* choiceBox(const QString& name, const char* role = nullptr);
void fitListToItems(QComboBox& box);

QVBoxLayout* columnIn(QWidget* owner, const QMargins& margins = {}, int spacing = 0);
QHBoxLayout* rowIn(QWidget* owner, const QMargins& margins = {}, int spacing = kControlGap);
/// Its widgets are deleted once the signal that is being handled has returned.
void clearLayout(QLayout& layout);

/// Sets a property that the style sheet selects on, and restyles the widget and its children.
void setStyleFlag(QWidget& widget, const char* name, bool on);
/// The name that screen readers say, and that tests find it by.
void nameWidget(QWidget& widget, const QString& name);
QString linkMarkup(const QString& target, const QString& text, const QColor& colour);

} // namespace warpscope
