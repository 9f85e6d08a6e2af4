#include "tests/support/test.h"
#include "tests/views/played.h"
#include "views/scenes/tooltip.h"

#include <QTextDocument>

#include <set>

using namespace warpscope;
using test::Picture;
using test::Played;
using Kind = HitRegion::Kind;

class JourneyTest : public QObject {
    Q_OBJECT

    static std::size_t rowsWithWords(const Picture& picture) {
        const std::vector<HitRegion> rows = picture.regions(Kind::Line);
        return std::count_if(rows.begin(), rows.end(),
                             [](const HitRegion& row) { return row.selection.lanes != 0; });
    }

    /// A cache's banks show only while words pass them.
    static int bankPassedBy(const Played& played, const HitRegion& word) {
        SceneInput input = played.input();
        input.moment = {static_cast<int>(stagesOf(*input.run, *input.step).size()) - 1, 0.4};
        return bankOver(Picture(View::Journey, input), word);
    }

    /// The bank whose column a word's left edge is under.
    static int bankOver(const Picture& picture, const HitRegion& word) {
        for (const HitRegion& bank : picture.regions(Kind::Bank)) {
            if (bank.rect.left() <= word.rect.left() && word.rect.left() < bank.rect.right())
                return *bank.selection.bank;
        }
        return -1;
    }

private slots:
    void init() { QTest::failOnWarning(QRegularExpression(".*")); }

    void anIndexPerLaneIsADiagonalThrough32Lines() {
        const Played played("sm_35", "LocalArray[threadIdx.x]");
        const Picture picture(View::Journey, played.input());
        QCOMPARE(rowsWithWords(picture), 32);
        const std::vector<HitRegion> words = picture.regions(Kind::Word);
        QCOMPARE(words.size(), 32);
        for (int lane = 0; lane < kWarpLanes; ++lane) {
            QCOMPARE(words[lane].selection.lanes, LaneMask{1} << lane);
            QCOMPARE(bankPassedBy(played, words[lane]), lane);
            QVERIFY(lane == 0 || words[lane].rect.top() >= words[lane - 1].rect.top() + 4);
        }
        QVERIFY(picture.says("transactions") && picture.says("3.1%") && picture.says("4 KB"));
    }

    void oneIndexIsOneLineAmongItsNeighbours() {
        const Played played("sm_35", "float v[8];\nv[0]");
        const Picture picture(View::Journey, played.input());
        QCOMPARE(rowsWithWords(picture), 1);
        QVERIFY(picture.says("[0]") && picture.says("[1]") && picture.says("100%"));
    }

    // Warp 1 reads floats 104, 107 ... 197: bytes 416 to 791. Warp 0 ended at byte 407.
    void wordsLieUnderTheirBanksAndAnEarlierWarpsLineHits() {
        const Played played("sm_20", "//@ block 64\na[threadIdx.x * 3 + 8]", 1);
        const Picture picture(View::Journey, played.input());
        for (const char* text : {"0x180", "0x200", "0x280", "0x300", "hit", "miss", "4 misses",
                                 "384 B", "96 B wanted"})
            QVERIFY2(picture.says(text), text);
        for (const HitRegion& word : picture.regions(Kind::Word))
            QCOMPARE(bankPassedBy(played, word),
                     (104 + 3 * std::countr_zero(word.selection.lanes)) % 32);
        QCOMPARE(picture.regions(Kind::Line).front().request, std::optional<RequestIndex>(0));
    }

    void eachPathNamesItsOwnBand_data() {
        QTest::addColumn<QString>("arch");
        QTest::addColumn<QString>("text");
        QTest::addColumn<QStringList>("said");
        QTest::newRow("segments") << "sm_13"
                                  << "a[tid + 1]"
                                  << QStringList{"no cache", "128 B", "64 B", "32 B"};
        QTest::newRow("bypass") << "sm_35"
                                << "a[tid]" << QStringList{"bypassed", "bypass", "4 sectors read"};
        QTest::newRow("read-only") << "sm_35"
                                   << "float* a;\n__ldg(&a[tid])" << QStringList{"Read-only"};
        QTest::newRow("constant") << "sm_90"
                                  << "constTable[tid % 4]"
                                  << QStringList{"Constant", "passes", "×8"};
        QTest::newRow("store") << "sm_20"
                               << "a[tid] = 0" << QStringList{"to L2", "4 sectors written"};
        QTest::newRow("atomic") << "sm_90"
                                << "int* a;\natomicAdd(&a[0], 1)"
                                << QStringList{"32 sectors updated"};
        QTest::newRow("broadcast") << "sm_90"
                                   << "tile[0]" << QStringList{"Shared", "×32", "needed"};
        QTest::newRow("phases") << "sm_90"
                                << "__shared__ double s[32];\ns[tid]"
                                << QStringList{"lanes 0–15", "lanes 16–31"};
    }

    void eachPathNamesItsOwnBand() {
        QFETCH(QString, arch);
        QFETCH(QString, text);
        QFETCH(QStringList, said);
        const Played played(arch.toStdString(), text.toStdString());
        const Picture picture(View::Journey, played.input(), {840, 560});
        for (const QString& words : said)
            QVERIFY2(picture.says(words), qPrintable(words));
    }

    // Each half of Compare in a window of 1280 pixels. Capitals of 6.3 pixels are type of nearly 9.
    void laneNumbersStayLegibleInANarrowPicture() {
        const Played played("sm_90", "a[tid * 2]");
        const Picture picture(View::Journey, played.input(), {452, 400});
        const QRectF lane = picture.regions(Kind::Lane)[30].rect;
        const auto number = std::find_if(
            picture.scene.texts.begin(), picture.scene.texts.end(),
            [&](const DrawnText& text) { return lane.contains(text.bounds.center()); });
        QCOMPARE(number->text, "30");
        QVERIFY(number->bounds.height() >= 6.3);
    }

