import type { Entry, Schemas } from "../api/client";
import { decimal } from "../format";
import { type Column, field, numberColumn } from "../table/columns";
import { DataTable } from "../table/DataTable";
import { Facts, Panel } from "../ui/layout";

type Length = Schemas["TimedLength"];

const columns: Column<Length>[] = [
  field("name", "Length"),
  numberColumn("bytes", "Bytes", (length) => length.bytes),
  numberColumn("cycles", "Cycles", (length) => length.cycles),
  numberColumn(
    "cycles_per_byte",
    "Cycles per byte",
    ({ cycles, bytes }) => (bytes ? cycles / bytes : null),
    decimal,
  ),
  { id: "answer", header: "Answer", value: ({ checked }) => (checked ? "checked" : "not checked") },
];

/** The lengths that were timed and the vectors that were waived, where there are any. */
export function Scope({ entry: { lengths, waivers } }: { entry: Entry }) {
  return (
    <>
      {lengths.length > 0 && (
        <Panel title="Timed lengths" about="The first gives the result's cycles.">
          <DataTable
            name="Timed lengths"
            prefix="lengths"
            rows={lengths}
            columns={columns}
            rowKey={(length) => length.name}
            empty={null}
          />
        </Panel>
      )}
      {Object.keys(waivers).length > 0 && (
        <Panel title="Waived vectors" about="These did not run. The reasons are the manifest's.">
          <div className="inset">
            <Facts facts={waivers} />
          </div>
        </Panel>
      )}
    </>
  );
}
