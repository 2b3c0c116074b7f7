/** A history as one metric of it: what a chart draws and a table lists. */

import type { Method, Schemas } from "../api/client";
import { seriesLook } from "../charts/look";
import type { Palette } from "../charts/palette";
import { imageName } from "../operations";
import { isBroken, isSimulator, methodLabel, type Metric, passes } from "../vocabulary";

export type Commit = Schemas["CommitSummary"];
export type Series = Schemas["SeriesView"];

export type Sample = Schemas["Point"] & {
  /** Of its commit. */
  index: number;
  /** Null for a result that doesn't pass. */
  value: number | null;
  failed: boolean;
  step: "better" | "worse" | null;
  /** The series' point before this one. */
  previous?: Sample;
  /** The last value before this one. */
  before: number | null;
};

export interface Track extends Series {
  label: string;
  look: ReturnType<typeof seriesLook>;
  samples: Sample[];
}

/** A simulator's figures are exact. Others may be noisy, so their steps must exceed this. */
export const NOISE_PERCENT = 1;

export const isNoisy = (method: Method, metric: Metric) =>
  metric === "cycles" && !isSimulator(method);

function samplesOf({ points, method }: Schemas["SeriesHistory"], metric: Metric): Sample[] {
  const samples: Sample[] = [];
  for (const point of points) {
    const previous = samples.at(-1);
    const before = previous?.value ?? previous?.before ?? null;
    const value = passes(point) ? point[metric] : null;
    const growth = value === null || before === null ? 0 : value - before;
    const noise = isNoisy(method, metric) ? ((before ?? 0) * NOISE_PERCENT) / 100 : 0;
    // What a new toolchain or simulator moved is not the commit's doing.
    const stepped = Math.abs(growth) > noise && !point.retooled;
    const step = stepped ? (growth > 0 ? "worse" : "better") : null;
    samples.push({
      ...point,
      index: point.commit,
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
export function markOf({ failed, status, timing, step, retooled, previous }: Sample): string {
  const outcome = failed ? (status === "pass" ? timing : status) : previous?.failed && "fixed";
  return [outcome, step, retooled && "new tools"].filter(Boolean).join(", ");
}
