#include "views/export/live_page.h"

#include "app/platform/input_bytes.h"
#include "app/platform/output_file.h"
#include "app/platform/programs.h"
#include "model/base/wording.h"
#include "model/whatif/assumption_trials.h"
#include "views/export/export_options.h"
#include "views/export/run_notes.h"
#include "views/theme/qt_text.h"

#include <fmt/format.h>

namespace warpscope {
namespace {

constexpr std::string_view kScenarioPlace = "<!-- scenario -->";

std::filesystem::path findOfflinePage() {
    std::vector<std::filesystem::path> folders;
    if (const QString named = qEnvironmentVariable("WARPSCOPE_WEB"); !named.isEmpty()) {
        folders = {stdPath(named)};
    } else if (const auto helper = findOwnProgram("warpscope-nvrtc")) {
        // Installed, in a portable folder, and in the build.
        for (const char* place : {"../../share/warpscope/web", "web", "../../packages/web"})
            folders.push_back(helper->parent_path() / place);
    }
    for (const std::filesystem::path& folder : folders) {
        if (std::error_code ignored; std::filesystem::exists(folder / "offline.html", ignored))
            return folder / "offline.html";
    }
    throw ExportError("a live page holds the browser version, which was not found. Build it with "
                      "`scripts/package web`, or set WARPSCOPE_WEB to a folder that has its "
                      "offline.html");
}

} // namespace

Run writeLivePage(Scenario scenario, const std::string& view, const std::filesystem::path& path,
                  const Control& control) {
    std::string page = storedBytesOf(findOfflinePage());
    const std::size_t place = page.find(kScenarioPlace);
    if (place == std::string::npos)
        throw ExportError("offline.html is not the one that `scripts/package web` makes");
    scenario.toolkit = nullptr;
    Run run = simulateAndWeigh(scenario, {.control = control});
    if (run.failed())
        return run;
    EmbeddedScenario embedded = scenarioToEmbed(run);
    if (const std::vector<std::string> missing = embedded.files.leftOut(); !missing.empty())
        throw ExportError(
            fmt::format("{} is too large to travel in a page, which carries {} of files",
                        missing.front(), formatBytes(kMaxCarriedBytes)));
    embedded.view = view;
    writeOutputFile(path,
                    page.replace(place, kScenarioPlace.size(), htmlScenarioElement(embedded)));
    return run;
}

} // namespace warpscope
