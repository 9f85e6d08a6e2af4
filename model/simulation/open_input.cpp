#include "model/simulation/open_input.h"

#include "model/base/atomic_file.h"
#include "model/base/child_process.h"
#include "model/base/temporary_file.h"
#include "model/base/wording.h"
#include "model/scenario/embedded_scenario.h"
#include "model/trace/recognition.h"

#include <algorithm>
#include <array>

namespace warpscope {
namespace {

/// The front ends have their own, lower limits. This one bounds what is loaded for them.
constexpr std::size_t kMaxLoadedTextBytes = std::size_t{64} << 20;
constexpr std::size_t kInputHeadBytes = 1024;
constexpr std::size_t kPipeChunkBytes = std::size_t{1} << 20;

InputError inputRefused(const std::string& name, const std::string& why,
                        InputError::Kind kind = InputError::Kind::Invalid) {
    return InputError(why, {}, kind, name);
}

std::filesystem::path currentFolder() {
    std::error_code ignored;
    return std::filesystem::current_path(ignored);
}

void refuseBinary(std::string_view head, const std::string& name) {
    struct Known {
        std::size_t offset;
        std::string_view mark;
        const char* advice;
    };
    constexpr std::array<Known, 6> known{{
        {0, "PK\3\4", "this is a zip archive or a workbook; unpack it, or save the sheet as CSV"},
        {0, "\xD0\xCF\x11\xE0", "this is a workbook or document; save it as CSV or plain text"},
        {257, {"ustar\0", 6}, "this is a tar archive; unpack it and open the folder"},
        {257, {"ustar  \0", 8}, "this is a tar archive; unpack it and open the folder"},
        {0, "BZh9", "this is bzip2 data; decompress it, or use xz, gzip or zstd"},
        {0, "\177ELF", "this is a compiled program; open its source, its PTX or a trace of it"},
    }};
    for (const auto& [offset, mark, advice] : known) {
        if (head.size() > offset && head.substr(offset).starts_with(mark))
            throw inputRefused(name, advice);
    }
    // A traced program may print a stray control character, but text is not made of them.
    const auto controls = std::ranges::count_if(
        head, [](unsigned char byte) { return byte < '\t' || (byte > '\r' && byte < '\033'); });
    if (detectEncoding(head).encoding == TextEncoding::Bytes && 20 * controls > std::ssize(head))
        throw inputRefused(name, "this is binary data, not code, a trace or an exported picture");
}

std::string wholeInput(const InputFile& file, std::size_t maxBytes) {
    InputBytes bytes(file);
    std::string content = bytes.readUpTo(maxBytes + 1);
    if (content.size() > maxBytes)
        throw inputRefused(file.name,
                           "this is not a trace, and is larger than the limit of " +
                               formatBytes(maxBytes) + " for other input",
                           InputError::Kind::Limit);
    if (bytes.cutOff())
        throw inputRefused(file.name, "the compressed data is cut off");
    return content;
}

/// Throws for what cannot be an input at all.
InputKind kindOfInput(const InputFile& file, const Control& control) {
    const std::string head = InputBytes(file).readUpTo(kInputHeadBytes);
    if (looksLikeExport(head))
        return InputKind::Exported;
    refuseBinary(head, file.name);
    const std::optional<TraceFormat> format = recogniseTrace(file, control);
    if (format == TraceFormat::ProfilerCsv)
        throw inputRefused(file.name,
                           "this is a profiler's output, which has no addresses to "
                           "replay; open the kernel, and give this file with --measured");
    return format ? InputKind::Trace : InputKind::Text;
}

OpenedInput openedTrace(const std::filesystem::path& path, const std::string& name) {
    const std::string fileName = utf8Of(path.filename());
    if (printable(fileName) != fileName || trimmedCell(fileName) != fileName)
        throw inputRefused(name, "a trace's file name must be UTF-8 text on one line, with no "
                                 "space at either end; rename it");
    return {{"//@ trace " + fileName + "\n", name, path.parent_path()}, InputKind::Trace};
}

OpenedInput openedScenario(const InputFile& file, InputKind kind,
                           const std::filesystem::path& folder) {
    if (kind == InputKind::Text)
        return {{decodeText(wholeInput(file, kMaxLoadedTextBytes)), file.name, folder}, kind};
    const std::string content = wholeInput(file, kMaxExportBytes);
    try {
        EmbeddedScenario embedded = extractScenario(content);
        Scenario scenario{std::move(embedded.text), file.name, folder};
        provideFiles(scenario, embedded.files);
        return {std::move(scenario), kind, std::move(embedded.view), embedded.request};
    } catch (InputError& error) {
        error.diagnostic.file = file.name;
        throw;
    }
}

/// False at the end of the input.
bool appendFromPipe(std::string& bytes, std::FILE* pipe, const std::string& name,
                    const Control& control) {
    const std::size_t kept = bytes.size();
    bytes.resize(kept + kPipeChunkBytes);
    bytes.resize(kept + std::fread(&bytes[kept], 1, kPipeChunkBytes, pipe));
    control.throwIfCancelled();
    if (std::ferror(pipe) != 0)
        throw inputRefused(name, "cannot read the input: " + lastSystemError());
    return std::feof(pipe) == 0;
}

/// A pipe can be read only once, and a trace is replayed many times, so it is copied to a file.
OpenedInput openPipe(std::FILE* pipe, const std::string& name, const Control& control) {
    std::string bytes;
    bool more = true;
    while (more && bytes.size() <= kMaxLoadedTextBytes)
        more = appendFromPipe(bytes, pipe, name, control);
    const InputKind kind = kindOfInput({{}, name, bytes}, control);
    while (more && kind == InputKind::Exported && bytes.size() <= kMaxExportBytes)
        more = appendFromPipe(bytes, pipe, name, control);
    if (kind != InputKind::Trace)
        return openedScenario({{}, name, bytes}, kind, currentFolder());

    const auto copy = std::make_shared<TemporaryFile>("piped-trace");
    for (std::uint64_t offset = 0; !bytes.empty();) {
        copy->writeAt(offset, bytes);
        offset += bytes.size();
        bytes.clear();
        more = more && appendFromPipe(bytes, pipe, name, control);
    }
    OpenedInput opened = openedTrace(copy->path(), name);
    opened.scenario.keepAlive = copy;
    return opened;
}

OpenedInput openPath(const std::filesystem::path& path, const Control& control) {
    namespace fs = std::filesystem;
    const std::string name = toValidUtf8(utf8Of(path));
    std::error_code error;
    const fs::file_status status = fs::status(path, error);
    if (error)
        throw inputRefused(name, "cannot read the file: " + error.message());
    if (fs::is_other(status)) {
        const FileHandle pipe = openFile(path, "rb");
        if (!pipe)
            throw inputRefused(name, "cannot read the input: " + lastSystemError());
        return openPipe(pipe.get(), name, control);
    }

    const fs::path real = fs::canonical(path, error);
    if (fs::is_directory(status))
        return openedTrace(real, name);
    const InputFile file{path, name};
    const InputKind kind = kindOfInput(file, control);
    if (kind == InputKind::Trace)
        return openedTrace(real, name);
    return openedScenario(file, kind, fs::absolute(path, error).parent_path());
}

} // namespace

OpenedInput openInput(const std::filesystem::path& path, const Control& control) {
    try {
        if (path != "-")
            return openPath(path, control);
        useBinaryStandardStreams();
        return openPipe(stdin, "<stdin>", control);
    } catch (const WriteError& error) {
        throw InputError(error.what());
    }
}

Scenario snippetScenario(std::string_view text) {
    return {.text = decodeText(text), .folder = currentFolder()};
}

} // namespace warpscope
