#include "model/scenario/carried_files.h"

#include "model/base/atomic_file.h"
#include "model/base/wording.h"
#include "model/scenario/directive_edits.h"
#include "model/scenario/sandbox.h"

#include <algorithm>
#include <array>
#include <fstream>
#include <sstream>

namespace warpscope {
namespace {

bool staysInItsFolder(const std::string& name) {
    const std::filesystem::path path = pathFromUtf8(name).lexically_normal();
    return path.has_filename() && !path.has_root_path() && *path.begin() != ".." &&
           name.find_first_of(std::string_view("\\:\0", 3)) == std::string::npos;
}

std::optional<std::string> smallFileContent(const std::filesystem::path& path, std::uint64_t most) {
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(path, error);
    if (error || size > most)
        return std::nullopt;
    std::string bytes(size, '\0');
    std::ifstream file(path, std::ios::binary);
    if (!file.read(bytes.data(), static_cast<std::streamsize>(size)))
        return std::nullopt;
    return bytes;
}

/// What stands between the first quotes or angle brackets after `word`.
std::string nameQuotedAfter(const std::string& line, std::string_view word) {
    const std::size_t start = line.find(word);
    const std::size_t open = line.find_first_of("\"<", start);
    if (open == std::string::npos)
        return {};
    return line.substr(open + 1, line.find_first_of("\">", open + 1) - open - 1);
}

/// An include in a branch that is never taken must not put just any file into a published picture.
bool isNamedLikeCode(const std::string& name) {
    constexpr std::array kEndings{".h", ".hh", ".hpp", ".cuh", ".cu", ".inc", ".inl"};
    return std::any_of(kEndings.begin(), kEndings.end(),
                       [&](const char* ending) { return name.ends_with(ending); });
}

class FileGatherer {
public:
    explicit FileGatherer(const Scenario& scenario) : sandbox_(scenario) {}

    /// `folder` is where the text lies among the carried files.
    void addNamedIn(const std::string& text, const std::filesystem::path& folder,
                    const std::filesystem::path& realFolder) {
        std::istringstream lines(text);
        for (std::string line; std::getline(lines >> std::ws, line) && !needed.leftOut;) {
            if (line.starts_with("//@")) {
                const std::string name = nameQuotedAfter(line, "file");
                if (realFolder.empty() && line.find("buffer") != std::string::npos && !name.empty())
                    addRequired(name);
            } else if (line.starts_with('#')) {
                addHeader(nameQuotedAfter(line, "include"), folder, realFolder);
            }
        }
    }

    void addRequired(const std::string& name) {
        const auto path = sandbox_.find(name).path;
        if (!path)
            needed.leftOut = name;
        else
            add(pathFromUtf8(name), *path);
    }

    NeededFiles needed;

private:
    /// One that cannot be found is the toolkit's, or was skipped.
    void addHeader(const std::string& name, const std::filesystem::path& folder,
                   const std::filesystem::path& realFolder) {
        const auto path =
            isNamedLikeCode(name) ? sandbox_.find(name, realFolder).path : std::nullopt;
        if (!path)
            return;
        const std::filesystem::path place = folder / pathFromUtf8(name);
        if (const std::string* content = add(place, *path))
            addNamedIn(*content, place.parent_path(), path->parent_path());
    }

    /// Returns the content of a file that is new.
    const std::string* add(const std::filesystem::path& place, const std::filesystem::path& path) {
        const std::u8string generic = place.lexically_normal().generic_u8string();
        const std::string name(generic.begin(), generic.end());
        if (needed.files.contains(name))
            return nullptr;
        auto content = smallFileContent(path, bytesLeft_);
        if (!content || !staysInItsFolder(name) || needed.files.size() == kMaxCarriedFiles) {
            needed.leftOut = name;
            return nullptr;
        }
        bytesLeft_ -= content->size();
        return &(needed.files[name] = std::move(*content));
    }

    source::Sandbox sandbox_;
    std::uint64_t bytesLeft_ = kMaxCarriedBytes;
};

/// A private folder that goes with all that is in it.
class UnpackedFolder {
public:
    UnpackedFolder() {
        std::error_code error;
        path = std::filesystem::temp_directory_path(error) / randomFileName();
        if (error || !std::filesystem::create_directory(path, error))
            throw WriteError("a temporary folder", error.message());
        std::filesystem::permissions(path, std::filesystem::perms::owner_all, error);
    }

    ~UnpackedFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(path, ignored);
    }

    UnpackedFolder(const UnpackedFolder&) = delete;
    UnpackedFolder& operator=(const UnpackedFolder&) = delete;

    std::filesystem::path path;
};

} // namespace

NeededFiles filesNeededBy(const Scenario& scenario) {
    FileGatherer gatherer(scenario);
    gatherer.addNamedIn(scenario.text, {}, {});
    if (const auto trace = directiveValue(scenario.text, "trace")) {
        // A kernel list is only the index of other files.
        if (utf8Of(pathFromUtf8(*trace).filename()).starts_with("kernelslist"))
            return {{}, trace};
        gatherer.addRequired(*trace);
    }
    if (const auto gpu = directiveValue(scenario.text, "arch"); gpu && gpu->ends_with(".json"))
        gatherer.addRequired(*gpu);
    if (gatherer.needed.leftOut)
        gatherer.needed.files.clear();
    return gatherer.needed;
}

void provideFiles(Scenario& scenario, const CarriedFiles& files) {
    if (files.size() > kMaxCarriedFiles)
        throw InputError("this export carries more than the limit of " +
                         counted(kMaxCarriedFiles, "file"));
    bool allThere = true;
    for (const auto& [name, content] : files) {
        if (!staysInItsFolder(name))
            throw InputError("this export carries a file named '" + clipped(name, 80) +
                             "', which would lie outside its folder");
        allThere = allThere && smallFileContent(scenario.folder / pathFromUtf8(name),
                                                content.size()) == content;
    }
    if (allThere)
        return;
    const auto folder = std::make_shared<UnpackedFolder>();
    for (const auto& [name, content] : files) {
        const std::filesystem::path path = folder->path / pathFromUtf8(name);
        std::error_code ignored;
        std::filesystem::create_directories(path.parent_path(), ignored);
        writeFileAtomically(path, content);
    }
    scenario.folder = folder->path;
    scenario.keepAlive = folder;
}

} // namespace warpscope
