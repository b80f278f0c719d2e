"use strict";

const MARGIN = { l: 180, r: 12, t: 4, b: 36 };
const FEWEST_CYCLES = 20;
const LANE = { pitch: 26, height: 20 };
const BAND = { least: 16, most: 48, pitch: 4, gap: 4 };

/** For each pipe of each kind of core, a band with a thin lane for every such core. */
function overviewBands({ tracks, work }) {
  const byName = new Map();
  for (const lane of tracks.flatMap((track) => track.lanes.slice(1))) {
    const name = `every ${lane.track.kind} · ${lane.name}`;
    byName.set(name, [...(byName.get(name) ?? []), lane]);
  }
  const isUsed = ([, lanes]) => lanes.some((lane) => lane.all[0]?.role === work);
  let bottom = 0;
  return [...byName].filter(isUsed).map(([name, lanes]) => {
    const band = { name, lanes, top: bottom, height: clamp(lanes.length * BAND.pitch, BAND.least, BAND.most) };
    if (byName.size > 4) band.height /= 2;
    bottom += band.height + BAND.gap;
    return band;
  });
}

/** Every core in thin lanes, above one block's cores in full. Plotly has the axes and the dragging. */
class Timeline {
  constructor(data, describePlace, onChoose) {
    Object.assign(this, { data, describePlace, onChoose });
    this.axes = $("axes");
    this.canvas = document.querySelector("#timeline canvas");
    this.range = [0, data.end];
    this.isDimmed = false;
    this.event = null; // the one that is outlined
    this.blocks = [];
    for (const track of data.tracks) (this.blocks[track.blocks[0]] ??= []).push(track);
    this.blocks = this.blocks.filter(Boolean);
    this.bands = this.blocks.length > 1 ? overviewBands(data) : [];
    this.top = this.bands.length && this.bands.at(-1).top + this.bands.at(-1).height + 4 * BAND.gap;
  }

  async start() {
    const { axes, data } = this;
    const names = this.blocks.map((tracks) => tracks.map((track) => track.name).join(", "));
    $("cores").append(...names.map((name) => new Option(name)));
    $("cores").hidden = names.length === 1;
    $("cores").onchange = () => this.open(this.blocks[$("cores").selectedIndex][0]);
    $("whole").onclick = () => this.zoom(0, data.end);
    await this.open(data.tracks[data.slowest]);
    const follow = (change) => {
      if ("xaxis.range[0]" in change) this.range = [change["xaxis.range[0]"], change["xaxis.range[1]"]];
      this.redraw();
    };
    axes.on("plotly_relayouting", follow);
    axes.on("plotly_relayout", (change) => "xaxis.range[0]" in change && this.zoom(...axes.layout.xaxis.range));
    axes.addEventListener("wheel", (wheel) => this.turn(wheel), { passive: false });
    axes.onmousemove = (mouse) => this.hover(mouse);
    axes.onmouseleave = () => ($("tip").hidden = true);
    let pressed = {}; // found when the button goes down, since the page may shift before it comes up
    axes.addEventListener("mousedown", (mouse) => (pressed = this.locate(mouse)), { capture: true });
    axes.onclick = () => this.click(pressed);
    new ResizeObserver(() => this.redraw()).observe(axes);
    this.draw();
  }

