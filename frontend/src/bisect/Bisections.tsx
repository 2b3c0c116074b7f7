import { queryOptions, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";

import { api, body, type Schemas } from "../api/client";
import type { operations } from "../api/schema";
import { shortSha, utcTime } from "../format";
import { imageName } from "../operations";
import { WithProject } from "../shell/project";
import { type Column, field } from "../table/columns";
import { DataTable } from "../table/DataTable";
import { Mark, type Tone } from "../ui/badges";
import { Page, Panel } from "../ui/layout";
import { Empty, Loaded } from "../ui/states";
import { methodLabel } from "../vocabulary";

type Bisection = Schemas["BisectionSummary"];

const LISTED = 500;

export const bisectionsQuery = (query: operations["list_bisections"]["parameters"]["query"]) =>
  queryOptions({
    queryKey: ["bisections", query],
    queryFn: () => body(api.GET("/api/v1/bisections", { params: { query } })),
    refetchInterval: ({ state }) =>
      state.data?.some((each) => each.state === "running") ? 2_000 : 10_000,
  });

export function BisectionLink({ id, project }: { id: number; project: string }) {
  return (
    <Link to="/bisections/$bisection" params={{ bisection: String(id) }} search={{ project }}>
      Bisection {id}
    </Link>
  );
}

const TONES: Record<Bisection["state"], Tone> = {
  running: "busy",
  found: "good",
  inconclusive: "warn",
};

const columns: Column<Bisection>[] = [
  field("id", "Bisection", { cell: ({ id, project }) => <BisectionLink {...{ id, project }} /> }),
  field("state", "State", {
    facet: true,
    cell: ({ state }) => <Mark tone={TONES[state]}>{state}</Mark>,
  }),
  {
    id: "series",
    header: "Series",
    value: (row) => `${imageName(row)}, ${methodLabel(row)}`,
    kind: "prose",
  },
  {
    id: "range",
    header: "Range",
    value: ({ good, bad }) => `${good}..${bad}`,
    text: ({ good, bad }) => `${shortSha(good)}..${shortSha(bad)}`,
    cell: ({ good, bad }) => <code>{`${shortSha(good)}..${shortSha(bad)}`}</code>,
  },
  {
    id: "culprit",
    header: "Commit found",
    value: ({ culprit }) => culprit?.sha ?? null,
    text: ({ culprit }) => (culprit ? `${shortSha(culprit.sha)} ${culprit.subject}` : ""),
    cell: ({ culprit }) =>
      culprit && (
        <>
          <code title={culprit.sha}>{shortSha(culprit.sha)}</code> {culprit.subject}
        </>
      ),
    kind: "prose",
  },
  field("message", "Finding", { kind: "prose" }),
  field("started_by", "Started by"),
  field("created_at", "Started", { text: (row) => utcTime(row.created_at) }),
];

function BisectionTable({ rows, prefix }: { rows: Bisection[]; prefix?: string }) {
  return (
    <DataTable
      name="Bisections"
      {...{ rows, columns, prefix }}
      rowKey={(row) => row.id}
      pageSize={prefix ? 5 : 50}
      empty={
        <Empty title="No bisection yet">
          Press “Bisect” beside a step in <Link to="/history">History</Link>, or run{" "}
          <code>curvebench bisect</code>.
        </Empty>
      }
    />
  );
}

export function BisectionsPage() {
  return (
    <Page title="Bisections" about="Each searches for the commit behind a step in one series.">
      <WithProject>{({ name }) => <OfProject project={name} />}</WithProject>
    </Page>
  );
}

function OfProject({ project }: { project: string }) {
  const query = useQuery(bisectionsQuery({ project, limit: LISTED }));
  return (
    <Panel title="All bisections" about={query.data?.length === LISTED && `The newest ${LISTED}.`}>
      <Loaded query={query}>{(rows) => <BisectionTable rows={rows} />}</Loaded>
    </Panel>
  );
}

/** The bisections of these series, if there are any. */
export function SeriesBisections({ project, series }: { project: string; series: number[] }) {
  const { data } = useQuery({
    ...bisectionsQuery({ project, series }),
    enabled: series.length > 0,
  });
  if (!data?.length) return null;
  return (
    <Panel title="Bisections of these series">
      <BisectionTable rows={data} prefix="bisections" />
    </Panel>
  );
}
