#include "tests/support/test.h"

#include "app/platform/scenario_link.h"
#include "model/scenario/sandbox.h"

#include <QRandomGenerator>
#include <QRegularExpression>

using namespace warpscope;

namespace {

std::string whyNotOpened(const std::string& link) {
    try {
        openLink(link, "linked");
        return "opened";
    } catch (const InputError& error) {
        return error.what();
    }
}

} // namespace

class LinkTest : public QObject {
    Q_OBJECT

private slots:
    void aLinkCarriesTextViewAndFiles() {
        const EmbeddedScenario sent{"a[i] // \"</iframe> & é#",
                                    "k.cu",
                                    "caches",
                                    3,
                                    {.contents = {{"step.h", "#define STEP 2\n"}}}};
        const std::string link = linkTo("https://example.org/ws/#old", sent);
        QVERIFY(QRegularExpression(R"(^https://example\.org/ws/#s=[\w-]+$)")
                    .match(QString::fromStdString(link))
                    .hasMatch());
        const OpenedInput input = openLink(" " + link + "&embed\n", "linked");
        QCOMPARE(input.scenario.text, sent.text);
        QCOMPARE(input.scenario.name, "k.cu");
        QCOMPARE(input.view, "caches");
        QCOMPARE(input.request.value(), 3U);
        QCOMPARE(readText(findFile(input.scenario, "step.h").file, 100), "#define STEP 2\n");
    }

    // Made with: printf '{"format":1,"text":"a[2*i]","has_clock":true}' | gzip -n | basenc
    // --base64url
    void aLinkOfFormatOneOpens() {
        QCOMPARE(openLink("#s="
                          "H4sIAAAAAAAAA6tWSssvyk0sUbIy1FEqSa0AMpQSo420MmOVdJQyEovjk3Pyk7OVrEqKSlNr"
                          "AXlRSHQtAAAA",
                          {})
                     .scenario.text,
                 "a[2*i]");
    }

    void aLinkCanBeWrittenByHand() {
        QCOMPARE(openLink("x/#e=a[i+1]", {}).scenario.text, "a[i+1]");
        QCOMPARE(openLink("x/#e=a%5Bi%20%26%203%5D;%0D%0Ab[0]", {}).scenario.text,
                 "a[i & 3];\nb[0]");
        const OpenedInput lesson = openLink("#lesson=2&view=array", {});
        QVERIFY(lesson.scenario.name.starts_with("02-"));
        QCOMPARE(lesson.view, "array");
    }

    void aBadLinkSaysWhatIsWrong() {
        const std::string link = linkTo("", {"a[threadIdx.x]"});
        for (std::size_t length = 3; length < link.size(); ++length)
            QVERIFY(whyNotOpened(link.substr(0, length)).starts_with("this link is cut off"));
        QVERIFY(whyNotOpened("#lesson=900").starts_with("there is no lesson '900'"));
        QVERIFY(whyNotOpened("https://example.org/?s=1").starts_with("this is not a link"));
    }

    void aLinkThatNoBrowserTakesIsRefused() {
        std::string noise(kLongestLink, ' ');
        QRandomGenerator random(1);
        std::ranges::generate(noise, [&] { return static_cast<char>(random.generate()); });
        QVERIFY_THROWS_EXCEPTION(InputError,
                                 linkTo("", {.files = {.contents = {{"x.bin", noise}}}}));
    }
};

WARPSCOPE_TEST(LinkTest)
#include "link_test.moc"
