#include "model/scenario/carried_files.h"

#include "model/tokens/lexer.h"
#include "model/tokens/limits.h"
#include "model/tokens/token_patterns.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace warpscope {
namespace {

/// An include in a branch that is never taken must not put just any file into a published picture.
bool isNamedLikeCode(const std::string& name) {
    constexpr std::array kEndings{".h", ".hh", ".hpp", ".cuh", ".cu", ".inc", ".inl"};
    return std::any_of(kEndings.begin(), kEndings.end(),
                       [&](const char* ending) { return name.ends_with(ending); });
}

/// Of every #include "name", whether or not its branch is taken.
std::vector<std::string> quotedIncludesIn(const std::string& text) {
    const source::Tokens tokens = source::tokenize(text);
    std::vector<std::string> names;
    for (std::size_t at = 0; at + 2 < tokens.size(); ++at) {
        const source::Token& name = tokens[at + 2];
        if (tokens[at].is("#") && tokens[at + 1].is("include") &&
            name.kind == source::TokenKind::String)
            names.push_back(name.text.substr(1, name.text.size() - 2));
    }
    return names;
}

class FileGatherer {
public:
    explicit FileGatherer(const Scenario& scenario) : scenario_(scenario) {
        scenario_.filesRead.reset();
    }

    CarriedFiles gather(std::vector<FileRead> reads) {
        for (const FileRead& read : reads)
            noteLookup(read);
        // The smallest go first, so that one large data file does not crowd out the headers.
        std::ranges::stable_sort(reads, {},
                                 [](const FileRead& read) { return read.file.storedBytes; });
        for (const FileRead& read : reads)
            carry(read.file);

        addUntakenIncludes(scenario_.text, {});
        while (!unsearched_.empty()) {
            const InputFile header = std::move(unsearched_.back());
            unsearched_.pop_back();
            try {
                addUntakenIncludes(readText(header, source::kMaxSourceBytes), header.path);
            } catch (const InputError&) {
                continue; // The run that needs this header will say what is wrong with it.
            }
        }
        return std::move(carried_);
    }

private:
    void addUntakenIncludes(const std::string& text, const std::filesystem::path& from) {
        for (const std::string& name : quotedIncludesIn(text)) {
            if (!isNamedLikeCode(name))
                continue;
            const FileLookup lookup = findFile(scenario_, name, FileQuery::Search::Header, from);
            if (lookup.found() && !keys_.contains(lookup.file.path) &&
                lookup.file.storedBytes > bytesLeft_)
                continue;
            if (lookup.found()) {
                noteLookup({name, from, lookup.file});
                carry(lookup.file);
            }
        }
    }

    void noteLookup(const FileRead& read) {
        const std::string from = read.from.empty() ? std::string() : keys_.at(read.from);
        if (!keys_.contains(read.file.path))
            keys_[read.file.path] = newKey(from, read.name);
        carried_.lookups[{from, read.name}] = keys_[read.file.path];
    }

    /// The file's place as written where that is possible, which tells nothing of the user's
    /// folders.
    std::string newKey(const std::string& from, const std::string& name) {
        const std::u8string place = (pathFromUtf8(from).parent_path() / pathFromUtf8(name))
                                        .lexically_normal()
                                        .generic_u8string();
        std::string key(place.begin(), place.end());
        if (!staysInItsFolder(key))
            key.erase(0, key.find_last_of("/\\:") + 1);
        if (!usedKeys_.insert(key).second)
            return newKey({}, fmt::format("{}/{}", usedKeys_.size(), key));
        return key;
    }

    void carry(const InputFile& file) {
        const std::string& key = keys_.at(file.path);
        if (carried_.contents.contains(key) || file.storedBytes > bytesLeft_)
            return;
        carried_.contents[key] = file.content->stored();
        bytesLeft_ -= file.storedBytes;
        if (isNamedLikeCode(key))
            unsearched_.push_back(file);
    }

    Scenario scenario_;
    CarriedFiles carried_;
    std::map<std::filesystem::path, std::string> keys_;
    std::set<std::string> usedKeys_;
    std::vector<InputFile> unsearched_; ///< Carried headers that may name further ones.
    std::uint64_t bytesLeft_ = kMaxCarriedBytes;
};

} // namespace

std::vector<std::string> CarriedFiles::leftOut() const {
    std::set<std::string> keys;
    for (const auto& [query, key] : lookups) {
        if (!contents.contains(key))
            keys.insert(key);
    }
    return {keys.begin(), keys.end()};
}

CarriedFiles filesToCarry(const Scenario& scenario) {
    return FileGatherer(scenario).gather(scenario.filesRead ? scenario.filesRead->reads()
                                                            : std::vector<FileRead>());
}

bool staysInItsFolder(const std::string& key) {
    const std::filesystem::path path = pathFromUtf8(key).lexically_normal();
    return path.has_filename() && !path.has_root_path() && *path.begin() != ".." &&
           key.find_first_of(std::string_view("\\:\0", 3)) == std::string::npos;
}

} // namespace warpscope
