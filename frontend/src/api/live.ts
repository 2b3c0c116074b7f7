/** Keeps a project's figures on the page up to date, whichever page that is. */

import { useQuery } from "@tanstack/react-query";

import { entryCount, openRunsQuery, runsQuery } from "../runs/queries";
import { queryCache } from "./client";

/** The first words of the keys of those queries whose answers a run can change. */
const LIVE = new Set<unknown>([
  ...["bases", "branches", "commits", "comparison", "history", "latest", "literature"],
  ...["overview", "regressions", "results", "series"],
]);

interface Look {
  runs: string;
  busy: boolean;
  /** False until a look finds no change: an answer that was on its way may have missed the last. */
  settled: boolean;
}

async function look(project: string, last: Look | undefined): Promise<Look> {
  // The latest run too: a short one can start and end between two looks at the open ones.
  const [open, latest] = await Promise.all([
    queryCache.query(openRunsQuery(project)),
    queryCache.query(runsQuery(project, 1)),
  ]);
  const runs = [...open, ...latest].map((run) => [run.id, run.state, entryCount(run)]).join();
  const settled = runs === last?.runs;
  // The next look waits for this, so a slow server is asked less often.
  if (last && !(settled && last.settled)) {
    await queryCache.invalidateQueries({ predicate: ({ queryKey }) => LIVE.has(queryKey[0]) });
  }
  return { runs, settled, busy: open.length > 0 };
}

export function useLiveFigures(project: string | undefined) {
  const queryKey = ["live", project];
  useQuery({
    queryKey,
    queryFn: () => look(project ?? "", queryCache.getQueryData<Look>(queryKey)),
    enabled: !!project,
    refetchInterval: ({ state }) => (state.data?.busy || !state.data?.settled ? 2_000 : 4_000),
    notifyOnChangeProps: [],
  });
}
