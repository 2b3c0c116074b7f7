import { useMemo } from "react";

import type { Entry, Schemas } from "../api/client";
import { type Column, csvOnly, field } from "../table/columns";
import { DataTable } from "../table/DataTable";
import { Mark } from "../ui/badges";
import { Facts, Panel } from "../ui/layout";
import { Empty } from "../ui/states";
import { methodLabel } from "../vocabulary";

type Vector = Schemas["VectorResult"];

export function Vectors({ entry, subject }: { entry: Entry; subject: string }) {
  const method = methodLabel(entry);
  const columns = useMemo<Column<Vector>[]>(
    () => [
      field("label", "Input", { kind: "prose" }),
      {
        id: "outcome",
        header: "Outcome",
        value: ({ passed }) => (passed ? "pass" : "fail"),
        cell: ({ passed }) => (
          <Mark tone={passed ? "good" : "bad"}>{passed ? "pass" : "fail"}</Mark>
        ),
        facet: true,
      },
      field("cycles", `Cycles, ${method}`, { kind: "number" }),
      csvOnly("method", () => method),
      csvOnly("inputs", ({ inputs }) => (inputs ? JSON.stringify(inputs) : null)),
      csvOnly("expected", (vector) => vector.expected ?? null),
      csvOnly("got", (vector) => vector.got ?? null),
    ],
    [method],
  );
  return (
    <Panel title="Vectors" about="Checked on the host, against a reference of its own.">
      <DataTable
        name="Vectors"
        caption={`Vectors of ${subject}`}
        prefix="vectors"
        rows={entry.vectors}
        columns={columns}
        rowKey={(vector) => entry.vectors.indexOf(vector)}
        pageSize={12}
        empty={<Empty title="No vectors">They come with an image that runs.</Empty>}
      />
    </Panel>
  );
}

const FAILURES_SHOWN = 3;

export function FailingInputs({ entry }: { entry: Entry }) {
  const failing = entry.vectors.filter((vector) => !vector.passed);
  if (!failing.length) return null;
  const more = failing.length > FAILURES_SHOWN ? " The others are in the vectors' CSV." : "";
  return (
    <Panel title="Failing inputs" about={`Hex, in the order of memory.${more}`}>
      {failing.slice(0, FAILURES_SHOWN).map(({ label, inputs, expected, got }, index) => (
        <div key={index} className="inset stack">
          <h3>{label}</h3>
          <Facts
            facts={{
              ...Object.fromEntries(
                Object.entries(inputs ?? {}).map(([name, hex]) => [name, <code>{hex}</code>]),
              ),
              Expected: expected && <code>{expected}</code>,
              Got: got && <WrongBytes got={got} expected={expected ?? got} />,
            }}
          />
        </div>
      ))}
    </Panel>
  );
}

function WrongBytes({ got, expected }: { got: string; expected: string }) {
  return (
    <code>
      {got
        .match(/.{1,2}/gs)
        ?.map((byte, index) =>
          expected.startsWith(byte, 2 * index) ? byte : <mark key={index}>{byte}</mark>,
        )}
    </code>
  );
}
