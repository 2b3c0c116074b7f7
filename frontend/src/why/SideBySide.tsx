/** One function of two results, instruction by instruction. */

import { useQuery } from "@tanstack/react-query";
import { useMemo } from "react";

import type { Entry } from "../api/client";
import { integer, signed } from "../format";
import {
  FunctionSelect,
  InstructionsPanel,
  InstructionText,
  Notes,
  SourceText,
} from "../results/Disassembly";
import { type Disassembly, disassemblyQuery, hex, type Line, linesOf } from "../results/listing";
import { changeColumn, type Column, csvOnly, numberColumn } from "../table/columns";
import { DataTable } from "../table/DataTable";
import { UrlCheckbox } from "../ui/fields";
import { Empty, Loaded, Loading } from "../ui/states";
import { useUrlState } from "../url";
import { methodLabel } from "../vocabulary";
import { align, type Difference, differenceOf, nearDifferences, type Pair } from "./alignment";

type Side = "base" | "head";
type Row = Pair<Line> & { index: number; difference: Difference };

const SIGNS = { added: "+", removed: "−", changed: "≠", counts: "#" };
const MEANINGS = "+ added, − removed, ≠ changed, # the same instruction with other counts.";

/** Each of its instructions has a line of its own, which would double the height of the table. */
const isAssembly = ({ line }: Line) => /\.s:/i.test(line ?? "");

function sideColumns(side: Side): Column<Row>[] {
  const name = side === "base" ? "Base" : "Head";
  return [
    {
      id: `${side}_address`,
      header: name,
      value: (row) => row[side]?.address ?? null,
      text: (row) => (row[side] ? hex(row[side].address) : ""),
      cell: (row) => row[side] && <code className="muted">{hex(row[side].address)}</code>,
    },
    {
      id: `${side}_instruction`,
      header: "Instruction",
      value: (row) => row[side]?.text ?? null,
      cell: (row) =>
        row[side] && (
          <div className={isAssembly(row[side]) ? "beside" : "above"}>
            {row[side].startsLine && <SourceText line={row[side]} />}
            <InstructionText line={row[side]} />
          </div>
        ),
    },
    numberColumn(`${side}_executions`, "Runs", (row) => row[side]?.executions ?? null),
    numberColumn(`${side}_cycles`, "Cycles", (row) => row[side]?.cycles ?? null),
    csvOnly(`${side}_line`, (row) => row[side]?.line ?? null),
  ];
}

const growth = ({ base, head }: Row) => (head?.cycles ?? 0) - (base?.cycles ?? 0) || null;

const uncountedColumns: Column<Row>[] = [
  ...sideColumns("base"),
  {
    id: "difference",
    header: "Diff",
    value: (row) => row.difference,
    cell: ({ difference }) => difference && <strong title={difference}>{SIGNS[difference]}</strong>,
  },
  ...sideColumns("head"),
];

const countedColumns = [...uncountedColumns, changeColumn("change", "Δ cycles", growth)];

interface SideBySideProps {
  base: Entry;
  head: Entry;
  /** The function to show unless the URL names one. */
  likeliest: string | undefined;
}

export function SideBySide({ base, head, likeliest }: SideBySideProps) {
  const [search] = useUrlState();
  const wanted = search.function ?? likeliest;
  const after = useQuery(disassemblyQuery(head.entry, wanted));
  const name = wanted ?? after.data?.function ?? undefined;
  const before = useQuery(disassemblyQuery(base.entry, search.base_function ?? name));
  // One side may still be the function that was chosen before.
  const halfThere = before.isPlaceholderData !== after.isPlaceholderData;
  return (
    <InstructionsPanel about={`Of the median input; ${methodLabel(head)}. ${MEANINGS}`}>
      {halfThere ? (
        <Loading />
      ) : (
        <Loaded query={after}>
          {(right) => (
            <Loaded query={before}>{(left) => <Aligned {...{ base, head, left, right }} />}</Loaded>
          )}
        </Loaded>
      )}
    </InstructionsPanel>
  );
}

function Aligned(props: { base: Entry; head: Entry; left: Disassembly; right: Disassembly }) {
  const { base, head, left, right } = props;
  const [{ whole }] = useUrlState();
  const all = useMemo(
    () =>
      align(linesOf(left, base), linesOf(right, head)).map((pair, index) => ({
        ...pair,
        index,
        difference: differenceOf(pair),
      })),
    [base, head, left, right],
  );
  const rows = useMemo(() => (whole ? all : nearDifferences(all)), [all, whole]);
  const skipping = useMemo(
    () => new Set(rows.filter((row, at) => row.index !== (rows[at - 1]?.index ?? -1) + 1)),
    [rows],
  );
  const missing = left.missing ?? right.missing;
  if (missing) {
    return (
      <Empty title={`The ${left.missing ? "base" : "head"} has no disassembly`}>{missing}</Empty>
    );
  }

  const own = ({ instructions = [] }: Disassembly) =>
    instructions.reduce((sum, line) => sum + (line.cycles ?? 0), 0);
  const absent = [left, right].find((side) => !side.instructions?.length);
  const counted = base.status === "pass" && head.status === "pass";
  const everyName = [...new Set([...(right.functions ?? []), ...(left.functions ?? [])])];
  return (
    <>
      <div className="inset fields">
        <FunctionSelect label="Function" parameter="function" of={right} options={everyName} />
        <FunctionSelect label="Against the base's" parameter="base_function" of={left} />
        <UrlCheckbox label="Unchanged instructions too" parameter="whole" />
      </div>
      <Notes
        notes={[
          counted &&
            `Own cycles: ${integer(own(left))} → ${integer(own(right))} (${signed(own(right) - own(left))}).`,
          absent && `The ${absent === left ? "base" : "head"} has no function of this name.`,
          ...(left.notes ?? []),
          ...(right.notes ?? []),
        ]}
      />
      <DataTable
        name="Instructions"
        file={`instructions ${right.function}`}
        caption={`Instructions of ${right.function} on ${head.target}, base against head`}
        prefix="code"
        rows={rows}
        columns={counted ? countedColumns : uncountedColumns}
        rowKey={(row) => row.index}
        rowClass={(row) => [row.difference, skipping.has(row) && "skips"].filter(Boolean).join(" ")}
        pageSize={200}
        empty={
          all.length > 0 && (
            <Empty title="No instruction differs">
              Tick “Unchanged instructions too” to see them.
            </Empty>
          )
        }
      />
    </>
  );
}
