import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";

import { duration, utcTime } from "../format";
import { PullList } from "../pulls/PullList";
import { type Project, WithProject } from "../shell/project";
import { useRights } from "../shell/session";
import { type Column, commitColumn, csvOnly, field, numberColumn } from "../table/columns";
import { DataTable } from "../table/DataTable";
import { Page, Panel } from "../ui/layout";
import { RunLink } from "../ui/links";
import { Empty, Loaded } from "../ui/states";
import { ProgressBar, progressText, RunStateMark, secondsBetween, triggerText } from "./progress";
import { type Run, runsQuery } from "./queries";
import { StartRun } from "./StartRun";

const LISTED = 500;

const seconds = ({ created_at, finished_at }: Run) =>
  finished_at ? secondsBetween(created_at, finished_at) : null;

const columns: Column<Run>[] = [
  field("id", "Run", { cell: (run) => <RunLink run={run.id} /> }),
  field("state", "State", { facet: true, cell: (run) => <RunStateMark run={run} /> }),
  {
    id: "progress",
    header: "Progress",
    value: progressText,
    cell: (run) => (
      <span className="row">
        <ProgressBar run={run} />
        <span className="clipped wide" title={run.message}>
          {run.state === "failed" ? run.message : progressText(run)}
        </span>
      </span>
    ),
  },
  commitColumn((run) => run.commit.sha),
  {
    id: "subject",
    header: "Subject",
    value: (run) => run.commit.subject,
    cell: ({ commit }) => (
      <div className="clipped rest" title={commit.subject}>
        {commit.subject}
      </div>
    ),
  },
  field("branch", "Branch", { facet: true }),
  field("trigger", "Trigger", { facet: true, text: triggerText }),
  csvOnly("pull_request", (run) => run.pull_request),
  field("started_by", "Started by"),
  field("created_at", "Started", { text: (run) => utcTime(run.created_at) }),
  numberColumn("seconds", "Took", seconds, duration),
  csvOnly("message", (run) => run.message),
];

export function RunsPage() {
  return (
    <Page
      title="Runs"
      about="A run builds and measures one commit."
      actions={
        <Link className="button" to="/bisections">
          Bisections
        </Link>
      }
    >
      <WithProject>{(project) => <Runs project={project} />}</WithProject>
    </Page>
  );
}

function Runs({ project }: { project: Project }) {
  const { maintainer } = useRights();
  const runs = useQuery(runsQuery(project.name, LISTED));
  return (
    <>
      <Panel title="Start a run">
        {maintainer ? (
          <StartRun project={project} />
        ) : (
          <p className="inset muted">Sign in as a maintainer to start, cancel and retry runs.</p>
        )}
      </Panel>
      {project.github && <PullList project={project} onlyOpen />}
      <Panel title="Recent runs" about={runs.data?.length === LISTED && `The newest ${LISTED}.`}>
        <Loaded query={runs}>
          {(rows) => (
            <DataTable
              name="Runs"
              rows={rows}
              columns={columns}
              rowKey={(run) => run.id}
              pageSize={50}
              empty={<Empty title="No run yet">Start the first one above.</Empty>}
            />
          )}
        </Loaded>
      </Panel>
    </>
  );
}
