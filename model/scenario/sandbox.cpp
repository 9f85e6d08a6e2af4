#include "model/scenario/sandbox.h"

#include "model/base/text_decoding.h"
#include "model/base/wording.h"
#include "model/tokens/words.h"

#include <fmt/format.h>

#include <fstream>

namespace warpscope::source {

Sandbox::Sandbox(const Scenario& scenario) {
    std::vector<std::filesystem::path> named = scenario.overrides.includeFolders;
    named.insert(named.begin(), scenario.folder);
    for (const std::filesystem::path& folder : named) {
        std::error_code error;
        std::filesystem::path resolved = std::filesystem::canonical(folder, error);
        if (!folder.empty() && !error)
            folders.push_back(std::move(resolved));
    }
}

bool Sandbox::contains(const std::filesystem::path& path) const {
    return std::ranges::any_of(folders, [&](const std::filesystem::path& folder) {
        return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first ==
               folder.end();
    });
}

Sandbox::Lookup Sandbox::find(const std::string& name, const std::filesystem::path& beside) const {
    const std::filesystem::path relative(std::u8string(name.begin(), name.end()));
    std::vector<std::filesystem::path> bases = folders;
    if (!beside.empty())
        bases.insert(bases.begin(), beside);
    Lookup lookup{std::nullopt, bases.empty() && relative.is_absolute()};
    for (const std::filesystem::path& base : bases) {
        std::error_code error;
        const std::filesystem::path path = std::filesystem::canonical(base / relative, error);
        if (!error && contains(path) && std::filesystem::is_regular_file(path, error))
            return {path, false};
        // The answer for a place outside is the same whether or not something lies there.
        if (!path.empty() || !contains(std::filesystem::weakly_canonical(base / relative, error)))
            lookup.refused = true;
    }
    return lookup;
}

std::string Sandbox::read(const std::filesystem::path& path, std::uint64_t maxBytes,
                          const SourceRange& range) {
    const std::string name = inQuotes(path.filename().string());
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(path, error);
    if (!error && size > maxBytes)
        throw InputError(
            fmt::format("{} is larger than the limit of {}.", name, formatBytes(maxBytes)), range,
            InputError::Kind::Limit);
    std::ifstream stream(path, std::ios::binary);
    std::string bytes(error ? 0 : size, '\0');
    if (error || !stream.read(bytes.data(), static_cast<std::streamsize>(bytes.size())))
        throw InputError(fmt::format("{} cannot be read.", name), range);
    return decodeText(bytes);
}

} // namespace warpscope::source
