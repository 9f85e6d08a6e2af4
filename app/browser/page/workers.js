// The page's workers, and the queue of tasks for them. A busy worker cannot hear a message, so the
// only way to stop one is to end it.
"use strict";

const MOST_WORKERS = 4;
/** Most cancelled tasks end within this time, which saves starting a worker. */
const GRACE_MILLISECONDS = 150;
/** A worker's memory never shrinks. */
const MOST_IDLE_BYTES = 256 << 20;

class Workers {
  #workers = new Set();
  #waiting = [];

  constructor(scriptAddress, module, files) {
    Object.assign(this, { scriptAddress, module, files });
    this.#addWorker();
  }

  /** `listener` is a Callback of the program's, and is deleted when the job is over. */
  start(task, listener) {
    const job = { task, listener };
    this.#waiting.push(job);
    this.#assign();
    return {
      cancel: () => this.#cancel(job),
      stop: () => setTimeout(() => this.#fail(job, "cancelled")),
    };
  }

  #addWorker() {
    const worker = { thread: new Worker(this.scriptAddress), job: null, known: new Map() };
    worker.thread.onmessage = ({ data }) => this.#hear(worker, data);
    worker.thread.onerror = worker.thread.onmessageerror = (event) =>
      this.#hear(worker, { kind: "failure", text: event.message ?? "a worker did not start" });
    worker.thread.postMessage({ module: this.module });
    this.#workers.add(worker);
    return worker;
  }

  #idleWorker() {
    return [...this.#workers].find((worker) => !worker.job);
  }

  #assign() {
    while (this.#waiting.length > 0) {
      const worker =
        this.#idleWorker() ?? (this.#workers.size < MOST_WORKERS ? this.#addWorker() : null);
      if (!worker) return;
      const job = this.#waiting.shift();
      worker.job = job;
      job.worker = worker;
      const changes = this.files.changesFor(worker.known);
      worker.thread.postMessage({ task: job.task, ...changes }, [job.task.buffer]);
    }
  }

  #hear(worker, message) {
    const { job } = worker;
    if (message.kind === "failure" || message.memoryBytes > MOST_IDLE_BYTES) worker.spent = true;
    if (message.kind === "result" || message.kind === "failure") {
      worker.job = null;
      if (worker.spent) this.#end(worker);
      this.#assign();
    } else if (message.kind === "progress" && job && this.#workers.size === 1) {
      // The task is a long one, so the next needs a worker that is ready.
      this.#addWorker();
    }
    if (!job?.listener) return;
    for (const [path, bytes] of message.written ?? []) this.files.fs.writeFile(path, bytes);
    this.#tell(job, message);
  }

  /** Through a copy, since the program cancels a job from within its last call. */
  #tell(job, message) {
    const listener = job.listener.clone();
    try {
      listener.call(message);
    } finally {
      listener.delete();
    }
  }

  #fail(job, text) {
    if (job.listener) this.#tell(job, { kind: "failure", text });
  }

  #cancel(job) {
    job.listener?.delete();
    job.listener = null;
    this.#waiting = this.#waiting.filter((other) => other !== job);
    if (job.worker?.job !== job) return;
    setTimeout(() => {
      if (job.worker.job !== job) return;
      this.#end(job.worker);
      if (!this.#idleWorker()) this.#addWorker();
      this.#assign();
    }, GRACE_MILLISECONDS);
  }

  #end(worker) {
    worker.job = null;
    worker.thread.terminate();
    this.#workers.delete(worker);
  }
}
