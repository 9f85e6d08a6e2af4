// Each tool is a program that answers a question. The answer is kept in the cache under all that
// decides it: the texts, the options, and the size and date of the tool's own file.

#include "app/platform/installed_toolkit.h"

#include "app/platform/answer_cache.h"
#include "app/platform/missing_tools.h"
#include "app/platform/nvcc_log.h"
#include "app/platform/nvrtc_helper/messages.h"
#include "app/platform/programs.h"
#include "app/platform/toolkit_search.h"
#include "model/base/characters.h"
#include "model/base/diagnostic.h"
#include "model/base/paths.h"
#include "model/base/wording.h"

#include <QDateTime>
#include <QDir>
#include <QRegularExpression>
#include <QTemporaryDir>

#include <fmt/format.h>

#include <algorithm>
#include <mutex>

namespace warpscope {
namespace {

/// A large project's PTX can keep the assembler as busy as the compiler.
constexpr ToolLimits kAssemblerLimits{std::chrono::minutes(5), std::uint64_t{4} << 30};

QByteArray bytesOfText(const std::string& text) {
    return QByteArray::fromStdString(text);
}

QByteArray packedStrings(const std::vector<std::string>& texts) {
    QByteArrayList list;
    for (const std::string& text : texts)
        list << bytesOfText(text);
    return packedTexts(list);
}

QByteArray packedPaths(const std::vector<std::filesystem::path>& paths) {
    QByteArrayList list;
    for (const std::filesystem::path& path : paths)
        list << bytesOfText(utf8Of(path));
    return packedTexts(list);
}

QByteArray packedHeaders(const std::vector<NamedText>& headers) {
    QByteArrayList list;
    for (const NamedText& header : headers)
        list << bytesOfText(header.name) << bytesOfText(header.text);
    return packedTexts(list);
}

/// Changes when the toolkit is upgraded in place.
QByteArray stampOf(const std::filesystem::path& tool) {
    const QFileInfo file(tool);
    return bytesOfText(fmt::format("{} {} {}", utf8Of(tool), file.size(),
                                   file.lastModified().toMSecsSinceEpoch()));
}

/// A private folder for a tool that works on files.
class ToolFolder {
public:
    std::filesystem::path path() const { return folder_.path().toStdU16String(); }

    void write(const std::string& name, const std::string& bytes) const {
        QFile file(folder_.filePath(QString::fromStdString(name)));
        if (!folder_.isValid() || !file.open(QIODevice::WriteOnly) ||
            file.write(bytes.data(), std::ssize(bytes)) != std::ssize(bytes) || !file.flush())
            throw InputError("cannot write a temporary file for the CUDA Toolkit in " +
                             QDir::tempPath().toStdString());
    }

    /// Empty if the tool did not make it.
    QByteArray read(const char* name) const {
        QFile file(folder_.filePath(name));
        return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
    }

private:
    QTemporaryDir folder_{QDir::temp().filePath("warpscope-XXXXXX")};
};

/// Returns if the program exited by itself, with any status.
ProgramResult runTool(std::string_view name, ProgramCall call, const ToolLimits& limits,
                      const Control& control) {
    using enum ProgramResult::End;
    call.timeLimit = limits.time;
    call.memoryLimitBytes = limits.memoryBytes;
    ProgramResult result = runProgram(call, control);
    if (result.end == Exited)
        return result;
    if (result.end == NotStarted)
        throw InputError(fmt::format("{} could not be run: {}", name, result.errors));
    const std::string cause =
        result.end == TimedOut  ? fmt::format("took more than {} seconds", limits.time.count())
        : result.end == Crashed ? fmt::format("crashed, or needed more than {} of memory",
                                              formatBytes(limits.memoryBytes))
                                : "produced too much output";
    throw InputError(fmt::format("{} {} on this code", name, cause), {}, InputError::Kind::Limit);
}

InputError failureToRun(std::string_view name, const ProgramResult& result) {
    return InputError(
        fmt::format("{} could not be run: {}", name, clipped(printable(result.errors), 300)));
}

/// `ask` yields the fields of ToolReplyField, and is called unless the cache has them.
template <typename Ask>
QByteArrayList rememberedReply(const QByteArrayList& question, const Ask& ask) {
    const CachedAnswer cached(question);
    QByteArrayList reply = cached.read();
    if (reply.size() >= kReplyFieldCount)
        return reply;
    reply = ask();
    // A failure without a place in the code may be the machine's, and pass.
    static const QRegularExpression kPlacedError(R"((\): |line \d+; |:\d+: )[a-z ]*error)");
    if (reply[kReplyStatus] == "0" || kPlacedError.match(reply[kReplyLog]).hasMatch())
        cached.write(reply);
    return reply;
}

CompileResult resultOfReply(const QByteArrayList& reply) {
    CompileResult result{reply[kReplyStatus] == "0", std::atoi(reply[kReplyTarget].constData()),
                         reply[kReplyLog].toStdString(), reply[kReplyPtx].toStdString(),
                         reply[kReplyCubin].toStdString()};
    for (const QByteArray& symbol : reply.mid(kReplyFieldCount))
        result.symbols.push_back(symbol.toStdString());
    return result;
}

class InstalledToolkit final : public Toolkit {
public:
    bool has(Tool tool) const override { return !fileOf(tool).empty(); }