  /** Show in full the block that a track belongs to. */
  open(track) {
    const tracks = this.blocks.find((each) => each.includes(track));
    $("cores").selectedIndex = this.blocks.indexOf(tracks);
    this.lanes = tracks.flatMap((each) => each.lanes);
    this.height = this.top + LANE.pitch * this.lanes.length;
    const ticks = this.lanes.map((lane, i) => [
      this.top + i * LANE.pitch + LANE.height / 2,
      this.data.tracks.length > 1 ? `${lane.track.name} · ${lane.name}` : lane.name,
    ]);
    ticks.push(...this.bands.map(({ name, top, height }) => [top + height / 2, name]));
    const plain = { zeroline: false, showgrid: false };
    const layout = {
      font: FONT,
      margin: MARGIN,
      height: this.height + MARGIN.t + MARGIN.b,
      paper_bgcolor: "rgba(0,0,0,0)",
      plot_bgcolor: "rgba(0,0,0,0)",
      dragmode: "pan",
      hovermode: false,
      xaxis: {
        ...plain,
        range: [...this.range],
        title: { text: `cycles at ${grouped(this.data.mhz)} MHz`, standoff: 4 },
        tickformat: ",~f",
        ticks: "outside",
        showline: true,
      },
      yaxis: {
        ...plain,
        range: [this.height, 0],
        fixedrange: true,
        ticklabelstandoff: 6,
        tickvals: ticks.map(([at]) => at),
        ticktext: ticks.map(([, name]) => element("i", "", name).innerHTML), // Plotly reads tags
      },
    };
    const config = { responsive: true, displayModeBar: false, doubleClick: false, showTips: false };
    this.redraw();
    return Plotly.react(this.axes, [], layout, config);
  }

  zoom(from, to) {
    const span = Math.min(Math.max(to - from, FEWEST_CYCLES), this.data.end);
    const start = clamp((from + to - span) / 2, 0, this.data.end - span);
    this.range = [start, start + span];
    this.redraw();
    cancelAnimationFrame(this.axisFrame);
    this.axisFrame = requestAnimationFrame(() => {
      if (this.axes.isConnected) Plotly.relayout(this.axes, { "xaxis.range": [...this.range] });
    });
  }

  /** Zoom round the mouse. Plotly's own wheel would need a hundred notches to reach an instruction. */
  turn(wheel) {
    const share = (wheel.clientX - this.canvas.getBoundingClientRect().left) / this.width;
    if (share < 0) return; // over the labels, the page scrolls
    wheel.preventDefault();
    $("tip").hidden = true;
    const span = this.range[1] - this.range[0];
    const wanted = Math.max(span * 2 ** (clamp(wheel.deltaY, -200, 200) / 150), FEWEST_CYCLES);
    const from = this.range[0] + share * (span - wanted) + (wheel.deltaX * span) / this.width;
    this.zoom(from, from + wanted);
  }

  get width() {
    return Math.max(this.axes.clientWidth - MARGIN.l - MARGIN.r, 1);
  }

  redraw() {
    cancelAnimationFrame(this.frame);
    this.frame = requestAnimationFrame(() => this.axes.isConnected && this.draw());
  }

  draw() {
    const { canvas, width, height } = this;
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    canvas.style.cssText = `left: ${MARGIN.l}px; top: ${MARGIN.t}px; width: ${width}px; height: ${height}px`;
    const context = canvas.getContext("2d");
    context.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(context, { font: `${FONT.size}px ${FONT.family}`, textAlign: "center", textBaseline: "middle" });
    const painter = new LanePainter(context, this.data, this.range, width, this.isDimmed);
    for (const band of this.bands) {
      painter.overview(band.lanes, band.top, band.height);
      const pitch = band.height / band.lanes.length;
      band.lanes.forEach((lane, i) => {
        if (this.lanes.includes(lane)) context.fillRect(0, band.top + i * pitch, 10, Math.max(pitch, 2));
      });
    }
    this.lanes.forEach((lane, i) => {
      const top = this.top + i * LANE.pitch;
      context.fillStyle = "#f6f7f8";
      context.fillRect(0, top, width, LANE.height);
      painter.lane(lane, top, LANE.height);
      if (this.event?.lane === lane) painter.outline(this.event.start, this.event.end, top, LANE.height);
    });
  }

  /** The lane under the mouse, and its event there or within two pixels. */
  locate(mouse) {
    const box = this.canvas.getBoundingClientRect();
    const [x, y] = [mouse.clientX - box.left, mouse.clientY - box.top];
    if (x < 0 || x > box.width || y < 0) return {};
    const band = this.bands.find(({ top, height }) => top <= y && y < top + height);
    if (band) return { track: band.lanes[Math.floor(((y - band.top) / band.height) * band.lanes.length)].track };
    const lane = this.lanes[Math.floor((y - this.top) / LANE.pitch)];
    const pixel = (this.range[1] - this.range[0]) / box.width;
    const time = this.range[0] + x * pixel;
    for (const reach of [0, 2 * pixel]) {
      for (const series of lane?.all ?? []) {
        const [first, last] = series.within(time - reach, time + reach);
        if (first < last) return { event: this.eventAt(lane, series, first) };
      }
    }
    return {};
  }

