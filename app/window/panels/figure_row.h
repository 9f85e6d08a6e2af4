#pragma once

#include "views/theme/theme.h"

#include <QWidget>

namespace warpscope {

/// A line of the counters panel. Its size never follows its figures, so that playback costs no
/// layout, and its digits keep their places as they change.
class FigureRow : public QWidget {
    Q_OBJECT

public:
    enum class Form {
        Headline, ///< A large value over its label.
        Columns,  ///< So far and for the whole run, with a second line for a remark on each.
        Bar,
    };

    struct Contents {
        QString label;
        QString value;
        QString total;      ///< Columns
        QString idealValue; ///< Columns
        QString idealTotal; ///< Columns
        QString change;     ///< Columns: of the total, after a toggle.
        QColor colour;      ///< Of a headline, a bar or a total that is above its ideal.
        double share = 0;   ///< Bar

        bool operator==(const Contents&) const = default;
    };

    static constexpr int kColumnWidth = 80;

    FigureRow(Form form, const QString& key, const QString& tooltip);

    void present(const Contents& contents, const Theme& theme);
    const Contents& contents() const { return contents_; }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Form form_;
    Contents contents_;
    const Theme* theme_ = &Theme::of(ThemeKind::Light);
};

} // namespace warpscope
