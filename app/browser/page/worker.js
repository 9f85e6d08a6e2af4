// In a worker, performs the tasks that workers.js sends. It follows Emscripten's own script in
// program.js, which the page loads too.
"use strict";

/** Instantiates the module that the page has compiled. */
function startProgram(module, more) {
  return new Promise((resolve, reject) => {
    const instantiateWasm = (imports, receive) => {
      WebAssembly.instantiate(module, imports).then((made) => receive(made, module), reject);
      return {};
    };
    createProgram({ ...more, instantiateWasm }).then((program) => {
      program.FS.mkdirTree("/outbox");
      resolve(program);
    }, reject);
  });
}

function writeWithFolders(fs, path, bytes) {
  fs.mkdirTree(path.slice(0, path.lastIndexOf("/")));
  fs.writeFile(path, bytes, { canOwn: true });
}

function namesIn(fs, folder) {
  return fs.readdir(folder).filter((name) => name !== "." && name !== "..");
}

/** Removes what has been written to the outbox, and returns it as pairs of path and bytes. */
function emptyOutbox(fs) {
  return namesIn(fs, "/outbox").map((name) => {
    const path = `/outbox/${name}`;
    const bytes = fs.readFile(path);
    fs.unlink(path);
    return [path, bytes];
  });
}

function performInWorker(program, { task, added }) {
  for (const [path, bytes] of added) writeWithFolders(program.FS, path, bytes);
  program.performTask(task, {
    progress: (fraction) => postMessage({ kind: "progress", fraction }),
    output: (kind, view) => {
      const bytes = view.slice();
      const written = kind === "result" ? emptyOutbox(program.FS) : [];
      postMessage({ kind, bytes, written, memoryBytes: view.buffer.byteLength }, [bytes.buffer]);
    },
  });
}

if (typeof document === "undefined") {
  let started;
  onmessage = async ({ data }) => {
    try {
      if (data.module) {
        started = startProgram(data.module, {});
        (await started).prepareWorker();
      } else {
        performInWorker(await started, data);
      }
    } catch (error) {
      // A browser's stack is much shorter than a desktop's.
      const tooDeep = error instanceof RangeError || error.name === "InternalError";
      const text = tooDeep ? "this is too large or too deeply nested for a browser" : String(error);
      postMessage({ kind: "failure", text });
    }
  };
}