  eventAt(lane, series, i) {
    const row = series.rows[i];
    const site = this.data.sites[this.data.columns.site[row]];
    return { lane, row, site, role: series.role, start: series.starts[i], end: series.ends[i] };
  }

  describe({ lane, row, site, role, start, end }) {
    const { columns, roles, work, mhz } = this.data;
    const call = `${site.call} ${site.subject}`.trim();
    const block = lane.track.blocks[bisect(lane.track.starts, start) - 1];
    const tile = columns.tile[row] ? `, tile ${columns.tile[row] - 1}` : "";
    const parts = { nbytes: "bytes", latency: "cycles of latency", contention: "cycles of contention", conflict: "cycles of bank conflicts" };
    const lines = [
      element("b", "", role === work ? call || "start-up" : `${roles[role].name}${call && `: ${call}`}`),
      site.file === null ? "" : this.describePlace(site),
      `${lane.name} of ${lane.track.name}, block ${block}${tile}`,
      `${grouped(end - start)} cycles (${((end - start) / mhz).toFixed(3)} µs) from cycle ${grouped(start)}`,
      ...Object.entries(parts).map(([name, words]) => columns[name][row] && `${grouped(columns[name][row])} ${words}`),
    ];
    return lines.filter(Boolean).map((line) => element("div", "", line));
  }

  hover(mouse) {
    const { track, event } = this.locate(mouse);
    const tip = $("tip");
    tip.hidden = !track && !event;
    tip.replaceChildren(...(event ? this.describe(event) : [track?.name ?? ""]));
    const box = this.axes.getBoundingClientRect();
    tip.style.left = `${clamp(mouse.clientX - box.left + 14, 0, box.width - tip.offsetWidth)}px`;
    tip.style.top = `${mouse.clientY - box.top + 16}px`;
  }

  click({ track, event }) {
    if (track) this.open(track);
    else this.onChoose(event);
  }

  /** Bring out the events of one source line, or of none. Says whether it has any. */
  highlight(file, line, event = null) {
    const wanted = this.data.sites.map((site) => site.file === file && site.line === line);
    const sites = this.data.columns.site;
    const lanes = this.data.tracks.flatMap((track) => track.lanes);
    for (const lane of lanes) {
      const all = wanted.includes(true) ? lane.all : [];
      lane.chosen = all.map((series) => series.filter((row) => wanted[sites[row]])).filter((series) => series.rows.length);
    }
    const [own, any] = [this.lanes, lanes].map((each) => each.find((lane) => lane.chosen.length));
    this.isDimmed = Boolean(any);
    this.event = event;
    if (any && !own) this.open(any.track);
    this.redraw();
    return this.isDimmed;
  }

  /** Zoom to the chosen line's next or previous event, and round again at the end. */
  step(direction) {
    const all = this.lanes.flatMap((lane) => lane.chosen.map((series) => ({ lane, series })));
    // Scalar dispatches every instruction, so its part is of interest only where there is no other.
    const work = all.filter(({ series }) => series.role === this.data.work);
    const piped = work.filter(({ lane }) => lane !== lane.track.lanes[0]);
    const waits = all.filter((each) => !work.includes(each));
    const nearest = (time) =>
      [piped, waits, work]
        .find((each) => each.length)
        ?.map(({ lane, series }) => [lane, series, bisect(series.starts, time + direction / 2) - (direction < 0)])
        .filter(([, series, i]) => i >= 0 && i < series.rows.length)
        .map((found) => this.eventAt(...found))
        .sort((a, b) => direction * (a.start - b.start))[0];
    const event = nearest(this.event?.start ?? this.range[0] - 1) ?? nearest(-direction * Infinity);
    if (!event) return null;
    this.event = event;
    const room = 3 * (event.end - event.start);
    this.zoom(event.start - room, event.end + room);
    return event;
  }
}
