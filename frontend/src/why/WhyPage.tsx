/** Why two results differ: from the call tree down to single instructions. */

import { useQuery } from "@tanstack/react-query";
import { Link, useParams } from "@tanstack/react-router";
import { useMemo } from "react";

import type { Entry } from "../api/client";
import { entryQuery } from "../api/queries";
import { integer, percentChange, shortSha, signed, signedPercent } from "../format";
import { operationLabel } from "../operations";
import { useOwnProject } from "../shell/project";
import { Change, Mark, MethodTag, ResearchNotice } from "../ui/badges";
import { Page, Panel, Stat, Stats } from "../ui/layout";
import { EntryLink } from "../ui/links";
import { Empty, Loaded } from "../ui/states";
import { fails, failureCause } from "../vocabulary";
import { DifferentialFlameGraph } from "./DifferentialFlameGraph";
import { FunctionChanges } from "./FunctionChanges";
import { SideBySide } from "./SideBySide";
import { changedFunctions } from "./trees";

const TITLE = "Why it changed";

export function WhyPage() {
  const ids = useParams({ from: "/why/$base/$head" });
  const before = useQuery(entryQuery(Number(ids.base)));
  const after = useQuery(entryQuery(Number(ids.head)));
  if (before.data && after.data) return <Why base={before.data} head={after.data} />;
  return (
    <Page title={TITLE}>
      <Loaded query={before.data ? after : before}>{() => null}</Loaded>
    </Page>
  );
}

const imageOf = (entry: Entry) => `${operationLabel(entry.operation)} on ${entry.target}`;

function Why({ base, head }: { base: Entry; head: Entry }) {
  useOwnProject(head.project);
  const functions = useMemo(() => changedFunctions(base.profile, head.profile), [base, head]);
  const subject = [...new Set([imageOf(base), imageOf(head)])].join(" against ");
  const unprofiled = [base, head].find((entry) => !entry.profile.length);
  const likeliest = functions.find((row) => row.base_calls && row.head_calls) ?? functions[0];
  const percent = percentChange(base.cycles, head.cycles);
  const swapped = { base: String(head.entry), head: String(base.entry) };
  return (
    <Page
      title={`${TITLE}: ${subject}`}
      actions={
        <Link className="button" to="/why/$base/$head" params={swapped}>
          Swap
        </Link>
      }
    >
      <ResearchNotice operations={[base.operation, head.operation]} />
      <Stats>
        <Side label="Base" entry={base} />
        <Side label="Head" entry={head} />
        {base.cycles !== null && head.cycles !== null && (
          <Stat label="Change" note={percent !== null && signedPercent(percent)}>
            <Change by={head.cycles - base.cycles}>{signed(head.cycles - base.cycles)}</Change>
          </Stat>
        )}
      </Stats>
      {base.toolchain !== head.toolchain && (
        <p className="notice warn">
          The base was built with {base.toolchain}, and the head with {head.toolchain}.
        </p>
      )}
      {unprofiled ? (
        <Panel title="Differential flame graph">
          <Empty title={`The ${unprofiled === base ? "base" : "head"} has no profile`}>
            A simulator makes one of a result that passes.
          </Empty>
        </Panel>
      ) : (
        <>
          <DifferentialFlameGraph {...{ base, head, subject }} />
          <FunctionChanges rows={functions} {...{ head, subject }} />
        </>
      )}
      <SideBySide
        base={base}
        head={head}
        likeliest={unprofiled ? undefined : likeliest?.function}
      />
    </Page>
  );
}

function Side({ label, entry }: { label: string; entry: Entry }) {
  const note = (
    <>
      <EntryLink entry={entry.entry}>
        {entry.strategy} at {shortSha(entry.commit)}
      </EntryLink>{" "}
      <MethodTag method={entry.method} />
      {fails(entry) && (
        <div>
          <Mark tone="bad">{failureCause(entry)}</Mark>
        </div>
      )}
    </>
  );
  return (
    <Stat label={`${label} cycles`} note={note}>
      {entry.cycles === null ? "—" : integer(entry.cycles)}
    </Stat>
  );
}