    std::string howToGet(Tool tool) const override { return howToGetTool(tool, paths().named); }

    std::optional<int> version() const override {
        // libnvrtc-builtins.so.12.8, or nvrtc-builtins64_128.dll
        static const QRegularExpression kBuiltins(R"(builtins(?:\.so\.|64_)(\d\d)\.?(\d))");
        if (!has(Tool::Nvrtc))
            return std::nullopt;
        const auto found = kBuiltins.match(QFileInfo(paths().nvrtcLibraries.front()).fileName());
        if (!found.hasMatch())
            return std::nullopt;
        return 1000 * found.captured(1).toInt() + 10 * found.captured(2).toInt();
    }

    bool hasHeader(const std::string& name) const override {
        static const QRegularExpression kPlain(R"(\A\w[\w./+-]*\z)");
        if (!kPlain.match(QString::fromStdString(name)).hasMatch() ||
            name.find("..") != std::string::npos)
            return false;
        return std::ranges::any_of(paths().includeFolders, [&](const auto& folder) {
            return QFileInfo(folder / name).isFile();
        });
    }

    CompileResult compile(const CompileRequest& request, const Control& control) const override {
        return resultOfReply(request.compiler == CompileRequest::Compiler::Nvcc
                                 ? askNvcc(request, control)
                                 : askNvrtc(request, control));
    }

    CompileResult assemble(const std::string& ptx, const CodeTarget& target,
                           const std::vector<std::string>& entries,
                           const Control& control) const override {
        const std::filesystem::path assembler = requiredFile(Tool::Assembler);
        const QByteArray nearest = nearestTarget(target, control);
        std::vector<std::string> arguments{"--verbose", "--generate-line-info",
                                           "--gpu-name=sm_" + nearest.toStdString(),
                                           "--output-file=code.cubin", "code.ptx"};
        if (target.registerLimit > 0)
            arguments.push_back(fmt::format("--maxrregcount={}", target.registerLimit));
        for (const std::string& entry : entries)
            arguments.push_back("--entry=" + entry);
        const auto ask = [&] {
            const ToolFolder folder;
            folder.write("code.ptx", ptx);
            const ProgramResult result = runTool("ptxas", {assembler, arguments, {}, folder.path()},
                                                 kAssemblerLimits, control);
            return QByteArrayList{QByteArray::number(result.status), nearest,
                                  bytesOfText(result.output + result.errors), QByteArray(),
                                  folder.read("code.cubin")};
        };
        return resultOfReply(
            rememberedReply({stampOf(assembler), packedStrings(arguments), bytesOfText(ptx)}, ask));
    }

    std::string disassemble(const std::string& cubin, const std::vector<std::string>& options,
                            const Control& control) const override {
        const std::filesystem::path disassembler = requiredFile(Tool::Disassembler);
        const CachedAnswer cached(
            {stampOf(disassembler), packedStrings(options), bytesOfText(cubin)});
        if (const QByteArrayList answer = cached.read(); !answer.empty())
            return answer.front().toStdString();
        const ToolFolder folder;
        folder.write("code.cubin", cubin);
        ProgramCall call{disassembler, options, {}, folder.path()};
        call.arguments.emplace_back("code.cubin");
        ProgramResult result = runTool("nvdisasm", std::move(call), kAssemblerLimits, control);
        if (!result.succeeded())
            throw failureToRun("nvdisasm", result);
        cached.write({bytesOfText(result.output)});
        return std::move(result.output);
    }

private:
    const ToolkitPaths& paths() const {
        std::call_once(searched_, [this] { paths_ = searchForToolkit(); });
        return paths_;
    }

    std::filesystem::path fileOf(Tool tool) const {
        const ToolkitPaths& found = paths();
        switch (tool) {
        case Tool::Nvrtc:
            return found.nvrtcLibraries.empty() ? "" : found.nvrtcLibraries.back();
        case Tool::Nvcc:
            return found.nvcc;
        case Tool::Assembler:
            return found.assembler;
        case Tool::Disassembler:
            break;
        }
        return found.disassembler;
    }

    std::filesystem::path requiredFile(Tool tool) const {
        if (!has(tool))
            throw InputError(howToGet(tool));
        return fileOf(tool);
    }

