"use strict";

const main = document.querySelector("main");
const readData = (name) => JSON.parse($(`data-${name}`).textContent);
const choices = [...(document.querySelector("#comparison tbody")?.rows ?? [])];
let source, timeline;

function showEvent(event) {
  $("instruction")?.replaceChildren(...(event ? timeline.describe(event) : []));
}

/** Choose a line, or none, in both the source and the timeline. */
function choose(file, line, event) {
  const hasEvents = timeline?.highlight(file, line, event);
  if (!source) return;
  source.choose(file, line);
  $("steps").hidden = !hasEvents;
  showEvent(event);
}

async function showRun(index) {
  const data = readData(index);
  delete main.dataset.run;
  $("runs").selectedIndex = index;
  choices.forEach((row, i) => row.classList.toggle("chosen", i === index));
  const events = data.timeline && (await loadTimeline(data.timeline));
  if ($("runs").selectedIndex !== index) return; // another was chosen meanwhile

  main.querySelectorAll(".js-plotly-plot").forEach((chart) => Plotly.purge(chart));
  main.replaceChildren($(`run-${index}`).content.cloneNode(true));
  source = data.files.length ? new Source(data.files, choose) : null;
  const onEvent = (event) => choose(event?.site.file ?? null, event?.site.line, event);
  timeline = events && new Timeline(events, (site) => source.place(site), onEvent);
  if (source) {
    $("previous").onclick = () => showEvent(timeline.step(-1));
    $("next").onclick = () => showEvent(timeline.step(1));
  }
  await timeline?.start();
  if (data.roofline) await drawChart($("roofline"), data.roofline);
  main.dataset.run = index;
}

main.addEventListener("click", ({ target }) => {
  const { file, line } = target.dataset;
  if (!line) return;
  choose(Number(file), Number(line));
  $("source").scrollIntoView({ block: "nearest" });
});
document.addEventListener("keydown", ({ key }) => key === "Escape" && choose(null));
$("runs").onchange = () => showRun($("runs").selectedIndex);
choices.forEach((row, index) => {
  row.classList.add("choice");
  row.onclick = () => showRun(index);
});
if ($("shares")) {
  drawChart($("shares"), readData("shares")).then((chart) =>
    chart.on("plotly_click", ({ points }) => showRun(Number(points[0].y))),
  );
}
showRun($("runs").selectedIndex);
