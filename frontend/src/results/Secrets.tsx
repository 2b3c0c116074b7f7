/** What following the secrets has found: the places that depend on one, and the declarations. */

import { useMemo } from "react";

import type { Entry, Schemas } from "../api/client";
import { integer, plural } from "../format";
import { type Column, csvOnly, field } from "../table/columns";
import { DataTable } from "../table/DataTable";
import { Mark } from "../ui/badges";
import { Panel } from "../ui/layout";
import { CodeLink } from "./Disassembly";
import { hex } from "./listing";
import { type Place, PLACE_KINDS, spreadInWords } from "./places";

interface Spot {
  function: string;
  address?: number | null;
}

const lineOf = (entry: Entry, { address }: Spot) =>
  typeof address === "number" ? (entry.source_lines[address] ?? hex(address)) : "";

function spotColumns<Row extends Spot>(entry: Entry): Column<Row>[] {
  return [
    {
      id: "function",
      header: "Function",
      value: (row) => row.function,
      cell: (row) => <code>{row.function}</code>,
    },
    {
      id: "line",
      header: "Source line",
      value: (row) => lineOf(entry, row),
      cell: (row) =>
        typeof row.address === "number" && (
          <CodeLink name={row.function} address={row.address}>
            {lineOf(entry, row)}
          </CodeLink>
        ),
    },
    csvOnly("address", ({ address }) => (typeof address === "number" ? hex(address) : null)),
  ];
}

const effectOf = (place: Place) => (place.declared ? "declared" : place.timing);

const TONES = { declared: "muted", "constant-cycles": "warn", leaks: "bad" } as const;

export function Places({ entry, subject }: { entry: Entry; subject: string }) {
  const columns = useMemo<Column<Place>[]>(
    () => [
      field("kind", "Kind", { facet: true, text: (place) => PLACE_KINDS[place.kind] }),
      ...spotColumns<Place>(entry),
      { id: "sources", header: "Secret from", value: (place) => place.sources.join(", ") },
      field("spread", "Spread", { text: spreadInWords }),
      {
        id: "verdict",
        header: "Verdict",
        facet: true,
        value: effectOf,
        cell: (place) => <Mark tone={TONES[effectOf(place)]}>{effectOf(place)}</Mark>,
      },
      {
        id: "callers",
        header: "Called from",
        kind: "prose",
        value: ({ callers = [] }) =>
          callers.map((caller) => `${caller.function} (${lineOf(entry, caller)})`).join(" ← "),
        cell: (place) => <CallStack entry={entry} place={place} />,
      },
    ],
    [entry],
  );
  if (!entry.places.length) return null;
  const omitted = entry.places_omitted
    ? ` ${integer(entry.places_omitted)} more are not listed.`
    : "";
  return (
    <Panel
      title="Places that depend on a secret"
      about={`A source line leads to its instruction.${omitted}`}
    >
      <DataTable
        name="Places"
        caption={`Places that depend on a secret in ${subject}`}
        prefix="places"
        rows={entry.places}
        columns={columns}
        rowKey={(place) => entry.places.indexOf(place)}
        pageSize={10}
        empty={null}
      />
    </Panel>
  );
}

function CallStack({ entry, place }: { entry: Entry; place: Place }) {
  const { callers = [], call_stacks = 1 } = place;
  return (
    <>
      {callers.map((caller, depth) => (
        <div key={depth}>
          <code>{caller.function}</code>{" "}
          <CodeLink name={caller.function} address={caller.address}>
            {lineOf(entry, caller)}
          </CodeLink>
        </div>
      ))}
      {call_stacks > 1 && (
        <div className="muted">
          and by {plural(call_stacks - 1, "other call")} in these functions
        </div>
      )}
    </>
  );
}

export function Declarations({ entry, subject }: { entry: Entry; subject: string }) {
  const columns = useMemo<Column<Schemas["Declaration"]>[]>(
    () => [
      ...spotColumns<Schemas["Declaration"]>(entry),
      field("what", "Reveals"),
      field("origin", "Declared in"),
      {
        id: "note",
        header: "Note",
        value: ({ used }) => (used === false ? "It freed nothing." : null),
      },
    ],
    [entry],
  );
  if (!entry.declarations.length) return null;
  return (
    <Panel title="Declared public" about="The verdict holds only if these may be revealed.">
      <DataTable
        name="Declarations"
        caption={`What ${subject} declares public`}
        prefix="declarations"
        rows={entry.declarations}
        columns={columns}
        rowKey={(declaration) => entry.declarations.indexOf(declaration)}
        pageSize={10}
        empty={null}
      />
    </Panel>
  );
}
