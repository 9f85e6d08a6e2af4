"use strict";
// The page's state is one time in seconds. A stage owns the times after its start up to and
// including its end, so that stopping at its end shows it complete.

const element = id => document.getElementById(id);
const {steps, stages} = JSON.parse(element("story").textContent);
const REST_SECONDS = 1.2;
const MOMENT = 1e-6;

const state = {time: 0, playing: false, predicting: false, revealed: -1};
const shown = {frame: -1, step: null, hidden: null, underWay: null};
let duration = 0;
let shapes = [];
let frames = [];
let sourceLines = [];

function layOutTime() {
  stages.forEach((stage, index) => {
    const step = steps[stage.step];
    const endsStep = stages[index + 1]?.step !== stage.step;
    stage.start = duration;
    duration += stage.seconds + (endsStep && stage.frameCount > 1 ? REST_SECONDS : 0);
    stage.end = step.end = duration;
    step.start ??= stage.start;
  });
}

async function unpackFilm() {
  const bytes = Uint8Array.from(atob(element("film").textContent), code => code.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  shapes = (await new Response(stream).text()).split("\n");
  frames = JSON.parse(shapes.shift());
}

const stageAt = time => stages.find(stage => time <= stage.end + MOMENT) ?? stages.at(-1);
const currentStep = () => stageAt(state.time).step;
const answerHidden = () =>
  state.predicting && state.revealed !== currentStep() && "blankFrame" in steps[currentStep()];

function showFrame(number) {
  if (number === shown.frame) return;
  shown.frame = number;
  const runs = frames[number];
  let markup = "";
  for (let run = 0; run < runs.length; run += 2)
    markup += shapes.slice(runs[run], runs[run] + runs[run + 1]).join("");
  element("frame").innerHTML = markup;
}

function made(tag, ...children) {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

function showSourceLine(number) {
  sourceLines.forEach((line, index) => line.classList.toggle("current", index + 1 === number));
  const source = element("source");
  const line = sourceLines[number - 1];
  if (line) source.scrollTop = line.offsetTop - (source.clientHeight - line.offsetHeight) / 2;
}

function showStep(step, hidden, underWay) {
  if (step === shown.step && hidden === shown.hidden && underWay === shown.underWay) return;
  Object.assign(shown, {step, hidden, underWay});
  element("headline").textContent = hidden ? step.question : step.headline;
  element("detail").textContent = hidden ? "Step on to see the answer." : step.detail;
  element("fix").textContent = hidden ? "" : step.fix;
  element("position").textContent = step.position;
  element("explanation").style.setProperty("--cost", hidden ? "" : step.colour);
  element("picture").setAttribute("aria-label", hidden ? step.question : step.description);
  element("counters").replaceChildren(
    ...step.counters.map(([value, label, plural, ofTheWay]) =>
      hidden || (ofTheWay && underWay) ? made("li", made("b", hidden ? "?" : "…"), plural)
                                       : made("li", made("b", value), label)));
  for (const other of steps)
    other.mark.classList.toggle("reached", other.start < step.start || (other === step && !hidden));
  showSourceLine(step.line);
}

function show() {
  const stage = stageAt(state.time);
  const step = steps[stage.step];
  const hidden = answerHidden();
  const reached = Math.ceil((state.time - stage.start) / stage.seconds * stage.frameCount - MOMENT);
  const frame = stage.firstFrame + Math.max(1, Math.min(reached, stage.frameCount)) - 1;
  showFrame(hidden ? step.blankFrame : frame);
  showStep(step, hidden, stage.end < step.end);
  element("stage-name").textContent = hidden ? "" : stage.name;
  element("stage-caption").textContent = hidden ? "" : stage.caption;
  element("scrubber").value = state.time;
  element("scrubber").setAttribute("aria-valuetext", `${step.position} ${hidden ? "" : stage.name}`);
  element("play").setAttribute("aria-label", state.playing ? "Pause" : "Play");
  element("predict").setAttribute("aria-pressed", state.predicting);
  document.body.classList.toggle("playing", state.playing);
  document.body.classList.toggle("predicting", state.predicting);
}

let animation = 0;

function stopAt(time) {
  cancelAnimationFrame(animation);
  Object.assign(state, {time, playing: false});
  show();
}

function playUntil(end) {
  cancelAnimationFrame(animation);
  state.playing = true;
  let before = performance.now();
  animation = requestAnimationFrame(function tick() {
    const now = performance.now();
    // A tab that was out of sight goes on from where it was.
    state.time += Math.min(now - before, 100) / 1000 * element("speed").value;
    before = now;
    if (state.time >= end || answerHidden()) return stopAt(Math.min(state.time, end));
    show();
    animation = requestAnimationFrame(tick);
  });
  show();
}

function reveal() {
  state.revealed = currentStep();
  state.time = steps[state.revealed].start + 2 * MOMENT;
}

function playOrPause() {
  if (state.playing) return stopAt(state.time);
  if (answerHidden()) reveal();
  else if (state.time >= duration - MOMENT) state.time = 0;
  playUntil(duration);
}

function nextStage() {
  if (answerHidden()) reveal();
  stopAt((stages.find(stage => stage.end > state.time + MOMENT) ?? stages.at(-1)).end);
}

const previousStage = () => stopAt(stageAt(stageAt(state.time).start).end);
const goToStep = number => stopAt(steps[Math.max(0, Math.min(number, steps.length - 1))].end);

function togglePredict() {
  Object.assign(state, {predicting: !state.predicting, revealed: -1});
  stopAt(state.time);
}

const KEYS = {
  " ": playOrPause,
  ArrowRight: nextStage,
  PageDown: nextStage,
  ArrowLeft: previousStage,
  PageUp: previousStage,
  ArrowDown: () => goToStep(currentStep() + 1),
  ArrowUp: () => goToStep(currentStep() - 1),
  Home: () => stopAt(stages[0].end),
  End: () => stopAt(duration),
  p: togglePredict,
};

function onKey(event) {
  const ownKey = event.target.closest?.(event.key === " " ? "button, select" : "select, pre");
  const action = KEYS[event.key];
  if (!action || ownKey || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
}

function buildControls() {
  for (const step of steps) {
    step.mark = element("track").appendChild(made("i"));
    Object.assign(step.mark.style, {flexGrow: 100 * (step.end - step.start), background: step.colour});
  }
  sourceLines = element("source").textContent.trimEnd().split("\n").map((text, index) => {
    const line = made("span", text);
    line.dataset.line = index + 1;
    line.hidden = /^\s*\/\/@\s*[a-z]/.test(text);
    return line;
  });
  element("source").replaceChildren(...sourceLines);
  if (sourceLines.every(line => line.hidden)) element("source").hidden = true;

  element("scrubber").max = duration;
  element("scrubber").oninput = event => stopAt(Number(event.target.value));
  const buttons = {back: previousStage, play: playOrPause, next: nextStage, predict: togglePredict};
  for (const [id, action] of Object.entries(buttons)) {
    element(id).onclick = action;
    // After a click, the space bar should still play and pause.
    element(id).onmousedown = event => event.preventDefault();
  }
  document.addEventListener("keydown", onKey);
  element("predict").hidden = !steps.some(step => "blankFrame" in step);
  element("controls").hidden = stages.length === 1;
}

async function start() {
  element("still").hidden = "DecompressionStream" in window;
  layOutTime();
  await unpackFilm();
  buildControls();
  // "#3" after the address opens the third step of the page.
  const linked = Number.parseInt(location.hash.slice(1), 10);
  const calm = matchMedia("(prefers-reduced-motion: reduce)").matches;
  if (linked > 0 || calm || stages.length === 1) goToStep(linked > 0 ? linked - 1 : 0);
  else playUntil(steps[0].end);
  document.dispatchEvent(new Event("playerready"));
}

start();
