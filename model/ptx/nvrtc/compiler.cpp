#include "model/ptx/nvrtc/compiler.h"

#include "model/base/characters.h"
#include "model/base/child_process.h"
#include "model/base/diagnostic.h"
#include "model/base/paths.h"
#include "model/base/wording.h"
#include "model/ptx/nvrtc/fields.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <random>
#include <sstream>

namespace warpscope::ptx {
namespace {

constexpr std::uint64_t kMaxCacheBytes = 64 << 20;
constexpr std::size_t kMaxCacheEntries = 500;

/// Replies on disk, each beside its whole request, so that a hash collision is only a miss.
class ReplyCache {
public:
    explicit ReplyCache(std::string request) : key(std::move(request)) {
        if (const std::filesystem::path folder = cacheFolder(); !folder.empty())
            file = folder / "ptx-1" / fmt::format("{:016x}", std::hash<std::string>()(key));
    }

    std::vector<std::string> find() const {
        std::ostringstream text;
        text << std::ifstream(file, std::ios::binary).rdbuf();
        const std::vector<std::string> entry = splitFields(text.str());
        return entry.size() == 2 && entry[0] == key ? splitFields(entry[1])
                                                    : std::vector<std::string>();
    }

    void keep(const std::string& reply) const {
        try {
            if (file.empty())
                return;
            std::filesystem::create_directories(file.parent_path());
            // Another process may be reading the entry, so it appears all at once.
            const std::filesystem::path draft =
                file.parent_path() / fmt::format("{:08x}", std::random_device()());
            std::ofstream(draft, std::ios::binary) << joinFields({key, reply});
            std::filesystem::rename(draft, file);
            dropOldest();
        } catch (const std::runtime_error&) {
            return; // A cache that cannot be written only costs time.
        }
    }

private:
    void dropOldest() const {
        std::vector<std::pair<std::filesystem::file_time_type, std::filesystem::path>> entries;
        for (const auto& entry : std::filesystem::directory_iterator(file.parent_path()))
            entries.emplace_back(entry.last_write_time(), entry.path());
        std::ranges::sort(entries, std::greater());
        std::uint64_t bytes = 0;
        for (std::size_t i = 0; i < entries.size(); ++i) {
            bytes += std::filesystem::file_size(entries[i].second);
            if (i >= kMaxCacheEntries || bytes > kMaxCacheBytes)
                std::filesystem::remove(entries[i].second);
        }
    }

    std::string key;
    std::filesystem::path file;
};

std::string helperInput(const Toolkit& toolkit, const CompileRequest& request) {
    std::vector<std::string> libraries;
    for (const std::filesystem::path& library : toolkit.libraries)
        libraries.push_back(utf8Of(std::filesystem::absolute(library)));
    // Functions without __device__ count as device code: the host's are gone by now, and constexpr
    // helpers often lack it.
    std::vector<std::string> options{"-lineinfo", "-w", "-default-device",
                                     "-std=c++" + std::to_string(request.standard),
                                     "--ptxas-options=-v"};
    for (const std::filesystem::path& folder : toolkit.includeFolders)
        options.push_back("-I" + utf8Of(std::filesystem::absolute(folder)));
    return joinFields({joinFields(libraries),
                       std::to_string(request.computeCapability) + request.targetSuffix,
                       request.source, joinFields(options), joinFields(request.kernels)});
}

/// Changes when the toolkit is upgraded in place.
std::string stampOf(const std::filesystem::path& library) {
    std::error_code ignored;
    return fmt::format(
        "{} {}", std::filesystem::file_size(library, ignored),
        static_cast<std::int64_t>(
            std::filesystem::last_write_time(library, ignored).time_since_epoch().count()));
}

std::string runHelper(const std::string& input, const Control& control) {
    const auto helper = findHelperProgram("warpscope-nvrtc");
    if (!helper)
        throw InputError("the program warpscope-nvrtc, which runs the compiler, is missing from "
                         "this installation");
    ChildResult result = runChild({*helper, {}, input, kMaxCompileTime, kMaxCompileBytes}, control);
    if (result.succeeded())
        return std::move(result.output);
    using enum ChildResult::End;
    if (result.end == Exited || result.end == NotStarted)
        throw InputError("NVRTC could not be run: " + clipped(printable(result.errors), 300));
    const std::string cause =
        result.end == TimedOut  ? fmt::format("took more than {} seconds", kMaxCompileTime.count())
        : result.end == Crashed ? fmt::format("crashed, or needed more than {} of memory",
                                              formatBytes(kMaxCompileBytes))
                                : "produced too much output";
    throw InputError("NVRTC " + cause + " on this code", {}, InputError::Kind::Limit);
}

} // namespace

CompileResult compileWithNvrtc(const Toolkit& toolkit, const CompileRequest& request,
                               const Control& control) {
    const std::string input = helperInput(toolkit, request);
    const ReplyCache cache(input + stampOf(toolkit.libraries.back()));
    const std::size_t fields = kReplyFieldCount + request.kernels.size();
    std::vector<std::string> reply = cache.find();
    if (reply.size() != fields) {
        const std::string output = runHelper(input, control);
        reply = splitFields(output);
        if (reply.size() != fields)
            throw InputError("warpscope-nvrtc gave an answer that makes no sense");
        // A failure without a place in the code may be the machine's, and pass.
        if (reply[kReplyStatus] == "0" || reply[kReplyLog].find("): error") != std::string::npos)
            cache.keep(output);
    }
    return {reply[kReplyStatus] == "0",
            std::atoi(reply[kReplyTarget].c_str()),
            std::move(reply[kReplyLog]),
            std::move(reply[kReplyPtx]),
            {reply.begin() + kReplyFieldCount, reply.end()}};
}

} // namespace warpscope::ptx
