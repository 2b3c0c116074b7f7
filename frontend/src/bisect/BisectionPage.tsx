import { useQuery } from "@tanstack/react-query";
import { Link, useParams } from "@tanstack/react-router";
import { useMemo } from "react";

import { api, body, type Schemas } from "../api/client";
import { percentChange, plural, sentence, utcTime } from "../format";
import { imageName } from "../operations";
import { useOwnProject } from "../shell/project";
import {
  changeColumn,
  type Column,
  commitColumn,
  csvOnly,
  field,
  textOf,
  withBars,
} from "../table/columns";
import { DataTable } from "../table/DataTable";
import { Mark, Sha, type Tone } from "../ui/badges";
import { Page, Panel } from "../ui/layout";
import { EntryLink, RunLink } from "../ui/links";
import { Loaded } from "../ui/states";
import { methodLabel } from "../vocabulary";

type Bisection = Schemas["BisectionView"];
type Probe = Schemas["ProbeView"];

export function BisectionPage() {
  const { bisection: id } = useParams({ from: "/bisections/$bisection" });
  const params = { path: { bisection_id: Number(id) } };
  const query = useQuery({
    queryKey: ["bisection", id],
    queryFn: () => body(api.GET("/api/v1/bisections/{bisection_id}", { params })),
    refetchInterval: ({ state }) => state.data?.state === "running" && 1_000,
  });
  useOwnProject(query.data?.project);
  const { started_by, created_at } = query.data ?? {};
  const started = created_at ? ` Started ${utcTime(created_at)} by ${started_by ?? ""}.` : "";
  return (
    <Page
      title={`Bisection ${id}`}
      about={`Halves a range of commits until one is left.${started}`}
      actions={
        <Link className="button" to="/bisections">
          All bisections
        </Link>
      }
    >
      <Loaded query={query}>{(bisection) => <Search bisection={bisection} />}</Loaded>
    </Page>
  );
}

const STATE_TONES: Partial<Record<Probe["state"], Tone>> = { running: "busy", failed: "bad" };

function columnsOf({ metric, probes, culprit }: Bisection, method: string): Column<Probe>[] {
  const [first, last] = [probes[0], probes.at(-1)];
  const value: Column<Probe> = {
    id: metric ?? "figure",
    header: `${sentence(metric?.replace("_bytes", " (B)") ?? "figure")}, ${method}`,
    value: (probe) => probe.value,
    kind: "number",
  };
  const role = (probe: Probe) => {
    if (probe.commit.sha === culprit?.sha) return "the step";
    if (probe.skipped) return `skipped: ${probe.status ?? "no such benchmark"}`;
    return probe === first ? "start" : probe === last ? "end" : "";
  };
  const figure = (probe?: Probe) => (typeof probe?.value === "number" ? probe.value : null);
  return [
    commitColumn((probe) => probe.commit.sha),
    { id: "role", header: "In the range", value: role },
    { id: "subject", header: "Subject", value: ({ commit }) => commit.subject, kind: "prose" },
    {
      ...value,
      cell: (probe) =>
        probe.entry && <EntryLink entry={probe.entry}>{textOf(value, probe) || "none"}</EntryLink>,
    },
    withBars(
      changeColumn("change_percent", "Since the start", (probe: Probe) =>
        percentChange(figure(first), figure(probe)),
      ),
      probes,
      true,
    ),
    csvOnly("method", () => method),
    field("run", "Run", { cell: ({ run }) => <RunLink run={run} /> }),
    field("state", "State", {
      cell: ({ state }) => <Mark tone={STATE_TONES[state] ?? "muted"}>{state}</Mark>,
    }),
  ];
}

function Search({ bisection }: { bisection: Bisection }) {
  const { project, state, message, culprit, probes } = bisection;
  const method = methodLabel(bisection);
  const columns = useMemo(() => columnsOf(bisection, method), [bisection, method]);
  const blamed = (probe: Probe) => probe.commit.sha === culprit?.sha;
  const base = probes[probes.findIndex(blamed) - 1]?.commit.sha;
  const id = String(bisection.series);
  return (
    <>
      <section className="panel finding" role="status">
        {state === "running" && (
          <>
            <h2>
              <Mark tone="busy">Searching {plural(bisection.commits, "commit")}</Mark>
            </h2>
            <p className="muted">To stop, cancel the open run.</p>
          </>
        )}
        {state === "inconclusive" && (
          <h2>
            <Mark tone="warn">Inconclusive</Mark>
          </h2>
        )}
        {culprit && (
          <>
            <p className="muted">Found among {plural(bisection.commits, "commit")}</p>
            <h2 className="figure">
              <Sha sha={culprit.sha} /> {culprit.subject}
            </h2>
          </>
        )}
        {message && <p>{sentence(message)}</p>}
        {culprit && base && (
          <Link
            className="button"
            to="/compare"
            search={{ project, base, head: culprit.sha, open: id }}
          >
            See what it changed
          </Link>
        )}
      </section>
      <Panel
        title="Measured commits"
        about={
          <Link to="/history" search={{ project, series: id, at: culprit?.sha }}>
            {imageName(bisection)}, {method}
          </Link>
        }
      >
        <DataTable
          name="Probes"
          rows={probes}
          columns={columns}
          rowKey={(probe) => probe.run}
          rowClass={(probe) => (blamed(probe) ? "chosen" : undefined)}
          empty={null}
        />
      </Panel>
    </>
  );
}
