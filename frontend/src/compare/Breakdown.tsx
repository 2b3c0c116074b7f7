/** What a row of a comparison opens into: the functions and symbols that differ. */

import { useQuery } from "@tanstack/react-query";
import { useMemo } from "react";

import type { Entry } from "../api/client";
import { entryQuery } from "../api/queries";
import { framesOf, functionCosts } from "../results/profile";
import { changeColumn, type Column, csvOnly, field, withBars } from "../table/columns";
import { DataTable } from "../table/DataTable";
import { Panel } from "../ui/layout";
import { Empty, Loaded } from "../ui/states";
import { methodLabel } from "../vocabulary";
import { WhyLink } from "../why/WhyLink";

interface Difference {
  name: string;
  /** The column of the results that it is a part of. */
  figure: string;
  base: number | null;
  head: number | null;
}

const growth = ({ base, head }: Difference) => (head ?? 0) - (base ?? 0);

/** Static functions of several files can share a name, and are then summed. */
function sums(parts: [string, number][]): Map<string, number> {
  const totals = new Map<string, number>();
  for (const [name, size] of parts) totals.set(name, (totals.get(name) ?? 0) + size);
  return totals;
}

function differences(
  figure: string,
  entries: [Entry, Entry],
  parts: (entry: Entry) => [string, number][],
): Difference[] {
  const [base, head] = [sums(parts(entries[0])), sums(parts(entries[1]))];
  return [...new Set([...base.keys(), ...head.keys()])]
    .map((name) => ({ name, figure, base: base.get(name) ?? null, head: head.get(name) ?? null }))
    .filter(growth)
    .sort((a, b) => Math.abs(growth(b)) - Math.abs(growth(a)));
}

const ownCycles = ({ profile }: Entry) =>
  functionCosts(framesOf(profile)).map((cost): [string, number] => [
    cost.function,
    cost.self_cycles,
  ]);

const sizes = (memory: "flash_bytes" | "ram_bytes") => (entry: Entry) =>
  entry.symbols.map((symbol): [string, number] => [symbol.name, symbol[memory]]);

/** Without rows, a side has no such figures. */
function tableOf(what: string, more: Column<Difference>, rows: Difference[] | null) {
  const columns: Column<Difference>[] = [
    field("name", what, { cell: (row) => <code>{row.name}</code> }),
    more,
    field("base", "Base", { kind: "number" }),
    field("head", "Head", { kind: "number" }),
    withBars(changeColumn("change", "Δ", growth), rows ?? [], true),
  ];
  return { rows, columns };
}

const memoryColumn: Column<Difference> = field("figure", "Memory", {
  text: (row) => (row.figure === "ram_bytes" ? "RAM" : "flash"),
});

export function Breakdown({ base, head }: { base: number; head: number }) {
  const [before, after] = [useQuery(entryQuery(base)), useQuery(entryQuery(head))];
  return (
    <Loaded query={before}>
      {(base) => <Loaded query={after}>{(head) => <Tables base={base} head={head} />}</Loaded>}
    </Loaded>
  );
}

function Tables({ base, head }: { base: Entry; head: Entry }) {
  const method = methodLabel(head);
  const { functions, symbols } = useMemo(() => {
    const both: [Entry, Entry] = [base, head];
    const have = (list: "profile" | "symbols") => both.every((entry) => entry[list].length);
    const memories = ["flash_bytes", "ram_bytes"] as const;
    return {
      functions: tableOf(
        "Function",
        csvOnly("method", () => method),
        have("profile") ? differences("cycles", both, ownCycles) : null,
      ),
      symbols: tableOf(
        "Symbol",
        memoryColumn,
        have("symbols") ? memories.flatMap((m) => differences(m, both, sizes(m))) : null,
      ),
    };
  }, [base, head, method]);
  const table = (name: string, { rows, columns }: typeof functions) => (
    <DataTable
      name={`${name} of entries ${base.entry} and ${head.entry}`}
      prefix={`${name.toLowerCase()}${head.entry}`}
      rows={rows ?? []}
      columns={columns}
      rowKey={(row) => `${row.figure} ${row.name}`}
      pageSize={10}
      empty={<Empty title={rows ? "No difference" : "One side has no such figures"} />}
    />
  );
  return (
    <div className="columns">
      <Panel
        title="Cycles per function"
        about={`Without callees; ${method}.`}
        actions={
          <WhyLink base={base.entry} head={head.entry}>
            Why it changed: flame graph and instructions
          </WhyLink>
        }
        nested
      >
        {table("Functions", functions)}
      </Panel>
      <Panel title="Bytes per symbol" nested>
        {table("Symbols", symbols)}
      </Panel>
    </div>
  );
}
