// Files as people save, compress, edit and break them.

#include "app/platform/decoding.h"
#include "app/platform/open_input.h"
#include "app/platform/output_file.h"
#include "model/base/characters.h"
#include "model/trace/trace_limits.h"
#include "tests/support/unix_only.h"
#include "tests/trace/trace_fixture.h"

#include <QProcess>
#include <QStringEncoder>

using namespace warpscope;
using namespace warpscope::test;

namespace {

using Resave = std::function<QByteArray(QByteArray)>;

const std::vector<std::string> kSampleTraces{"patterns.csv", "addresses.txt", "saxpy.trace",
                                             "particles_mem_trace.txt",
                                             "transpose/kernel-2.traceg"};

QByteArray compressed(const QString& program, const QByteArray& bytes) {
    QProcess process;
    process.start(program, {"-c"});
    process.write(bytes);
    process.closeWriteChannel();
    if (!process.waitForFinished() || process.exitCode() != 0)
        throw std::runtime_error(program.toStdString() + " did not run");
    return process.readAllStandardOutput();
}

QByteArray inUtf16(const QByteArray& bytes, QStringEncoder::Encoding encoding, bool mark) {
    return QStringEncoder(encoding, mark ? QStringEncoder::Flag::WriteBom
                                         : QStringEncoder::Flag::Default)(QString::fromUtf8(bytes));
}

QByteArray withColumnsReversed(const QByteArray& bytes) {
    QByteArray reversed;
    for (const QByteArray& line : bytes.split('\n')) {
        QByteArrayList cells = line.split(',');
        std::reverse(cells.begin(), cells.end());
        reversed += cells.join(',') + '\n';
    }
    return reversed;
}

void compareWithClean(const std::string& sample, const std::map<std::string, Resave>& ways) {
    const std::string clean = sampleTrace(sample);
    const CounterMap expected = countersOf(runBytes(clean));
    QVERIFY(!expected.empty());
    for (const auto& [way, resave] : ways) {
        const Run run = runBytes(resave(QByteArray::fromStdString(clean)).toStdString());
        QVERIFY2(run.diagnostics.empty() && countersOf(run) == expected,
                 qPrintable(QString("%1, %2: %3")
                                .arg(QString::fromStdString(sample), QString::fromStdString(way),
                                     messagesOf(run))));
    }
}

} // namespace

class SavedFilesTest : public QObject {
    Q_OBJECT

private slots:
    void encodingsAndCompressionChangeNothing() {
        SKIP_UNLESS_UNIX();
        std::map<std::string, Resave> ways{
            {"CRLF", [](QByteArray text) { return text.replace("\n", "\r\n"); }},
            {"CR", [](QByteArray text) { return text.replace("\n", "\r"); }},
            {"mark", [](QByteArray text) { return text.prepend("\xEF\xBB\xBF"); }},
            {"UTF-16", [](auto text) { return inUtf16(text, QStringEncoder::Utf16LE, true); }},
            {"big-endian", [](auto text) { return inUtf16(text, QStringEncoder::Utf16BE, true); }},
            {"empty rows", [](QByteArray text) { return text.replace("\n", "\n\n \n"); }},
            {"title", [](QByteArray text) { return text.prepend("Versuch f\xFCr Labor 3\n"); }},
            {"no last line end", [](const QByteArray& text) { return text.chopped(1); }}};
        for (const char* program : {"gzip", "xz", "zstd"}) {
            ways[program] = [program](const QByteArray& text) {
                return compressed(program, text.left(100)) + compressed(program, text.mid(100));
            };
        }
        for (const std::string& sample : kSampleTraces)
            compareWithClean(sample, ways);
    }

    void spreadsheetHabitsChangeNothing() {
        compareWithClean(
            "patterns.csv",
            {{"semicolons",
              [](QByteArray text) { return text.replace(',', ';').prepend("sep=;\n"); }},
             {"tabs", [](QByteArray text) { return text.replace(',', '\t'); }},
             {"spaces", [](QByteArray text) { return text.replace(",", " ,\xC2\xA0"); }},
             {"quotes",
              [](QByteArray text) {
                  return text.replace(",", "\",\"").replace("\n", "\"\n\"").prepend('"').chopped(1);
              }},
             {"capitals",
              [](const QByteArray& text) { return text.toUpper().replace("LANE", "Lane "); }},
             {"another order", withColumnsReversed},
             {"rows of separators",
              [](QByteArray text) { return text.replace("\n", ",,\n,,,\n"); }},
             {"a cell of two lines",
              [](QByteArray text) { return text.replace("in order", "\"in\n\"\"order\"\"\""); }}});
    }

