#include "app/platform/missing_tools.h"

#include <fmt/format.h>

#include <array>

namespace warpscope {
namespace {

/// Every wheel is named each time, since the tools must be of one release.
constexpr std::string_view kToolkitWheels =
    "nvidia-cuda-nvrtc nvidia-cuda-nvcc nvidia-cuda-cccl nvidia-cuda-nvdisasm";

} // namespace

std::string howToGetTool(Toolkit::Tool tool, const std::string& named, OperatingSystem system) {
    using enum OperatingSystem;
    constexpr std::array kNames{"NVRTC, the CUDA Toolkit's compiler,", "nvcc",
                                "ptxas, the CUDA Toolkit's assembler,",
                                "nvdisasm, the CUDA Toolkit's disassembler,"};
    const char* name = kNames[static_cast<std::size_t>(tool)];
    if (system == Browser || system == MacOs)
        return fmt::format("{} {}. The desktop program for Linux and Windows can use it. PTX and "
                           "listings of machine code open here too",
                           name,
                           system == Browser ? "cannot run in a browser" : "is not made for macOS");
    if (system == Windows && tool == Toolkit::Tool::Nvcc)
        return "On Windows, nvcc is used only to measure";
    if (!named.empty())
        return fmt::format("{} was not found, and WARPSCOPE_CUDA limits the search to '{}'. Unset "
                           "that variable, or set it to a toolkit's folder",
                           name, named);
    return fmt::format("{} was not found. It needs no GPU. Install the toolkit from "
                       "developer.nvidia.com/cuda-downloads, or run `{} {}`. Then start warpscope "
                       "again",
                       name,
                       system == Windows ? "py -m pip install --upgrade"
                                         : "python3 -m pip install --upgrade --target "
                                           "~/.local/share/warpscope/cuda",
                       kToolkitWheels);
}

std::string ffmpegInstallCommand(OperatingSystem system) {
    return system == OperatingSystem::Windows ? "winget install ffmpeg"
           : system == OperatingSystem::MacOs ? "brew install ffmpeg"
                                              : "sudo apt install ffmpeg";
}

} // namespace warpscope
