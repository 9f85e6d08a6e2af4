#include "app/platform/trace_file.h"

#include "app/platform/output_file.h"
#include "model/simulation/trace_export.h"

namespace warpscope {

Run exportTrace(const Scenario& scenario, const std::filesystem::path& path,
                const Control& control) {
    OutputFile file(path);
    const auto write = [&](std::string_view text) { file.write(text); };
    Run run = writeNativeTrace(scenario, write, control);
    if (!run.failed())
        file.commit();
    return run;
}

} // namespace warpscope
