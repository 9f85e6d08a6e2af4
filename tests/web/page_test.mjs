// Works the real page in a real browser. scripts/check-web runs it.
// Expected figures are worked by hand: a sector has 32 bytes, a line 128, and a bank 4.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, afterEach, before, describe, it } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { SITE, eventually, serveSite, startBrowser } from "./page_driver.mjs";

const folder = mkdtempSync(join(tmpdir(), "warpscope-page-"));
const pages = {};
const site = await serveSite(pages);

function written(name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

const payloadOf = (scenario) => JSON.stringify({ format: 1, has_clock: true, ...scenario });
const linkTo = (scenario) => `${site.address}#s=${gzipSync(payloadOf(scenario)).toString("base64url")}`;
const snippet = (text) => `${site.address}#e=${encodeURIComponent(text)}`;
const counter = async (user, name) => (await user.report())?.counters[name];
/** Waits until the counters' panel shows it. */
const shows = (user, row, total) => user.control(new RegExp(`^${row}, ([\\d,]+, )?${total}(,|$)`));

const sourcesIn = (path) => readdirSync(path).filter((name) => name.endsWith(".cu"));

/** What the page must agree with the desktop on, which has no toolkit here either. */
const essenceOf = ({ counters, launches }) => ({ counters, cycles: launches.map(({ cycles }) => cycles) });
function onTheDesktop(path) {
  const env = { ...process.env, WARPSCOPE_CUDA: "none" };
  return essenceOf(JSON.parse(spawnSync("build/release/bin/warpscope", ["run", path, "--json"], { env }).stdout));
}

const ENDLESS_WORK = `__global__ void k(int* a) {
  unsigned x = threadIdx.x;
  for (int turn = 0; turn < 100000000; ++turn) { x = x * 1664525u + 1013904223u; a[x >> 12] += 1; }
}
//@ buffer int a[1 << 20]
//@ launch k<<<1, 32>>>(a)`;

for (const kind of (process.env.WARPSCOPE_BROWSERS ?? "chromium firefox").split(" ")) {
  describe(kind, () => {
    let browser;
    let user;
    before(async () => (browser = await startBrowser(kind)));
    after(() => browser.close());
    afterEach(async () => {
      const { errors } = user;
      await user.page.close();
      assert.deepEqual(errors, []);
    });

    it("follows typing and each toggle, and plays", async () => {
      user = await browser.open(site.address);
      await user.click("L1 split 48 / 16");
      assert.equal((await user.report()).settings.l1_bytes, 48 * 1024);
      // Doubles in a column of a padded tile: two lanes meet in each 4-byte bank, and none in an 8-byte one.
      await shows(user, "Wavefronts", 16);
      await user.click("Bank mode 64-bit");
      await shows(user, "Wavefronts", 8);

      await user.typeOver("a[32 * threadIdx.x]; // {[é]}");
      await shows(user, "L2 sectors read", 256);
      await user.click("dlcm ca");
      await shows(user, "L2 sectors read", "1,024");

      await user.click("GPU", "Find GPU…");
      await user.page.keyboard.type("T4\n");
      await eventually(async () => (await user.report()).settings.arch === "sm_75", "the T4");
    });

    it("plays through the requests", async () => {
      user = await browser.open(snippet("for (int k = 0; k < 3; ++k) a[k * 32 + i];"));
      await user.control(/^Request 2 of 3/);
      await user.click("Play or Pause");
      const position = (await user.control("Position")).text;
      await pause(500);
      assert.equal((await user.control("Position")).text, position);
    });

    it("opens links, and says when one is damaged", async () => {
      const link = linkTo({ text: "a[2 * i]\n//@ arch sm_90", name: "stride.cu", view: "array" });
      user = await browser.open(link);
      await user.control("Array view");
      await shows(user, "L2 sectors read", 8);
      await user.go(`${site.address}#lesson=8`);
      await eventually(async () => (await user.page.title()).startsWith("08-"), "the lesson");
      await user.go(link.slice(0, -9));
      await user.control(/cut off or damaged/);
    });

    it("gives the desktop's counters and time for every lesson and assignment", async () => {
      user = await browser.open(snippet("a[0]"));
      for (const name of sourcesIn("samples")) {
        await user.go(`${site.address}#lesson=${parseInt(name, 10)}`);
        await eventually(async () => (await user.page.title()).startsWith(name), name);
        await user.settle();
        assert.deepEqual(essenceOf(await user.report()), onTheDesktop(join("samples", name)), name);
      }
      for (const name of sourcesIn("samples/assignments")) {
        const path = join("samples/assignments", name);
        await user.drop(name, readFileSync(path, "utf8"));
        await eventually(async () => (await user.page.title()).startsWith(name), name);
        await user.settle();
        assert.deepEqual(essenceOf(await user.report()), onTheDesktop(path), name);
      }
    });

    it("opens a kernel with its header, and keeps both over a reload", async () => {
      const header = written("step.h", "#define STEP 8\n");
      const kernel = written(
        "strided é.cu",
        `#include "step.h"
__global__ void k(float* a) { a[STEP * threadIdx.x] = 0; }
//@ buffer float a[1024]
//@ launch k<<<1, 32>>>(a)
//@ arch sm_90
`,
      );
      user = await browser.open(snippet("a[0]"));
      await user.pick([header, kernel], "File", "Open…");
      await eventually(async () => (await user.text()).includes("step.h"), "the kernel");
      await user.settle();
      assert.equal(await counter(user, "global.store.sectors"), 32);
      await user.reload();
      assert.equal(await counter(user, "global.store.sectors"), 32);
      await user.click("File", "Save");
      assert.deepEqual(await user.downloaded("é.cu"), readFileSync(kernel));
    });

    it("opens dropped PTX and pasted text", async () => {
      const ptx = `.version 7.0
.target sm_80
.address_size 64
.visible .entry k(.param .u64 a) {
  .reg .b32 %r<2>;
  .reg .b64 %rd<4>;
  ld.param.u64 %rd1, [a];
  mov.u32 %r1, %tid.x;
  mad.wide.u32 %rd2, %r1, 16, %rd1;
  st.global.u32 [%rd2], %r1;
  ret;
}
//@ grid 1
//@ block 32
`;
      user = await browser.open(snippet("a[0]"));
      await user.drop("k.ptx", ptx);
      await eventually(async () => (await counter(user, "global.store.sectors")) === 16, "the PTX");
      await user.typeOver("b[4 * i];");
      for (const key of ["a", "c", "End", "v"]) await user.press(key, "Control");
      await eventually(async () => (await user.text()).startsWith("b[4 * i];b[4 * i];"), "the paste");
    });

    it("keeps unsaved text over a reload, and for the next tab", async () => {
      user = await browser.open(snippet("a[0]"));
      await user.typeOver("mine[3 * i];");
      await user.reload();
      assert.equal(await user.text(), "mine[3 * i];");
      await user.page.goto("about:blank");
      await user.page.close();
      user = await browser.open(site.address);
      assert.equal(await user.text(), "mine[3 * i];");
      await user.click("File", "New", "Save");
      await user.control("OK");
      await user.page.keyboard.type("my work\n");
      assert.equal((await user.downloaded("my work.cu")).toString(), "mine[3 * i];");
      assert.equal(await user.text(), "a[threadIdx.x]");
    });

    it("exports pictures, which reopen, and data", async () => {
      user = await browser.open(snippet("a[5 * i]\n//@ arch sm_90"));
      await user.click("Export", "Export…");
      const svg = await user.downloaded(".svg");
      assert.match(svg.toString(), /font-family="'Inter'/);
      await user.click("Worksheet", "Export…");
      assert.equal((await user.downloaded(".zip")).toString("latin1", 0, 2), "PK");
      await user.click("Web page", "Export…");
      assert.match((await user.downloaded(".html")).toString(), /<svg/);
      await user.click("Data", "Export…");
      assert.match((await user.downloaded(".csv")).toString(), /a\[5 \* i\]/);
      await user.click("Close", "File", "New");
      await user.drop("again.svg", svg.toString());
      await eventually(async () => (await user.text()).startsWith("a[5 * i]"), "the export");
    });

    it("compares, sweeps and advises", async () => {
      user = await browser.open(`${site.address}#lesson=10`);
      await user.click("View", "Advise");
      await user.control(/^Simulated \d+ candidates/);
      await user.click("View", "Sweep");
      await user.click("Export from Sweep", "Data", "Export…");
      // Without padding, a row takes 1 wavefront and a column 32.
      assert.match((await user.downloaded(".csv")).toString(), /^0,sm_90,.*\b33\b/m);
      await user.click("Close");
      await user.click("View", "Compare", "Pin this run");
      await user.control(/^Pinned: /);
    });

    it("says what needs a toolkit, and runs SharedMemory<T> without one", async () => {
      user = await browser.open(snippet("a[i]\n//@ compiler sass"));
      await user.control(/desktop/);
      await user.go(
        snippet(`template <class T> struct SharedMemory {
  __device__ operator T*() { extern __shared__ int bytes[]; return (T*)bytes; }
};
template <class T> __global__ void k() { T* s = SharedMemory<T>(); s[2 * threadIdx.x] = 0; }
//@ launch k<float><<<1, 32, 256>>>()`),
      );
      await shows(user, "Wavefronts", 2);
    });

    it("takes a new text during a long run", async () => {
      user = await browser.open(snippet("a[0]"));
      await user.page.goto(snippet(ENDLESS_WORK));
      await pause(1500);
      assert.ok(await user.page.evaluate(() => warpscope.busy()));
      await user.page.goto(snippet("a[4 * i]\n//@ arch sm_90"));
      await shows(user, "L2 sectors read", 16);
    });

    it("shows only the picture and its sliders in a frame", async () => {
      pages["/course.html"] = `<iframe src="/#lesson=3&embed" width="960" height="640"></iframe>`;
      user = await browser.open(`${site.address}course.html`, undefined, "iframe");
      const names = (await user.controls()).map(({ name }) => name);
      assert.ok(names.includes("Journey view") && names.includes("stride"));
      assert.ok(!names.includes("Code") && !names.includes("dlcm"));
    });

    it("runs from one file on a disk", async () => {
      const payload = Buffer.from(payloadOf({ text: "a[3 * i]\n//@ arch sm_90" })).toString("base64");
      const page = readFileSync(resolve(SITE, "offline.html"), "utf8").replace(
        "<!-- scenario -->",
        `<script type="text/plain" id="warpscope-scenario">${payload}</script>`,
      );
      user = await browser.open(pathToFileURL(written("live.html", page)).href);
      await shows(user, "L2 sectors read", 12);
    });
  });
}
