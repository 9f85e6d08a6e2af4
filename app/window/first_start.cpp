#include "app/window/first_start.h"

#include "app/window/controls/notice_bar.h"
#include "app/window/session/scenario_document.h"

#include <QSettings>

#include <array>

namespace warpscope {
namespace {

constexpr const char* kGuideSeenKey = "start/guideSeen";

constexpr std::array kGuideSteps{
    "A warp's 32 lanes each want one word. Watch them fetch it; Space pauses.",
    "Each row is a transaction, so a tall stack is slow. Change threadIdx.x to 0 in line 3.",
    "The toggles at the top change the GPU. Try L1 / shared, Banks and -dlcm.",
    "Now paste a kernel of your own, or open the Lessons."};

void showGuideStep(NoticeBar& bar, QSettings& settings, std::size_t step) {
    if (step == kGuideSteps.size()) {
        settings.setValue(kGuideSeenKey, true);
        return;
    }
    bar.say(QString("%1 of %2 · %3").arg(step + 1).arg(kGuideSteps.size()).arg(kGuideSteps[step]),
            step + 1 < kGuideSteps.size() ? "Next" : "Done",
            [&bar, &settings, step] { showGuideStep(bar, settings, step + 1); });
}

} // namespace

void guideFirstStart(NoticeBar& bar, const ScenarioDocument& document, QSettings& settings) {
    if (settings.value(kGuideSeenKey).toBool())
        return;
    showGuideStep(bar, settings, 0);
    QObject::connect(&bar, &NoticeBar::dismissed, &settings,
                     [&settings] { settings.setValue(kGuideSeenKey, true); });
    for (const auto signal : {&ScenarioDocument::loaded, &ScenarioDocument::mostlyReplaced})
        QObject::connect(&document, signal, &bar, &QWidget::hide);
}

} // namespace warpscope
