/** How a check is shown, in the list of pull requests and in that of one's pushes. */

import { Link } from "@tanstack/react-router";

import type { Schemas } from "../api/client";
import type { Column } from "../table/columns";
import { Mark, type Tone } from "../ui/badges";
import { RunLink } from "../ui/links";

type Check = Schemas["CheckView"];
type CheckOf<Row> = (row: Row) => Check | null;

const TONES: Record<Check["verdict"], Tone> = {
  "needs-approval": "warn",
  pending: "busy",
  pass: "good",
  fail: "bad",
  incomplete: "warn",
  cancelled: "muted",
};

export function VerdictMark({ check }: { check: Check | null }) {
  return check && <Mark tone={TONES[check.verdict]}>{check.verdict}</Mark>;
}

export function CompareLink({ check: { id, project, base, head, head_run } }: { check: Check }) {
  if (!base || !head_run) return null;
  return (
    <Link className="button" to="/compare" search={{ project, base, head, check: String(id) }}>
      Compare
    </Link>
  );
}

export const verdictColumn = <Row,>(of: CheckOf<Row>): Column<Row> => ({
  id: "verdict",
  header: "Verdict",
  value: (row) => of(row)?.verdict ?? null,
  cell: (row) => <VerdictMark check={of(row)} />,
  facet: true,
});

export const summaryColumn = <Row,>(of: CheckOf<Row>): Column<Row> => ({
  id: "summary",
  header: "Summary",
  value: (row) => of(row)?.summary ?? null,
  text: (row) => of(row)?.summary.replace(/^(Pass|Fail|Incomplete): /, "") ?? "",
  kind: "prose",
});

export function RunLinks({ runs }: { runs: (number | null | undefined)[] }) {
  return <span className="row">{runs.map((run) => run && <RunLink key={run} run={run} />)}</span>;
}

export function runsColumn<Row>(of: CheckOf<Row>): Column<Row> {
  const runs = (row: Row) => [of(row)?.head_run, of(row)?.head_board_run];
  return {
    id: "runs",
    header: "Runs",
    value: (row) => runs(row).filter(Boolean).join(" "),
    cell: (row) => <RunLinks runs={runs(row)} />,
  };
}