    void conflictingWordsStackInTheirBank() {
        const Played played("sm_90", "tile[threadIdx.x * 8]");
        const Picture picture(View::Journey, played.input());
        std::set<int> banks;
        std::set<double> rows;
        const std::vector<HitRegion> words = picture.regions(Kind::Word);
        // The wavefronts' words are the last to be painted.
        for (auto word = words.end() - kWarpLanes; word != words.end(); ++word) {
            banks.insert(bankOver(picture, *word));
            rows.insert(word->rect.top());
        }
        QCOMPARE(banks, (std::set{0, 8, 16, 24}));
        QCOMPARE(rows.size(), 8);
    }

    void theBankModeHalvesAFloatsCell() {
        const auto widthIn = [](const std::string& mode) {
            const Played played("sm_35", "//@ bank-mode " + mode + "\ntile[threadIdx.x]");
            return Picture(View::Journey, played.input()).regions(Kind::Word).back().rect.width();
        };
        QVERIFY(qAbs(widthIn("8") / widthIn("4") - 0.5) < 0.05);
    }

    // 16 KB hold 128 lines, so 400 dirty ones must push earlier ones out.
    void anEvictionShowsItsVictimAndWriteBack() {
        const Played played("sm_35", "float v[400];\nfor (int k = 0; k < 400; ++k) v[k] = 0;", 399);
        const std::vector<HitRegion> victims =
            Picture(View::Journey, played.input()).regions(Kind::CachedLine);
        QCOMPARE(victims.size(), 1);
        QVERIFY(Picture(View::Journey, played.input())
                    .says(QString("v[%1] · written back").arg(*victims[0].request)));
    }

    void stagesTakePassesInOrderAndEndOnTheWholePicture() {
        const Played played("sm_35", "LocalArray[threadIdx.x]");
        SceneInput input = played.input();
        const std::vector<Stage> stages = stagesOf(*input.run, *input.step);
        QCOMPARE(stages[2].name, "transaction 2 of 32");
        int served = 0;
        QImage last;
        for (int stage = 0; stage < static_cast<int>(stages.size()); ++stage) {
            QVERIFY(stages[stage].passCount == 0 || stages[stage].firstPass == served);
            served += stages[stage].passCount;
            for (const double phase : {0.4, 1.0}) {
                input.moment = {stage, phase};
                const Picture picture(View::Journey, input);
                QCOMPARE(picture.flaws(), QStringList());
                QVERIFY(std::exchange(last, picture.image) != picture.image);
            }
        }
        QCOMPARE(served, 32);
        QCOMPARE(last, Picture(View::Journey, played.input()).image);
        QCOMPARE(momentAt(stages, stages[0].seconds / 2), (Moment{0, 0.5}));
        QCOMPARE(momentAt(stages, durationOf(stages) + 1),
                 (Moment{static_cast<int>(stages.size()) - 1, 1}));
    }

    void theHiddenAnswerLooksTheSameWhateverItIs() {
        const auto blankOf = [](const char* text) {
            const Played played("sm_20", text);
            SceneInput input = played.input();
            input.hideAnswer = true;
            return Picture(View::Journey, input, test::kSmallCentre,
                           {.sourceLine = false, .explanation = true});
        };
        QCOMPARE(blankOf("a[tid]").image, blankOf("a[tid * 32]").image);
        QVERIFY(blankOf("a[tid]").says("How many transactions does this request take?"));
    }

    // Eight floats are the first of a line's four sectors.
    void onlyASectorThatWasAskedForHasAFate() {
        const Played played("sm_90", "float* a;\na[tid % 8]");
        const std::uint64_t line = played.playhead->step().outcome.lines[0].address;
        const auto tooltipAt = [&](std::uint64_t offset) {
            return scenes::tooltipFor(
                played.input(),
                {{}, Kind::Element, {.memory = ByteRange{Space::Global, line + offset, 4}}},
                Theme::of(ThemeKind::Light));
        };
        QVERIFY(tooltipAt(28).contains("L1: miss") && !tooltipAt(32).contains("L1: "));
    }

    // Lane 13 reads byte 52 of a line: sector 1, bank 13.
    void aLanesTooltipSplitsItsAddress() {
        const Played played("sm_20",
                            "//@ block 8,4\na[threadIdx.y * 8 + threadIdx.x + (0 < 1) * 32]");
        const Picture picture(View::Journey, played.input());
        const HitRegion lane =
            *picture.scene.regionAt(picture.regions(Kind::Lane)[13].rect.center());
        QTextDocument document;
        document.setHtml(scenes::tooltipFor(played.input(), lane, Theme::of(ThemeKind::Light)));
        const QString text = document.toPlainText().simplified();
        QVERIFY2(text.startsWith("a[45] Lane 13 · threadIdx (5, 1)"), qPrintable(text));
        QVERIFY2(text.contains(QRegularExpression(
                     "tag L1 set L2 set sector bank byte 0x\\w+ \\d+ \\d+ 1 13 0 ")),
                 qPrintable(text));
        QVERIFY(text.contains("L1: miss (first touch)"));

        document.setHtml(scenes::tooltipFor(played.input(), picture.regions(Kind::Site).front(),
                                            Theme::of(ThemeKind::Light)));
        QVERIFY(document.toPlainText().contains("(0 < 1)"));
    }
};

WARPSCOPE_TEST(JourneyTest)
#include "journey_test.moc"
