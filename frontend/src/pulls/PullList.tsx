import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { useMemo } from "react";

import { api, body, type Schemas } from "../api/client";
import { type Project, WithProject } from "../shell/project";
import { useRights } from "../shell/session";
import { type Column, commitColumn, field } from "../table/columns";
import { DataTable } from "../table/DataTable";
import { Page, Panel } from "../ui/layout";
import { Empty, Loaded } from "../ui/states";
import { Approve, RunOnAllBoards } from "./actions";
import { CompareLink, runsColumn, summaryColumn, verdictColumn } from "./checks";

type Pull = Schemas["PullView"];

const LISTED = 500;

export function PullLink({ project, number }: { project: string; number: number }) {
  return (
    <Link to="/pulls/$number" params={{ number: String(number) }} search={{ project }}>
      #{number}
    </Link>
  );
}

export function PullsPage() {
  return (
    <Page title="Pull requests" about="Each is judged against its merge base.">
      <WithProject>{(project) => <PullList project={project} />}</WithProject>
    </Page>
  );
}

const columnsOf = (project: string, onlyOpen: boolean): Column<Pull>[] => [
  field("number", "Number", {
    text: (pull) => `#${pull.number}`,
    cell: ({ number }) => <PullLink {...{ project, number }} />,
  }),
  field("title", "Title", { kind: "prose" }),
  field("author", "Author", { text: (pull) => pull.author + (pull.fork ? ", from a fork" : "") }),
  field("state", "State", onlyOpen ? { kind: "csv" } : { facet: true }),
  commitColumn((pull) => pull.check?.head),
  verdictColumn((pull) => pull.check),
  summaryColumn((pull) => pull.check),
  runsColumn((pull) => pull.check),
];

export function PullList({ project, onlyOpen = false }: { project: Project; onlyOpen?: boolean }) {
  const { name, github } = project;
  const { maintainer } = useRights();
  const columns = useMemo(() => columnsOf(name, onlyOpen), [name, onlyOpen]);
  const pulls = useQuery({
    queryKey: ["pulls", name, onlyOpen],
    queryFn: () =>
      body(
        api.GET("/api/v1/projects/{project}/pulls", {
          params: {
            path: { project: name },
            query: { state: onlyOpen ? ["open"] : undefined, limit: LISTED },
          },
        }),
      ),
    refetchInterval: 3_000,
  });
  const actions = ({ number, state, check }: Pull) => {
    if (!check) return null;
    const [path, mayAct] = [{ project: name, number }, maintainer && state === "open"];
    if (check.verdict === "needs-approval") {
      return mayAct && <Approve key={check.head} {...path} commit={check.head} />;
    }
    return (
      <>
        {mayAct && <RunOnAllBoards {...path} />}
        <CompareLink check={check} />
      </>
    );
  };
  const empty = github ? (
    <Empty title="None yet">Each open pull request of {github.repository} appears here.</Empty>
  ) : (
    <Empty title="This project is not connected to GitHub">
      An admin can connect it under <Link to="/projects">Projects</Link>. In any other CI, run{" "}
      <code>curvebench submit HEAD --wait</code>.
    </Empty>
  );
  return (
    <>
      {github?.problem && <p className="notice bad">GitHub: {github.problem}</p>}
      <Panel
        title={onlyOpen ? "Open pull requests" : "All pull requests"}
        about={pulls.data?.length === LISTED && `The newest ${LISTED}.`}
      >
        <Loaded query={pulls}>
          {(rows) => (
            <DataTable
              name="Pull requests"
              prefix={onlyOpen ? "pulls" : undefined}
              {...{ rows, columns, actions, empty }}
              rowKey={(pull) => pull.number}
              pageSize={onlyOpen ? 10 : 50}
            />
          )}
        </Loaded>
      </Panel>
    </>
  );
}
