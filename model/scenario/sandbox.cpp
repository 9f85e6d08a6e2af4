#include "model/scenario/sandbox.h"

#include "model/base/wording.h"
#include "model/gpu/gpu_file.h"

#include <fmt/format.h>

namespace warpscope {

void FileLog::add(const FileRead& read) {
    const std::scoped_lock lock(mutex_);
    if (queries_.emplace(read.from, read.name).second)
        reads_.push_back(read);
}

void FileLog::addAll(const FileLog& other) {
    for (const FileRead& read : other.reads())
        add(read);
}

std::vector<FileRead> FileLog::reads() const {
    const std::scoped_lock lock(mutex_);
    return reads_;
}

FileLookup findFile(const Scenario& scenario, const std::string& name, FileQuery::Search search,
                    const std::filesystem::path& from) {
    if (!scenario.files)
        return {};
    FileQuery query{name, from, search, scenario.overrides.includeFolders};
    if (!scenario.folder.empty())
        query.folders.insert(query.folders.begin(), scenario.folder);
    // A flag's path starts from the current folder.
    if (search == FileQuery::Search::Anywhere && name == scenario.overrides.settings.arch)
        query.folders.clear();
    FileLookup lookup = scenario.files->find(query);
    if (lookup.found() && scenario.filesRead)
        scenario.filesRead->add({name, from, lookup.file});
    return lookup;
}

std::shared_ptr<const Gpu> findGpu(std::string_view name, const Scenario& scenario) {
    if (name.find_first_of("./\\") == std::string_view::npos)
        return findGpu(name);
    const FileLookup lookup = findFile(scenario, std::string(name), FileQuery::Search::Anywhere);
    if (lookup.found())
        return std::make_shared<const Gpu>(
            parseGpu(readText(lookup.file, kMaxGpuFileBytes), lookup.file.name));
    if (namesGpuFile(name))
        throw InputError(fmt::format("cannot read the GPU file '{}'", clipped(name, 200)));
    return findGpu(name);
}

Machine machineFor(const Scenario& scenario, const Settings& settings, Diagnostics& diagnostics) {
    return configure(settings, diagnostics,
                     settings.arch ? findGpu(*settings.arch, scenario) : nullptr);
}

} // namespace warpscope
