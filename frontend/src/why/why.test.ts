import { describe, expect, test } from "vitest";

import { align, differenceOf, essence, nearDifferences } from "./alignment";
import { changedFunctions, compareTrees } from "./trees";

const code = (...texts: string[]) => texts.map((text) => ({ text, executions: 1, cycles: 1 }));

describe("alignment", () => {
  const paired = (base: string[], head: string[]) =>
    align(code(...base), code(...head)).map((pair) => [pair.base?.text, pair.head?.text]);

  test("finds the one instruction that was added among its like", () => {
    expect(paired(["add r1", "add r3"], ["add r1", "add r2", "add r3"])).toEqual([
      ["add r1", "add r1"],
      [undefined, "add r2"],
      ["add r3", "add r3"],
    ]);
  });

  test("pairs instructions whose registers changed by their mnemonics", () => {
    expect(paired(["mul r1", "st r1", "ret"], ["push r2", "mul r2", "st r2", "ret"])).toEqual([
      [undefined, "push r2"],
      ["mul r1", "mul r2"],
      ["st r1", "st r2"],
      ["ret", "ret"],
    ]);
  });

  test("sees no change in code that has only moved, but one in another callee", () => {
    expect(essence("brne 0x2d8 <f+0x12>")).toBe(essence("brne 0x300 <f+0x14>"));
    expect(essence("ldr r3, [pc, #24]")).toBe(essence("ldr r3, [pc, #28]"));
    expect(essence("call 0x100 <mul>")).not.toBe(essence("call 0x100 <sqr>"));
  });

  test.each([1, 7, 4000])("keeps every instruction in order, with one in %i the same", (every) => {
    const texts = (side: string) =>
      Array.from({ length: 2000 }, (_, index) =>
        index % every ? `${side}${index}` : `or r${index}`,
      );
    const [base, head] = [texts("a"), texts("b").slice(3)];
    const pairs = paired(base, head);
    expect(pairs.flatMap(([text]) => text ?? [])).toEqual(base);
    expect(pairs.flatMap(([, text]) => text ?? [])).toEqual(head);
  });

  test("shows an instruction that only ran more often, with its neighbours", () => {
    const base = code(...Array.from({ length: 20 }, (_, index) => `ld r${index}`));
    const head = base.map((line, index) => (index === 10 ? { ...line, executions: 2 } : line));
    const rows = align(base, head).map((pair, index) => ({
      index,
      difference: differenceOf(pair),
    }));
    expect(rows[10]?.difference).toBe("counts");
    expect(nearDifferences(rows).map((row) => row.index)).toEqual([7, 8, 9, 10, 11, 12, 13]);
  });
});

describe("two call trees", () => {
  const tree = (...nodes: [string, number | null, number][]) =>
    nodes.map(([name, parent, self_cycles]) => ({ function: name, parent, calls: 1, self_cycles }));
  const base = tree(["old", null, 10], ["mul", 0, 100], ["inv", 0, 5], ["mul", 2, 50]);
  const head = tree(["x448", null, 10], ["sqr", 0, 30], ["mul", 0, 80]);

  test("are merged by path, with what only one side calls", () => {
    const frames = compareTrees(base, head, "both");
    expect(frames.map((f) => [f.function, f.depth, f.base.total, f.head.total, f.cycles])).toEqual([
      ["x448", 0, 165, 120, 195],
      ["sqr", 1, 0, 30, 30],
      ["mul", 1, 100, 80, 100],
      ["inv", 1, 55, 0, 55],
      ["mul", 2, 50, 0, 50],
    ]);
    expect(compareTrees(base, head, "head")[0]?.cycles).toBe(120);
  });

  test("differ by the sum of their functions' changes", () => {
    const changes = changedFunctions(base, head);
    expect(changes[0]).toMatchObject({ function: "mul", base_calls: 2, change: -70 });
    expect(changes.reduce((sum, { change }) => sum + change, 0)).toBe(120 - 165);
  });
});
