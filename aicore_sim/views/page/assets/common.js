"use strict";

const $ = (id) => document.getElementById(id);
const grouped = (number) => Math.round(number).toLocaleString("en");
const percent = (share) => (share < 0.001 ? "<0.1%" : `${(100 * share).toFixed(share < 0.0995 ? 1 : 0)}%`);
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** Strings among the children become text, never markup. */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

const FONT = { family: "system-ui, sans-serif", size: 11, color: "#222" };

function drawChart(target, { data, layout }) {
  const legend = { orientation: "h", y: 1.02, yanchor: "bottom", traceorder: "normal" };
  const common = { font: FONT, margin: { l: 60, r: 10, t: 6, b: 44 }, showlegend: true, legend };
  const config = { responsive: true, displayModeBar: false };
  return Plotly.newPlot(target, data, { ...common, ...layout }, config);
}
