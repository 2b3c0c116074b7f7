import { Fragment, type ReactNode, useMemo } from "react";

import { integer } from "../format";
import { Empty } from "../ui/states";
import { splitList, toggled } from "../url";
import { type Column, textOf } from "./columns";
import { Toolbar } from "./Toolbar";
import { type TableView, useTableView } from "./useTableView";

interface DataTableProps<Row> {
  /** Names the table to screen readers. */
  name: string;
  /** Names its download, where `name` says too little. */
  file?: string;
  /** Its caption in LaTeX, where `name` says too little. */
  caption?: string;
  rows: Row[];
  columns: Column<Row>[];
  rowKey: (row: Row) => string | number;
  /** Shown instead of a table without rows. */
  empty: ReactNode;
  /** Put before its parameters in the URL. A page's main table needs none. */
  prefix?: string;
  pageSize?: number;
  rowClass?: (row: Row) => string | undefined;
  /** The row that a link has led to. The table opens at it. */
  chosen?: (row: Row) => boolean;
  /** Buttons at the end of a row. They are no part of a download. */
  actions?: (row: Row) => ReactNode;
  /** What a row opens into. */
  detail?: { label: (row: Row) => string; content: (row: Row) => ReactNode };
}

const bringIntoView = (row: HTMLElement | null) => row?.scrollIntoView({ block: "center" });

/** Sorts, filters and exports all its rows, and draws one page, without columns that are empty. */
export function DataTable<Row extends object>(props: DataTableProps<Row>) {
  const { name, columns, rowKey, actions, detail, pageSize = 100 } = props;
  const view = useTableView(props.rows, columns, props.prefix ? `${props.prefix}.` : "");
  const shown = useMemo(
    () =>
      columns.filter(
        (column) => column.kind !== "csv" && props.rows.some((row) => textOf(column, row)),
      ),
    [columns, props.rows],
  );
  if (!props.rows.length) return props.empty;

  const pages = Math.ceil(view.rows.length / pageSize);
  const chosen = props.chosen ? view.rows.findIndex(props.chosen) : -1;
  const home = Math.floor(Math.max(chosen, 0) / pageSize) + 1;
  const page = Math.max(Math.min(Math.floor(Number(view.get("page"))) || home, pages), 1);
  const first = (page - 1) * pageSize;
  const opened = splitList(view.get("open"));

  const line = (row: Row) => {
    const key = String(rowKey(row));
    const open = opened.includes(key);
    const current = row === view.rows[chosen];
    return (
      <Fragment key={key}>
        <tr
          className={props.rowClass?.(row)}
          aria-current={current || undefined}
          ref={current ? bringIntoView : undefined}
        >
          {detail && (
            <td className="opener">
              <button
                type="button"
                aria-expanded={open}
                aria-label={`Details of ${detail.label(row)}`}
                onClick={() => view.set({ open: toggled(opened, key).join(",") })}
              />
            </td>
          )}
          {shown.map((column) => (
            <td key={column.id} className={column.kind}>
              {column.cell ? column.cell(row) : textOf(column, row)}
            </td>
          ))}
          {actions && (
            <td>
              <div className="row actions quiet">{actions(row)}</div>
            </td>
          )}
        </tr>
        {detail && open && (
          <tr className="detail">
            <td colSpan={shown.length + (actions ? 2 : 1)}>
              <div>{detail.content(row)}</div>
            </td>
          </tr>
        )}
      </Fragment>
    );
  };

  return (
    <div className="data-table">
      <Toolbar
        all={props.rows}
        file={props.file ?? name}
        caption={props.caption ?? name}
        {...{ name, columns, shown, view }}
      />
      <div className="scroller" role="group" aria-label={`${name}, scrollable`} tabIndex={0}>
        <table aria-label={name}>
          <thead>
            <tr>
              {detail && <UnseenHeading>Details</UnseenHeading>}
              {shown.map((column) => (
                <Heading key={column.id} column={column} view={view} />
              ))}
              {actions && <UnseenHeading>Actions</UnseenHeading>}
            </tr>
          </thead>
          <tbody>{view.rows.slice(first, first + pageSize).map(line)}</tbody>
        </table>
      </div>
      {!view.rows.length && (
        <Empty title="No row passes these filters">
          <button type="button" onClick={view.clearFilters}>
            Clear the filters
          </button>
        </Empty>
      )}
      {pages > 1 && (
        <div className="pager row quiet">
          <span className="muted">
            {integer(first + 1)}–{integer(Math.min(first + pageSize, view.rows.length))} of{" "}
            {integer(view.rows.length)}
          </span>
          {Object.entries({ Previous: page - 1, Next: page + 1 }).map(([label, to]) => (
            <button
              key={label}
              type="button"
              aria-label={`${label} page of ${name}`}
              disabled={to < 1 || to > pages}
              onClick={() => view.set({ page: to === home ? undefined : String(to) })}
            >
              {label}
            </button>
          ))}
        </div>
      )}
    </div>
  );
}

function UnseenHeading({ children }: { children: string }) {
  return (
    <th scope="col">
      <span className="unseen">{children}</span>
    </th>
  );
}

/** A click sorts upwards, a second downwards, and a third restores the table's own order. */
function Heading<Row extends object>(props: { column: Column<Row>; view: TableView<Row> }) {
  const { id, kind, header, barred } = props.column;
  const { sorting, set } = props.view;
  const direction = sorting?.id !== id ? undefined : sorting.desc ? "descending" : "ascending";
  const next = direction ? { ascending: `-${id}`, descending: undefined }[direction] : id;
  return (
    <th scope="col" className={barred ? "number barred" : kind} aria-sort={direction}>
      <button type="button" onClick={() => set({ sort: next, page: undefined })}>
        {header}
      </button>
    </th>
  );
}
