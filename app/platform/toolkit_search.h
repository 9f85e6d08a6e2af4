#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace warpscope {

/// Where NVIDIA's tools lie. A path is empty for a program that was not found.
struct ToolkitPaths {
    /// In the order to load them: NVRTC's own helpers, then NVRTC.
    std::vector<std::filesystem::path> nvrtcLibraries;
    std::vector<std::filesystem::path> includeFolders;
    std::filesystem::path nvcc;
    std::filesystem::path assembler;
    std::filesystem::path disassembler;
    std::string named; ///< What WARPSCOPE_CUDA says.
};

/// The folders that may hold a toolkit, the likeliest first. WARPSCOPE_CUDA replaces them all.
std::vector<std::filesystem::path> toolkitRoots();

/// A root is a toolkit, a conda environment, or a Python installation or folder with NVIDIA's
/// wheels. The first NVRTC decides the toolkit. Many lack nvdisasm, so any root may supply that.
ToolkitPaths toolkitAmong(const std::vector<std::filesystem::path>& roots);

/// The toolkit among toolkitRoots(), with nvdisasm from the PATH if they have none.
/// WARPSCOPE_CUDA=none hides every tool.
ToolkitPaths searchForToolkit();

} // namespace warpscope
