#include "model/base/files.h"

#include "model/base/characters.h"
#include "model/base/diagnostic_codes.h"
#include "model/base/wording.h"

#include <fmt/format.h>

#include <utility>

namespace warpscope {
namespace {

class HeldTextStream final : public TextStream {
public:
    explicit HeldTextStream(std::string text) : unread_(std::move(text)) {}

    bool appendTo(std::string& text) override {
        text += unread_;
        return !std::exchange(unread_, {}).empty();
    }
    double fractionRead() const override { return unread_.empty() ? 1 : 0; }
    bool cutOff() const override { return false; }
    bool growsSuspiciously() const override { return false; }

private:
    std::string unread_;
};

class HeldText final : public FileContent {
public:
    explicit HeldText(std::string text) : text_(std::move(text)) {}

    std::unique_ptr<TextStream> text(const std::string& /*name*/) const override {
        return std::make_unique<HeldTextStream>(text_);
    }
    std::string stored() const override { return text_; }

private:
    std::string text_;
};

} // namespace

InputFile fileOfText(std::string name, std::string text) {
    return {{}, std::move(name), text.size(), std::make_shared<HeldText>(std::move(text))};
}

std::string readText(const InputFile& file, std::uint64_t maxBytes, const SourceRange& range) {
    const std::string name = clipped(file.name, 200);
    std::string text;
    try {
        const std::unique_ptr<TextStream> stream = file.content->text(file.name);
        while (text.size() <= maxBytes && stream->appendTo(text)) {
        }
        if (stream->cutOff())
            throw InputError("the compressed data is cut off");
    } catch (const InputError& error) {
        throw InputError(fmt::format("'{}': {}.", name, error.what()), range, error.kind);
    }
    if (text.size() > maxBytes)
        throw InputError(
            fmt::format("'{}' is larger than the limit of {}.", name, formatBytes(maxBytes)), range,
            InputError::Kind::Limit);
    return withUnixLineEnds(text);
}

InputError unreadFileError(const FileLookup& lookup, std::string_view what, const std::string& name,
                           const SourceRange& range) {
    const auto error = [&](std::string_view code, const std::string& why) {
        return InputError(code, range, fmt::format("{} '{}' {}.", what, clipped(name, 200), why));
    };
    if (lookup.outcome == FileLookup::Outcome::NotRegular)
        return error(codes::kInvalid, "is not read, since it is not a regular file");
    if (lookup.outcome == FileLookup::Outcome::NotCarried)
        return error(codes::kMissingFile, "was too large to travel with this export");
    if (lookup.outcome == FileLookup::Outcome::Missing)
        return error(codes::kMissingFile, "was not found");
    InputError outside =
        error(codes::kOutsideFolder,
              fmt::format("is not read: it lies in {}, outside the folders that this scenario "
                          "may read",
                          utf8Of(lookup.folder)));
    outside.diagnostic.folderToAllow = utf8Of(lookup.folder);
    return outside;
}

WriteError::WriteError(const std::filesystem::path& path, const std::string& cause)
    : std::runtime_error("cannot write " + utf8Of(path) + ": " + cause) {}

} // namespace warpscope
