import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { useMemo } from "react";

import { api, body } from "../api/client";
import { plural, shortSha } from "../format";
import { imageName } from "../operations";
import {
  methodColumn,
  noticeColumn,
  operationColumn,
  strategyColumn,
  targetColumn,
} from "../results/columns";
import { type Column, csvOnly, type Value, withBars } from "../table/columns";
import { DataTable } from "../table/DataTable";
import { UrlCheckbox } from "../ui/fields";
import { Panel } from "../ui/layout";
import { Empty, Loaded } from "../ui/states";
import { useUrlState } from "../url";
import { Breakdown } from "./Breakdown";
import {
  type Change,
  commitKind,
  cyclesColumn,
  growthColumn,
  growthOf,
  type Kind,
  kindColumn,
  percentColumn,
  sideColumns,
  speedUpColumn,
  strategyKind,
} from "./changes";
import { remarksColumn, strategyRemarksColumn } from "./remarks";
import { Counts, type View } from "./Summary";
import { Verdict } from "./Verdict";

interface Sides {
  project: string;
  base: string;
  head: string;
  base_strategy?: string;
  head_strategy?: string;
  /** A check of these two commits, whose own entries, thresholds and budgets then apply. */
  check?: string;
}

function fetchComparison({ check, ...sides }: Sides, unchanged: boolean) {
  if (!check) {
    return body(api.GET("/api/v1/comparison", { params: { query: { ...sides, unchanged } } }));
  }
  const params = { path: { check_id: Number(check) }, query: { unchanged } };
  return body(api.GET("/api/v1/checks/{check_id}/comparison", { params }));
}

export function Comparison(sides: Sides) {
  const [{ unchanged }] = useUrlState();
  const comparison = useQuery({
    queryKey: ["comparison", sides, !!unchanged],
    queryFn: () => fetchComparison(sides, !!unchanged),
    // Keeps the rows, and the focus, while the unchanged ones of the same two sides arrive.
    placeholderData: (view, earlier) =>
      JSON.stringify(earlier?.queryKey[1]) === JSON.stringify(sides) ? view : undefined,
    refetchInterval: ({ state }) => state.data?.verdict === "incomplete" && 3_000,
  });
  const kindOf = sides.head_strategy ? strategyKind : commitKind;
  return (
    <Loaded query={comparison}>
      {(view) => (
        <>
          <Verdict view={view} check={sides.check} />
          <Counts view={view} kindOf={kindOf} />
          <Changes view={view} kindOf={kindOf} {...sides} />
        </>
      )}
    </Loaded>
  );
}

function Changes(props: Sides & { view: View; kindOf: (change: Change) => Kind }) {
  const { view, kindOf, base_strategy, head_strategy } = props;
  const remarks = base_strategy ? strategyRemarksColumn : remarksColumn;
  const columns = useMemo<Column<Change>[]>(
    () => [
      csvOnly("base_commit", () => view.base.sha),
      csvOnly("head_commit", () => view.head.sha),
      kindColumn(kindOf),
      targetColumn,
      operationColumn,
      ...(base_strategy
        ? [
            csvOnly("base_strategy", () => base_strategy),
            csvOnly("head_strategy", (change: Change) => change.strategy),
          ]
        : [strategyColumn]),
      methodColumn,
      cyclesColumn("base", `${base_strategy ?? "Base"} cycles`),
      cyclesColumn("head", `${head_strategy ?? "Head"} cycles`),
      withBars(percentColumn, view.changes, true),
      ...(base_strategy ? [speedUpColumn] : []),
      growthColumn("flash_bytes", "Δ flash (B)"),
      growthColumn("ram_bytes", "Δ RAM (B)"),
      growthColumn("stack_bytes", "Δ stack (B)"),
      ...(view.changes.some(growthOf("heap_bytes"))
        ? [growthColumn("heap_bytes", "Δ heap (B)")]
        : []),
      remarks,
      ...sideColumns,
      csvOnly("source", (change) => change.source),
      noticeColumn,
    ],
    [view, kindOf, base_strategy, head_strategy, remarks],
  );
  if (props.check && !view.changes.length && !view.counts.unchanged) return null;
  const sides = [
    base_strategy ?? shortSha(view.base.sha),
    head_strategy ?? shortSha(view.head.sha),
  ];
  const empty = view.counts.unchanged ? (
    <Empty
      title={
        view.uncompared
          ? `Nothing differs in the ${plural(view.counts.unchanged, "series", "series")} that both sides have`
          : base_strategy
            ? "The two have the same figures"
            : "Nothing changed"
      }
    >
      Tick “Unchanged rows too” to see the figures.
    </Empty>
  ) : (
    <Empty title="The two sides have no series in common">
      Choose others, or <Link to="/runs">measure both</Link> with the same filters.
    </Empty>
  );
  return (
    <Panel
      title="Changes"
      about="A row opens into its functions and symbols."
      actions={<UrlCheckbox label="Unchanged rows too" parameter="unchanged" />}
    >
      <DataTable
        name="Changes"
        caption={`Changes from ${sides.join(" to ")}`}
        file={`changes ${sides.join(" ")}`}
        rows={view.changes}
        {...{ columns, empty }}
        rowKey={(change) => change.series}
        pageSize={50}
        rowClass={(change) => (change.failures.length ? "broken" : undefined)}
        detail={{
          label: imageName,
          content: (change) => <Detail change={change} remarks={remarks.value(change)} />,
        }}
      />
    </Panel>
  );
}

function Detail({ change, remarks }: { change: Change; remarks: Value }) {
  const { base, head, series } = change;
  return (
    <div className="stack">
      {remarks && <p>{remarks}</p>}
      {base && head ? (
        <Breakdown base={base.entry} head={head.entry} />
      ) : (
        <p>Only the {base ? "base" : "head"} has this series.</p>
      )}
      <p>
        <Link to="/history" search={{ series: String(series) }}>
          History of this series
        </Link>
      </p>
    </div>
  );
}
