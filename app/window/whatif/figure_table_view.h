#pragma once

#include "views/charts/figure_table.h"

#include <QWidget>

namespace warpscope {

class FigureTableView : public QWidget {
    Q_OBJECT

public:
    /// The rows of one that is `choosable` answer to the mouse, and to the arrow keys and Enter.
    explicit FigureTableView(const QString& name, bool choosable = false);

    void present(FigureTable table, const Theme& theme);
    const FigureTable& table() const { return table_; }

signals:
    void rowChosen(std::size_t row);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    /// A wide table gets larger type.
    double scale() const;
    void pointAt(std::optional<std::size_t> row);

    FigureTable table_;
    const Theme* theme_ = &Theme::of(ThemeKind::Light);
    bool choosable_;
    std::optional<std::size_t> pointedAt_;
};

/// A card around some widgets, one above the other.
QWidget* cardAround(std::initializer_list<QWidget*> contents);
/// Cards one above the other, which scroll when they do not fit.
QWidget* scrollingCards(std::initializer_list<QWidget*> cards);

} // namespace warpscope
