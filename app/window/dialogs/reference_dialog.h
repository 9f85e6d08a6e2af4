#pragma once

#include <QDialog>

class QLabel;
class QTreeWidget;
class QVBoxLayout;

namespace warpscope {

/// A window to keep open beside the main one: a title, a line under it and a body.
class ReferenceDialog : public QDialog {
    Q_OBJECT

protected:
    ReferenceDialog(const QString& name, QSize size, QWidget* parent);

    /// Takes plain text.
    void setHeading(const QString& title, const QString& subtitle);
    void addBody(QWidget* widget, int stretch = 0);
    /// Its last column takes the width that the others leave.
    QTreeWidget* addTable(const QStringList& columns);

private:
    QVBoxLayout* column_;
    QLabel* title_;
    QLabel* subtitle_;
};

} // namespace warpscope
