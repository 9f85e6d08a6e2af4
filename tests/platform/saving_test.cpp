// Saving keeps every byte that was not edited, or says that it cannot.

#include "app/platform/decoding.h"
#include "app/platform/open_input.h"
#include "app/platform/output_file.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test.h"
#include "tests/support/unix_only.h"

#include <QProcess>
#include <QStringEncoder>

#include <random>

using namespace warpscope;
using namespace warpscope::test;
namespace fs = std::filesystem;

namespace {

// Shift-JIS: "日本語", and two words that decode alike.
const QByteArray kJapanese = "\x93\xFA\x96\x7B\x8C\xEA";
const QByteArray kAlike = "\x82\xA0\x82\xA2";
const QByteArray kAlikeToo = "\x82\xA4\x82\xA6";

QByteArray encoded(const QString& text, QStringEncoder::Encoding encoding) {
    return QStringEncoder(encoding, QStringEncoder::Flag::WriteBom)(text);
}

/// The editor shows `before` decoded, and the user makes it look like `after` decoded.
Reencoded edited(const QByteArray& before, const QByteArray& after) {
    return reencode(before.toStdString(), decodeText(after.toStdString()));
}

QByteArray filtered(const QString& program, const QString& flag, const QByteArray& bytes) {
    QProcess process;
    process.start(program, {flag});
    process.write(bytes);
    process.closeWriteChannel();
    return process.waitForFinished() && process.exitCode() == 0 ? process.readAllStandardOutput()
                                                                : QByteArray();
}

} // namespace

class SavingTest : public QObject {
    Q_OBJECT

private slots:
    void onlyTheEditChanges_data() {
        QTest::addColumn<QByteArray>("before");
        QTest::addColumn<QByteArray>("after");
        const auto row = [](const char* name, const QByteArray& before, const QByteArray& after) {
            QTest::newRow(name) << before << after;
        };
        row("no edit", "a\r\n// " + kJapanese + "\rb\n", "a\r\n// " + kJapanese + "\rb\n");
        row("mark", "\xEF\xBB\xBFx[0]\n", "\xEF\xBB\xBFy[0]\n");
        row("mixed ends", "a\r\nb\nc\rd\r\n", "a\r\nB\nc\rD\r\n");
        row("a new line ends like the one above", "a\nb\r\nc\n", "a\nb\r\nnew\r\nc\n");
        row("a new first line", "a\r\nb", "new\r\na\r\nb");
        row("no last end", "a\r\nb", "a\r\nb\r\nc");
        row("last line deleted", "a\r\nb", "a");
        for (const auto encoding :
             {QStringEncoder::Utf16LE, QStringEncoder::Utf16BE, QStringEncoder::Utf32LE})
            row(QStringEncoder::nameForEncoding(encoding),
                encoded("// \u0A0D\u010A 𝛼\r\na[i]\nb\r\n", encoding),
                encoded("// \u0A0D\u010A 𝛼\r\na[é]\nb\r\nc\r\n", encoding));
        row("another line", "// " + kJapanese + "\nt[32]\n", "// " + kJapanese + "\nt[33]\n");
        row("the code before a comment", "t[32]; //" + kAlike + " " + kAlikeToo + "\r\n",
            "  t[32 + 1]; //" + kAlike + " " + kAlikeToo + "\r\n");
        row("several such lines", "a; // " + kAlike + "\nb; // " + kAlikeToo + "\n",
            "A; // " + kAlike + "\nB; // " + kAlikeToo + "\n");
        row("moved lines", "a; // " + kAlike + "\nb; // " + kAlikeToo + "\nc\nd\ne\n",
            "c\nd\ne\n  b; // " + kAlikeToo + "\n  a; // " + kAlike + "\n");
        row("a copied line", "a; // " + kAlike + "\nb; // " + kAlikeToo + "\n",
            "a; // " + kAlike + "\nb; // " + kAlikeToo + "\nc\na; // " + kAlike + "\n");
        row("a Latin-1 word grows",
            "// Gr\xF6\xDF"
            "e f\xFCr\n",
            "// Gr\xF6\xDF"
            "en f\xFCr\n");
        row("a Latin-1 word goes", "// f\xFCr sch\xF6n\n", "// sch\xF6n\n");
        row("a paragraph separator", "a; // x\xE2\x80\xA9y\n", "b; // x\xE2\x80\xA9y\n");
    }