    void numbersAreReadAsWritten() {
        for (const char* cell :
             {"4096", "0x1000", "0X1000", "4096.0", "\"4,096\"", "4 096", "'4096", "004096",
              "4.096E+03", "4.0960000e3", "=\"4096\"", "\"4,096.00\""})
            QCOMPARE(requestsIn("lane0,note\n" + std::string(cell) + ",x\n"),
                     QStringList("global load 4: 0=4096"));
    }

    void ambiguousCellsNameTheLineAndTheCause_data() {
        QTest::addColumn<QString>("row");
        QTest::addColumn<QString>("cause");
        const auto row = [](const char* cells, const char* cause) {
            QTest::newRow(cells) << cells << cause;
        };
        row(",,,1.4E+14", "rounded by a spreadsheet");
        row(",,,\"1,4E+14\"", "rounded by a spreadsheet");
        row(",,,4.1E+03", "rounded by a spreadsheet");
        row(",,,1.024", "fraction or a number of thousands");
        row(",,,12.5", "not a whole number");
        row(",,,-4", "negative");
        row(",,,7f00", "write 0x");
        row(",,,18446744073709551616", "64 bits");
        row(",,,\"12\"34", "not a decimal");
        row(",,,1,024", "more cells");
        row(",,,\"8", "never closes");
        row("video,,,0", "global, local, shared, constant");
        row("constant,store,,0", "constant memory has no store");
        row(",,12,0", "width per lane");
        row("shared,,,0x7f0000000000", "byte offset");
    }

    void ambiguousCellsNameTheLineAndTheCause() {
        QFETCH(QString, row);
        QFETCH(QString, cause);
        const Run run = runBytes("space,op,bytes,lane0\n,,,0\n" + row.toStdString() + "\n");
        const QString error = messagesOf(run).trimmed().section('\n', -1);
        QVERIFY2(error.startsWith("error 3:") && error.contains(cause), qPrintable(error));
    }

    void aRowOfTotalsIsNoRequest() {
        const Run run = runBytes("site,lane0\ntotal,4\nb,8\nTotal,12\n");
        QCOMPARE(requestsOf(run), 2U);
        QVERIFY(messagesOf(run).contains("warning 4: this row looks like a spreadsheet's total"));
    }

    void aHeaderMustBeClear() {
        QVERIFY(messagesOf(runBytes(laneColumns() + ",Lane 3\n")).contains("twice"));
        QVERIFY(messagesOf(runBytes(laneColumns() + ",lane32\n")).contains("lane0 to lane31"));
    }

    void aTraceCutInALineIsReadUpToIt() {
        const std::string deviceCsv = laneColumns() + "\n" + laneCells(0x7f0000000000, 4) + "\n" +
                                      laneCells(0x7f0000001000, 4) + "\n";
        const std::vector<std::pair<std::string, std::string>> tracesAndLastLines{
            {deviceCsv, "139637976731648"},
            {sampleTrace("saxpy.trace"), "1 0 0 1 0040"},
            {sampleTrace("transpose/kernel-1.traceg"), "0080 ffffffff"},
            {sampleTrace("particles_mem_trace.txt"), "MEMTRACE"}};
        for (const auto& [trace, lastLine] : tracesAndLastLines) {
            const std::uint64_t whole = requestsOf(runBytes(trace));
            const std::size_t start = trace.rfind(lastLine);
            const std::size_t end = trace.find('\n', start);
            for (std::size_t cut = end - 2; cut > start;
                 cut -= std::min<std::size_t>(5, cut - start)) {
                const Run run = runBytes(trace.substr(0, cut));
                QVERIFY2(!run.failed() && messagesOf(run).contains("cut off"),
                         qPrintable(trace.substr(start, cut - start).c_str() + messagesOf(run)));
                QCOMPARE(requestsOf(run), whole - 1);
            }
        }
    }

