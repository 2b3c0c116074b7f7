/** What one result is made of: cycles per function, and bytes per symbol. */

import { useMemo } from "react";

import type { Entry, Schemas } from "../api/client";
import { integer } from "../format";
import { type Column, csvOnly, field, numberColumn, withBars } from "../table/columns";
import { DataTable } from "../table/DataTable";
import { Panel } from "../ui/layout";
import { Empty } from "../ui/states";
import { CodeLink } from "./Disassembly";
import { type Frame, type FunctionCost, functionCosts, totalCycles } from "./profile";

const PAGE = 12;
const percent = (share: number) => `${share.toFixed(1)}%`;

const perCall = ({ self_cycles, calls }: FunctionCost) => (calls ? self_cycles / calls : null);

export function Functions(props: { frames: Frame[]; method: string; subject: string }) {
  const { frames, method, subject } = props;
  const rows = useMemo(() => functionCosts(frames), [frames]);
  const total = totalCycles(frames);
  const columns = useMemo<Column<FunctionCost>[]>(
    () => [
      field("function", "Function", { cell: (row) => <CodeLink name={row.function} /> }),
      field("calls", "Calls", { kind: "number" }),
      field("self_cycles", `Own cycles, ${method}`, { kind: "number" }),
      numberColumn("self_cycles_per_call", "Per call", perCall, (mean) =>
        integer(Math.round(mean)),
      ),
      field("total_cycles", "With callees", { kind: "number" }),
      withBars(
        numberColumn(
          "self_percent",
          "Own share",
          (row) => (row.self_cycles / total) * 100,
          percent,
        ),
        rows,
      ),
      csvOnly("method", () => method),
    ],
    [method, total, rows],
  );
  return (
    <Panel title="Functions" about={frames.length > 0 && "Of the median input."}>
      <DataTable
        name="Functions"
        caption={`Cycles per function of ${subject}`}
        prefix="functions"
        {...{ rows, columns }}
        rowKey={(row) => row.function}
        pageSize={PAGE}
        empty={<Empty title="No profile">A simulator makes one of a result that passes.</Empty>}
      />
    </Panel>
  );
}

export function Symbols({ entry, subject }: { entry: Entry; subject: string }) {
  const columns = useMemo<Column<Schemas["SymbolSize"]>[]>(
    () => [
      field("name", "Symbol", { cell: (row) => <code>{row.name}</code> }),
      withBars(field("flash_bytes", "Flash (B)", { kind: "number" }), entry.symbols),
      field("ram_bytes", "RAM (B)", { kind: "number" }),
    ],
    [entry],
  );
  return (
    <Panel title="Symbols" about="From the linked image, without the harness.">
      <DataTable
        name="Symbols"
        caption={`Bytes per symbol of ${subject}`}
        prefix="symbols"
        rows={entry.symbols}
        columns={columns}
        rowKey={(symbol) => entry.symbols.indexOf(symbol)}
        pageSize={PAGE}
        empty={<Empty title="No symbols">They come with an image that links.</Empty>}
      />
    </Panel>
  );
}