    void onlyTheEditChanges() {
        QFETCH(QByteArray, before);
        QFETCH(QByteArray, after);
        const Reencoded saved = edited(before, after);
        QCOMPARE(QByteArray::fromStdString(saved.bytes), after);
        QCOMPARE(saved.risk.value_or(""), "");
    }

    void whatCannotBeKnownIsSaid() {
        const auto riskOf = [](const Reencoded& saved) {
            return QString::fromStdString(saved.risk.value_or(""));
        };
        QVERIFY(riskOf(edited("a\n// " + kAlike + "\n", "a\n// " + kAlike.left(2) + "\n"))
                    .startsWith("Line 2 was edited"));
        QVERIFY(riskOf(edited("// " + kAlike + " " + kAlikeToo, "// " + kAlikeToo))
                    .startsWith("Line 1 was edited"));
        QVERIFY(
            riskOf(edited("// " + kAlike + "\n// " + kAlikeToo + "\n", "// " + kAlikeToo + "\n"))
                .startsWith("Lines 1 and 2"));
        QVERIFY(
            riskOf(edited("// f\xFCr\n", "// f\xFCr\n// schön\n")).contains("another encoding"));
    }

    /// Lines with any bytes and ends are deleted, added and changed, and each is told apart.
    void randomEditsKeepEveryOtherByte() {
        std::mt19937 random(1);
        for (int round = 0; round < 200; ++round) {
            std::string before;
            std::string after;
            for (int line = 0; line < 12; ++line) {
                std::string comment = " // ";
                for (std::uint32_t length = random() % 6; length > 0; --length)
                    comment += static_cast<char>(0x81 + random() % 0x3F);
                const std::string code = "v" + std::to_string(line);
                const char* end = std::array{"\n", "\r\n", "\r"}[round % 3];
                before.append(code).append(comment).append(end);
                const std::uint32_t edit = random() % 6;
                if (edit != 0)
                    after.append(code).append(edit == 1 ? " + 1" : "").append(comment).append(end);
                if (edit == 2)
                    after.append("added").append(end);
            }
            const Reencoded saved = reencode(before, decodeText(after));
            QCOMPARE(decodeText(saved.bytes), decodeText(after));
            QVERIFY2(saved.risk || saved.bytes == after, qPrintable(QString::number(round)));
        }
    }

    void aCompressedFileStaysCompressed() {
        SKIP_UNLESS_UNIX();
        const ScratchFolder folder;
        for (const char* program : {"gzip", "xz", "zstd"}) {
            const std::string packed = filtered(program, "-c", "a[i]\r\n").toStdString();
            const fs::path path = folder.write("k.cu", packed);
            const StoredText stored = openInput(path).stored;
            QCOMPARE(stored.bytesFor("a[i]\n", path).bytes, packed);
            const std::string saved = stored.bytesFor("b[i]\n", path).bytes;
            QCOMPARE(filtered(program, "-dc", QByteArray::fromStdString(saved)), "b[i]\r\n");
            QCOMPARE(stored.bytesFor("b[i]\n", folder.path() / "other.cu").bytes, "b[i]\r\n");
        }
    }

    void linksAndPermissionsStay() {
        SKIP_UNLESS_UNIX();
        const ScratchFolder folder;
        const fs::path path = folder.write("k.cu", "the old text");
        const auto permissions = fs::perms::owner_all | fs::perms::group_read;
        fs::permissions(path, permissions);
        fs::create_symlink("k.cu", folder.path() / "soft.cu");
        writeOutputFile(folder.path() / "soft.cu", "renamed");
        QVERIFY(fs::is_symlink(folder.path() / "soft.cu"));
        QCOMPARE(readFile(path), "renamed");

        fs::create_hard_link(path, folder.path() / "hard.cu");
        OutputFile(path).write("abandoned");
        QCOMPARE(readFile(path), "renamed");
        for (const char* text : {"longer than it was", "short", ""}) {
            writeOutputFile(path, text);
            QCOMPARE(readFile(folder.path() / "hard.cu"), text);
        }
        QCOMPARE(fs::status(path).permissions(), permissions);
    }

    void aNameNeedNotBeUtf8() {
        SKIP_UNLESS_UNIX();
        const ScratchFolder folder;
        const fs::path path = folder.path() / "\xDC"
                                              "bung.cu";
        writeOutputFile(path, "a[i]");
        QCOMPARE(openInput(path).scenario.text, "a[i]");
        fs::remove(path); // Qt cannot.
    }
};

WARPSCOPE_TEST(SavingTest)
#include "saving_test.moc"
