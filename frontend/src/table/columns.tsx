import type { ReactNode } from "react";

import { integer, shortSha, signed, signedPercent } from "../format";
import { Change, Sha } from "../ui/badges";

export type Value = string | number | null;

export interface Column<Row> {
  /** Its name in CSV and in the URL. */
  id: string;
  header: string;
  /** What is sorted, filtered and written to CSV. */
  value: (row: Row) => Value;
  /** What is shown and copied, if not the value itself. */
  text?: (row: Row) => string;
  /** What is shown, if more than the text. */
  cell?: (row: Row) => ReactNode;
  /** `prose` wraps, and `csv` is only in the download. */
  kind?: "number" | "prose" | "csv";
  /** Sentences that many rows share. LaTeX letters them, and lists them after the table. */
  notes?: (row: Row) => string[];
  /** Set by `withBars`. */
  barred?: boolean;
  /** Whether the toolbar offers its values as a filter. */
  facet?: boolean;
  /** How that filter names a value. */
  describe?: (value: string) => string;
  /** How that filter orders the values. */
  order?: (a: string, b: string) => number;
}

export function textOf<Row>(column: Column<Row>, row: Row): string {
  if (column.text) return column.text(row);
  const value = column.value(row);
  return typeof value === "number" ? integer(value) : (value ?? "");
}

/** A column for the row's field of that name. */
export function field<Key extends string, Row extends Partial<Record<Key, Value>>>(
  id: Key,
  header: string,
  more: Partial<Column<Row>> = {},
): Column<Row> {
  return { id, header, value: (row) => row[id] ?? null, ...more };
}

export function numberColumn<Row>(
  id: string,
  header: string,
  value: (row: Row) => number | null,
  format: (value: number) => string = integer,
): Column<Row> {
  const text = (row: Row) => {
    const figure = value(row);
    return figure === null ? "" : format(figure);
  };
  return { id, header, value, text, kind: "number" };
}

/** A signed difference where less is better: in percent if its id ends in `_percent`. */
export function changeColumn<Row>(
  id: string,
  header: string,
  value: (row: Row) => number | null,
): Column<Row> {
  const column = numberColumn(id, header, value, id.endsWith("_percent") ? signedPercent : signed);
  return { ...column, cell: (row) => <Change by={value(row) ?? 0}>{textOf(column, row)}</Change> };
}

/** Draws a bar beside each figure, in proportion to the largest of `rows`. */
export function withBars<Row>(column: Column<Row>, rows: Row[], signed = false): Column<Row> {
  const figure = (row: Row) => Number(column.value(row));
  const most = rows.reduce((most, row) => Math.max(most, Math.abs(figure(row))), 0);
  if (rows.length < 2 || !most) return column;
  const cell = (row: Row) => (
    <>
      {column.cell ? column.cell(row) : textOf(column, row)}
      <span className={`meter ${signed ? (figure(row) > 0 ? "bad" : "good") : "busy"}`}>
        <span style={{ width: `${(Math.abs(figure(row)) / most) * 100}%` }} />
      </span>
    </>
  );
  return { ...column, cell, barred: true };
}

export function commitColumn<Row>(of: (row: Row) => string | undefined): Column<Row> {
  return {
    id: "commit",
    header: "Commit",
    value: (row) => of(row) ?? null,
    text: (row) => shortSha(of(row) ?? ""),
    cell: (row) => <Sha sha={of(row) ?? ""} />,
  };
}

export function csvOnly<Row>(id: string, value: (row: Row) => Value): Column<Row> {
  return { id, header: id, value, kind: "csv" };
}
