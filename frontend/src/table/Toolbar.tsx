import { useMemo, useState } from "react";

import { distinct, integer, plural } from "../format";
import { CopyButton } from "../ui/Copy";
import { UrlInput } from "../ui/fields";
import { download } from "../ui/transfer";
import type { Column } from "./columns";
import { toCsv, toMarkdown } from "./formats";
import { toLatex } from "./latex";
import { type TableView, WORDS } from "./useTableView";

const ROWS_WORTH_FILTERING = 8;

interface ToolbarProps<Row extends object> {
  name: string;
  file: string;
  caption: string;
  all: Row[];
  columns: Column<Row>[];
  shown: Column<Row>[];
  view: TableView<Row>;
}

export function Toolbar<Row extends object>(props: ToolbarProps<Row>) {
  const { name, all, columns, view } = props;
  const { rows, prefix } = view;
  return (
    <div className="toolbar">
      {(all.length >= ROWS_WORTH_FILTERING || view.get(WORDS)) && (
        <UrlInput
          type="search"
          aria-label={`Filter ${name}`}
          placeholder="Filter…"
          parameter={prefix + WORDS}
          resets={`${prefix}page`}
        />
      )}
      {columns.map(
        (column) => column.facet && <Facet key={column.id} {...{ all, column, view }} />,
      )}
      <span className="muted" role="status">
        {rows.length < all.length && `${integer(rows.length)} of `}
        {plural(all.length, "row")}
      </span>
      <Export {...props} />
    </div>
  );
}

/** One button, until it is asked for the formats. */
function Export<Row extends object>(props: ToolbarProps<Row>) {
  const { name, file, caption, columns, shown } = props;
  const { rows } = props.view;
  const [open, setOpen] = useState(false);
  const save = () =>
    download(`${file.toLowerCase()}.csv`, new Blob([toCsv(columns, rows)], { type: "text/csv" }));
  return (
    <div className="row actions quiet">
      <button
        type="button"
        aria-label={`Export ${name}`}
        aria-expanded={open}
        onClick={() => setOpen(!open)}
      >
        Export
      </button>
      {open && (
        <>
          <button type="button" aria-label={`Download CSV of ${name}`} onClick={save}>
            Download CSV
          </button>
          <CopyButton
            label="Markdown"
            description={`Copy ${name} as Markdown`}
            text={() => toMarkdown(shown, rows)}
          />
          <CopyButton
            label="LaTeX"
            description={`Copy ${name} as LaTeX`}
            text={() => toLatex(columns, rows, caption)}
          />
        </>
      )}
    </div>
  );
}

function Facet<Row extends object>(props: {
  all: Row[];
  column: Column<Row>;
  view: TableView<Row>;
}) {
  const { all, column, view } = props;
  const chosen = view.get(column.id) ?? "";
  const options = useMemo(
    () =>
      distinct([chosen, ...all.map((row) => String(column.value(row) ?? ""))], column.order).filter(
        Boolean,
      ),
    [all, column, chosen],
  );
  if (options.length < 2 && !chosen) return null;
  return (
    <select
      aria-label={`Filter by ${column.header.toLowerCase()}`}
      className={chosen ? "active" : undefined}
      value={chosen}
      onChange={(event) => view.set({ [column.id]: event.target.value, page: undefined })}
    >
      <option value="">Any {column.header.toLowerCase()}</option>
      {options.map((option) => (
        <option key={option} value={option}>
          {column.describe?.(option) ?? option}
        </option>
      ))}
    </select>
  );
}
