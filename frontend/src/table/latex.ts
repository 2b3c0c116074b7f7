/**
 * A table as LaTeX floats that fit a paper's page, at a size that can be read.
 *
 * What is the same in every row moves into the caption, and text wraps. A table that is still too
 * wide is split by columns, with those that name a row repeated. One that is too long is split by
 * rows.
 */

import { sentence, shortSha } from "../format";
import { type Column, textOf } from "./columns";
import { type Glyph, glyphsOf, widestWord, widthOf, wrapped } from "./latexText";

/** In points. The text of `article` is 345 wide, and that of LNCS 347. */
const PAGE_WIDTH = 344;
const GAP = 7;
const WIDEST_KEYS = 200;
const WIDEST_UNBROKEN = 80;
const NARROWEST_WRAPPED = 50;
const LINES_PER_FLOAT = 48;
const LINES_PER_CELL = 8;
const LONGEST_CELL = 600;
/** LaTeX holds only so many floats back before it stops with an error. */
const FLOATS_PER_BATCH = 10;

/** Columns that only the CSV has, but that a reader of the table needs to know. */
const PROVENANCE = /^(project|(base_|head_)?commit|method|toolchain|notice)$/;

interface Strip {
  numeric: boolean;
  /** The header, then the rows. */
  cells: Glyph[][];
  /** What it takes without wrapping. */
  natural: number;
  narrowest: number;
}

const widest = (widths: number[]) => Math.ceil(widths.reduce((a, b) => Math.max(a, b), 0));

function stripOf(numeric: boolean, texts: string[]): Strip {
  const cells = texts.map((text) => {
    const glyphs = glyphsOf(text);
    return glyphs.length > LONGEST_CELL
      ? [...glyphs.slice(0, LONGEST_CELL), ...glyphsOf("…")]
      : glyphs;
  });
  const body = widest(cells.slice(1).map(widthOf));
  const natural = widest(cells.map(widthOf));
  const words = Math.min(widest(cells.map(widestWord)), WIDEST_UNBROKEN);
  const wanted = Math.max(words, Math.min(body, NARROWEST_WRAPPED), body / LINES_PER_CELL);
  const narrowest = Math.ceil(Math.min(wanted, PAGE_WIDTH - WIDEST_KEYS - GAP));
  return { numeric, cells, natural, narrowest };
}

const span = (strips: Strip[]) => strips.reduce((sum, strip) => sum + strip.narrowest + GAP, -GAP);

/** The fewest leading columns that tell the rows apart, or else the rows' numbers. */
function keysOf(strips: Strip[]): Strip[] {
  const rows = (strips[0]?.cells ?? []).map((_, row) => row);
  for (let count = 1; span(strips.slice(0, count)) <= WIDEST_KEYS; count++) {
    const keys = strips.slice(0, count);
    const name = (row: number) =>
      keys.map(({ cells }) => cells[row]?.map(({ tex }) => tex).join(""));
    if (new Set(rows.map((row) => name(row).join("&"))).size === rows.length) return keys;
  }
  return [stripOf(true, ["No.", ...rows.slice(1).map(String)])];
}

function sideBySide(strips: Strip[]): Strip[][] {
  if (span(strips) <= PAGE_WIDTH) return [strips];
  const keys = keysOf(strips);
  const parts: Strip[][] = [];
  for (const strip of strips.filter((each) => !keys.includes(each))) {
    const part = parts.at(-1);
    if (part && span([...part, strip]) <= PAGE_WIDTH) part.push(strip);
    else parts.push([...keys, strip]);
  }
  return parts;
}

/** Spare room goes first to the columns that need the least of it to stop wrapping. */
function widthsOf(strips: Strip[]): Map<Strip, number> {
  const lack = (strip: Strip) => strip.natural - strip.narrowest;
  const widths = new Map<Strip, number>();
  let spare = PAGE_WIDTH - span(strips);
  for (const [done, strip] of strips.toSorted((a, b) => lack(a) - lack(b)).entries()) {
    const more = Math.min(lack(strip), Math.floor(spare / (strips.length - done)));
    widths.set(strip, strip.narrowest + more);
    spare -= more;
  }
  return widths;
}

