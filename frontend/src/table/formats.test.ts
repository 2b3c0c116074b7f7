import { describe, expect, test } from "vitest";

import { type Column, csvOnly, field, type Value } from "./columns";
import { toCsv, toMarkdown } from "./formats";
import { toLatex } from "./latex";
import { glyphsOf, wrapped } from "./latexText";

type Row = Record<string, Value>;

const name: Column<Row> = field("name", "Name");
const cycles: Column<Row> = field("cycles", "Cycles", { kind: "number" });

describe("CSV", () => {
  test.each<[Value, string]>([
    ["=1+2", "'=1+2"],
    [" @sum", "' @sum"],
    ["'-1", "''-1"],
    ['a,"b"', '"a,""b"""'],
    [-5, "-5"],
    [0.1 + 0.2, "0.3"],
    [null, ""],
  ])("writes %j as %j", (value, cell) => {
    expect(toCsv([name], [{ name: value }])).toBe(`name\r\n${cell}\r\n`);
  });

  test("marks text beyond ASCII as UTF-8", () => {
    expect(toCsv([name], [{ name: "Düll" }])).toBe("\uFEFFname\r\nDüll\r\n");
  });
});

test("Markdown keeps text as text, and sets numbers flush right", () => {
  expect(toMarkdown([name, cycles], [{ name: "a|b\n<i>_", cycles: 1234 }])).toBe(
    "| Name | Cycles |\n| --- | ---: |\n| a\\|b \\<i\\>\\_ | 1,234 |\n",
  );
});

describe("LaTeX", () => {
  test.each([
    ["50% \\end_{x}", "50\\% \\textbackslash{}end\\_\\{x\\}"],
    ["Großschädl í", "Gro\\ss{}sch\\\"{a}dl \\'{\\i}"],
    ["Du\u0308ll", 'D\\"{u}ll'],
    ["μNaCl ≤ 2²", "$\\mu$NaCl $\\leq$ 2$^2$"],
    ["--quick", "-{}-quick"],
    ["中😀", "{[}U+4E2D]{[}U+1F600]"],
  ])("sets %j", (text, tex) => {
    expect(wrapped(glyphsOf(text), Infinity).tex).toBe(tex);
  });

  test("breaks a long name at its punctuation", () => {
    expect(wrapped(glyphsOf("cb_fp448_mul"), 30)).toEqual({
      tex: "cb\\_\\allowbreak{}fp448\\_\\allowbreak{}mul",
      lines: 3,
    });
  });

  test("moves what all rows share into the caption", () => {
    const columns = [
      field("target", "Target"),
      name,
      cycles,
      csvOnly("commit", () => "a".repeat(40)),
    ];
    const rows: Row[] = ["fast", "small"].map((name) => ({
      target: "arm1176",
      name,
      cycles: 1000,
    }));
    const tex = toLatex<Row>(columns, rows, "Ranking");
    expect(tex).toContain("\\caption{Ranking. Target: arm1176. Commit: aaaaaaaa.}");
    expect(tex).toContain("\\midrule\nfast & 1,000 \\\\\nsmall & 1,000 \\\\\n\\bottomrule");
  });

  test("letters the notes that rows share, and lists each once", () => {
    const differs: Column<Row> = field("name", "Differs", {
      notes: (row) => [`${row.name}.`, "Old."],
    });
    const tex = toLatex([differs], [{ name: "Wait states" }, { name: "No FPU" }], "Published");
    expect(tex).toContain("a b \\\\\nc b \\\\");
    expect(tex).toContain("a & Wait states. \\\\\nb & Old. \\\\\nc & No FPU. \\\\");
  });

  test("splits a wide and long table without losing a figure, or a row's name", () => {
    const figures = Array.from({ length: 12 }, (_, index) => `c${index}`);
    const columns = [
      name,
      ...figures.map((id): Column<Row> => ({ ...cycles, id, value: (row) => row[id] ?? null })),
    ];
    const rows = Array.from({ length: 100 }, (_, row) => ({
      name: `row${row}`,
      ...Object.fromEntries(figures.map((id, column) => [id, 1e9 + row * 1000 + column])),
    }));
    const tex = toLatex<Row>(columns, rows, "Wide");
    const lines = tex.split("\n").filter((line) => line.includes("1,000,"));
    expect(lines.length).toBeGreaterThan(rows.length);
    const cells = lines.flatMap((line) => {
      const [label, ...rest] = line.replace(" \\\\", "").split(" & ");
      return rest.map((cell) => `${label} ${cell}`);
    });
    const expected = rows.flatMap((row, index) =>
      figures.map(
        (_, column) => `${row.name} ${(1e9 + index * 1000 + column).toLocaleString("en-US")}`,
      ),
    );
    expect(cells.sort()).toEqual(expected.sort());
    expect(tex).toMatch(/\\caption\{Wide \(part 1 of \d+\)\.\}/);
  });
});
