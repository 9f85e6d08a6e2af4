// Makes the site, and the same program as the single file offline.html.
// Usage: node assemble.mjs BUILT_FOLDER SITE_FOLDER

import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

const [built, site] = process.argv.slice(2);
const source = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
const pageScript = (name) => source(`app/browser/page/${name}.js`);

const packed = gzipSync(readFileSync(`${built}/program.wasm`), { level: 9 });
const program = [readFileSync(`${built}/program.js`, "utf8"), pageScript("worker")].join("\n");
const page = ["workers", "opened_files", "kept_state", "page"].map(pageScript).join("\n");

/** A browser's cache must never mix the files of two releases. */
function publish(name, content) {
  writeFileSync(`${site}/${name}`, content);
  return `${name}?${createHash("sha256").update(content).digest("hex").slice(0, 10)}`;
}

function html(parts) {
  const icon = `data:image/svg+xml;base64,${btoa(source("resources/icons/warpscope.svg"))}`;
  const values = { icon, packedBytes: packed.length, ...parts };
  return source("app/browser/page/index.html").replace(/\{\{(\w+)\}\}/g, (_, name) => values[name]);
}

const inline = (script) => script.replace(/<(\/script|!--)/gi, "\\x3C$1");

// With the ending .gz, some hosts would unpack it on the way.
const address = publish("program.bin", packed);
writeFileSync(
  `${site}/index.html`,
  html({
    preload: `<link id="program-address" rel="preload" as="fetch" crossorigin href="${address}">`,
    scripts:
      `<script id="program-script" src="${publish("program.js", program)}"></script>\n` +
      `<script src="${publish("page.js", page)}"></script>`,
  }),
);
writeFileSync(
  `${site}/offline.html`,
  html({
    preload: "",
    scripts:
      `<script type="text/plain" id="packed-program">${packed.toString("base64")}</script>\n` +
      `<script id="program-script">${inline(program)}</script>\n<script>${inline(page)}</script>`,
  }),
);
