/** A table as CSV and Markdown. In both, a cell's text stays text. */

import { type Column, textOf, type Value } from "./columns";

function csvCell(value: Value): string {
  if (value === null) return "";
  if (typeof value === "number") {
    return String(Number.isInteger(value) ? value : Number(value.toPrecision(10)));
  }
  // The server's rule: an apostrophe before whatever a spreadsheet would take for a formula.
  const text = /^'* *[=+\-@\t\r\n]/.test(value) ? `'${value}` : value;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** RFC 4180. Excel reads UTF-8 only after a byte order mark, so text beyond ASCII gets one. */
export function toCsv<Row>(columns: Column<Row>[], rows: Row[]): string {
  const lines = [
    columns.map((column) => column.id),
    ...rows.map((row) => columns.map((column) => column.value(row))),
  ];
  const text = lines.map((cells) => `${cells.map(csvCell).join(",")}\r\n`).join("");
  return /\P{ASCII}/u.test(text) ? `\uFEFF${text}` : text;
}

export function toMarkdown<Row>(columns: Column<Row>[], rows: Row[]): string {
  const escaped = (text: string) => text.replace(/\s+/g, " ").replace(/[\\`*_[\]<>|~&$]/g, "\\$&");
  return [
    columns.map((column) => escaped(column.header)),
    columns.map((column) => (column.kind === "number" ? "---:" : "---")),
    ...rows.map((row) => columns.map((column) => escaped(textOf(column, row)))),
  ]
    .map((cells) => `| ${cells.join(" | ")} |\n`)
    .join("");
}
