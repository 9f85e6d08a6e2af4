#include "app/platform/disk_files.h"

#include "app/platform/decoding.h"
#include "app/platform/header_folders.h"
#include "app/platform/input_bytes.h"
#include "app/platform/real_path.h"
#include "app/platform/temporary_file.h"
#include "app/platform/tracez_text.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <set>
#include <sstream>

namespace warpscope {
namespace {

namespace fs = std::filesystem;

/// It is shared by the whole process, so that no way of writing can forget to ask it.
struct FilesInUse {
    std::mutex mutex;
    std::multiset<fs::path> paths;
};

FilesInUse& filesInUse() {
    static auto* files = new FilesInUse; // It must outlive every static scenario.
    return *files;
}

class DiskContent final : public FileContent {
public:
    explicit DiskContent(fs::path path) : path_(std::move(path)) {
        const std::scoped_lock lock(filesInUse().mutex);
        filesInUse().paths.insert(path_);
    }
    ~DiskContent() override {
        const std::scoped_lock lock(filesInUse().mutex);
        filesInUse().paths.erase(filesInUse().paths.find(path_));
    }
    DiskContent(const DiskContent&) = delete;
    DiskContent& operator=(const DiskContent&) = delete;

    std::unique_ptr<TextStream> text(const std::string& name) const override {
        InputBytes bytes = InputBytes::ofFile(path_, name);
        if (isTracez(bytes.storedHead()))
            return tracezText(std::make_unique<std::ifstream>(path_, std::ios::binary), name);
        return decodedStream(std::move(bytes));
    }
    std::string stored() const override { return storedBytesOf(path_); }

private:
    fs::path path_;
};

class HeldContent final : public FileContent {
public:
    explicit HeldContent(std::string bytes) : bytes_(std::move(bytes)) {}

    std::unique_ptr<TextStream> text(const std::string& name) const override {
        if (isTracez(std::string_view(bytes_).substr(0, kMaxTracezHeaderBytes)))
            return tracezText(std::make_unique<std::istringstream>(bytes_), name);
        return decodedStream(InputBytes::ofMemory(bytes_, name));
    }
    std::string stored() const override { return bytes_; }

private:
    std::string bytes_;
};

bool liesUnder(const fs::path& real, const std::vector<fs::path>& folders) {
    return std::ranges::any_of(folders, [&](const fs::path& named) {
        std::error_code error;
        const fs::path folder = realPath(named, error);
        return !error &&
               std::mismatch(folder.begin(), folder.end(), real.begin(), real.end()).first ==
                   folder.end();
    });
}

/// The names of the files that have something in them, one a line and in order.
InputFile listingOf(const fs::path& folder) {
    std::set<std::string> names;
    std::error_code error;
    for (fs::directory_iterator each(folder, error); each != fs::directory_iterator();
         each.increment(error)) {
        if (each->is_regular_file(error) && each->file_size(error) > 0)
            names.insert(utf8Of(each->path().filename()));
    }
    std::string text;
    for (const std::string& name : names)
        text.append(name).append("\n");
    return fileOfBytes(folder, std::move(text));
}

/// What the name leads to from one folder.
FileLookup lookUpFrom(const fs::path& base, const FileQuery& query) {
    using Outcome = FileLookup::Outcome;
    const fs::path path = base / pathFromUtf8(query.name);
    std::error_code error;
    const fs::path real = realPath(path, error);
    if (error)
        return {};
    if (fs::is_directory(real, error) && liesUnder(real, query.folders))
        return {Outcome::NotRegular, listingOf(real)};
    if (!fs::is_regular_file(real, error))
        return {Outcome::NotRegular};
    if (query.search != FileQuery::Search::Anywhere && !liesUnder(real, query.folders))
        return {Outcome::Outside, {}, real.parent_path()};
    InputFile file = fileOnDisk(real);
    file.name = query.name;
    return {Outcome::Found, std::move(file)};
}

/// The first file that exists wins, as it would for a compiler, even if it may not be read.
FileLookup lookUpInOrder(const FileQuery& query) {
    std::vector<fs::path> bases;
    if (!query.from.empty())
        bases.push_back(query.from.parent_path());
    if (query.search != FileQuery::Search::Beside)
        bases.insert(bases.end(), query.folders.begin(), query.folders.end());
    if (query.search == FileQuery::Search::Anywhere || pathFromUtf8(query.name).is_absolute())
        bases.emplace_back();
    FileLookup best;
    for (const fs::path& base : bases) {
        FileLookup lookup = lookUpFrom(base, query);
        if (lookup.found() || lookup.outcome == FileLookup::Outcome::Outside)
            return lookup;
        if (lookup.outcome == FileLookup::Outcome::NotRegular)
            best = std::move(lookup);
    }
    return best;
}

FileLookup lookUpAmongUsualFolders(const FileQuery& query) {
    for (const fs::path& folder : usualHeaderFolders(query.folders.front())) {
        FileLookup lookup = lookUpFrom(folder, query);
        if (!lookup.found() && lookup.outcome != FileLookup::Outcome::Outside)
            continue;
        // Allowing this folder also makes the name lead to the header, unless it is a link.
        std::error_code ignored;
        if (lookup.found() || (!liesUnder(realPath(folder, ignored), query.folders) &&
                               liesUnder(lookup.folder, {folder})))
            lookup.folder = folder;
        return lookup;
    }
    return {};
}

class DiskFiles final : public Files {
public:
    explicit DiskFiles(const InputFile& input) : kept_{{input.path, input.content}} {}

    FileLookup find(const FileQuery& query) const override {
        FileLookup lookup = lookUpInOrder(query);
        if (lookup.outcome == FileLookup::Outcome::Missing &&
            query.search == FileQuery::Search::Header && !query.folders.empty())
            lookup = lookUpAmongUsualFolders(query);
        if (lookup.found()) {
            const std::scoped_lock lock(mutex_);
            kept_.emplace(lookup.file.path, lookup.file.content);
        }
        return lookup;
    }

    std::unique_ptr<TemporaryFile> temporaryFile(const std::string& name) const override {
        return makeTemporaryFile(name);
    }

private:
    mutable std::mutex mutex_;
    mutable std::map<fs::path, std::shared_ptr<const FileContent>> kept_;
};

} // namespace

InputFile fileOnDisk(const fs::path& path) {
    std::error_code error;
    fs::path real = realPath(path, error);
    if (error) // A pipe has no real path.
        real = path;
    const std::uintmax_t size = fs::file_size(real, error);
    return {real, decodeText(utf8Of(path)), error ? 0 : size, std::make_shared<DiskContent>(real)};
}

InputFile fileOfBytes(const fs::path& path, std::string bytes) {
    return {path, utf8Of(path), bytes.size(), std::make_shared<HeldContent>(std::move(bytes))};
}

bool isInUse(const fs::path& path) {
    std::error_code ignored;
    if (!fs::is_regular_file(path, ignored))
        return false;
    const std::scoped_lock lock(filesInUse().mutex);
    return std::ranges::any_of(filesInUse().paths, [&](const fs::path& used) {
        return fs::equivalent(path, used, ignored);
    });
}

std::shared_ptr<const Files> diskFiles(const InputFile& input) {
    return std::make_shared<DiskFiles>(input);
}

} // namespace warpscope
