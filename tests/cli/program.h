#pragma once

#include "tests/support/scratch_folder.h"
#include "tests/support/test.h"

#include <QProcess>

namespace warpscope::test {

struct ProgramResult {
    int status = -1; ///< -1 if it crashed or did not end.
    QString output;
    QString errors;

    QJsonValue json() const { return QJsonDocument::fromJson(output.toUtf8()).object(); }
    qint64 counter(const QString& name) const { return json()["counters"][name].toInteger(); }
};

/// Runs the real program in a folder of its own, with a copy of the samples and no display.
class Program {
public:
    Program();

    ProgramResult run(const QStringList& arguments, const QByteArray& input = {}) const;
    /// A shell's command line, in which `warpscope` is this build's.
    ProgramResult shell(const QString& line) const;
    void prepare(QProcess& process) const;

    const ScratchFolder& folder() const { return folder_; }
    /// Where the program's temporary files go.
    const ScratchFolder& temporaries() const { return temporaries_; }

private:
    ProgramResult execute(const QString& program, const QStringList& arguments,
                          const QByteArray& input) const;

    ScratchFolder folder_;
    ScratchFolder temporaries_;
};

} // namespace warpscope::test
