#include "app/platform/embedded_scenario.h"

#include "app/platform/png_text.h"
#include "model/base/diagnostic.h"
#include "model/base/wording.h"
#include "model/scenario/directive_edits.h"

#include <QRegularExpression>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

namespace warpscope {
namespace {

constexpr int kEmbeddedFormat = 1;
/// The element's id in SVG and HTML, and the chunk's keyword in PNG.
constexpr std::string_view kEmbeddedLabel = "warpscope-scenario";

[[noreturn]] void failAsDamagedExport() {
    throw InputError("the scenario in this file is damaged: another program has cut or rewritten "
                     "it. Open the file as it was exported");
}

std::string toBase64(std::string_view bytes) {
    return QByteArray(bytes.data(), std::ssize(bytes)).toBase64().toStdString();
}

/// An editor may have broken it into lines.
std::string decodedOrDamaged(const std::string& base64) {
    const auto bytes = QByteArray::fromBase64Encoding(
        QByteArray::fromStdString(base64).simplified().replace(' ', ""),
        QByteArray::AbortOnBase64DecodingErrors);
    if (!bytes)
        failAsDamagedExport();
    return bytes.decoded.toStdString();
}

CarriedFiles carriedFilesIn(const nlohmann::json& json) {
    CarriedFiles files;
    for (const auto& [key, content] : json.value("files", decltype(files.contents){})) {
        if (!staysInItsFolder(key))
            throw InputError("this export carries a file named '" + clipped(key, 80) +
                             "', which would lie outside its folder");
        files.contents[key] = decodedOrDamaged(content);
    }
    for (const nlohmann::json& lookup : json.value("lookups", nlohmann::json::array()))
        files
            .lookups[{lookup.at("from").get<std::string>(), lookup.at("name").get<std::string>()}] =
            lookup.at("file").get<std::string>();
    return files;
}

std::string embeddedPayload(const EmbeddedScenario& scenario) {
    return toBase64(jsonOfScenario(scenario));
}

std::optional<std::string> payloadInPng(std::string_view png) {
    const PngText found = textInPng(png, kEmbeddedLabel);
    if (found.damaged && !found.text)
        failAsDamagedExport();
    return found.text;
}

/// A page is not XML, so one pattern serves it and SVG. It looks only inside tags, since the
/// figure's own text may quote the label.
std::optional<std::string> payloadInMarkup(std::string_view markup) {
    const QRegularExpression element(QString::fromStdString(
        fmt::format("<(?:\\w+:)?(?:metadata|script)[^<>]*{}[^<>]*>([^<]*)", kEmbeddedLabel)));
    const QString text = QString::fromLatin1(QByteArrayView(markup));
    const QRegularExpressionMatch match = element.match(text);
    return match.hasMatch() ? std::optional(match.captured(1).toStdString()) : std::nullopt;
}

bool startsAsMarkup(std::string_view start) {
    if (start.starts_with("\xef\xbb\xbf"))
        start.remove_prefix(3);
    start.remove_prefix(std::min(start.size(), start.find_first_not_of(" \t\r\n")));
    std::string opening(start.substr(0, 16));
    for (char& character : opening) {
        if (character >= 'A' && character <= 'Z')
            character += 'a' - 'A';
    }
    constexpr std::array kOpenings{"<?xml", "<svg", "<!doctype", "<html", "<!--"};
    return std::any_of(kOpenings.begin(), kOpenings.end(),
                       [&](const char* known) { return opening.starts_with(known); });
}

/// PDF, GIF, WebM and MP4.
bool startsAsOtherExport(std::string_view start) {
    return start.starts_with("%PDF-") || start.starts_with("GIF89a") ||
           start.starts_with("\x1a\x45\xdf\xa3") ||
           (start.size() >= 8 && start[0] == '\0' && start.substr(4, 4) == "ftyp");
}

} // namespace

std::string jsonOfScenario(const EmbeddedScenario& scenario) {
    nlohmann::json json{{"format", kEmbeddedFormat},
                        {"name", scenario.name},
                        {"text", scenario.text},
                        {"view", scenario.view},
                        {"has_clock", true}};
    if (scenario.request)
        json["request"] = *scenario.request;
    for (const auto& [key, content] : scenario.files.contents)
        json["files"][key] = toBase64(content);
    for (const auto& [query, key] : scenario.files.lookups)
        json["lookups"].push_back({{"from", query.first}, {"name", query.second}, {"file", key}});
    return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

EmbeddedScenario scenarioOfJson(std::string_view text) {
    const auto json = nlohmann::json::parse(text, nullptr, false);
    try {
        const auto format = json.at("format").get<std::int64_t>();
        if (format > kEmbeddedFormat)
            throw InputError(fmt::format("this file holds a scenario in format {}, and this "
                                         "warpscope reads up to format {}: use a newer one",
                                         format, kEmbeddedFormat));
        EmbeddedScenario scenario{json.at("text").get<std::string>(), json.value("name", ""),
                                  json.value("view", "")};
        // Its request is numbered, and its hits were counted, in what was then the usual order.
        if (!json.contains("has_clock") && !directiveValue(scenario.text, "scheduler"))
            scenario.text = withDirective(scenario.text, "scheduler", "round-robin");
        if (json.contains("request"))
            scenario.request = json.at("request").get<RequestIndex>();
        scenario.files = carriedFilesIn(json);
        // The name is shown and offered for saving, so it must not lead to another folder.
        scenario.name.erase(0, scenario.name.find_last_of("/\\") + 1);
        return scenario;
    } catch (const nlohmann::json::exception&) {
        failAsDamagedExport();
    }
}

std::string svgScenarioElement(const EmbeddedScenario& scenario) {
    return fmt::format(R"(<metadata id="{}">{}</metadata>)", kEmbeddedLabel,
                       embeddedPayload(scenario));
}

std::string htmlScenarioElement(const EmbeddedScenario& scenario) {
    return fmt::format(R"(<script type="text/plain" id="{}">{}</script>)", kEmbeddedLabel,
                       embeddedPayload(scenario));
}

std::string pngWithScenario(std::string_view png, const EmbeddedScenario& scenario) {
    return pngWithText(png, kEmbeddedLabel, embeddedPayload(scenario));
}

bool looksLikeExport(std::string_view start) {
    return startsAsPng(start) || startsAsMarkup(start) || startsAsOtherExport(start);
}

EmbeddedScenario extractScenario(std::string_view file) {
    if (startsAsOtherExport(file))
        throw InputError("PDF, GIF and video files carry no scenario: open an SVG, PNG or HTML "
                         "export, or the scenario's own file");
    const auto payload = startsAsPng(file) ? payloadInPng(file) : payloadInMarkup(file);
    if (!payload)
        throw InputError("this file carries no scenario: it is a worksheet's blank figure, was "
                         "exported without one, or was saved by another program");
    return scenarioOfJson(decodedOrDamaged(*payload));
}

} // namespace warpscope
