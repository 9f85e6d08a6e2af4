// The files that the user has picked, dropped or saved. Each choice gets a folder of its own in the
// program's file system. Workers get copies, and small choices are kept for the next visit.
"use strict";

const MOST_OPENED_BYTES = 256 << 20;
const MOST_OPENED_FILES = 5000;
const MOST_KEPT_BYTES = 8 << 20;
const MOST_KEPT_FOLDERS = 10;
const HEADER = /\.(h|hh|hpp|hxx|cuh|inc|inl)$/i;
const KERNEL = /\.(cu|ptx|py|ipynb)$/i;

const folderOf = (path) => path.split("/", 3).join("/");
const answerTo = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/** A dropped file or folder, as pairs of relative path and File. */
async function filesOfEntry(entry, found = []) {
  if (entry.isFile) {
    found.push([entry.fullPath.slice(1), await new Promise((...ends) => entry.file(...ends))]);
    return found;
  }
  const reader = entry.createReader();
  const nextBatch = () => new Promise((...ends) => reader.readEntries(...ends));
  for (let batch = await nextBatch(); batch.length > 0; batch = await nextBatch()) {
    for (const inner of batch) {
      if (found.length <= MOST_OPENED_FILES) await filesOfEntry(inner, found);
    }
  }
  return found;
}

class OpenedFiles {
  #bytes = new Map();
  #database = null;

  constructor(fs) {
    this.fs = fs;
  }

  /** A browser that keeps nothing, as in a private window, is no error. */
  async restore() {
    try {
      const opening = indexedDB.open("warpscope");
      opening.onupgradeneeded = () => opening.result.createObjectStore("folders");
      this.#database = await answerTo(opening);
      const folders = await answerTo(this.#store().getAll());
      folders.sort((first, second) => second.time - first.time);
      for (const { name } of folders.splice(MOST_KEPT_FOLDERS)) this.#store().delete(name);
      for (const [path, bytes] of folders.flatMap(({ files }) => files)) this.#write(path, bytes);
    } catch {
      this.#database = null;
    }
  }

  newFolder() {
    const folder = `/files/${Date.now().toString(36)}${Math.random().toString(36).slice(2, 6)}`;
    this.fs.mkdirTree(folder);
    return folder;
  }

  /** Takes pairs of relative path and File. Returns the folder among them, or the likeliest file. */
  async add(chosen) {
    const size = chosen.reduce((sum, [, file]) => sum + file.size, 0);
    if (size > MOST_OPENED_BYTES || chosen.length > MOST_OPENED_FILES) {
      throw new Error(
        `A browser opens up to ${MOST_OPENED_BYTES >> 20} MB and ${MOST_OPENED_FILES} files at ` +
          "once. Compress a trace with xz or zstd, or use the desktop program.",
      );
    }
    const folder = this.newFolder();
    for (const [name, file] of chosen) {
      this.#write(`${folder}/${name}`, new Uint8Array(await file.arrayBuffer()));
    }
    this.#keepFolder(folder);
    const names = chosen.map(([name]) => name.split("/")[0]);
    const main =
      names.find((name) => KERNEL.test(name) || name.startsWith("kernelslist")) ??
      names.find((name) => !HEADER.test(name));
    return `${folder}/${main ?? names[0]}`;
  }

  /** For a file that the program has written. */
  keep(path) {
    if (!path.startsWith("/files/")) return;
    this.#bytes.set(path, this.fs.readFile(path));
    this.#keepFolder(folderOf(path));
  }

  /** What a worker that has the files in `known` lacks. It then counts as having them. */
  changesFor(known) {
    const added = [...this.#bytes].filter(([path, bytes]) => known.get(path) !== bytes);
    for (const [path, bytes] of added) known.set(path, bytes);
    return { added };
  }

  #store() {
    return this.#database.transaction("folders", "readwrite").objectStore("folders");
  }

  #write(path, bytes) {
    writeWithFolders(this.fs, path, bytes);
    this.#bytes.set(path, bytes);
  }

  #keepFolder(name) {
    const files = [...this.#bytes].filter(([path]) => folderOf(path) === name);
    if (this.#database && files.reduce((sum, [, bytes]) => sum + bytes.length, 0) <= MOST_KEPT_BYTES) {
      this.#store().put({ name, files, time: Date.now() }, name);
    }
  }
}
