#include "model/base/wording.h"
#include "tests/support/test.h"

using namespace warpscope;

class WordingTest : public QObject {
    Q_OBJECT

private slots:
    void countsAreGroupedInThousands() {
        QCOMPARE(formatCount(999), "999");
        QCOMPARE(formatCount(1048576), "1,048,576");
    }

    void bytesUsePowersOfTwo() {
        QCOMPARE(formatBytes(1023), "1023 B");
        QCOMPARE(formatBytes(1536 * 1024), "1.5 MB");
    }

    void nounsAgreeWithTheirCount() {
        QCOMPARE(counted(1, "sector"), "1 sector");
        QCOMPARE(counted(2, "pass"), "2 passes");
    }

    void clippingNeverSplitsACharacter() { QCOMPARE(clipped("a×b", 2), "a…"); }
};

WARPSCOPE_TEST(WordingTest)
#include "wording_test.moc"
