// Measures the page beside the native program, and prints a Markdown table for docs/browser.md.
// Usage: scripts/check-web benchmark

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import { SITE, serveSite, startBrowser } from "./page_driver.mjs";

const NATIVE = process.env.WARPSCOPE_PROGRAM ?? "build/release/bin/warpscope";
const REPEATS = 3;

/** Each takes about a second natively. */
const LONG_RUNS = {
  "a stream": "c[i] = a[i] + b[i]\n//@ block 256\n//@ grid 500000",
  "a scatter": "a[(i * 2654435761u) >> 4]\n//@ block 256\n//@ grid 60000",
  "a tiled product": readFileSync("tests/data/kernels/matmul_tiled.cu", "utf8").replace("N = 256", "N = 768"),
};

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

function nativeMilliseconds(text) {
  const start = performance.now();
  const env = { ...process.env, WARPSCOPE_CUDA: "none" };
  execFileSync(NATIVE, ["run", "-", "--threads", "1"], { input: text, stdio: "pipe", env });
  return performance.now() - start;
}

/** In the page: from the next event of that name until Qt hands the canvas the finished run's picture. */
function timeToPicture(cause) {
  globalThis.timing = new Promise((resolve) => {
    let start;
    let lastFrame;
    let longestPause = 0;
    let over = false;
    const frame = () => {
      const now = performance.now();
      longestPause = Math.max(longestPause, now - (lastFrame ?? now));
      lastFrame = now;
      if (!over) requestAnimationFrame(frame);
    };
    const finish = () => {
      if (warpscope.busy()) return;
      over = true;
      removeEventListener("warpscope-result", check);
      const canvases = CanvasRenderingContext2D.prototype;
      const { putImageData } = canvases;
      canvases.putImageData = function (...image) {
        canvases.putImageData = putImageData;
        this.putImageData(...image);
        resolve({ took: performance.now() - start, longestPause });
      };
    };
    const check = () => queueMicrotask(finish);
    const begin = ({ timeStamp }) => {
      start = timeStamp;
      frame();
      addEventListener("warpscope-result", check);
    };
    addEventListener(cause, begin, { once: true, capture: true });
  });
}

async function timed(user, cause, act) {
  await user.page.evaluate(timeToPicture, cause);
  await act();
  return user.page.evaluate(() => globalThis.timing);
}

async function measure(kind, site) {
  const row = {};
  const natively = (text) => median(Array.from({ length: REPEATS }, () => nativeMilliseconds(text)));
  const native = new Map(Object.values(LONG_RUNS).map((text) => [text, natively(text)]));
  const browser = await startBrowser(kind);
  await pause(3000); // The browser's own start is over by then.
  const user = await browser.open(site.address);
  const firstPicture = () => performance.getEntriesByName("first picture")[0].startTime;
  row["First picture"] = `${((await user.page.evaluate(firstPicture)) / 1000).toFixed(1)} s`;

  await user.typeOver("a[i * 3");
  await user.page.keyboard.type("]");
  await user.press("ArrowLeft");
  const keys = [];
  for (let count = 0; count < 30; ++count) {
    await pause(300);
    const key = count % 2 === 0 ? "2" : "Backspace";
    keys.push((await timed(user, "keydown", () => user.page.keyboard.press(key))).took);
  }
  row["Key to picture, median"] = `${median(keys).toFixed(0)} ms`;

  await user.click("File", "New", "Discard");
  let longestPause = 0;
  for (const [name, text] of Object.entries(LONG_RUNS)) {
    const ratios = [];
    for (let repeat = 0; repeat < REPEATS; ++repeat) {
      const address = `${site.address}#e=${encodeURIComponent(`${text}\n// ${repeat}`)}`;
      const run = await timed(user, "hashchange", () => user.page.goto(address));
      ratios.push(run.took / native.get(text));
      longestPause = Math.max(longestPause, run.longestPause);
    }
    row[`Time against native, ${name}`] = `${median(ratios).toFixed(1)}×`;
  }
  row["Longest pause of the page in those runs"] = `${longestPause.toFixed(0)} ms`;
  await browser.close();
  return row;
}

const site = await serveSite();
const kinds = (process.env.WARPSCOPE_BROWSERS ?? "chromium firefox").split(" ");
const rows = [];
for (const kind of kinds) rows.push(await measure(kind, site));
const bytes = [...new Set(site.asked)].reduce((sum, path) => sum + readFileSync(SITE + path).length, 0);
console.log(`Download: ${(bytes / 1e6).toFixed(1)} MB\n\n| | ${kinds.join(" | ")} |`);
console.log(`|---|${"---|".repeat(kinds.length)}`);
for (const name of Object.keys(rows[0])) {
  console.log(`| ${name} | ${rows.map((row) => row[name]).join(" | ")} |`);
}
