"use strict";

const COSTS = ["path", "work", "waits"];
const BAR = 48; // pixels, for the largest share in a column
const total = (parts) => parts.reduce((sum, part) => sum + part.share, 0);

/** A call can hold several pipes at once, and their shares would add up to more than the whole. */
function longestPipe(parts) {
  const byPipe = parts.map(({ pipe }) => parts.filter((part) => part.pipe === pipe));
  return byPipe.sort((a, b) => total(b) - total(a))[0] ?? [];
}
const shown = (line, cost) => (cost === "path" ? line?.path : line && longestPipe(line[cost])) ?? [];

/** One file at a time, with each line's costs to its left and its notes below it. */
class Source {
  constructor(files, onChoose) {
    Object.assign(this, { files, onChoose });
    const lines = files.flatMap((file) => Object.values(file.lines));
    this.most = COSTS.map((cost) => lines.reduce((most, line) => Math.max(most, total(shown(line, cost))), 0));
    $("files").append(...files.map((file) => new Option(file.name)));
    $("files").disabled = files.length === 1;
    $("files").onchange = () => this.open($("files").selectedIndex);
    this.open(0);
    this.choose(null);
  }

  /** Show a file from its line with the most of the critical path, or else its first with a note. */
  open(file) {
    this.file = $("files").selectedIndex = file;
    const { listing, lines } = this.files[file];
    this.rows = [...$(`listing-${listing}`).content.cloneNode(true).children].map((code, i) => {
      const costs = COSTS.map((cost, column) => this.bar(shown(lines[i + 1], cost), this.most[column]));
      const row = element("div", "line", ...costs, element("span", "number", i + 1), code);
      row.onclick = () => this.onChoose(row.classList.contains("chosen") ? null : file, i + 1);
      return row;
    });
    $("lines").replaceChildren();
    this.rows.forEach((row, i) => {
      const notes = lines[i + 1]?.notes ?? [];
      $("lines").append(row, ...notes.map((note) => element("div", `note ${note.sort}`, note.text)));
    });
    const weight = (line) => lines[line].notes.some((note) => note.sort === "error") + total(lines[line].path);
    this.scrollTo(Object.keys(lines).sort((a, b) => weight(b) - weight(a))[0]);
  }

  bar(parts, most) {
    const pieces = parts.map((part) => {
      const piece = element("i", "");
      piece.style.cssText = `width: ${(BAR * part.share) / most}px; background: ${part.colour}`;
      return piece;
    });
    return element("div", "cost", element("span", "", parts.length ? percent(total(parts)) : ""), ...pieces);
  }

  scrollTo(line) {
    const [view, row] = [$("source"), this.rows[line - 1]];
    if (!row) return;
    const offset = row.offsetTop - view.scrollTop;
    if (offset < 20 || offset > view.clientHeight - 40) view.scrollTop = row.offsetTop - view.clientHeight / 2;
  }

  place({ file, line }) {
    return `${this.files[file].name}:${line}`;
  }

  /** Mark a line and list its costs. With no line, list those that have most of the critical path. */
  choose(file, line) {
    document.querySelector(".line.chosen")?.classList.remove("chosen");
    if (file === null) return this.listCostliest();
    if (file !== this.file) this.open(file);
    this.rows[line - 1]?.classList.add("chosen");
    this.scrollTo(line);
    const parts = ["work", "waits", "path"].flatMap((cost) => this.files[file].lines[line]?.[cost] ?? []);
    const rows = parts.map((part) => [`${part.pipe}: ${part.name}`, grouped(part.count), grouped(part.cycles), percent(part.share)]);
    this.list(this.place({ file, line }), ["on all cores", "times", "cycles", "share"], rows);
  }

  listCostliest() {
    const lines = this.files.flatMap(({ lines }, file) =>
      Object.entries(lines).map(([line, { path, work }]) => ({ file, line, work, share: total(path) })),
    );
    const costliest = lines.filter(({ share }) => share).sort((a, b) => b.share - a.share).slice(0, 12);
    const rows = costliest.map(({ file, line, work, share }) => {
      const link = element("button", "place", this.files.length > 1 ? this.place({ file, line }) : line);
      Object.assign(link.dataset, { file, line });
      return [link, longestPipe(work).sort((a, b) => b.share - a.share)[0]?.name ?? "", percent(share)];
    });
    this.list(rows.length ? "The critical path's longest lines" : "", ["line", "call", "share"], rows);
  }

  list(title, heading, rows) {
    const row = (tag, cells) => element("tr", "", ...cells.map((cell) => element(tag, "", cell)));
    $("chosen").textContent = title;
    $("parts").replaceChildren(...(rows.length ? [row("th", heading)] : []), ...rows.map((cells) => row("td", cells)));
  }
}
