#pragma once

#include "app/tasks/run_picture.h"

namespace warpscope {

class Workspace;

/// A table that the export dialog offers beside the pictures.
struct DataExport {
    QString label;     ///< "Counters as CSV"
    QString extension; ///< "csv"
    /// Makes the file's text. With `traceOf`, it only describes the file for the preview.
    std::function<std::string()> text;
    std::optional<Scenario> traceOf; ///< A trace is too large to hold in memory.
};

/// One picture that the export dialog offers.
struct PictureExport {
    QString label; ///< "Journey"
    /// A picture without steps ignores the range.
    std::function<std::unique_ptr<Drawing>(RequestRange)> draw;
    /// The same for a task, if it has steps. Only then can it move, or be a worksheet.
    std::optional<RunPicture> stepped;
};

PictureExport exportOf(const QString& label, const RunPicture& picture, bool hasSteps);

/// What the export dialog is opened on.
struct ExportSubject {
    QString fileStem; ///< "transpose"
    std::vector<PictureExport> pictures;
    std::size_t firstPicture = 0;
    std::vector<DataExport> data;
    RequestRange recorded;     ///< The steps that can be chosen.
    RequestIndex position = 0; ///< The one in view.
    bool dark = false;
};

/// The six views of the window's run, its counters and its trace. It is empty without a run.
ExportSubject subjectOf(const Workspace& workspace);
/// Copies it to the clipboard, with the dialog's default options.
void copyPictureInFront(const ExportSubject& subject);

} // namespace warpscope
