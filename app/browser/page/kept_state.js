// Mirrors the window's settings and its copy of the text into the browser's storage. What a tab
// shows is kept for its own reload. Unsaved text is also kept for any later tab, which finds it as
// the desktop program finds the copy that a crash has left.
"use strict";

const SETTINGS_FILE = "/state/settings.ini";
const RECOVERY_FOLDER = "/state/recovery";
const UNSAVED_PREFIX = "warpscope/unsaved/";
const MIRROR_MILLISECONDS = 500;
const SIGN_OF_LIFE_MILLISECONDS = 30_000;
/** A tab in the background may be woken only once a minute. */
const DEAD_AFTER_MILLISECONDS = 180_000;

class KeptState {
  #key = UNSAVED_PREFIX + Math.random().toString(36).slice(2);
  /** The keys of what was restored, by file name. */
  #restored = new Map();
  #last = {};
  /** Whether there is unsaved text that the browser would not keep. */
  atRisk = false;

  /** `link` tells apart the scenarios that an address can name, and is empty for none. */
  constructor(fs, link) {
    Object.assign(this, { fs, link });
    fs.mkdirTree(RECOVERY_FOLDER);
  }

  /** Returns whether this tab goes on with what it showed, so that its link must not open again. */
  restore() {
    try {
      const settings = localStorage.getItem("warpscope/settings");
      if (settings) this.fs.writeFile(SETTINGS_FILE, settings);
      const tab = JSON.parse(sessionStorage.getItem("warpscope/tab"));
      const arrived = performance.getEntriesByType("navigation")[0]?.type === "navigate";
      const goesOn = Boolean(tab?.copy) && tab.link === this.link && !(arrived && this.link);
      let ownKey = null;
      for (const key of Object.keys(localStorage).filter((key) => key.startsWith(UNSAVED_PREFIX))) {
        const { copy, time, closed } = JSON.parse(localStorage.getItem(key));
        if (!closed && Date.now() - time < DEAD_AFTER_MILLISECONDS) continue;
        if (goesOn && key === tab.key) ownKey = key;
        else this.#restoreCopy(copy, time, key);
      }
      if (goesOn) this.#restoreCopy(tab.copy, Date.now() + MIRROR_MILLISECONDS, ownKey);
      return goesOn;
    } catch {
      return false;
    }
  }

  /** `keepState` makes the window write out all that it has. */
  follow(keepState) {
    setInterval(() => this.#mirror(false), MIRROR_MILLISECONDS);
    addEventListener("beforeunload", (event) => {
      keepState();
      this.#mirror(false);
      if (this.atRisk) event.preventDefault();
    });
    addEventListener("pagehide", () => {
      keepState();
      this.#mirror(true);
    });
  }

  #restoreCopy(copy, time, key) {
    const name = `restored-${this.#restored.size}.json`;
    this.fs.writeFile(`${RECOVERY_FOLDER}/${name}`, copy);
    this.fs.utime(`${RECOVERY_FOLDER}/${name}`, time, time);
    this.#restored.set(name, key);
  }

  #textOf(path) {
    return this.fs.analyzePath(path).exists ? this.fs.readFile(path, { encoding: "utf8" }) : null;
  }

  #mirror(closed) {
    const names = namesIn(this.fs, RECOVERY_FOLDER);
    const own = names.find((name) => name.endsWith(".json") && !this.#restored.has(name));
    const copy = own ? this.#textOf(`${RECOVERY_FOLDER}/${own}`) : null;
    const settings = this.#textOf(SETTINGS_FILE);
    const last = this.#last;
    const due = Date.now() - last.time > SIGN_OF_LIFE_MILLISECONDS;
    if (copy === last.copy && settings === last.settings && closed === last.closed && !due) return;
    this.#last = { copy, settings, closed, time: Date.now() };

    const unsaved = copy !== null && JSON.parse(copy).unsaved !== false;
    try {
      if (unsaved) localStorage.setItem(this.#key, JSON.stringify({ copy, closed, time: Date.now() }));
      else localStorage.removeItem(this.#key);
      sessionStorage.setItem("warpscope/tab", JSON.stringify({ copy, key: this.#key, link: this.link }));
      if (settings && settings !== last.settings) localStorage.setItem("warpscope/settings", settings);
      // The window renames a copy that it adopts.
      for (const [name, key] of this.#restored) {
        if (key && !names.includes(name)) localStorage.removeItem(key);
      }
      this.atRisk = false;
    } catch {
      this.atRisk = unsaved;
    }
  }
}
