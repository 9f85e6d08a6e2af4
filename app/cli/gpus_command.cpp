#include "app/cli/commands.h"
#include "app/cli/console.h"
#include "model/report/gpu_list.h"

namespace warpscope {

Command gpusCommand() {
    return {.name = "gpus",
            .summary = "List the built-in GPUs and the settings that each offers",
            .maxInputs = 0,
            .options = {jsonOption()},
            .run = [](const Invocation& invocation) {
                printResult(invocation.has("--json") ? gpuListJsonText()
                                                     : gpuListText(outputStyle()));
                return kExitDone;
            }};
}

} // namespace warpscope
