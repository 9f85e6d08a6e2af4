// Loads the program, opens its window, and serves it what only a page can do.
"use strict";

const element = (id) => document.getElementById(id);
const isOffline = element("packed-program") !== null;
const fields = new URLSearchParams(location.hash.slice(1));
const isEmbedded = fields.has("embed");

/** The program is packed, since a plain host does not compress what it sends. */
async function packedProgram() {
  if (isOffline) {
    return fetch(`data:application/gzip;base64,${element("packed-program").textContent}`);
  }
  if (location.protocol === "file:") {
    throw new Error("This page needs a web server. From a disk, open offline.html instead.");
  }
  const response = await fetch(element("program-address").href);
  if (!response.ok) throw new Error(`The program could not be fetched (${response.status}).`);
  return response;
}

async function compileProgram() {
  if (typeof WebAssembly?.Tag === "undefined" || typeof DecompressionStream === "undefined") {
    throw new Error("This browser is too old. It takes Chrome 95, Firefox 114 or Safari 16.4.");
  }
  const progress = element("progress");
  const counting = new TransformStream({
    transform(chunk, next) {
      progress.value += chunk.length;
      next.enqueue(chunk);
    },
  });
  const { body } = await packedProgram();
  const unpacked = body.pipeThrough(counting).pipeThrough(new DecompressionStream("gzip"));
  const headers = { "Content-Type": "application/wasm" };
  return WebAssembly.compileStreaming(new Response(unpacked, { headers }));
}

function workerAddress() {
  const script = element("program-script");
  return script.src || URL.createObjectURL(new Blob([script.text], { type: "text/javascript" }));
}

function download(name, bytes) {
  const link = Object.assign(document.createElement("a"), { download: name });
  link.href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** What app/window/host/browser calls. */
class Services {
  siteAddress = location.protocol.startsWith("http") && !isOffline ? location.href.split("#")[0] : "";
  #picked = null;

  connect(files, workers) {
    Object.assign(this, { files, workers });
  }

  startTask(bytes, listener) {
    return this.workers.start(bytes.slice(), listener);
  }

  pickFiles(callback) {
    this.#pick(element("file-picker"), callback);
  }

  pickFolder(callback) {
    this.#pick(element("folder-picker"), callback);
  }

  newFolder() {
    return this.files.newFolder();
  }

  keepFile(path) {
    this.files.keep(path);
  }

  download(path) {
    download(path.split("/").pop(), this.files.fs.readFile(path));
    emptyOutbox(this.files.fs);
  }

  copyPng(bytes) {
    const picture = new Blob([bytes], { type: "image/png" });
    Promise.resolve()
      .then(() => navigator.clipboard.write([new ClipboardItem({ "image/png": picture })]))
      .catch(() => this.window.say("This browser does not let the page copy a picture. Export it instead."));
  }

  fillScreen(fills) {
    if (fills) document.documentElement.requestFullscreen?.().catch(() => {});
    else if (document.fullscreenElement) document.exitFullscreen();
  }

  /** Qt takes all keys through one hidden field, for which a tablet would show its keyboard. */
  expectTyping(expects) {
    const field = document.querySelector("body > input[type=text]");
    Object.assign(field, { inputMode: expects ? "text" : "none", spellcheck: false });
    for (const name of ["autocapitalize", "autocorrect", "autocomplete"]) field.setAttribute(name, "off");
  }

  resultShown() {
    if (element("loading")) {
      element("loading").remove();
      requestAnimationFrame(() => performance.mark("first picture"));
    }
    dispatchEvent(new Event("warpscope-result"));
  }

  async take(chosen, then) {
    try {
      if (chosen.length > 0) then(await this.files.add(chosen));
    } catch (error) {
      this.window.say(error.message);
    }
  }

  #pick(picker, callback) {
    this.#picked?.delete();
    this.#picked = callback;
    picker.value = "";
    picker.onchange = () => {
      const chosen = [...picker.files].map((file) => [file.webkitRelativePath || file.name, file]);
      this.take(chosen, (path) => callback.call(path));
    };
    picker.click();
  }
}

/** Before Qt, which would take only one file and no folder. */
function takeDrops(services) {
  const ofFiles = (handle) => (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    handle(event.dataTransfer);
  };
  const drop = async ({ items, files }) => {
    const entries = [...items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
    const chosen = entries.some((entry) => entry.isDirectory)
      ? (await Promise.all(entries.map((entry) => filesOfEntry(entry)))).flat()
      : [...files].map((file) => [file.name, file]);
    services.take(chosen, (path) => services.window.openDropped(path));
  };
  addEventListener("dragover", ofFiles(() => {}), true);
  addEventListener("drop", ofFiles(drop), true);
}

/** Qt would swallow the keys that reload the page and open the browser's tools. */
function leaveKeysToBrowser() {
  const isBrowsers = ({ key, ctrlKey, metaKey, shiftKey }) =>
    ["F5", "F11", "F12"].includes(key) ||
    ((ctrlKey || metaKey) && (/^[rR]$/.test(key) || (shiftKey && key === "I")));
  addEventListener("keydown", (event) => isBrowsers(event) && event.stopPropagation(), true);
}

/** Qt takes the focus when it starts, which would scroll the course page to this frame. */
function focusOnlyWhenTouched() {
  const { focus } = HTMLElement.prototype;
  let touched = false;
  addEventListener("pointerdown", () => (touched = true), true);
  HTMLElement.prototype.focus = function () {
    if (touched) focus.call(this, { preventScroll: true });
  };
}

async function openWindow() {
  const module = await compileProgram();
  const services = new Services();
  const files = new OpenedFiles(null);
  const workers = new Workers(workerAddress(), module, files);
  const program = await startProgram(module, { qtContainerElements: [element("window")], page: services });
  files.fs = program.FS;
  services.connect(files, workers);

  const carried = element("warpscope-scenario")?.textContent.replace(/\s/g, "");
  const named = ["s", "e", "lesson"].some((name) => fields.has(name));
  let link = named || !carried ? location.hash : `#s=${encodeURIComponent(carried)}`;
  const state = new KeptState(program.FS, named ? location.hash : carried ? location.pathname : "");
  if (!isEmbedded) {
    await files.restore();
    if (state.restore()) link = "";
  }
  const theme = fields.get("theme");
  const dark = theme ? theme === "dark" : !isEmbedded && matchMedia("(prefers-color-scheme: dark)").matches;
  const shown = new program.PageWindow({ link, embedded: isEmbedded, dark });
  services.window = shown;
  element("window").firstElementChild.shadowRoot.append(element("dialog-style").content);

  if (!isEmbedded) {
    state.follow(() => shown.keepState());
    takeDrops(services);
  }
  addEventListener("hashchange", () => {
    state.link = location.hash;
    shown.openLink(location.hash);
  });
  window.warpscope = {
    text: () => shown.text(),
    busy: () => shown.busy(),
    report: () => JSON.parse(shown.report()),
    controls: () => program.PageWindow.controls(),
  };
}

document.documentElement.classList.toggle("embedded", isEmbedded);
if (isEmbedded) {
  focusOnlyWhenTouched();
  element("open-whole").href = location.href.replace(/&embed\b[^&]*|(?<=#)embed\b[^&]*&?/, "");
}
leaveKeysToBrowser();
openWindow().catch((error) => {
  element("loading").classList.add("failed");
  element("loading-text").textContent = error.message ?? String(error);
  throw error;
});
