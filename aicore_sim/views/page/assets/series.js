"use strict";

/** The place of the first value above `time` in a sorted array. */
function bisect(values, time, low = 0) {
  let high = values.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (values[middle] > time) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Events of one role on one pipe, in time order. `rows` are their places in the columns. */
class Series {
  constructor(role, rows, starts, ends) {
    Object.assign(this, { role, rows, starts, ends });
    this.before = new Float64Array(rows.length + 1); // the cycles of all earlier events
    for (let i = 0; i < rows.length; i++) this.before[i + 1] = this.before[i] + ends[i] - starts[i];
  }

  /** The first event in a stretch of time, and the one after the last. */
  within(from, to) {
    return [bisect(this.ends, from), bisect(this.starts, to)];
  }

  /** The share that the events fill of each of `count` slices. It takes a search for each slice. */
  shares(from, to, count) {
    const shares = new Float32Array(count);
    const slice = (to - from) / count;
    for (let edge = 0, i = 0, earlier = 0; edge <= count; edge++) {
      const time = from + edge * slice;
      if (this.ends[i] <= time) i = bisect(this.ends, time, i);
      const elapsed = this.before[i] + (i < this.rows.length ? Math.max(time - this.starts[i], 0) : 0);
      if (edge) shares[edge - 1] = (elapsed - earlier) / slice;
      earlier = elapsed;
    }
    return shares;
  }

  filter(isWanted) {
    const kept = [];
    for (let i = 0; i < this.rows.length; i++) if (isWanted(this.rows[i])) kept.push(i);
    const pick = (values) => new values.constructor(kept.length).map((_, i) => values[kept[i]]);
    return new Series(this.role, pick(this.rows), pick(this.starts), pick(this.ends));
  }
}

async function unpack([type, text]) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new window[type](await new Response(stream).arrayBuffer());
}

/** Unpack a timeline's columns, and give each of its tracks a lane for each pipe. */
async function loadTimeline(data) {
  const columns = {};
  for (const [name, packed] of Object.entries(data.columns)) columns[name] = await unpack(packed);
  for (const track of data.tracks) {
    track.lanes = track.pipes.map((pipe) => ({ track, pipe, ...data.pipes[pipe], all: [], chosen: [] }));
  }
  let row = 0;
  for (const [track, pipe, role, count] of data.series) {
    const rows = new Uint32Array(count);
    const starts = new Float64Array(count);
    const ends = new Float64Array(count);
    for (let i = 0, time = 0; i < count; i++, row++) {
      rows[i] = row;
      starts[i] = time += columns.step[row];
      ends[i] = time + columns.length[row];
    }
    const lane = data.tracks[track].lanes.find((each) => each.pipe === pipe);
    const series = new Series(role, rows, starts, ends);
    if (role === data.path) lane.path = series;
    else lane.all.unshift(series); // which leaves the work first
  }
  const sites = [{ call: "", subject: "", file: null }, ...data.sites];
  return { ...data, columns, sites };
}
