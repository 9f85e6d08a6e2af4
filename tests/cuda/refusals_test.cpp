#include "tests/support/scenarios.h"
#include "tests/support/unix_only.h"

#include <fstream>

using namespace warpscope;

class RefusalsTest : public QObject {
    Q_OBJECT

    static void row(const char* name, const QString& text, const char* start, const char* words) {
        QTest::newRow(name) << text << start << words;
    }

    static void addColumns() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("start");
        QTest::addColumn<QString>("words");
    }

    static void checkRow() {
        QFETCH(QString, text);
        QFETCH(QString, start);
        QFETCH(QString, words);
        const QString refusal = test::refusalOf(test::scenarioOf(text));
        QVERIFY2(refusal.startsWith(start) && refusal.contains(words), qPrintable(refusal));
    }

    /// `line` for each number from 1, with %1 the number and %2 the one before.
    static QString chain(const QString& line, int count) {
        QString text;
        for (int k = 1; k <= count; ++k)
            text += QString(line)
                        .replace("%1", QString::number(k))
                        .replace("%2", QString::number(k - 1)) +
                    "\n";
        return text;
    }

    static void writeFile(const std::filesystem::path& path, const std::string& text) {
        std::filesystem::create_directories(path.parent_path());
        std::ofstream(path) << text;
    }

    const QString kernel = "__global__ void k(float* a, int width) {\n";

