import { useQuery } from "@tanstack/react-query";
import { Link, useParams } from "@tanstack/react-router";
import { useMemo } from "react";

import type { Entry } from "../api/client";
import { entryQuery } from "../api/queries";
import { sentence } from "../format";
import { operationLabel } from "../operations";
import { useOwnProject } from "../shell/project";
import { Mark, OperationName, ResearchNotice } from "../ui/badges";
import { Log, Page, Panel } from "../ui/layout";
import { Loaded } from "../ui/states";
import { fails, failureCause, methodLabel, PARTIAL_CAVEAT, provenanceOf } from "../vocabulary";
import { Functions, Symbols } from "./breakdowns";
import { isPartial } from "./coverage";
import { Disassembly } from "./Disassembly";
import { Figures } from "./Figures";
import { ProfileGraph } from "./FlameGraph";
import { Origin } from "./Origin";
import { framesOf } from "./profile";
import { Scope } from "./Scope";
import { Declarations, Places } from "./Secrets";
import { FailingInputs, Vectors } from "./vectors";
import { Verdict } from "./Verdict";

export function ResultPage() {
  const { entry: id } = useParams({ from: "/results/$entry" });
  const query = useQuery(entryQuery(Number(id)));
  if (query.data) return <Result entry={query.data} />;
  return (
    <Page title="Result">
      <Loaded query={query}>{() => null}</Loaded>
    </Page>
  );
}

function Result({ entry }: { entry: Entry }) {
  useOwnProject(entry.project);
  const frames = useMemo(() => framesOf(entry.profile), [entry]);
  const unbuilt = entry.status === "build-error" && entry.method !== "imported";
  const subject = `${operationLabel(entry.operation)} on ${entry.target}, ${entry.strategy}`;
  const provenance = provenanceOf(entry);
  return (
    <Page
      title={subject}
      heading={
        <>
          <OperationName operation={entry.operation} /> on {entry.target}, {entry.strategy}
        </>
      }
      about={entry.description}
      actions={<Links entry={entry} />}
    >
      <ResearchNotice operations={[entry.operation]} />
      {fails(entry) && (
        <p className="notice bad">
          <strong>
            <Mark tone="bad">Fails.</Mark>
          </strong>{" "}
          {sentence(failureCause(entry))}
        </p>
      )}
      {entry.status === "pass" && entry.method === "simulated" && entry.detail && (
        <p className="notice warn">
          <strong>
            <Mark tone="warn">Right in the simulator,</Mark>
          </strong>{" "}
          but {entry.detail}.
        </p>
      )}
      {entry.status === "pass" && isPartial(entry) && (
        <p className="notice warn">
          <strong>
            <Mark tone="warn">Partial.</Mark>
          </strong>{" "}
          {PARTIAL_CAVEAT}{" "}
          {entry.method !== "imported" && "A new run of this commit runs them all."}
        </p>
      )}
      {!unbuilt && <Figures row={entry} budget={entry.budget} />}
      <FailingInputs entry={entry} />
      <Scope entry={entry} />
      <div className="columns">
        {unbuilt ? <BuildLog entry={entry} /> : <Verdict entry={entry} />}
        <Origin entry={entry} />
      </div>
      <Places {...{ entry, subject }} />
      <Declarations {...{ entry, subject }} />
      {frames.length > 0 && <ProfileGraph {...{ frames, subject, provenance }} />}
      {entry.method !== "imported" && !unbuilt && (
        <>
          <div className="columns uneven">
            <Functions method={methodLabel(entry)} {...{ frames, subject }} />
            <Symbols {...{ entry, subject }} />
          </div>
          <Disassembly {...{ entry, subject }} />
          <div className="columns uneven">
            <Vectors {...{ entry, subject }} />
            <BuildLog entry={entry} />
          </div>
        </>
      )}
    </Page>
  );
}

function BuildLog({ entry }: { entry: Entry }) {
  return (
    <Panel title="Build log">
      <Log name="Build log">{entry.log || "The build printed nothing."}</Log>
    </Panel>
  );
}

function Links({ entry }: { entry: Entry }) {
  const { project, commit, target, operation } = entry;
  return (
    <>
      <Link
        className="button"
        to="/history"
        search={{ project, series: String(entry.series), at: commit }}
      >
        History
      </Link>
      <Link
        className="button"
        to="/strategies"
        search={{ project, commit, target, operation, method: methodLabel(entry) }}
      >
        Other strategies
      </Link>
      {entry.has_elf && (
        <a className="button" href={`/api/v1/entries/${entry.entry}/elf`} download>
          Download ELF
        </a>
      )}
    </>
  );
}
