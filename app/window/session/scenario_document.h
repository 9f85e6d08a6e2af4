#pragma once

#include "model/scenario/scenario.h"

#include <QTextDocument>

namespace warpscope {

/// The text with its undo history, and the file that it belongs to.
class ScenarioDocument : public QTextDocument {
    Q_OBJECT

public:
    explicit ScenarioDocument(QObject* parent = nullptr);

    /// Starts a new history. Overrides are written into the text, where controls can change them.
    /// The path is empty for text that must not be saved back to where it came from.
    void load(Scenario scenario, const QString& path);
    /// Writes atomically, and belongs to that file from then on. Throws WriteError.
    void saveTo(const QString& path);

    std::string text() const;
    Scenario scenario() const;
    const QString& path() const { return path_; }
    QString name() const;

    /// One step of undo, or part of the last one. Only what differs is touched.
    void replaceText(const std::string& text, bool joinsLastStep = false);
    /// Whether closing it would lose more than the toggles and sliders of a built-in example.
    bool worthKeeping() const;
    /// For text that exists nowhere else, such as what a crash left behind.
    void markUnsaved();

signals:
    /// Once per edit, undo or redo. A load is no edit.
    void edited();
    /// Just before edited(), as when a kernel is pasted.
    void mostlyReplaced();
    void loaded();
    void saved();

private:
    void noteChange();

    Scenario origin_; ///< Its text is the one that was loaded or last saved.
    std::string lastText_;
    QString path_;
    bool loading_ = false;
    bool windowsLineEnds_ = false;
};

} // namespace warpscope