/** One `tabular` for each page's worth of rows. */
function tabulars(strips: Strip[]): { tex: string[]; lines: number }[] {
  const widths = widthsOf(strips);
  const widthFor = (strip: Strip) => widths.get(strip) ?? 0;
  const formats = strips.map((strip) => {
    if (widthFor(strip) >= strip.natural) return strip.numeric ? "r" : "l";
    const ragged = strip.numeric ? "\\raggedleft" : "\\raggedright";
    return `>{${ragged}\\arraybackslash}p{${widthFor(strip)}pt}`;
  });
  const [header, ...rows] = (strips[0]?.cells ?? []).map((_, row) => {
    const cells = strips.map((strip) => wrapped(strip.cells[row] ?? [], widthFor(strip)));
    const tex = `${cells.map((cell) => cell.tex).join(" & ")} \\\\`;
    return { tex, lines: Math.max(...cells.map((cell) => cell.lines)) };
  });
  const rulesAndHeader = 2 + (header?.lines ?? 0);
  const pages = [{ body: [] as string[], lines: rulesAndHeader }];
  for (const { tex, lines } of rows) {
    const page = pages.at(-1);
    if (page && (!page.body.length || page.lines + lines <= LINES_PER_FLOAT)) {
      page.body.push(tex);
      page.lines += lines;
    } else pages.push({ body: [tex], lines: rulesAndHeader + lines });
  }
  const begin = [`\\begin{tabular}{@{}${formats.join("")}@{}}`, "\\toprule", header?.tex ?? ""];
  return pages.map(({ body, lines }) => ({
    tex: [...begin, "\\midrule", ...body, "\\bottomrule", "\\end{tabular}"],
    lines,
  }));
}

/** What all rows have in common, by column. */
function commonFacts<Row>(columns: Column<Row>[], rows: Row[]): Map<Column<Row>, string> {
  const facts = new Map<Column<Row>, string>();
  for (const column of columns) {
    const unseen = column.kind === "csv";
    if (unseen ? !PROVENANCE.test(column.id) : column.kind || rows.length < 2) continue;
    const [text, other] = new Set(rows.map((row) => textOf(column, row)));
    if (!text || other !== undefined || text.length > WIDEST_UNBROKEN) continue;
    const name = sentence(column.header.replaceAll("_", " "));
    facts.set(column, `${name}: ${unseen ? shortSha(text) : text}.`);
  }
  return facts;
}

export function toLatex<Row>(columns: Column<Row>[], rows: Row[], title: string): string {
  const facts = commonFacts(columns, rows);
  const filled = columns.filter(
    (column) => column.kind !== "csv" && (!rows.length || rows.some((row) => textOf(column, row))),
  );
  const varying = filled.filter((column) => !facts.has(column));
  const kept = varying.length ? varying : filled;
  const notes = [
    ...new Set(kept.flatMap((column) => rows.flatMap((row) => column.notes?.(row) ?? []))),
  ];
  const letter = (note: string) => (notes.indexOf(note) + 10).toString(36);
  const cell = (column: Column<Row>, row: Row) =>
    column.notes?.(row).map(letter).join(" ") ?? textOf(column, row);
  const parts = sideBySide(
    kept.map((column) =>
      stripOf(column.kind === "number", [column.header, ...rows.map((row) => cell(column, row))]),
    ),
  );
  if (notes.length) {
    parts.push([stripOf(false, ["Note", ...notes.map(letter)]), stripOf(false, ["", ...notes])]);
  }

  const floats: { tex: string[]; lines: number }[] = [];
  for (const { tex, lines } of parts.flatMap(tabulars)) {
    const float = floats.at(-1);
    if (float && float.lines + lines <= LINES_PER_FLOAT) {
      float.tex.push("\\par\\medskip", ...tex);
      float.lines += lines + 1;
    } else floats.push({ tex, lines });
  }

  const captioned = (index: number) => {
    const part = floats.length > 1 ? ` (part ${index + 1} of ${floats.length})` : "";
    const caption = [`${title}${part}.`, ...new Set(facts.values())].join(" ");
    return wrapped(glyphsOf(caption), WIDEST_KEYS).tex;
  };
  return [
    "% Needs \\usepackage{array,booktabs}",
    ...floats.flatMap(({ tex }, index) => [
      ...(index && index % FLOATS_PER_BATCH === 0 ? ["\\clearpage"] : []),
      "\\begin{table*}[tp]",
      `\\caption{${captioned(index)}}`,
      `\\centering\\fontsize{8}{9.5}\\selectfont\\setlength{\\tabcolsep}{${GAP / 2}pt}\\smallskip`,
      ...tex,
      "\\end{table*}",
    ]),
    "",
  ].join("\n");
}