private slots:
    void mistakesArePointedAt_data() {
        addColumns();
        row("empty", "// nothing", "invalid", "Type an access");
        row("an open bracket", "a[tid", "invalid 1:6", "Expected ']'");
        row("a lost semicolon", kernel + "a[0] = 1 a[1] = 2; }", "invalid 2:10", "Expected ';'");
        row("a lost brace", kernel + "if (width) {\n}", "invalid 1:40", "'}' is missing");
        row("a stray character", "a[0] @ 1", "invalid 1:6", "'@'");
        row("an open comment", "a[0] /* no end", "invalid 1:6", "'*/'");
        row("a misspelt name", kernel + "a[widht] = 0; }", "invalid 2:3", "Did you mean 'width'?");
        row("a misspelt threadIdx", "a[threadidx.x]", "invalid 1:3", "'threadIdx'");
        row("a misspelt barrier", "__syncthread();", "invalid 1:1", "'__syncthreads'");
        row("an undeclared array", kernel + "b[0] = 0; }", "invalid 2:1", "not declared");
        row("a float index", "float* b; a[b[i]]", "invalid 1:13", "int* index");
        row("no such member", "float2* v; v[0].z", "invalid 1:17", "It has x, y");
        row("assigning a constant", "const int n = 1; n = 2", "invalid 1:18", "is constant");
        row("a variable size", kernel + "__shared__ float s[width]; }", "invalid 2:20",
            "must be a constant");
        row("a negative size", "float v[1 - 2];", "invalid 1:9", "is -1");
        row("declared twice", "int x = 1; int x = 2;", "invalid 1:16", "declared already");
        row("too many values", "int v[1] = {1, 2};", "invalid 1:16", "too many");
        row("break outside a loop", "break;", "invalid 1:1", "inside a loop");
        row("no such label", "goto end;", "invalid 1:6", "no label");
        row("too few arguments", "atomicAdd(&a[0])", "invalid 1:1", "takes 2 arguments");
        row("a macro's arguments", "#define F(a, b) a\nF(1)", "invalid 2:1", "takes 2 arguments");
        row("an open #if", "#if 1\na[0]", "invalid 1:2", "#endif");
        row("a misspelt directive", "//@ lanch k", "invalid 1:5", "'launch'");
        row("a bad setting", "a[0]\n//@ dlcm xy", "invalid 2:10", "cg");
        row("a bad range", "//@ param N = 1 in 8..2\na[0]", "invalid 1:11", "LOW..HIGH");
        row("no such buffer", kernel + "}\n//@ launch k<<<1, 1>>>(in, 1)", "invalid 3:24",
            "//@ buffer float in[");
        row("no such kernel", kernel + "}\n//@ launch j<<<1, 1>>>()", "invalid 3:12",
            "The file has k");
        row("too few to launch", kernel + "}\n//@ launch k<<<1, 1>>>()", "invalid 3:12",
            "takes 2 arguments");
        row("a fill divides by zero", "a[0]\n//@ buffer int a[4] = 1 / i", "invalid 2:23",
            "at i = 0");
    }
    void mistakesArePointedAt() { checkRow(); }

    void whatIsOutsideTheLanguageIsNamed_data() {
        addColumns();
        row("asm", "asm(\"exit;\");", "unsupported 1:1", "Inline PTX");
        row("a lambda", "auto f = [&](int n) { return n; };", "unsupported 1:10", "lambda");
        const QString box =
            "template <class T> struct Box { T v; T get(); static const int n = 1; };\n";
        const QString usesBox = "__global__ void k(int* a) { Box<int> b; a[0] = b.get(); }";
        row("a library's class template", "Box<int> b;", "unsupported 1:1", "'Box'");
        row("a partial specialisation", box + "template <class T> struct Box<T*> {};\n" + usesBox,
            "unsupported 2:1", "partial specialisation");
        row("a template's member defined outside",
            box + "template <class T> T Box<T>::get() { return v; }\n" + usesBox, "unsupported 2:1",
            "defined outside");
        row("a template's static member",
            box + "const int n = 2; __global__ void k(int* a) { a[0] = Box<int>::n; }",
            "unsupported 2:53", "Box::n");
        row("a template that doubles itself",
            "template <class A, class B> struct Two { Two<Two, Two> inner; };\n"
            "__global__ void k(int* a) { Two<int, int> t; }",
            "unsupported 1:42", "long arguments");
        row("inheritance", "struct A {}; struct B : A {}; B b;", "unsupported 1:23", "Inheritance");
        row("a bit-field", "struct A { int x : 3; }; A b;", "unsupported 1:18", "bit-field");
        row("a function pointer", "int (*f)(int);", "unsupported 1:6", "pointer to a function");
        row("new", "int* p = new int;", "unsupported 1:10", "'new'");
        row("a cube map", kernel + "a[0] = texCubemap(1, 0, 0, 0); }", "unsupported 2:8",
            "'texCubemap'");
        row("a library type", kernel + "wmma::fragment<wmma::accumulator, 16, 16, 16, float> f; }",
            "unsupported 2:1", "wmma::fragment");
    }
    void whatIsOutsideTheLanguageIsNamed() { checkRow(); }

    void limitsAreRefused_data() {
        addColumns();
        const int many = 20'000;
        row("source size", QString(5 << 20, ' '), "limit", "4 MB");
        row("parentheses", QString(many, '(') + "1" + QString(many, ')'), "limit", "256");
        row("blocks", QString(many, '{') + QString(many, '}'), "limit", "256");
        row("prefixes", QString(many, '!') + "1", "limit", "256");
        row("assignments", QString("x = ").repeated(many) + "1", "limit", "256");
        row("subscripts", "a" + QString("[0]").repeated(many), "limit", "600");
        row("pointers", "int " + QString(many, '*') + "p;", "limit", "256");
        row("else if", QString("if (n) ; else ").repeated(many) + ";", "limit", "256");
        row("typedefs", "typedef int T0;\n" + chain("typedef T%2* T%1;", 2000) + "T2000 p;",
            "limit", "600");
        row("macro depth",
            "#define F(x) x\n" + QString("F(").repeated(300) + "1" + QString(300, ')'), "limit",
            "200");
        row("macro growth", "#define M0 x\n" + chain("#define M%1 M%2 M%2", 40) + "M40", "limit",
            "tokens");
        row("template depth", "template <int N> __device__ int f() { return f<N + 1>(); }\nf<0>()",
            "limit", "100");
        row("inlining",
            "__device__ int f0(int n) { return n; }\n" +
                chain("__device__ int f%1(int n) { return f%2(n) + f%2(n); }", 40) + "f40(tid)",
            "limit", "inlined");
        row("an endless constant", "constexpr int f() { for (;;) {} }\nfloat v[f()];", "limit",
            "steps");
        row("an array's size", "float v[1 << 30][1 << 30];", "limit", "256 GB");
        row("a long sum is no nesting", "a[0" + QString(" + tid").repeated(many) + "]", "accepted",
            "");
    }
    void limitsAreRefused() { checkRow(); }

    void includesStayInTheirFolders() {
        const QTemporaryDir temporary;
        const std::filesystem::path root = temporary.path().toStdString();
        writeFile(root / "course/sub/inner.h", "#include \"beside.h\"\n");
        writeFile(root / "course/sub/beside.h", "#error read\n");
        writeFile(root / "course/self.h", "#include \"self.h\"\n");
        writeFile(root / "course2/other.h", "#error read\n");
        const std::string link =
            test::nameThroughLink(root / "course2/other.h", root / "course/link.h");
        const auto including = [&](const std::string& name,
                                   const std::vector<std::filesystem::path>& named = {}) {
            Scenario scenario =
                test::scenarioOf(QString::fromStdString("#include \"" + name + "\"\na[0]"));
            scenario.folder = root / "course";
            scenario.overrides.includeFolders = named;
            return test::refusalOf(scenario);
        };
        QVERIFY(including("sub/inner.h").contains("#error read"));
        for (const std::string& name :
             {std::string("../course2/other.h"), link, (root / "course2/other.h").string()})
            QVERIFY(including(name).contains("outside the folders"));
        QCOMPARE(including("sub"), "accepted");
        QVERIFY(including("other.h", {root / "course2"}).contains("#error read"));
        QVERIFY(including("self.h").startsWith("limit"));
    }

    void dataFilesStayInTheirFoldersAndAreReadExactly() {
        const QTemporaryDir temporary;
        const std::filesystem::path root = temporary.path().toStdString();
        writeFile(root / "course/good.csv", "index\r\n7, -8\r\n3.0e+00;0x10\r\n");
        writeFile(root / "course/bad.csv", "1\n2.5\n");
        writeFile(root / "outside.csv", "1");
        const std::string link =
            test::nameThroughLink(root / "outside.csv", root / "course/link.csv");
        const auto reading = [&](const QString& name) {
            Scenario scenario =
                test::scenarioOf("a[0]\n//@ buffer int a[] = file(\"" + name + "\")");
            scenario.folder = root / "course";
            return scenario;
        };
        std::vector<std::int32_t> values(4);
        test::translated(reading("good.csv"))
            .program.arrays.at(0)
            .fill(0, std::as_writable_bytes(std::span(values)));
        QCOMPARE(values, (std::vector{7, -8, 3, 16}));
        QVERIFY(test::refusalOf(reading("bad.csv")).contains("Line 2 of 'bad.csv' has '2.5'"));
        for (const auto& [text, words] :
             std::map<std::string, std::string>{{"1;0,5", "has '0,5'"},
                                                {"1,\"1,200\"", "has '1,200'"},
                                                {"1;1 200", "has '1 200'"},
                                                {"1,,2", "no number in column 2"},
                                                {"a,b\n1,\n", "no number in column 2"}}) {
            writeFile(root / "course/bad.csv", text);
            QVERIFY2(test::refusalOf(reading("bad.csv")).contains(words.c_str()), text.c_str());
        }
        for (const char* text : {"7 -8\t3\n 16", ",7,-8,\n,,\n\"3\" ,\t16,"}) {
            writeFile(root / "course/good.csv", text);
            std::vector<std::int32_t> again(4);
            test::translated(reading("good.csv"))
                .program.arrays.at(0)
                .fill(0, std::as_writable_bytes(std::span(again)));
            QCOMPARE(again, values);
        }
        for (const char* name : {"../outside.csv", link.c_str(), "."})
            QVERIFY2(test::refusalOf(reading(name)).contains("is not read"), name);
    }
};

WARPSCOPE_TEST(RefusalsTest)
#include "refusals_test.moc"
