#include "app/window/export/export_subject.h"

#include "app/window/session/workspace.h"
#include "model/base/paths.h"
#include "model/report/report_csv.h"
#include "model/report/report_json.h"
#include "views/export/exporter.h"
#include "views/theme/qt_text.h"

namespace warpscope {
namespace {

std::vector<DataExport> tablesOf(const std::shared_ptr<const Run>& run) {
    const auto describeTrace = [] {
        return std::string("A row for each request, with its 32 addresses.\n\n"
                           "The whole launch runs again without sampling, so a large one takes a "
                           "while.\nOpening the file replays it to the same counters.");
    };
    return {{"Counters per access (CSV)", "csv", [run] { return reportCsv(*run); }},
            {"Whole report (JSON)", "json", [run] { return reportJsonText(*run); }},
            {"Every request, as a trace (CSV)", "csv", describeTrace, run->scenario}};
}

} // namespace

PictureExport exportOf(const QString& label, const RunPicture& picture, bool hasSteps) {
    return {label, picture, hasSteps ? std::optional(picture) : std::nullopt};
}

ExportSubject subjectOf(const Workspace& workspace) {
    const std::shared_ptr<const Run> run = workspace.run();
    if (!run)
        return {};
    ExportSubject subject{.fileStem = qtPath(pathFromUtf8(run->scenario.name).stem()),
                          .data = tablesOf(run),
                          .position = workspace.position(),
                          .dark = workspace.theme().isDark()};
    const bool recorded = run->recording && run->recording->first() < run->recording->end();
    if (recorded)
        subject.recorded = {run->recording->first(), run->recording->end() - 1};
    for (const View view : kViews) {
        const bool inFront = view == workspace.view();
        if (inFront)
            subject.firstPicture = subject.pictures.size();
        const ViewOptions options = inFront ? workspace.viewOptions() : ViewOptions{};
        subject.pictures.push_back(
            exportOf(titleOf(view), {run, view, options}, recorded && showsRequest(view)));
    }
    return subject;
}

void copyPictureInFront(const ExportSubject& subject) {
    const auto drawing =
        subject.pictures.at(subject.firstPicture).draw({subject.position, subject.position});
    copyToClipboard(*drawing, {.theme = subject.dark ? ThemeKind::Dark : ThemeKind::Light});
}

} // namespace warpscope
