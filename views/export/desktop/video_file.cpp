#include "views/export/video_file.h"

#include "app/platform/input_bytes.h"
#include "app/platform/missing_tools.h"
#include "app/platform/output_file.h"
#include "app/platform/programs.h"
#include "app/platform/temporary_file.h"
#include "model/base/wording.h"
#include "views/export/frame_plan.h"
#include "views/theme/qt_text.h"

#include <QElapsedTimer>
#include <QProcess>

namespace warpscope {
namespace {

constexpr int kFfmpegPollMilliseconds = 50;
/// An encoder that takes no frame for this long is stuck.
constexpr int kFfmpegPatienceMilliseconds = 120'000;

QStringList ffmpegArguments(const Sheet& sheet, int framesPerSecond, const QString& output) {
    const QSize size = sheet.pixelSize();
    const char* pixels = QSysInfo::ByteOrder == QSysInfo::LittleEndian ? "bgr0" : "0rgb";
    // 8-bit 4:2:0 in BT.709 is what browsers and slide programs play, in the right colours.
    QString options = QString("-hide_banner -loglevel error -xerror -f rawvideo -pixel_format %1 "
                              "-video_size %2x%3 -framerate %4 -i pipe:0 -an "
                              "-vf scale=out_color_matrix=bt709 -pix_fmt yuv420p -colorspace bt709 "
                              "-color_primaries bt709 -color_trc iec61966-2-1 -y ")
                          .arg(pixels)
                          .arg(size.width())
                          .arg(size.height())
                          .arg(framesPerSecond);
    // The encoder is ffmpeg's choice for the container: H.264 and VP9 in the usual builds.
    options += sheet.options().format == ExportFormat::Mp4
                   ? "-crf 18 -preset veryfast -movflags +faststart -f mp4"
                   : "-crf 28 -b:v 0 -deadline realtime -cpu-used 7 -row-mt 1 -f webm";
    // With this prefix, no name is taken for an option or a protocol.
    return options.split(' ') << "file:" + output;
}

class Ffmpeg {
public:
    Ffmpeg(const std::filesystem::path& program, const QStringList& arguments,
           std::filesystem::path target, const Control& control)
        : target_(std::move(target)), control_(control) {
        process_.setProcessChannelMode(QProcess::MergedChannels);
        process_.start(qtPath(program), arguments);
        if (!process_.waitForStarted())
            throw WriteError(target_,
                             "ffmpeg did not start: " + process_.errorString().toStdString());
    }

    ~Ffmpeg() {
        process_.kill();
        process_.waitForFinished();
    }

    Ffmpeg(const Ffmpeg&) = delete;
    Ffmpeg& operator=(const Ffmpeg&) = delete;

    /// Returns once ffmpeg has the frame, so that frames never pile up in memory.
    void send(const QImage& frame) {
        if (running())
            process_.write(reinterpret_cast<const char*>(frame.constBits()), frame.sizeInBytes());
        waitWhile([&] { return process_.bytesToWrite() > 0; },
                  [&] { process_.waitForBytesWritten(kFfmpegPollMilliseconds); });
        if (!running())
            fail();
    }

    void finish() {
        process_.closeWriteChannel();
        waitWhile([] { return true; }, [&] { process_.waitForFinished(kFfmpegPollMilliseconds); });
        // Some versions report a failed write of the file's end and still exit with zero.
        if (process_.exitStatus() != QProcess::NormalExit || process_.exitCode() != 0 ||
            process_.peek(kLongestComplaint).contains("Error"))
            fail();
    }

private:
    static constexpr int kLongestComplaint = 400;

    bool running() const { return process_.state() != QProcess::NotRunning; }

    void waitWhile(const std::function<bool()>& busy, const std::function<void()>& wait) {
        QElapsedTimer waited;
        waited.start();
        while (running() && busy()) {
            control_.throwIfCancelled();
            if (waited.hasExpired(kFfmpegPatienceMilliseconds))
                throw WriteError(target_, "ffmpeg stopped answering");
            wait();
        }
    }

    [[noreturn]] void fail() {
        control_.throwIfCancelled(); // Ctrl-C reaches ffmpeg too.
        const std::string said = QString::fromUtf8(process_.readAll()).simplified().toStdString();
        throw WriteError(target_,
                         "ffmpeg failed: " + (said.empty() ? "it ended without a reason"
                                                           : clipped(said, kLongestComplaint)));
    }

    std::filesystem::path target_;
    const Control& control_;
    QProcess process_;
};

} // namespace

std::optional<std::string> whyNoVideo() {
    if (findProgramOnPath("ffmpeg"))
        return std::nullopt;
    return "MP4 and WebM need the ffmpeg program, which is not on the PATH. Install it (" +
           ffmpegInstallCommand() + "), or export a GIF or PNG frames";
}

void writeVideo(const Sheet& sheet, const std::filesystem::path& path, const Control& control) {
    const auto program = findProgramOnPath("ffmpeg");
    if (!program)
        throw ExportError(whyNoVideo().value_or(""));
    const FramePlan plan = planFrames(sheet.beats(), sheet.options());

    OutputFile file(path);
    const std::unique_ptr<TemporaryFile> encoded = makeTemporaryFile("video");
    const QString output = qtPath(encoded->path());
    Ffmpeg ffmpeg(*program, ffmpegArguments(sheet, plan.framesPerSecond, output), path, control);
    const auto total = static_cast<double>(plan.frameCount());
    double sent = 0;
    for (const PlannedFrame& frame : plan.frames) {
        const QImage image = sheet.image(frame.time);
        for (int repeat = 0; repeat < frame.repeats; ++repeat) {
            control.progress(sent++ / total);
            ffmpeg.send(image);
        }
    }
    ffmpeg.finish();
    control.throwIfCancelled();
    file.write(storedBytesOf(encoded->path()));
    file.commit();
}

} // namespace warpscope
