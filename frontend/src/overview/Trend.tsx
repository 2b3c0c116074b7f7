import { Link } from "@tanstack/react-router";

import type { Schemas } from "../api/client";
import { percentChange, plural, signedPercent } from "../format";
import { Change } from "../ui/badges";
import { passes } from "../vocabulary";

export const COMMITS = 100;
const [WIDTH, HEIGHT] = [96, 26];

/** A series' cycles over its latest commits, since its tools or its overlay last changed. */
export function Trend({
  history,
  branch,
}: {
  history?: Schemas["SeriesHistory"];
  branch?: string;
}) {
  const points = history?.points ?? [];
  const comparable = points.slice(
    Math.max(
      points.findLastIndex((point) => point.retooled),
      0,
    ),
  );
  const cycles = comparable.flatMap((point) => (passes(point) ? (point.cycles ?? []) : []));
  const change = percentChange(cycles[0] ?? null, cycles.at(-1) ?? null);
  if (!history || cycles.length < 2 || change === null) return null;

  const [least, most] = [Math.min(...cycles), Math.max(...cycles)];
  // At least a percent from top to bottom, so that a few cycles don't look like a cliff.
  const span = Math.max(most - least, most / 100);
  const corners = cycles.map((value, index) => {
    const x = (index / (cycles.length - 1)) * (WIDTH - 2) + 1;
    const y = HEIGHT / 2 - ((value - (least + most) / 2) / span) * (HEIGHT - 3);
    return index ? `H${x}V${y}` : `M${x} ${y}`;
  });
  return (
    <Link className="trend" to="/history" search={{ series: String(history.id), branch }}>
      <svg width={WIDTH} height={HEIGHT} aria-hidden>
        <path d={corners.join("")} fill="none" stroke="currentColor" strokeWidth={1.5} />
      </svg>
      <span className="muted">
        <Change by={change}>{change ? signedPercent(change) : "steady"}</Change> in{" "}
        {plural(cycles.length, "result")}
      </span>
    </Link>
  );
}
