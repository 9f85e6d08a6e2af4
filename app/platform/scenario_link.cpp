#include "app/platform/scenario_link.h"

#include "app/platform/compression.h"
#include "app/platform/disk_files.h"
#include "app/platform/input_bytes.h"
#include "app/platform/stand_in_files.h"
#include "model/base/characters.h"
#include "model/base/wording.h"
#include "model/scenario/lessons.h"

#include <QUrlQuery>

#include <fmt/format.h>

namespace warpscope {
namespace {

/// Room for the longest text and the carried files, in base64.
constexpr std::size_t kMostLinkedBytes = 32 << 20;

QUrlQuery fieldsOfLink(std::string_view link) {
    const QString text = QString::fromUtf8(QByteArrayView(link)).trimmed();
    return QUrlQuery(text.contains('#') ? text.section('#', 1) : QString());
}

std::string fieldOf(const QUrlQuery& fields, const char* name) {
    return fields.queryItemValue(name, QUrl::FullyDecoded).toStdString();
}

[[noreturn]] void failAsDamagedLink() {
    throw InputError("this link is cut off or damaged: copy all of it, or ask for it again");
}

/// A live page hands over its own payload, which is plain base64 and not compressed.
EmbeddedScenario scenarioOfField(const std::string& field) {
    const std::string stored =
        QByteArray::fromBase64(QByteArray::fromStdString(field).replace('-', '+').replace('_', '/'))
            .toStdString();
    std::string json;
    try {
        InputBytes bytes = InputBytes::ofMemory(stored, "link");
        json = bytes.readUpTo(kMostLinkedBytes);
        if (bytes.cutOff() || !json.starts_with('{') || !json.ends_with('}'))
            failAsDamagedLink();
    } catch (const InputError&) {
        failAsDamagedLink();
    }
    return scenarioOfJson(json);
}

EmbeddedScenario scenarioOfFields(const QUrlQuery& fields) {
    if (fields.hasQueryItem("s"))
        return scenarioOfField(fieldOf(fields, "s"));
    if (fields.hasQueryItem("e"))
        return {.text = fieldOf(fields, "e")};
    const std::string name = fieldOf(fields, "lesson");
    const auto numbered =
        std::ranges::find(lessons(), QString::fromStdString(name).toInt(), &Lesson::number);
    const Lesson* lesson = numbered != lessons().end() ? &*numbered : findLesson(name);
    if (lesson == nullptr)
        throw InputError(fmt::format("there is no lesson '{}': the gallery shows their numbers",
                                     clipped(name, 40)));
    return {lesson->text, lesson->fileName};
}

} // namespace

std::string linkTo(const std::string& site, const EmbeddedScenario& scenario) {
    std::string link =
        site.substr(0, site.find('#')) + "#s=" +
        QByteArray::fromStdString(compressed(jsonOfScenario(scenario), Compression::Gzip))
            .toBase64(QByteArray::Base64UrlEncoding | QByteArray::OmitTrailingEquals)
            .toStdString();
    if (link.size() > kLongestLink)
        throw InputError(fmt::format("with its files it would take {} characters, and a link may "
                                     "have {}. Export a live page instead",
                                     formatCount(link.size()), formatCount(kLongestLink)));
    return link;
}

bool isScenarioLink(std::string_view text) {
    const QUrlQuery fields = fieldsOfLink(text);
    return fields.hasQueryItem("s") || fields.hasQueryItem("e") || fields.hasQueryItem("lesson");
}

OpenedInput openLink(std::string_view link, const std::filesystem::path& folder) {
    if (!isScenarioLink(link))
        throw InputError("this is not a link to a scenario, which has #s=, #e= or #lesson= in it");
    const QUrlQuery fields = fieldsOfLink(link);
    EmbeddedScenario linked = scenarioOfFields(fields);
    OpenedInput input{.scenario = {withUnixLineEnds(linked.text)},
                      .kind = InputKind::Exported,
                      .view = fields.hasQueryItem("view") ? fieldOf(fields, "view") : linked.view,
                      .request = linked.request};
    if (!linked.name.empty())
        input.scenario.name = linked.name;
    if (linked.files != CarriedFiles()) {
        input.scenario.folder = folder;
        input.scenario.files = carriedFilesOver(diskFiles(), std::move(linked.files), folder);
    }
    return input;
}

} // namespace warpscope
