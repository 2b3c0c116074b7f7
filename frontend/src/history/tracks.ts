/** A history as one metric of it: what a chart draws and a table lists. */

import type { Schemas } from "../api/client";
import { seriesLook } from "../charts/look";
import type { Palette } from "../charts/palette";
import { imageName } from "../operations";
import { isBroken, methodLabel, type Metric, passes } from "../vocabulary";

export type Commit = Schemas["HistoryCommit"];
export type Series = Schemas["SeriesView"];

export type Sample = Omit<Schemas["Point"], "previous"> & {
  /** Of its commit. */
  index: number;
  /** Null for a result that doesn't pass. */
  value: number | null;
  failed: boolean;
  /** Whether the tools have changed since `before` was measured. */
  newTools: boolean;
  step: "better" | "worse" | null;
  /** The point of the series' nearest measured ancestor. */
  previous?: Sample;
  /** The value of the nearest ancestor that has one. */
  before: number | null;
};

export interface Track extends Series {
  label: string;
  look: ReturnType<typeof seriesLook>;
  samples: Sample[];
}

/** Each is set against its nearest measured ancestor, which on another branch is not its neighbour. */
function samplesOf({ points }: Schemas["SeriesHistory"], metric: Metric): Sample[] {
  const samples: Sample[] = [];
  for (const point of points) {
    const previous = point.previous === null ? undefined : samples[point.previous];
    const before = previous?.value ?? previous?.before ?? null;
    const value = passes(point) ? point[metric] : null;
    const growth = value === null || before === null ? 0 : value - before;
    const newTools = point.retooled || (previous?.value === null && previous.newTools);
    // What a new toolchain, simulator or overlay moved is not the commit's doing.
    const stepped = Math.abs(growth) > (metric === "cycles" ? point.noise : 0) && !newTools;
    const step = stepped ? (growth > 0 ? "worse" : "better") : null;
    samples.push({
      ...point,
      index: point.commit,
      newTools,
      retooled: value === null ? point.retooled : newTools,
      value,
      failed: isBroken(point),
      step,
      previous,
      before,
    });
  }
  return samples;
}

export const seriesLabel = (series: Series) => `${imageName(series)}, ${methodLabel(series)}`;

export function tracksOf(history: Schemas["History"], metric: Metric, palette: Palette): Track[] {
  return history.series.map((series, index) => ({
    ...series,
    label: seriesLabel(series),
    look: seriesLook(palette, index),
    samples: samplesOf(series, metric),
  }));
}

export const sampleAt = (track: Track, index: number) =>
  track.samples.find((sample) => sample.index === index);

/** What the chart marks at this point, in words. */
export function markOf(sample: Sample): string {
  const { failed, status, timing, step, retooled, new_overlay, previous } = sample;
  const outcome = failed ? (status === "pass" ? timing : status) : previous?.failed && "fixed";
  return [outcome, step, retooled && (new_overlay ? "new overlay" : "new tools")]
    .filter(Boolean)
    .join(", ");
}
