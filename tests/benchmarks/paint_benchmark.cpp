// Times each view's paint at 1920x1080 in software, in processor time. Usage: paint_benchmark
// [FOLDER] With a folder, it also leaves each picture there, light and dark.

#include "views/scenes/scene.h"

#include <QApplication>
#include <QDir>

#include <fmt/format.h>

#include <algorithm>
#include <ctime>

namespace warpscope {
namespace {

constexpr QSize kScreen(1920, 1080);
constexpr int kFrames = 60;

struct PaintCase {
    const char* name;
    const char* text;
    RequestIndex request = 0;
};

constexpr std::array kPaintCases{
    PaintCase{"local-32-lines", "//@ arch sm_35\nLocalArray[threadIdx.x]"},
    PaintCase{"local-128-lines", "//@ arch sm_35\nfloat4 v[32];\nv[threadIdx.x]"},
    PaintCase{"stride-3", "//@ arch sm_20\n//@ block 256\na[threadIdx.x * 3 + 8]", 1},
    PaintCase{"bank-conflict", "tile[threadIdx.x * 32]"},
    PaintCase{"full-caches",
              "//@ grid 2048\n//@ block 1024\nfor (int k = 0; k < 4; ++k) a[tid * 4 + k];", 250000},
    PaintCase{"scattered", "//@ grid 512\n//@ block 1024\na[tid * 7919 % 4000037];", 16000},
    PaintCase{"reused-table", "//@ grid 512\n//@ block 1024\na[tid % 509];", 16000},
};

double millisecondsSince(std::clock_t start) {
    return 1000.0 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

/// The Journey plays through one request, and the other views go from request to request.
std::vector<double> frameMilliseconds(View view, const Run& run, Playhead& playhead,
                                      RequestIndex first) {
    QImage image(kScreen, QImage::Format_RGB32);
    image.fill(Qt::black); // A window's pixels are in memory before it paints.
    SceneMemo memo;
    WarpHistory warps(*run.recording);
    std::vector<double> times;
    for (int frame = 0; frame < kFrames; ++frame) {
        const Step& step = warps.seek(playhead, first + (isAnimated(view) ? 0 : frame));
        const std::vector<Stage> stages = stagesOf(run, step);
        SceneInput input{&run, &step, &playhead.caches(),
                         momentAt(stages, durationOf(stages) * (frame + 1) / kFrames)};
        input.memo = &memo;
        input.warps = &warps;
        const std::clock_t start = std::clock();
        QPainter painter(&image);
        paintScene(painter, image.rect(), view, input, {.scale = fittingScale(kScreen)});
        times.push_back(millisecondsSince(start));
    }
    return times;
}

bool savePictures(View view, const SceneInput& input, const QString& stem) {
    const std::array kinds{ThemeKind::Light, ThemeKind::Dark};
    return std::all_of(kinds.begin(), kinds.end(), [&](ThemeKind kind) {
        QImage image(kScreen, QImage::Format_RGB32);
        QPainter painter(&image);
        paintScene(painter, image.rect(), view, input, {&Theme::of(kind), fittingScale(kScreen)});
        return image.save(QString("%1-%2-%3.png").arg(stem, nameOf(view), nameOf(kind)));
    });
}

int runPaintBenchmark(const QString& folder) {
    const std::clock_t start = std::clock();
    const QList<QFont> fonts = loadedSceneFonts();
    fmt::print("Loading {} fonts, once at the window's start: {:.1f} ms\n", fonts.size(),
               millisecondsSince(start));
    fmt::print("{:<18}{:<10}{:>10}{:>10}{:>10}\n", "case", "view", "first ms", "median", "95%");
    for (const PaintCase& one : kPaintCases) {
        const Run run = simulate({one.text}, {.exact = true, .record = true});
        if (run.failed()) {
            fmt::print(stderr, "{}: {}\n", one.name, run.diagnostics.back().message);
            return 1;
        }
        Playhead playhead(run.recording);
        for (const View view : kViews) {
            std::vector<double> times = frameMilliseconds(view, run, playhead, one.request);
            const double first = times.front();
            std::sort(times.begin(), times.end());
            fmt::print("{:<18}{:<10}{:>10.2f}{:>10.2f}{:>10.2f}\n", one.name, nameOf(view), first,
                       times[kFrames / 2], times[kFrames * 95 / 100]);
            const SceneInput input{&run, &playhead.seek(one.request), &playhead.caches()};
            if (!folder.isEmpty() && !savePictures(view, input, QDir(folder).filePath(one.name))) {
                fmt::print(stderr, "cannot write into {}\n", folder.toStdString());
                return 1;
            }
        }
    }
    return 0;
}

} // namespace
} // namespace warpscope

int main(int argc, char** argv) {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argc, argv);
    return warpscope::runPaintBenchmark(QApplication::arguments().value(1));
}