    void compressedDataThatIsCutOrDamagedSaysSo() {
        SKIP_UNLESS_UNIX();
        std::string trace = laneColumns() + "\n";
        for (int row = 0; row < 3000; ++row)
            trace += laneCells(row * 1028, 4) + "\n";
        for (const char* program : {"gzip", "xz", "zstd"}) {
            QByteArray bytes = compressed(program, QByteArray::fromStdString(trace));
            const Run cut = runBytes(bytes.left(bytes.size() * 3 / 4).toStdString());
            QVERIFY2(!cut.failed() && messagesOf(cut).contains("cut off"),
                     qPrintable(messagesOf(cut)));
            QVERIFY(requestsOf(cut) > 1000 && requestsOf(cut) < 3000);
            bytes[bytes.size() - (program[0] == 'g' ? 6 : 2)] ^= 1;
            QVERIFY(messagesOf(runBytes(bytes.toStdString())).contains("data is damaged"));
        }
    }

    void limitsAreRefusedByName() {
        const std::string start = laneColumns() + "\n";
        QVERIFY(messagesOf(runBytes(start + std::string(2 * kMaxTraceLineBytes, '1')))
                    .startsWith("error 2: this line is longer than the limit of 4 MB"));
        QVERIFY(messagesOf(runBytes(start + std::string(kMaxBlankLinesInARow + 1, '\n')))
                    .contains("empty lines in a row"));
    }

    void codeIsNeverTakenForATrace() {
        for (const char* code :
             {"a[i]", "int lane0, lane1;\na[lane0]", "f(x, lane0, y);", "kernel.trace = 1;",
              "int t[] = {\n1,\n2,\n3,\n4\n};\na[t[i]]", "// CTA 0,0,0 - warp 1 - LDG\na[i]",
              "int a, device, kernel, b;", "printf(\"CTA %d,%d,%d - warp %d - %s - \");"}) {
            QVERIFY2(openInput(ScratchFolder().write("input", code)).kind == InputKind::Text, code);
        }
    }

    void whatIsNoInputSaysWhatToDo() {
        QVERIFY(messagesOf(runBytes("PK\3\4rest")).contains("save the sheet as CSV"));
        QVERIFY(messagesOf(runBytes({"\1\2\3\0\0\0\7\7", 8})).contains("binary data"));
        QVERIFY(messagesOf(runBytes("\"ID\",\"Kernel Name\"\n")).contains("--measured"));
    }

    void textIsDecodedToUtf8() {
        QCOMPARE(decodeText("\xEF\xBB\xBFg\xFC\x96\r\nü\rz"), "g\uFFFD\uFFFD\nü\nz");
        QCOMPARE(decodeText(inUtf16("a𝛼\r\n", QStringEncoder::Utf16BE, true).toStdString()),
                 "a𝛼\n");
        QCOMPARE(withPlainPunctuation("a[i\u00A0−\u200B 1] “x”"), "a[i - 1] \"x\"");
        QCOMPARE(printable("a\tb\033[2J"), "a b?[2J");
    }

    void codePastedFromSlidesRunsLikeTypedCode() {
        const Run pasted = runBytes("// Größe\r\n//@\u00A0block\u00A064\r\na[64\u00A0–\u00A0i]");
        QVERIFY2(!pasted.failed(), qPrintable(messagesOf(pasted)));
        QCOMPARE(countersOf(pasted), countersOf(runBytes("//@ block 64\na[64 - i]")));
    }

    void anEarlierFileStaysWholeUntilTheNewOneIs() {
        const ScratchFolder folder;
        const std::filesystem::path path = folder.write("out.txt", "old");
        OutputFile(path).write("abandoned");
        QCOMPARE(readFile(path), "old");
        QCOMPARE(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);

        writeOutputFile(folder.path() / test::nameThroughLink(path, folder.path() / "link"), "new");
        QCOMPARE(readFile(path), "new");
        QVERIFY_THROWS_EXCEPTION(WriteError,
                                 writeOutputFile(folder.path() / "absent/out.txt", "x"));
        QVERIFY_THROWS_EXCEPTION(WriteError, writeOutputFile(folder.path(), "x"));
    }
};

WARPSCOPE_TEST(SavedFilesTest)
#include "saved_files_test.moc"
