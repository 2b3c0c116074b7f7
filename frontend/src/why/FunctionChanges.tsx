import { useMemo } from "react";

import type { Entry } from "../api/client";
import { CodeLink } from "../results/Disassembly";
import { changeColumn, type Column, csvOnly, field, withBars } from "../table/columns";
import { DataTable } from "../table/DataTable";
import { Panel } from "../ui/layout";
import { Empty } from "../ui/states";
import { methodLabel } from "../vocabulary";
import type { FunctionChange } from "./trees";

export function FunctionChanges(props: { rows: FunctionChange[]; head: Entry; subject: string }) {
  const { rows, head, subject } = props;
  const columns = useMemo<Column<FunctionChange>[]>(
    () => [
      field("function", "Function", { cell: (row) => <CodeLink name={row.function} /> }),
      field("base_calls", "Base calls", { kind: "number" }),
      field("head_calls", "Head calls", { kind: "number" }),
      field("base_cycles", "Base cycles", { kind: "number" }),
      field("head_cycles", "Head cycles", { kind: "number" }),
      withBars(
        changeColumn("change", "Δ cycles", (row) => row.change),
        rows,
        true,
      ),
      csvOnly("method", () => methodLabel(head)),
    ],
    [rows, head],
  );
  return (
    <Panel title="Functions that differ" about="Their own cycles, which add up to the change.">
      <DataTable
        name="Functions that differ"
        caption={`Own cycles of the functions that differ in ${subject}`}
        prefix="functions"
        {...{ rows, columns }}
        rowKey={(row) => row.function}
        pageSize={8}
        empty={<Empty title="Every function takes the same cycles" />}
      />
    </Panel>
  );
}
