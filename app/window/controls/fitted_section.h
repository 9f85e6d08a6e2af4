#pragma once

#include <QWidget>

#include <functional>

namespace warpscope {

/// As tall as its contents, up to a limit, and then it scrolls. It is there only while its contents
/// are.
class FittedSection : public QWidget {
public:
    /// The limit is asked for again whenever the parent or the contents change their size.
    FittedSection(QWidget* contents, std::function<int()> tallest, Qt::Edge ruled, QWidget* parent);

    void fit();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QWidget* contents_;
    std::function<int()> tallest_;
};

} // namespace warpscope
