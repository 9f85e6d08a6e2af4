#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace warpscope::ptx {

struct Toolkit {
    /// In the order to load them: NVRTC's own helpers, then NVRTC.
    std::vector<std::filesystem::path> libraries;
    std::vector<std::filesystem::path> includeFolders;

    /// Whether a plain name such as "cuda/barrier" is a file in one of the include folders.
    bool hasHeader(const std::string& name) const;
    /// As CUDART_VERSION has it, from the name that NVRTC knows its helpers by.
    std::optional<int> version() const;
};

/// WARPSCOPE_CUDA names the only folder to look in, and "none" hides every toolkit. Without it the
/// search covers CUDA_PATH, CUDA_HOME, the conda environment, nvcc's folder and the usual places.
std::optional<Toolkit> findToolkit();
/// Why none was found, and how to get one.
std::string missingToolkitMessage();
/// Where warpscope keeps files that it can make again. Empty if there is no such place.
std::filesystem::path cacheFolder();

} // namespace warpscope::ptx
