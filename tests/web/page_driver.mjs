// Serves the site from localhost as a plain host would, and works its page as a user does.

import { existsSync, mkdtempSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { delimiter, extname, join, normalize } from "node:path";
import { setTimeout as pause } from "node:timers/promises";

const puppeteer = createRequire(import.meta.url)("puppeteer-core");
const PATIENCE_MILLISECONDS = Number(process.env.WARPSCOPE_PATIENCE ?? 120) * 1000;
const TYPES = { ".html": "text/html", ".js": "text/javascript" };

export const SITE = process.env.WARPSCOPE_WEB ?? "build/packages/web";

/** `pages` has more files, by path. `asked` lists every path that was asked for. */
export async function serveSite(pages = {}) {
  const asked = [];
  const server = createServer((request, response) => {
    const { pathname } = new URL(request.url, "http://localhost");
    const path = pathname === "/" ? "/index.html" : normalize(pathname);
    asked.push(path);
    if (!(path in pages) && !existsSync(join(SITE, path))) return response.writeHead(404).end();
    response.writeHead(200, { "Content-Type": TYPES[extname(path)] ?? "application/octet-stream" });
    response.end(pages[path] ?? readFileSync(join(SITE, path)));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  server.unref();
  return { address: `http://localhost:${server.address().port}/`, asked };
}

function programOnPath(...names) {
  const folders = process.env.PATH.split(delimiter);
  const found = names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  if (!found) throw new Error(`${names[0]} is not on the PATH`);
  return found;
}

export async function startBrowser(kind) {
  const downloads = mkdtempSync(join(tmpdir(), "warpscope-downloads-"));
  const options =
    kind === "firefox"
      ? {
          browser: "firefox",
          executablePath: programOnPath("firefox-esr", "firefox"),
          extraPrefsFirefox: { "browser.download.folderList": 2, "browser.download.dir": downloads },
        }
      : {
          executablePath: programOnPath("chromium"),
          args: ["--disable-gpu", "--disable-quic", "--disable-component-update"].concat(
            process.getuid?.() === 0 ? ["--no-sandbox"] : [],
          ),
          downloadBehavior: { policy: "allow", downloadPath: downloads },
        };
  const browser = await puppeteer.launch({ ...options, timeout: PATIENCE_MILLISECONDS });
  return {
    /** With `frame`, the program is in the frame that this selector finds. */
    async open(address, viewport = { width: 1366, height: 768 }, frame = null) {
      const user = new PageDriver(await browser.newPage(), downloads);
      await user.page.setViewport(viewport);
      await user.page.goto(address);
      if (frame) user.frame = await (await user.page.$(frame)).contentFrame();
      await user.settle();
      return user;
    },
    async close() {
      await browser.close();
      rmSync(downloads, { recursive: true });
    },
  };
}

/** Returns the first answer that is truthy. */
export async function eventually(ask, what) {
  for (const start = Date.now(); Date.now() - start < PATIENCE_MILLISECONDS; await pause(40)) {
    const answer = await ask();
    if (answer) return answer;
  }
  throw new Error(`waited in vain for ${what}`);
}

class PageDriver {
  errors = [];

  constructor(page, downloads) {
    Object.assign(this, { page, frame: page, downloads });
    page.setDefaultTimeout(PATIENCE_MILLISECONDS);
    if (process.env.WARPSCOPE_CONSOLE) page.on("console", (message) => console.log(message.text()));
    page.on("pageerror", (error) => this.errors.push(error.message));
  }

  async go(address) {
    await this.page.goto(address);
    await this.settle();
  }

  async reload() {
    await this.page.reload();
    await this.settle();
  }

  /** Waits until the run of the text is on screen. */
  settle() {
    const shown = () => globalThis.warpscope && !warpscope.busy() && !document.getElementById("loading");
    return eventually(async () => {
      if (this.errors.length > 0) throw new Error(this.errors.join("\n"));
      return this.frame.evaluate(shown);
    }, "a run");
  }

  text() {
    return this.frame.evaluate(() => warpscope.text());
  }

  report() {
    return this.frame.evaluate(() => warpscope.report());
  }

  controls() {
    return this.frame.evaluate(() => warpscope.controls());
  }

  /** The topmost with this accessible name or text, which may be a pattern. */
  control(name) {
    const fits = (text) => (name instanceof RegExp ? name.test(text) : name === text);
    const find = async () =>
      (await this.controls()).sort((a, b) => a.y - b.y).find((each) => fits(each.name) || fits(each.text));
    return eventually(find, `the control ${name}`);
  }

  async click(...names) {
    for (const name of names) {
      const { x, y, width, height } = await this.control(name);
      await this.page.mouse.click(x + width / 2, y + height / 2);
      await pause(100);
    }
    await this.settle();
  }

  async press(key, modifier) {
    if (modifier) await this.page.keyboard.down(modifier);
    await this.page.keyboard.press(key);
    if (modifier) await this.page.keyboard.up(modifier);
    await pause(50);
  }

  async typeOver(text) {
    await this.click("Code");
    await this.press("a", "Control");
    await this.page.keyboard.type(text);
    await eventually(async () => (await this.text()).startsWith(text), `the text ${text}`);
    await this.settle();
  }

  /** Answers the picker that a command opens. */
  async pick(paths, ...command) {
    await this.page.evaluate(() => {
      document.getElementById("file-picker").onclick = (event) => {
        event.preventDefault();
        globalThis.pickerOpened = true;
      };
    });
    await this.click(...command);
    await eventually(() => this.page.evaluate(() => globalThis.pickerOpened), "the picker");
    await (await this.page.$("#file-picker")).uploadFile(...paths);
  }

  drop(name, text) {
    return this.page.evaluate(
      (...file) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([file[1]], file[0]));
        const drop = new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true });
        document.getElementById("window").dispatchEvent(drop);
      },
      name,
      text,
    );
  }

  /** Takes the bytes of the download whose name ends so. */
  async downloaded(ending) {
    const finished = () => {
      const names = readdirSync(this.downloads);
      const name = names.find((each) => each.endsWith(ending));
      const busy = names.some((each) => /\.(part|crdownload)$/.test(each));
      return name && !busy && readFileSync(join(this.downloads, name)).length > 0 && name;
    };
    const path = join(this.downloads, await eventually(finished, `a download of ${ending}`));
    const bytes = readFileSync(path);
    rmSync(path);
    return bytes;
  }
}
