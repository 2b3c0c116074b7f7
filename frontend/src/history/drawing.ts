/** The options that make uPlot draw tracks over commits, with their marks. */

import uPlot from "uplot";

import { FONT, textWidth } from "../charts/text";
import { marksOf } from "./marks";
import { heightsOf, linesOf, type Scene, xLabel, xTicks, yLabels, yRange, yTicks } from "./scene";

/** Each track twice: as its line, and unseen with all its points, for the scale and the marks. */
export const plotData = (scene: Scene): uPlot.AlignedData => [
  scene.commits.map((_, index) => index),
  ...linesOf(scene),
  ...heightsOf(scene),
];

function drawMarks(plot: uPlot, scene: Scene) {
  const { ctx } = plot;
  const { signs, notes } = marksOf(plot, scene);
  const at = (x: number, y: number, size: number) =>
    ctx.setTransform(new DOMMatrix().scale(uPlot.pxRatio).translate(x, y).scale(size));
  ctx.save();
  for (const { path, x, y, size, color, filled, width, dash } of signs) {
    const shape = new Path2D(path);
    at(x, y, size);
    ctx.setLineDash(dash);
    ctx.lineWidth = width;
    ctx.fillStyle = ctx.strokeStyle = color;
    if (filled) ctx.fill(shape);
    ctx.stroke(shape);
  }
  Object.assign(ctx, { font: FONT, textAlign: "left", textBaseline: "alphabetic" });
  for (const { text, x, y, color } of notes) {
    at(x, y, 1);
    ctx.fillStyle = color;
    ctx.fillText(text, 0, 0);
  }
  ctx.restore();
}

export function plotOptions(scene: Scene, width: number): uPlot.Options {
  const { tracks, scale, range, palette } = scene;
  const axis = {
    font: FONT,
    stroke: palette.muted,
    grid: { stroke: palette.grid, width: 1 },
    ticks: { show: false },
  };
  const margin = Math.max((range[1] - range[0]) * 0.01, 0.4);
  return {
    width,
    height: 380,
    padding: [30, 36, 0, 0],
    legend: { show: false },
    scales: {
      x: { time: false, range: [range[0] - margin, range[1] + margin] },
      y: {
        distr: scale === "log" ? 3 : 1,
        range: (_, least, most) => yRange(least, most, scale),
      },
    },
    axes: [
      {
        ...axis,
        size: 42,
        splits: xTicks(scene, width),
        values: (_, at) => at.map((index) => xLabel(scene, index).join("\n")),
      },
      {
        ...axis,
        size: (_, labels: string[] | null) => Math.max(30, ...(labels ?? []).map(textWidth)) + 16,
        splits: (_, __, least, most) => yTicks(least, most, scale),
        filter: (_, ticks) => ticks,
        values: (_, ticks) => yLabels(ticks, scale),
      },
    ],
    series: [
      {},
      ...tracks.map(({ look }) => ({
        stroke: look.color,
        dash: look.dash.map((length) => length * uPlot.pxRatio),
        width: 1.5,
        spanGaps: true,
        paths: uPlot.paths.stepped?.({ align: 1 }),
        points: { show: false },
      })),
      ...tracks.map(() => ({ paths: () => null, points: { show: false } })),
    ],
    hooks: { draw: [(plot) => drawMarks(plot, scene)] },
  };
}
