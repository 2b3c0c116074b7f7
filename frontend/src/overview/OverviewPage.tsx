import { keepPreviousData, useQueries, useQuery } from "@tanstack/react-query";
import { type ReactNode, useMemo } from "react";

import { api, body, type ResultRow } from "../api/client";
import { branchesQuery, latestQuery, overviewQuery, resultsQuery } from "../api/queries";
import { shortSha } from "../format";
import { operationLabel } from "../operations";
import { resultColumns } from "../results/columns";
import { Failures } from "../results/Failures";
import { ResultsTable } from "../results/ResultsTable";
import { isOpen, openRunsQuery, runsQuery } from "../runs/queries";
import { type Project, WithProject } from "../shell/project";
import { commitColumn } from "../table/columns";
import { ResearchNotice, Sha } from "../ui/badges";
import { SelectField } from "../ui/fields";
import { Page, Panel } from "../ui/layout";
import { Caveats, NothingMeasured } from "../ui/newest";
import { Empty, Loaded } from "../ui/states";
import { useUrlState } from "../url";
import { Activity } from "./Activity";
import { ChipCards } from "./ChipCards";
import { type Headline, Headlines } from "./Headlines";
import { Regressions } from "./Regressions";

export function OverviewPage() {
  return (
    <WithProject around={(state) => <Page title="Overview">{state}</Page>}>
      {(project) => <Overview project={project} />}
    </WithProject>
  );
}

function Overview({ project }: { project: Project }) {
  const [{ branch, headline }, update] = useUrlState();
  const [latest, open] = useQueries({
    queries: [runsQuery(project.name, 1), openRunsQuery(project.name)],
  });
  const runs = (open.data?.length ? open.data : latest.data) ?? [];
  const branches = useQuery(branchesQuery(project.name)).data?.map(({ name }) => name) ?? [];
  const query = { project: project.name, branch };
  const overview = useQuery({
    ...overviewQuery(project.name, branch),
    placeholderData: keepPreviousData,
  });
  const regressions = useQuery({
    queryKey: ["regressions", query],
    queryFn: () => body(api.GET("/api/v1/regressions", { params: { query } })),
    placeholderData: keepPreviousData,
  });
  const sources = useQuery(latestQuery(project.name, branch)).data;
  const { commit, headlines = [] } = overview.data ?? {};
  const operations = [...new Set(headlines.map((row) => row.operation))];
  const operation = headline ?? operations[0] ?? "";
  return (
    <Page
      title="Overview"
      about={
        commit && (
          <>
            <Sha sha={commit.sha} /> {commit.subject}
          </>
        )
      }
      actions={
        <>
          {operations.length > 1 && (
            <SelectField
              label="Operation"
              value={operation}
              options={operations}
              describe={operationLabel}
              onChange={(headline) => update({ headline })}
            />
          )}
          {branches.length > 1 && (
            <SelectField
              label="Branch"
              value={branch ?? project.default_branch ?? ""}
              options={branches}
              onChange={(branch) => update({ branch })}
            />
          )}
        </>
      }
    >
      {runs.length > 0 && <Activity runs={runs} />}
      {sources && <Caveats latest={sources} />}
      <Loaded query={overview}>
        {({ commit }) =>
          commit ? (
            <AtCommit project={project.name} sha={commit.sha} {...{ branch, operation, headlines }}>
              <Loaded query={regressions}>{(found) => <Regressions {...found} />}</Loaded>
            </AtCommit>
          ) : runs.some(isOpen) ? (
            <Empty title="No result yet">Each one appears here as soon as it is measured.</Empty>
          ) : (
            <NothingMeasured />
          )
        }
      </Loaded>
    </Page>
  );
}

interface AtCommitProps {
  project: string;
  branch: string | undefined;
  sha: string;
  operation: string;
  headlines: Headline[];
  children: ReactNode;
}

const shownCommit = commitColumn((row: ResultRow) => row.commit);

function AtCommit(props: AtCommitProps) {
  const { project, branch, sha, operation, headlines } = props;
  const results = useQuery({
    ...resultsQuery({ project, at: sha }),
    placeholderData: keepPreviousData,
  });
  const mixed = results.data?.some((row) => row.commit !== sha);
  const columns = useMemo(
    () => resultColumns.map((column) => (mixed && column.id === "commit" ? shownCommit : column)),
    [mixed],
  );
  return (
    <>
      <ResearchNotice operations={[operation]} />
      {headlines.length > 0 && (
        <ChipCards
          headlines={headlines.filter((row) => row.operation === operation)}
          results={results.data}
          {...{ project, branch, sha }}
        />
      )}
      <Failures results={results.data} />
      {headlines.length > 0 && <Headlines rows={headlines} commit={sha} branch={branch} />}
      {props.children}
      <Panel
        title={mixed ? "The newest result of each series" : "All results of this commit"}
        actions={
          <a href={`/api/v1/results.csv?project=${encodeURIComponent(project)}`} download>
            CSV of all commits
          </a>
        }
      >
        <ResultsTable
          name="Results"
          file={`results ${shortSha(sha)}`}
          query={results}
          columns={columns}
          empty={null}
        />
      </Panel>
    </>
  );
}
