/** The columns of a comparison's rows. The overview's regressions share them. */

import type { Schemas } from "../api/client";
import { integer, percentChange, times } from "../format";
import { changeColumn, type Column, csvOnly, numberColumn } from "../table/columns";
import { Mark, type Tone } from "../ui/badges";
import { EntryLink } from "../ui/links";
import { type Metric, METRIC_NAMES } from "../vocabulary";

export type Change = Schemas["ChangeView"];
type Side = "base" | "head";
type Size = Metric | "heap_bytes";

export const TONES = {
  broken: "bad",
  worse: "bad",
  "faster, larger": "warn",
  removed: "muted",
  "not judged": "warn",
  "still broken": "bad",
  added: "muted",
  fixed: "good",
  better: "good",
  retooled: "warn",
  "both fail": "bad",
  "base fails": "bad",
  "head fails": "bad",
  "both leak": "warn",
  slower: "bad",
  faster: "good",
  "as fast": "muted",
  unchanged: "muted",
} satisfies Record<string, Tone>;

export type Kind = keyof typeof TONES;

const plainKind = ({ kind }: Change): Kind =>
  kind === "unjudged" ? "not judged" : kind === "still-broken" ? "still broken" : kind;

/** The server calls a row worse if any figure grew. One that also got faster is a trade. */
export function commitKind(change: Change): Kind {
  const traded = (cyclesPercent(change) ?? 0) < 0 && !change.leaks_more;
  return change.kind === "worse" && traded ? "faster, larger" : plainKind(change);
}

/** Strategies trade cycles for bytes, so neither is simply better: they are faster or slower. */
export function strategyKind(change: Change): Kind {
  const { base, head, kind } = change;
  if (base?.findings) return head?.findings ? "both fail" : "base fails";
  if (head?.findings) return "head fails";
  if (base?.timing === "leaks" && head?.timing === "leaks") return "both leak";
  const percent = cyclesPercent(change);
  if (percent === null || kind === "unchanged") return plainKind(change);
  return percent < 0 ? "faster" : percent > 0 ? "slower" : "as fast";
}

export function kindColumn(kindOf: (change: Change) => Kind): Column<Change> {
  const tone = (change: Change) => {
    const usual = TONES[kindOf(change)];
    return usual === "muted" && change.failures.length ? "bad" : usual;
  };
  return {
    id: "change",
    header: "Change",
    value: kindOf,
    cell: (change) => <Mark tone={tone(change)}>{kindOf(change)}</Mark>,
    facet: true,
  };
}

/** A side's cycles, or its status if it has none, linked to its result. */
export function cyclesColumn(side: Side, header: string): Column<Change> {
  const text = ({ [side]: entry }: Change) =>
    entry ? (entry.cycles === null ? (entry.status ?? "none") : integer(entry.cycles)) : "";
  return {
    ...numberColumn(`${side}_cycles`, header, (change) => change[side]?.cycles ?? null),
    text,
    cell: (change) => {
      const entry = change[side]?.entry;
      return entry && <EntryLink entry={entry}>{text(change)}</EntryLink>;
    },
  };
}

export const cyclesPercent = ({ base, head }: Change) =>
  percentChange(base?.cycles ?? null, head?.cycles ?? null);

export const percentColumn = changeColumn("cycles_change_percent", "Δ cycles", cyclesPercent);

export const speedUpColumn = numberColumn(
  "base_over_head",
  "Speed-up",
  ({ base, head }: Change) => (base?.cycles && head?.cycles ? base.cycles / head.cycles : null),
  times,
);

export const growthOf =
  (metric: Size) =>
  ({ base, head }: Change) => {
    const [before, after] = [base?.[metric] ?? null, head?.[metric] ?? null];
    return before === null || after === null ? null : after - before;
  };

export const growthColumn = (metric: Size, header: string) =>
  changeColumn(`${metric}_change`, header, growthOf(metric));

const SIDE_FIELDS = [
  ...METRIC_NAMES.slice(1),
  "heap_bytes",
  "status",
  "detail",
  "timing",
  "findings",
  "toolchain",
  "entry",
] as const;

export const sideColumns = SIDE_FIELDS.flatMap((name) =>
  (["base", "head"] as const).map((side) =>
    csvOnly(`${side}_${name}`, (change: Change) => change[side]?.[name] ?? null),
  ),
);
