import { expect, test } from "vitest";

import type { ResultRow } from "../api/client";
import { fits, limitsOf, rank } from "./ranking";
import { laggards, sizedResults, winnersOf } from "./sizes";

const row = (strategy: string, cycles: number | null, more: Partial<ResultRow> = {}) =>
  ({
    strategy,
    cycles,
    operation: "x448",
    flash_bytes: 1000,
    ram_bytes: 0,
    heap_bytes: null,
    stack_bytes: 100,
    fails_on: null,
    ...more,
  }) as ResultRow;

test("equals share a rank, with the smaller first, and the larger is off the Pareto front", () => {
  const rows = [
    row("slow", 300, { flash_bytes: 10 }),
    row("big", 100, { flash_bytes: 2000 }),
    row("fast", 100),
  ];
  expect(rank(rows, {}).map((each) => [each.strategy, each.rank, each.ratio, each.pareto])).toEqual(
    [
      ["fast", 1, 1, true],
      ["big", 1, 1, false],
      ["slow", 3, 3, true],
    ],
  );
});

test("code that leaks or is wrong doesn't compete, but code over its budget does", () => {
  const rows = [
    row("leaky", 10, { fails_on: "timing" }),
    row("wrong", null, { fails_on: "status" }),
    row("costly", 500, { fails_on: "budget" }),
  ];
  expect(rank(rows, {}).map((each) => [each.strategy, each.rank, fits(each)])).toEqual([
    ["costly", 1, true],
    ["leaky", null, false],
    ["wrong", null, false],
  ]);
});

test("a limit is inclusive, counts the heap as RAM, and is not met by a missing figure", () => {
  const limits = limitsOf({ max_flash: "1000", max_ram: "64", max_stack: "100" });
  const rows = [
    row("exact", 1, { ram_bytes: 64 }),
    row("heap", 2, { ram_bytes: 64, heap_bytes: 1 }),
    row("unknown", 3, { stack_bytes: null }),
  ];
  expect(rank(rows, limits).map((each) => each.beyond)).toEqual([[], ["ram"], ["stack"]]);
  expect(limitsOf({ max_flash: "much", max_ram: "0" })).toEqual({ ram: 0 });
});

test("the fastest at each size names who overtook whom", () => {
  const cycles = { school: [10, 50], karatsuba: [12, 40], fast: [10, 40], naive: [90, 900] };
  const rows = Object.entries(cycles).flatMap(([strategy, [small = 0, large = 0]]) => [
    row(strategy, large, { operation: "int128.mul" }),
    row(strategy, small, { operation: "int64.mul" }),
    row(strategy, 1, { operation: "int64.sqr" }),
  ]);
  const sized = sizedResults(rows, "mul");
  const winners = winnersOf(sized);
  expect(winners.map(({ bits, strategy, overtakes }) => [bits, strategy, overtakes])).toEqual([
    [64, "school, fast", ""],
    [128, "karatsuba, fast", "karatsuba overtakes school"],
  ]);
  expect(laggards(sized, winners)).toEqual(["naive"]);
});