    /// "90a". All tools of one toolkit have the same targets, and NVRTC is the one that lists them.
    QByteArray nearestTarget(const CodeTarget& target, const Control& control) const {
        return askNvrtc({.target = {target.computeCapability, target.suffix}},
                        control)[kReplyTarget];
    }

    QByteArrayList askNvrtc(const CompileRequest& request, const Control& control) const {
        const QByteArray stamp = stampOf(requiredFile(Tool::Nvrtc));
        // Functions without __device__ count as device code: the host's are gone by now, and
        // constexpr helpers often lack it.
        std::vector<std::string> options{"-lineinfo", "-w", "-default-device",
                                         fmt::format("-std=c++{}", request.standard),
                                         "--ptxas-options=-v"};
        const bool launches = request.compiler == CompileRequest::Compiler::NvrtcWithLaunches;
        if (launches)
            options.emplace_back("-rdc=true");
        else if (request.target.registerLimit > 0)
            options.push_back(fmt::format("-maxrregcount={}", request.target.registerLimit));
        QByteArrayList question(kAskedFieldCount);
        question[kAskedLibraries] = packedPaths(paths().nvrtcLibraries);
        question[kAskedHeaderFolders] = packedPaths(paths().includeFolders);
        question[kAskedTarget] = QByteArray::number(request.target.computeCapability) +
                                 bytesOfText(request.target.suffix);
        question[kAskedStage] = launches ? "compute_" : "sm_";
        question[kAskedSourceName] = kCompiledSourceName;
        question[kAskedSource] = bytesOfText(request.source);
        question[kAskedHeaders] = packedHeaders(request.headers);
        question[kAskedOptions] = packedStrings(options);
        question[kAskedKernels] = packedStrings(request.kernels);
        return rememberedReply(question + QByteArrayList{stamp}, [&] {
            const auto helper = findOwnProgram("warpscope-nvrtc");
            if (!helper)
                throw InputError("the program warpscope-nvrtc, which runs the compiler, is missing "
                                 "from this installation");
            const ProgramResult result =
                runTool("NVRTC", {*helper, {}, packedTexts(question).toStdString()}, request.limits,
                        control);
            if (!result.succeeded())
                throw failureToRun("NVRTC", result);
            QByteArrayList reply = unpackedTexts(bytesOfText(result.output));
            if (reply.size() != kReplyFieldCount + std::ssize(request.kernels))
                throw InputError("warpscope-nvrtc gave an answer that makes no sense");
            return reply;
        });
    }

    QByteArrayList askNvcc(const CompileRequest& request, const Control& control) const {
        const std::filesystem::path nvcc = requiredFile(Tool::Nvcc);
        const QByteArray nearest = nearestTarget(request.target, control);
        // The host's compiler says where its library lies, and nvcc lists every file that was read.
        const std::vector<std::string> arguments{"--ptx",
                                                 "--generate-line-info",
                                                 "--disable-warnings",
                                                 "--expt-relaxed-constexpr",
                                                 "--extended-lambda",
                                                 fmt::format("--std=c++{}", request.standard),
                                                 "--gpu-architecture=compute_" +
                                                     nearest.toStdString(),
                                                 "--compiler-options=-v",
                                                 "--keep",
                                                 "-MD",
                                                 "-MF",
                                                 "read.d",
                                                 "--output-file=code.ptx",
                                                 kCompiledSourceName};
        const auto ask = [&] {
            const ToolFolder folder;
            folder.write(kCompiledSourceName, request.source);
            for (const NamedText& header : request.headers)
                folder.write(header.name, header.text);
            const ProgramResult result =
                runTool("nvcc", {nvcc, arguments, {}, folder.path()}, request.limits, control);
            refuseLateDirectives(folder.read("warpscope-source.cpp1.ii"));
            std::vector<std::filesystem::path> allowed = paths().includeFolders;
            allowed.push_back(folder.path());
            const QByteArray here = bytesOfText(utf8Of(folder.path()) + "/");
            QByteArray log = vettedNvccLog(bytesOfText(result.errors + result.output),
                                           folder.read("read.d"), folder.path(), allowed);
            return QByteArrayList{QByteArray::number(result.status), nearest, log.replace(here, ""),
                                  folder.read("code.ptx").replace(here, ""), QByteArray()};
        };
        return rememberedReply({stampOf(nvcc), packedStrings(arguments),
                                bytesOfText(request.source), packedHeaders(request.headers)},
                               ask);
    }

    mutable std::once_flag searched_;
    mutable ToolkitPaths paths_;
};

} // namespace

std::shared_ptr<const Toolkit> installedToolkit() {
    return std::make_shared<InstalledToolkit>();
}

} // namespace warpscope
