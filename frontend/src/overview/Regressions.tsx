import { Link } from "@tanstack/react-router";
import { useMemo } from "react";

import type { Schemas } from "../api/client";
import {
  type Change,
  commitKind,
  cyclesColumn,
  growthColumn,
  kindColumn,
  percentColumn,
  sideColumns,
} from "../compare/changes";
import { remarksColumn } from "../compare/remarks";
import { plural, shortSha } from "../format";
import {
  methodColumn,
  noticeColumn,
  operationColumn,
  strategyColumn,
  targetColumn,
} from "../results/columns";
import { type Column, csvOnly, field } from "../table/columns";
import { DataTable } from "../table/DataTable";
import { Mark, Sha } from "../ui/badges";
import { Panel } from "../ui/layout";
import { WhyLink } from "../why/WhyLink";

type Row = Change & { from: string; commit: string; subject: string };

const columns: Column<Row>[] = [
  csvOnly("base_commit", (row) => row.from),
  field("commit", "Between", {
    text: (row) => `${shortSha(row.from)} → ${shortSha(row.commit)}`,
    cell: ({ from, commit, series, subject }) => (
      <Link
        to="/compare"
        search={{ base: from, head: commit, open: String(series) }}
        title={subject}
      >
        <Sha sha={from} /> → <Sha sha={commit} />
      </Link>
    ),
  }),
  csvOnly("subject", (row) => row.subject),
  kindColumn(commitKind),
  targetColumn,
  operationColumn,
  strategyColumn,
  methodColumn,
  cyclesColumn("base", "Cycles before"),
  cyclesColumn("head", "Cycles after"),
  percentColumn,
  growthColumn("flash_bytes", "Δ flash (B)"),
  remarksColumn,
  ...sideColumns,
  noticeColumn,
];

export function Regressions(props: Schemas["RecentRegressions"]) {
  const { regressions, commits_checked: checked, not_judged } = props;
  const rows = useMemo(
    () =>
      regressions.map(({ base, head, change }) => ({
        ...change,
        from: base.sha,
        commit: head.sha,
        subject: head.subject,
      })),
    [regressions],
  );
  return (
    <Panel
      title="Recent regressions"
      about={
        checked > 0 &&
        `In the branch's last ${plural(checked, "measured commit")}, each series against its nearest measured ancestor.` +
          (not_judged
            ? ` ${plural(not_judged, "change")} can't be judged, as after a change of tools.`
            : "")
      }
    >
      <DataTable
        name="Regressions"
        prefix="regressions"
        {...{ rows, columns }}
        rowKey={(row) => `${row.commit} ${row.series}`}
        actions={({ base, head, method, kind }) =>
          base &&
          head &&
          kind === "worse" &&
          method !== "imported" && (
            <WhyLink base={base.entry} head={head.entry}>
              Why
            </WhyLink>
          )
        }
        pageSize={6}
        empty={
          <p className="inset">
            {checked ? (
              <Mark tone="good">None beyond the thresholds.</Mark>
            ) : (
              <span className="muted">
                There is no earlier commit to compare with. <code>curvebench backfill</code>{" "}
                measures some.
              </span>
            )}
          </p>
        }
      />
    </Panel>
  );
}
