#pragma once

#include "app/window/export/export_subject.h"

#include <QWidget>

class QCheckBox;
class QComboBox;
class QFormLayout;
class QSpinBox;

namespace warpscope {

enum class ExportKind { Diagram, Animation, WebPage, Worksheet, Data };

/// What the form asks for.
struct ExportChoice {
    ExportKind kind = ExportKind::Diagram;
    std::size_t item = 0; ///< Among the subject's pictures, or its data.
    RequestRange range;
    ExportOptions options;
};

/// The export dialog's options. It shows only those that apply to the kind and format.
class ExportForm : public QWidget {
    Q_OBJECT

public:
    /// The subject must outlive it.
    explicit ExportForm(const ExportSubject& subject);

    bool offers(ExportKind kind) const;
    void setKind(ExportKind kind);
    ExportChoice choice() const;

signals:
    void changed();

private:
    QComboBox* addChoice(const QString& name, const QList<QPair<QString, QVariant>>& items = {});
    QSpinBox* numberBox(const QString& name, int least, int most, int value);
    QWidget* addPair(const QString& name, QSpinBox* first, const QString& word, QSpinBox* second);
    QCheckBox* addSwitch(const QString& label, const QString& name, const QString& help, bool on);
    void addStepRows();
    void addSizeRows();
    void addSwitches();
    void listItems();
    void listFormats();
    void refresh();
    bool suits(const PictureExport& picture, ExportKind kind) const;
    ExportOptions options(const RequestRange& range) const;

    const ExportSubject& subject_;
    ExportKind kind_ = ExportKind::Diagram;
    std::size_t picture_;
    QFormLayout* rows_;
    QComboBox* item_;
    QComboBox* format_;
    QSpinBox* firstStep_ = nullptr;
    QSpinBox* lastStep_ = nullptr;
    QWidget* steps_ = nullptr;
    QComboBox* speed_ = nullptr;
    QComboBox* preset_ = nullptr;
    QSpinBox* width_ = nullptr;
    QSpinBox* height_ = nullptr;
    QWidget* pixels_ = nullptr;
    QComboBox* scale_ = nullptr;
    QComboBox* theme_ = nullptr;
    QComboBox* style_ = nullptr;
    QCheckBox* transparent_ = nullptr;
    QCheckBox* everyStage_ = nullptr;
    QCheckBox* caption_ = nullptr;
    QCheckBox* legend_ = nullptr;
    QCheckBox* sourceLine_ = nullptr;
    QCheckBox* counters_ = nullptr;
    QCheckBox* scenario_ = nullptr;
};

} // namespace warpscope
