/** One function's instructions, and the pieces that a comparison of two shares with it. */

import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { type ReactNode, useMemo } from "react";

import type { Entry } from "../api/client";
import { decimal, integer } from "../format";
import { type Column, csvOnly, field, numberColumn, withBars } from "../table/columns";
import { DataTable } from "../table/DataTable";
import { Mark } from "../ui/badges";
import { SelectField } from "../ui/fields";
import { Panel } from "../ui/layout";
import { Empty, Loaded } from "../ui/states";
import { useUrlState } from "../url";
import { methodLabel } from "../vocabulary";
import {
  choosing,
  type Disassembly as Listing,
  disassemblyQuery,
  hex,
  type Line,
  linesOf,
} from "./listing";

const ANCHOR = "instructions";

/** Opens a function in this page's disassembly, at an instruction if one is given. */
export function CodeLink(props: { name: string; address?: number; children?: ReactNode }) {
  const { name, address, children = name } = props;
  return (
    <Link
      to="."
      search={(old) => ({ ...old, ...choosing(name, address) })}
      hash={address === undefined ? ANCHOR : undefined}
      resetScroll={false}
    >
      <code>{children}</code>
    </Link>
  );
}

export function InstructionText({ line: { text, finding } }: { line: Line }) {
  const [, before, callee] = /^(.* <)([^>+]+)>$/.exec(text) ?? [];
  return (
    <div>
      <code>
        {callee ? (
          <>
            {before}
            <CodeLink name={callee} />
            {">"}
          </>
        ) : (
          text
        )}
      </code>
      {finding && (
        <span className="finding-here">
          <Mark tone={finding.tone}>{finding.text}</Mark>
        </span>
      )}
    </div>
  );
}

const sourceOf = ({ line, source }: Line) => [line, source].filter(Boolean).join("  ");

export function SourceText({ line }: { line: Line }) {
  return (
    <div className="source" title={sourceOf(line)}>
      <span className="muted">{line.line}</span> <code>{line.source}</code>
    </div>
  );
}

interface FunctionSelectProps {
  label: string;
  parameter: "function" | "base_function";
  of: Listing;
  options?: string[];
}

export function FunctionSelect({ label, parameter, of, options }: FunctionSelectProps) {
  const [search, update] = useUrlState();
  return (
    <SelectField
      label={label}
      value={search[parameter] ?? of.function ?? ""}
      options={options ?? of.functions ?? []}
      onChange={(name) =>
        update(parameter === "function" ? choosing(name) : { [parameter]: name, "code.page": "" })
      }
    />
  );
}

export function Notes({ notes }: { notes: (string | false | undefined)[] }) {
  return (
    <p className="inset muted" role="status">
      {[...new Set(notes.filter(Boolean))].join(" ")}
    </p>
  );
}

export function InstructionsPanel(props: { about: string; children: ReactNode }) {
  return (
    <div id={ANCHOR} className="listing">
      <Panel title="Instructions" about={props.about}>
        {props.children}
      </Panel>
    </div>
  );
}

export function Disassembly({ entry, subject }: { entry: Entry; subject: string }) {
  const [search] = useUrlState();
  const worst = entry.places.find((place) => !place.declared);
  const query = useQuery(disassemblyQuery(entry.entry, search.function ?? worst?.function));
  return (
    <InstructionsPanel about={`Of the median input; ${methodLabel(entry)}.`}>
      <Loaded query={query}>
        {(listing) =>
          listing.missing ? (
            <Empty title="No disassembly">{listing.missing}</Empty>
          ) : (
            <Instructions {...{ entry, listing, subject }} />
          )
        }
      </Loaded>
    </InstructionsPanel>
  );
}

const each = ({ cycles, executions }: Line) => (cycles && executions ? cycles / executions : null);

function Instructions(props: { entry: Entry; listing: Listing; subject: string }) {
  const { entry, listing, subject } = props;
  const [{ at }] = useUrlState();
  const rows = useMemo(() => linesOf(listing, entry), [listing, entry]);
  const columns = useMemo<Column<Line>[]>(
    () => [
      {
        id: "address",
        header: "Address",
        value: (row) => row.address,
        text: (row) => hex(row.address),
        cell: (row) => <code className="muted">{hex(row.address)}</code>,
      },
      field("text", "Instruction", { cell: (row) => <InstructionText line={row} /> }),
      field("executions", "Executions", { kind: "number" }),
      numberColumn("cycles_each", "Cycles each", each, (mean) =>
        Number.isInteger(mean) ? integer(mean) : decimal(mean),
      ),
      withBars(field("cycles", "Cycles", { kind: "number" }), rows),
      field("line", "Source", {
        text: (row) => (row.startsLine ? sourceOf(row) : (row.line ?? "")),
        cell: (row) => (
          <div className={row.startsLine ? undefined : "repeated"}>
            <SourceText line={row.startsLine ? row : { ...row, source: null }} />
          </div>
        ),
      }),
      csvOnly("source", (row) => row.source),
      csvOnly("finding", (row) => row.finding?.text ?? null),
      csvOnly("method", () => methodLabel(entry)),
    ],
    [rows, entry],
  );
  const own = rows.reduce((sum, row) => sum + (row.cycles ?? 0), 0);
  const counted = rows.some((row) => row.cycles !== null);
  return (
    <>
      <div className="inset fields">
        <FunctionSelect label="Function" parameter="function" of={listing} />
      </div>
      <Notes
        notes={[
          counted && (own ? `Own cycles: ${integer(own)}.` : "The median input doesn't run it."),
          ...(listing.notes ?? []),
        ]}
      />
      <DataTable
        name="Instructions"
        file={`instructions ${listing.function}`}
        caption={`Instructions of ${listing.function} in ${subject}`}
        prefix="code"
        {...{ rows, columns }}
        rowKey={(row) => row.address}
        rowClass={(row) => (row.finding?.tone === "bad" ? "broken" : undefined)}
        chosen={(row) => hex(row.address) === at}
        pageSize={100}
        empty={<Empty title="This image has no such function">It may have been inlined.</Empty>}
      />
    </>
  );
}
