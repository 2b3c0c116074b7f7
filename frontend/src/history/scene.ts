/** What a chart of history shows, whether uPlot draws it or it is saved as SVG. */

import { scaleLinear } from "d3-scale";

import { logTicks } from "../charts/axes";
import type { Palette } from "../charts/palette";
import { compact, integer, shortSha } from "../format";
import type { Commit, Track } from "./tracks";

export const SCALES = { linear: "Linear", log: "Logarithmic", relative: "Change since the first" };

export type Scale = keyof typeof SCALES;

export interface Scene {
  commits: Commit[];
  tracks: Track[];
  scale: Scale;
  yTitle: string;
  /** The first and last commit in view. */
  range: [number, number];
  selected: number | undefined;
  palette: Palette;
}

/** Each track's height at each commit. */
export function heightsOf({ commits, tracks, scale, range }: Scene): (number | null)[][] {
  return tracks.map(({ samples }) => {
    const first = samples.find(({ index, value }) => index >= range[0] && value)?.value;
    const line = new Array<number | null>(commits.length).fill(null);
    for (const { index, value } of samples) {
      if (value === null) continue;
      if (scale === "relative") line[index] = first ? (value / first - 1) * 100 : null;
      else line[index] = scale === "log" && value <= 0 ? null : value;
    }
    return line;
  });
}

/** The same, but only for the branch's own commits, which a track's line goes through. */
export const linesOf = (scene: Scene) =>
  heightsOf(scene).map((line) =>
    line.map((height, index) => (scene.commits[index]?.aside ? null : height)),
  );

export function yRange(least: number | null, most: number | null, scale: Scale): [number, number] {
  if (least === null || most === null) return [1, 10];
  if (scale === "log") {
    const margin = Math.max((most / least) ** 0.1, 1.01);
    return [least / margin, most * margin];
  }
  const margin = (most - least) * 0.12 || Math.max(Math.abs(most) * 0.01, 1);
  return [scale === "linear" ? Math.max(least - margin, 0) : least - margin, most + margin];
}

export function yTicks(least: number, most: number, scale: Scale): number[] {
  const ticks =
    scale === "log" ? logTicks(least, most, 8) : scaleLinear([least, most], [0, 1]).ticks(6);
  return scale === "relative" ? ticks : ticks.filter(Number.isInteger);
}

/** Short where that tells the ticks apart, and else with every digit. */
export function yLabels(ticks: number[], scale: Scale): string[] {
  if (scale === "relative")
    return ticks.map((tick) => `${tick > 0 ? "+" : ""}${tick}%`.replace("-", "−"));
  const exact = ticks.every((tick) => Number(tick.toPrecision(3)) === tick);
  return ticks.map(exact ? compact : integer);
}

const ROOM_FOR_A_COMMIT = 110;

/** Evenly spaced commits, the newest in view among them. */
export function xTicks({ range: [first, last] }: Scene, width: number): number[] {
  const step = Math.ceil((last - first + 1) / Math.max(width / ROOM_FOR_A_COMMIT - 1, 1));
  const count = Math.floor((last - first) / step) + 1;
  return Array.from({ length: count }, (_, back) => last - back * step).reverse();
}

export function xLabel({ commits }: Scene, index: number): string[] {
  const commit = commits[index];
  if (!commit) return [];
  return [tagLabel(commit) ?? shortSha(commit.sha).slice(0, 12), commit.committed_at.slice(0, 10)];
}

const LONGEST_TAG = 14;

/** A commit's first tag. A long one keeps its end, where the version is. */
export function tagLabel({ tags: [tag] }: Commit): string | undefined {
  return tag && tag.length > LONGEST_TAG ? `…${tag.slice(1 - LONGEST_TAG)}` : tag;
}
