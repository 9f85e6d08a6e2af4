// Added to a copy of an exported page. It uses the page as a student would, and leaves what it saw
// as JSON in base64, for player_test.cpp to judge.
document.addEventListener("playerready", async () => {
  const byId = id => document.getElementById(id);
  const press = key => document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
  const seen = {};
  const look = name => seen[name] = {
    title: document.querySelector("h1").textContent,
    position: byId("position").textContent,
    headline: byId("headline").textContent,
    stage: byId("stage-name").textContent,
    counters: byId("counters").textContent,
    line: document.querySelector("#source .current")?.textContent,
    picture: byId("frame").innerHTML.length,
    words: [...document.querySelectorAll("#frame text")].map(text => text.textContent).join(" "),
    playing: document.body.classList.contains("playing"),
  };

  look("opened");
  press("Home");
  look("first stage");
  press("ArrowRight");
  byId("next").click();
  look("two on");
  press("ArrowLeft");
  look("one back");
  press("ArrowDown");
  look("next request");
  byId("scrubber").value = byId("scrubber").max / 4;
  byId("scrubber").dispatchEvent(new Event("input"));
  look("scrubbed");
  press("p");
  look("predicting");
  press("ArrowRight");
  look("revealed");
  press("p");

  // The test has no screen to pace the animation, so timers do.
  window.requestAnimationFrame = tick => setTimeout(tick, 50);
  press(" ");
  while (document.body.classList.contains("playing"))
    await new Promise(resolve => setTimeout(resolve, 100));
  look("played to the end");

  const bytes = new TextEncoder().encode(JSON.stringify(seen));
  document.body.textContent = `seen:${btoa(String.fromCharCode(...bytes))}:`;
});
