/** The signs and notes on a chart of history, placed in CSS pixels. */

import uPlot from "uplot";

import { type Box, placeLabels } from "../charts/labels";
import { type Look, SHAPES } from "../charts/look";
import type { Palette } from "../charts/palette";
import { textWidth } from "../charts/text";
import { percentChange, signedPercent } from "../format";
import { type Scene, tagLabel, xTicks } from "./scene";
import type { Sample } from "./tracks";

export const MARKS = {
  worse: "Worse",
  better: "Better",
  failed: "Fails",
  retooled: "New toolchain, simulator or overlay",
};

export type MarkName = keyof typeof MARKS;

export const markLooks = (palette: Palette): Record<MarkName, Look> => ({
  worse: { color: palette.bad, shape: "up" },
  better: { color: palette.good, shape: "down" },
  failed: { color: palette.bad, shape: "cross" },
  retooled: { color: palette.muted, shape: "diamond", hollow: true },
});

export const bears = (sample: Sample, mark: MarkName) =>
  mark === "failed" || mark === "retooled" ? sample[mark] : !sample.failed && sample.step === mark;

/** A path around the point (x, y). */
export interface Sign {
  path: string;
  x: number;
  y: number;
  size: number;
  color: string;
  filled: boolean;
  width: number;
  dash: number[];
}

export interface Note {
  text: string;
  x: number;
  y: number;
  color: string;
}

/** Where uPlot has put the area between the axes, and each value in it. */
export function geometry(plot: uPlot) {
  const { left, top, width, height } = plot.bbox;
  const css = (pixels: number) => pixels / uPlot.pxRatio;
  const area: Box = { x: css(left), y: css(top), width: css(width), height: css(height) };
  const along = (scale: "x" | "y") => (value: number) => css(plot.valToPos(value, scale, true));
  return { area, across: along("x"), up: along("y") };
}

const STEPS_NOTED = 8;

export function marksOf(plot: uPlot, scene: Scene): { signs: Sign[]; notes: Note[] } {
  const { commits, tracks, range, selected, palette, yTitle } = scene;
  const { area, across, up } = geometry(plot);
  const looks = markLooks(palette);
  const inView = (index: number) => index >= range[0] && index <= range[1];
  const roomy = area.width / (range[1] - range[0] + 1) >= 10;
  const signs: Sign[] = [];
  const steps: (Note & { label: string; percent: number })[] = [];
  const stamp = ({ shape = "circle", color, hollow }: Look, x: number, y: number, size = 1) => {
    const width = shape === "cross" ? 2 : 1.3;
    signs.push({ path: SHAPES[shape], x, y, size, color, filled: !hollow, width, dash: [] });
  };
  const upright = (x: number, color: string, dash: number[]) => {
    const path = `M0 0v${area.height}`;
    signs.push({ path, x, y: area.y, size: 1, color, filled: false, width: 1, dash });
  };

  // The axis names the tags at its ticks. The others stand along the top, as far as they fit.
  const ticks = xTicks(scene, plot.width);
  const tags: Note[] = [];
  let taken = area.x;
  for (const [index, commit] of commits.entries()) {
    const [text, x] = [tagLabel(commit), across(index)];
    if (!text || !inView(index) || ticks.includes(index) || x < taken) continue;
    upright(x, palette.grid, []);
    tags.push({ text, x: x + 3, y: area.y + 12, color: palette.muted });
    taken = x + textWidth(text) + 8;
  }

  if (selected !== undefined && inView(selected)) upright(across(selected), palette.muted, []);
  for (const [number, { samples, look }] of tracks.entries()) {
    const ys = new Map<number | undefined, number>();
    for (const { index, failed, retooled, step, before, value, previous } of samples) {
      const height = plot.data[tracks.length + number + 1]?.[index] ?? null;
      // A failure has no figure, so its cross stands at its ancestor's height.
      const earlier = ys.get(previous?.index) ?? area.y + area.height - 8;
      const y =
        height === null ? earlier : Math.min(Math.max(up(height), area.y), area.y + area.height);
      ys.set(index, y);
      if (!inView(index)) continue;
      const x = across(index);
      const aside = commits[index]?.aside;
      if (aside && previous) {
        const path = `M0 0H${Math.max(across(previous.index), area.x) - x}V${earlier - y}`;
        signs.push({
          path,
          x,
          y,
          size: 1,
          color: look.color,
          filled: false,
          width: 1,
          dash: [1, 3],
        });
      }
      if (retooled) {
        upright(x, palette.muted, [3, 4]);
        stamp(looks.retooled, x, area.y - 6);
      }
      if (failed) stamp(looks.failed, x, y, 1.1);
      else if (step) stamp(looks[step], x, y, roomy ? 1.1 : 0.8);
      else if (height !== null && aside) stamp({ ...look, hollow: true }, x, y, 0.65);
      else if (height !== null && (roomy || samples.length < 2)) stamp(look, x, y, 0.65);
      const percent = percentChange(before, value);
      if (step && percent && !failed) {
        const text = signedPercent(percent);
        steps.push({ x, y, text, label: text, color: looks[step].color, percent });
      }
    }
  }

  const largest = steps
    .sort((a, b) => Math.abs(b.percent) - Math.abs(a.percent))
    .slice(0, STEPS_NOTED);
  const lines = largest.map(({ y }) => ({ ...area, y, height: 0 }));
  const notes = placeLabels(largest, area, lines).flatMap((place, index) => {
    const step = largest[index];
    return step && place && !place.leader ? { ...step, x: place.x, y: place.y } : [];
  });
  return { signs, notes: [{ text: yTitle, x: 0, y: 11, color: palette.muted }, ...tags, ...notes] };
}
