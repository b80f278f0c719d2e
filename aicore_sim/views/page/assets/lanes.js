"use strict";

const DIMMED = 0.22; // the opacity of all else, while a line is chosen
const WAIT_LINE = 4; // pixels

/** Paints lanes for one stretch of time. The work follows the pixels, and not the events. */
class LanePainter {
  constructor(context, data, [from, to], width, isDimmed) {
    Object.assign(this, { context, data, from, to, width, isDimmed });
    this.scale = width / (to - from);
  }

  /** One pipe of many cores. The stronger the colour, the busier the pipe. */
  overview(lanes, top, height) {
    const count = Math.ceil(this.width / 2);
    const image = new ImageData(count, lanes.length);
    lanes.forEach((lane, y) => {
      const shares = (all) => all.find((each) => each.role === this.data.work)?.shares(this.from, this.to, count);
      const [busy, chosen] = [shares(lane.all), shares(lane.chosen)];
      const [red, green, blue] = [1, 3, 5].map((at) => parseInt(lane.colour.slice(at, at + 2), 16));
      for (let x = 0, at = 4 * y * count; busy && x < count; x++, at += 4) {
        image.data[at] = red;
        image.data[at + 1] = green;
        image.data[at + 2] = blue;
        image.data[at + 3] = 255 * (busy[x] * (this.isDimmed ? DIMMED : 1) + (chosen ? chosen[x] : 0));
      }
    });
    const sheet = new OffscreenCanvas(count, lanes.length);
    sheet.getContext("2d").putImageData(image, 0, 0);
    this.context.imageSmoothingEnabled = height < lanes.length;
    this.context.drawImage(sheet, 0, top, this.width, height);
  }

  /** Single events while they can be told apart, and beyond that their shares of each slice. */
  lane(lane, top, height) {
    const inView = lane.all.map((series) => series.within(this.from, this.to));
    const isCrowded = inView.reduce((sum, [first, last]) => sum + last - first, 0) > this.width;
    const paint = (all, opacity) =>
      isCrowded
        ? this.stack(all, lane, top, height, opacity)
        : all.forEach((series) => this.bars(series, lane, top, height, opacity));
    paint(lane.all, this.isDimmed ? DIMMED : 1);
    paint(lane.chosen, 1);
    this.context.fillStyle = this.data.roles[this.data.path].colour;
    lane.path?.shares(this.from, this.to, this.width).forEach((share, x) => {
      this.context.globalAlpha = clamp(share, 0, 1);
      if (share > 0) this.context.fillRect(x, top + height + 1, 1, 2);
    });
    this.context.globalAlpha = 1;
  }

  /** The higher the bar, the busier the pipe. The waits share the thin line below it. */
  stack(all, lane, top, height, opacity) {
    const count = Math.ceil(this.width / 2);
    const slice = this.width / count;
    const waits = new Float32Array(count).fill(top + height);
    this.context.globalAlpha = opacity;
    for (const series of all) {
      const isWork = series.role === this.data.work;
      this.context.fillStyle = this.data.roles[series.role].colour || lane.colour;
      series.shares(this.from, this.to, count).forEach((share, x) => {
        if (share <= 0) return;
        const [left, right] = [Math.round(x * slice), Math.round((x + 1) * slice)];
        const size = share * (isWork ? height - WAIT_LINE : WAIT_LINE);
        const y = isWork ? top + height - WAIT_LINE - size : (waits[x] -= size);
        this.context.fillRect(left, y, right - left, size);
      });
    }
  }

  /** Work is a thick bar, lighter for an odd tile. A wait is a thin line. */
  bars(series, lane, top, height, opacity) {
    const { context, data } = this;
    const isWork = series.role === data.work;
    const [first, last] = series.within(this.from, this.to);
    for (let i = first; i < last; i++) {
      const [left, width] = this.extent(series.starts[i], series.ends[i]);
      const [site, tile] = [data.sites[data.columns.site[series.rows[i]]], data.columns.tile[series.rows[i]] - 1];
      context.globalAlpha = opacity * (tile % 2 === 1 ? 0.7 : 1);
      context.fillStyle = data.roles[series.role].colour || lane.colour;
      if (isWork) context.fillRect(left, top, width > 4 ? width - 1 : width, height);
      else context.fillRect(left, top + height - WAIT_LINE, width, WAIT_LINE);
      if (width < 24) continue;
      const name = isWork ? site.call || "start-up" : data.roles[series.role].name;
      const labels = isWork ? [`${name} ${site.subject}`.trim(), name] : [name];
      const label = labels.find((text) => context.measureText(text).width < width - 4);
      context.globalAlpha = Math.max(opacity, 0.6);
      context.fillStyle = !isWork ? "#666" : opacity < 1 ? "#222" : "white";
      if (label) context.fillText(label, left + width / 2, top + height / 2 - (isWork ? 0 : 1));
    }
  }

  outline(start, end, top, height) {
    const [left, width] = this.extent(start, end);
    this.context.lineWidth = 2;
    if (width >= 0) this.context.strokeRect(left, top, width, height);
  }

  extent(start, end) {
    const left = (Math.max(start, this.from) - this.from) * this.scale;
    return [left, (Math.min(end, this.to) - this.from) * this.scale - left];
  }
}
