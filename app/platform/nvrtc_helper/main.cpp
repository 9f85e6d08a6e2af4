// warpscope-nvrtc: compiles one text with NVRTC. That library cannot be interrupted and may take
// any amount of memory, so it runs here, in a process that warpscope can limit and end. The
// question comes on standard input and the reply goes to standard output, as messages.h describes.

#include "app/platform/nvrtc_helper/confinement.h"
#include "app/platform/nvrtc_helper/messages.h"

#include <QDir>
#include <QFile>
#include <QLibrary>

#include <algorithm>
#include <iostream>
#include <vector>

#ifdef Q_OS_WIN
#include <fcntl.h>
#include <io.h>
#endif

namespace {

using namespace warpscope;

std::vector<const char*> pointersTo(const QByteArrayList& texts, int first = 0, int step = 1) {
    std::vector<const char*> pointers;
    for (qsizetype i = first; i < texts.size(); i += step)
        pointers.push_back(texts[i].constData());
    return pointers;
}

/// NVRTC's C interface, declared here so that building needs no toolkit. Zero is success.
class Nvrtc {
public:
    explicit Nvrtc(const QByteArrayList& libraries) {
        for (const QByteArray& path : libraries) {
            QLibrary library(QString::fromUtf8(path));
            if (!library.load())
                throw std::runtime_error(library.errorString().toStdString());
            path_ = library.fileName();
        }
        // NVRTC looks for headers in the current folder too, where a stranger's might lie.
        QDir::setCurrent(QFileInfo(path_).path());
    }

    /// The newest that the GPU could run, or else the oldest. A suffix, as in "90a", belongs to
    /// that very target.
    QByteArray nearestTarget(const QByteArray& wanted) const {
        int count = 0;
        call("nvrtcGetNumSupportedArchs", &count);
        std::vector<int> targets(std::max(count, 1));
        call("nvrtcGetSupportedArchs", targets.data());
        std::ranges::sort(targets);
        const int capability = std::stoi(wanted.toStdString());
        const auto newer = std::ranges::upper_bound(targets, capability);
        const int nearest = newer == targets.begin() ? *newer : *std::prev(newer);
        return nearest == capability ? wanted : QByteArray::number(nearest);
    }

    QByteArrayList compile(const QByteArrayList& question, const QByteArray& architecture) const {
        const QByteArrayList headers = unpackedTexts(question[kAskedHeaders]);
        const QByteArrayList kernels = unpackedTexts(question[kAskedKernels]);
        QByteArrayList options = unpackedTexts(question[kAskedOptions]);
        options << "-arch=" + architecture;
        for (const QByteArray& folder : unpackedTexts(question[kAskedHeaderFolders]))
            options << "-I" + folder;

        void* program = nullptr;
        call("nvrtcCreateProgram", &program, question[kAskedSource].constData(),
             question[kAskedSourceName].constData(), static_cast<int>(headers.size() / 2),
             pointersTo(headers, 1, 2).data(), pointersTo(headers, 0, 2).data());
        for (const QByteArray& kernel : kernels)
            call("nvrtcAddNameExpression", program, kernel.constData());
        const int status = call("nvrtcCompileProgram", program, static_cast<int>(options.size()),
                                pointersTo(options).data());

        QByteArrayList reply(kReplyFieldCount);
        reply[kReplyStatus] = QByteArray::number(status);
        // These two end in a zero, which is not part of them.
        reply[kReplyLog] = product(program, "ProgramLog").constData();
        reply[kReplyPtx] = product(program, "PTX").constData();
        reply[kReplyCubin] = product(program, "CUBIN");
        for (const QByteArray& kernel : kernels) {
            const char* symbol = nullptr;
            if (status == 0)
                call("nvrtcGetLoweredName", program, kernel.constData(), &symbol);
            reply << symbol;
        }
        return reply;
    }

private:
    template <typename... Arguments>
    int call(const QByteArray& name, Arguments... arguments) const {
        const QFunctionPointer function = QLibrary::resolve(path_, name.constData());
        if (function == nullptr)
            throw std::runtime_error("this NVRTC is too old: CUDA 11.2 or later is needed");
        return reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
    }

    QByteArray product(void* program, const QByteArray& kind) const {
        std::size_t size = 0;
        if (call("nvrtcGet" + kind + "Size", program, &size) != 0 || size == 0)
            return {};
        QByteArray bytes(static_cast<qsizetype>(size), '\0');
        call("nvrtcGet" + kind, program, bytes.data());
        return bytes;
    }

    QString path_;
};

QByteArrayList replyTo(const QByteArrayList& question) {
    if (question.size() != kAskedFieldCount)
        throw std::runtime_error("warpscope-nvrtc was asked a question that makes no sense");
    const Nvrtc nvrtc(unpackedTexts(question[kAskedLibraries]));
    const QByteArray target = nvrtc.nearestTarget(question[kAskedTarget]);
    QByteArrayList reply(kReplyFieldCount);
    reply[kReplyStatus] = "0";
    confine(unpackedTexts(question[kAskedLibraries]), unpackedTexts(question[kAskedHeaderFolders]));
    if (!question[kAskedSource].isEmpty())
        reply = nvrtc.compile(question, question[kAskedStage] + target);
    // The assembler's errors name lines of the PTX, which only a run without it gives.
    if (reply[kReplyStatus] != "0" && reply[kReplyLog].startsWith("ptxas"))
        reply[kReplyPtx] = nvrtc.compile(question, "compute_" + target)[kReplyPtx];
    reply[kReplyTarget] = target;
    return reply;
}

} // namespace

int main(int argc, char**) {
#ifdef Q_OS_WIN
    _setmode(0, _O_BINARY);
    _setmode(1, _O_BINARY);
#endif
    QFile input;
    QFile output;
    if (argc != 1 || !input.open(0, QIODevice::ReadOnly) || !output.open(1, QIODevice::WriteOnly)) {
        std::cerr << "warpscope-nvrtc is run by warpscope, and takes no arguments\n";
        return 2;
    }
    try {
        output.write(packedTexts(replyTo(unpackedTexts(input.readAll()))));
        return 0;
    } catch (const std::exception& error) {
        std::cerr << error.what() << "\n";
        return 1;
    }
}
