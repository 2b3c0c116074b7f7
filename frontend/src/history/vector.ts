/** The chart that uPlot has drawn on its canvas, once more as SVG, to be saved. */

import type uPlot from "uplot";

import { element } from "../charts/image";
import { geometry, marksOf } from "./marks";
import { linesOf, type Scene, xLabel, xTicks, yLabels, yTicks } from "./scene";

export function vectorOf(plot: uPlot, scene: Scene): SVGElement {
  const { tracks, scale, palette } = scene;
  const { area, across, up } = geometry(plot);
  const image = element("svg", { width: plot.width, height: plot.height });
  const rule = (d: string) => image.append(element("path", { d, stroke: palette.grid }));
  const write = (text: string, x: number, y: number, fill: string, anchor: string) =>
    image.append(element("text", { x, y, fill, "text-anchor": anchor }, text));

  for (const index of xTicks(scene, plot.width)) {
    rule(`M${across(index)} ${area.y}v${area.height}`);
    for (const [line, text] of xLabel(scene, index).entries()) {
      write(text, across(index), area.y + area.height + 16 + 17 * line, palette.muted, "middle");
    }
  }
  const ticks = yTicks(plot.scales.y?.min ?? 1, plot.scales.y?.max ?? 1, scale);
  for (const [index, text] of yLabels(ticks, scale).entries()) {
    const y = up(ticks[index] ?? 0);
    rule(`M${area.x} ${y}h${area.width}`);
    write(text, area.x - 6, y + 4, palette.muted, "end");
  }

  // An inner SVG cuts off what is out of view.
  const viewBox = `${area.x} ${area.y} ${area.width} ${area.height}`;
  const lines = image.appendChild(element("svg", { ...area, viewBox, fill: "none" }));
  const heights = linesOf(scene);
  for (const [number, { look }] of tracks.entries()) {
    const corners = (heights[number] ?? []).flatMap((height, index) =>
      height === null ? [] : { x: across(index).toFixed(1), y: up(height).toFixed(1) },
    );
    const d = corners.map(({ x, y }, index) => (index ? `H${x}V${y}` : `M${x} ${y}`)).join("");
    const stroke = {
      stroke: look.color,
      "stroke-width": 1.5,
      "stroke-dasharray": look.dash.join(" "),
    };
    lines.append(element("path", { d, ...stroke }));
  }

  const { signs, notes } = marksOf(plot, { ...scene, selected: undefined });
  for (const { path, x, y, size, color, filled, width, dash } of signs) {
    image.append(
      element("path", {
        d: path,
        transform: `translate(${x} ${y}) scale(${size})`,
        fill: filled ? color : "none",
        stroke: color,
        "stroke-width": width,
        "stroke-dasharray": dash.join(" "),
      }),
    );
  }
  for (const { text, x, y, color } of notes) write(text, x, y, color, "start");
  return image;
}
