#pragma once

#include "model/simulation/simulate.h"
#include "tests/support/test.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

namespace warpscope::test {

inline QJsonArray readingsIn(const std::filesystem::path& file) {
    const QJsonDocument document = QJsonDocument::fromJson(
        QByteArray::fromStdString(readFile(projectPath("tests/data") / file)));
    return document.isArray() ? document.array() : document["cases"].toArray();
}

/// Adds a row named after the reading's kernel and settings.
inline void addReading(const QJsonObject& reading) {
    QStringList words{reading["file"].toString(), reading["arch"].toString(),
                      reading["dlcm"].toString()};
    const QJsonObject defines = reading["defines"].toObject();
    for (const QString& name : defines.keys())
        words << QString("%1=%2").arg(name).arg(defines[name].toInteger());
    QTest::newRow(qPrintable(words.join(' ').simplified())) << reading;
}

/// The reading's scenario with its settings, on the built-in front end.
inline Scenario scenarioOfReading(const std::string& folder, const QJsonObject& reading) {
    Scenario scenario;
    scenario.name = reading["file"].toString().toStdString();
    scenario.text = readFile(projectPath("tests/data") / folder / scenario.name);
    Settings& settings = scenario.overrides.settings;
    settings.compiler = Compiler::Builtin;
    for (const auto& [field, setting] :
         {std::pair{"arch", "arch"}, {"dlcm", "dlcm"}, {"bank_mode", "bank-mode"}}) {
        if (const QString value = reading[field].toVariant().toString(); !value.isEmpty())
            setSetting(settings, setting, value.toStdString());
    }
    const QJsonObject defines = reading["defines"].toObject();
    for (const QString& name : defines.keys())
        scenario.overrides.defines[name.toStdString()] = std::to_string(defines[name].toInteger());
    return scenario;
}

} // namespace warpscope::test
