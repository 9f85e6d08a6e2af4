#include "model/gpu/gpu.h"

#include "model/base/ascii.h"
#include "model/base/diagnostic.h"
#include "model/base/file_handle.h"
#include "model/base/text_decoding.h"
#include "model/base/wording.h"
#include "model/gpu/embedded_gpus.h"
#include "model/gpu/gpu_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <mutex>

namespace warpscope {
namespace {

/// Parsed on first use, since most runs need only one.
std::shared_ptr<const Gpu> builtInGpu(std::size_t index) {
    struct Slot {
        std::once_flag parsed;
        std::shared_ptr<const Gpu> gpu;
    };
    static std::vector<Slot> slots(embeddedGpus().size());
    Slot& slot = slots[index];
    std::call_once(slot.parsed, [&] {
        const EmbeddedGpu& file = embeddedGpus()[index];
        slot.gpu = std::make_shared<const Gpu>(parseGpu(file.json, std::string(file.arch)));
    });
    return slot.gpu;
}

bool answersTo(const Gpu& gpu, const std::string& wanted) {
    const auto matches = [&](const std::string& name) { return spellingKey(name) == wanted; };
    return matches(gpu.name) || std::ranges::any_of(gpu.aliases, matches);
}

std::shared_ptr<const Gpu> loadGpuFile(const std::string& name) {
    const std::filesystem::path path = pathFromUtf8(name);
    std::error_code ignored;
    std::ifstream file;
    if (std::filesystem::is_regular_file(path, ignored))
        file.open(path, std::ios::binary);
    if (!file.is_open())
        throw InputError(fmt::format("cannot read the GPU file '{}'", clipped(name, 200)));
    if (std::filesystem::file_size(path, ignored) > kMaxGpuFileBytes)
        throw InputError(fmt::format("the GPU file '{}' is larger than {}", name,
                                     formatBytes(kMaxGpuFileBytes)));
    const std::string text(std::istreambuf_iterator<char>(file), {});
    return std::make_shared<const Gpu>(parseGpu(decodeText(text), name));
}

} // namespace

const std::vector<std::shared_ptr<const Gpu>>& builtInGpus() {
    static const auto all = [] {
        std::vector<std::shared_ptr<const Gpu>> gpus;
        for (std::size_t index = 0; index < embeddedGpus().size(); ++index)
            gpus.push_back(builtInGpu(index));
        return gpus;
    }();
    return all;
}

std::shared_ptr<const Gpu> findGpu(std::string_view name) {
    if (name.ends_with(".json") || name.ends_with(".JSON") ||
        name.find_first_of("/\\") != std::string_view::npos)
        return loadGpuFile(std::string(name));

    // So that "SM_90", "sm90" and "RTX 4090" are all found.
    const std::string wanted = spellingKey(name);
    std::vector<std::string_view> archs;
    for (const EmbeddedGpu& file : embeddedGpus()) {
        const std::string arch = spellingKey(file.arch);
        if (arch == wanted || arch == "sm" + wanted)
            return builtInGpu(archs.size());
        archs.push_back(file.arch);
    }
    for (const auto& gpu : builtInGpus()) {
        if (answersTo(*gpu, wanted))
            return gpu;
    }
    throw InputError(fmt::format("unknown GPU '{}'; choose {}, a family (kepler), a board (h100) "
                                 "or a .json file",
                                 clipped(name, 40), fmt::join(archs, ", ")));
}

} // namespace warpscope
