/** The points of a history in tables: those of the chosen commit, and all that are in view. */

import { Link } from "@tanstack/react-router";
import { useMemo } from "react";

import { BisectButton } from "../bisect/BisectButton";
import { percentChange, shortSha, utcTime } from "../format";
import {
  linkedStrategyColumn,
  methodColumn,
  noticeColumn,
  operationColumn,
  targetColumn,
} from "../results/columns";
import {
  changeColumn,
  type Column,
  commitColumn,
  csvOnly,
  field,
  numberColumn,
} from "../table/columns";
import { DataTable } from "../table/DataTable";
import { Mark, Sha } from "../ui/badges";
import { UrlCheckbox } from "../ui/fields";
import { Panel } from "../ui/layout";
import { Empty } from "../ui/states";
import { useUrlState } from "../url";
import { type Metric, METRICS } from "../vocabulary";
import { WhyLink } from "../why/WhyLink";
import type { Scene } from "./scene";
import { Tags } from "./Tags";
import { type Commit, markOf, type Sample, type Series } from "./tracks";

type Row = Omit<Series, "id"> &
  Commit & { series: number; entry: number; mark: string; sample: Sample; base?: string };

function rowsOf({ commits, tracks }: Scene, keep: (sample: Sample) => boolean): Row[] {
  return tracks
    .flatMap(({ id, target, operation, strategy, method, source, samples }) =>
      samples.filter(keep).map((sample) => ({
        ...{ series: id, target, operation, strategy, method, source },
        ...(commits[sample.index] as Commit),
        entry: sample.entry,
        mark: markOf(sample),
        sample,
        base: sample.previous && commits[sample.previous.index]?.sha,
      })),
    )
    .sort((a, b) => b.sample.index - a.sample.index);
}

function PointMark({ mark, sample }: Row) {
  const bad = sample.failed || sample.step === "worse";
  return mark && <Mark tone={bad ? "bad" : sample.retooled ? "warn" : "good"}>{mark}</Mark>;
}

const figureColumns = (metric: Metric): Column<Row>[] => [
  ...[targetColumn, operationColumn, linkedStrategyColumn, methodColumn].map((column) => ({
    ...(column as Column<Row>),
    facet: false,
  })),
  numberColumn(metric, METRICS[metric], (row) => row.sample.value),
  changeColumn("change_percent", "Change", ({ sample }) =>
    percentChange(sample.before, sample.value),
  ),
  field("mark", "Mark", { facet: true, cell: PointMark }),
  {
    id: "remarks",
    header: "Remarks",
    value: ({ mark, sample, base = "" }) =>
      mark && sample.after_gap && !sample.retooled
        ? `from some commit after ${shortSha(base)}`
        : "",
    kind: "prose",
  },
  csvOnly("base_commit", (row) => row.base ?? null),
  csvOnly("status", (row) => row.sample.status),
  csvOnly("timing", (row) => row.sample.timing),
  csvOnly("source", (row) => row.source),
  csvOnly("entry", (row) => row.entry),
  noticeColumn,
];

interface PointsProps {
  scene: Scene;
  metric: Metric;
}

function RowActions({ row, metric }: { row: Row; metric: Metric }) {
  const { base, sha, sample, series, method } = row;
  if (!base) return null;
  const outcomeMoved = sample.failed !== sample.previous?.failed;
  return (
    <>
      {(sample.step ?? outcomeMoved) && method !== "imported" && (
        <BisectButton series={series} good={base} bad={sha} metric={outcomeMoved ? null : metric} />
      )}
      {sample.step && sample.previous && !outcomeMoved && method !== "imported" && (
        <WhyLink base={sample.previous.entry} head={sample.entry} />
      )}
      <Link className="button" to="/compare" search={{ base, head: sha }}>
        Compare with {shortSha(base)}
      </Link>
    </>
  );
}

export function ChosenCommit({ scene, metric }: PointsProps) {
  const { selected } = scene;
  const rows = useMemo(() => rowsOf(scene, ({ index }) => index === selected), [scene, selected]);
  const columns = useMemo(
    () => [csvOnly("commit", (row: Row) => row.sha), ...figureColumns(metric)],
    [metric],
  );
  const commit = scene.commits[selected ?? -1];
  if (!commit) return null;
  return (
    <Panel
      title="Chosen commit"
      about={
        <>
          <Sha sha={commit.sha} /> <Tags commit={commit} /> {commit.subject} ·{" "}
          {utcTime(commit.committed_at)}
        </>
      }
      actions={
        <>
          <Link to="/runs" search={{ q: shortSha(commit.sha), ref: commit.sha }}>
            Its runs
          </Link>
          ·
          <Link
            to="/strategies"
            search={{ commit: commit.sha, target: rows[0]?.target, operation: rows[0]?.operation }}
          >
            Its strategies
          </Link>
        </>
      }
    >
      <DataTable
        name="Points of the chosen commit"
        prefix="chosen"
        {...{ rows, columns }}
        rowKey={(row) => row.entry}
        actions={(row) => <RowActions row={row} metric={metric} />}
        empty={null}
      />
    </Panel>
  );
}

export function PointsInView({ scene, metric }: PointsProps) {
  const [{ all }] = useUrlState();
  const rows = useMemo(() => {
    const [first, last] = scene.range;
    return rowsOf(scene, (at) => at.index >= first && at.index <= last && !!(all ?? markOf(at)));
  }, [scene, all]);
  const branching = scene.commits.some(({ aside }) => aside);
  const tagged = scene.commits.some(({ tags }) => tags.length);
  const columns = useMemo<Column<Row>[]>(
    () => [
      {
        ...commitColumn((row: Row) => row.sha),
        cell: ({ sha }) => (
          <Link to="." search={(search) => ({ ...search, at: sha })}>
            <Sha sha={sha} />
          </Link>
        ),
      },
      {
        id: "tags",
        header: "Tags",
        value: (row) => row.tags.join(" "),
        ...(tagged ? { cell: (row: Row) => <Tags commit={row} /> } : { kind: "csv" }),
      },
      field("committed_at", "Date", { text: (row) => row.committed_at.slice(0, 10) }),
      // No facet: its URL parameter would be that of the page's own choice of branch.
      field("branch", "Branch", branching ? {} : { kind: "csv" }),
      field("subject", "Subject", { kind: "prose" }),
      ...figureColumns(metric),
    ],
    [metric, branching, tagged],
  );
  return (
    <Panel
      title={all ? "Points in view" : "Marks in view"}
      actions={<UrlCheckbox label="Unmarked points too" parameter="all" />}
    >
      <DataTable
        name="History"
        caption={`${METRICS[metric]} over commits`}
        {...{ rows, columns }}
        rowKey={(row) => row.entry}
        pageSize={25}
        empty={
          <Empty title="No step, failure or change of tools">
            Tick “Unmarked points too” to list or download every point.
          </Empty>
        }
      />
    </Panel>
  );
}
