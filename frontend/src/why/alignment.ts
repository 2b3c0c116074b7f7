/** Pairs the instructions of two versions of a function, as a diff pairs lines. */

import { diffArrays } from "diff";

export interface Pair<Item> {
  base?: Item;
  head?: Item;
}

/** A diff takes time by the square of its edits. Code that differs more than this is unrelated. */
const MOST_EDITS = 1500;

/** An instruction without the addresses that change whenever any code before it does. */
export const essence = (text: string) =>
  text.replace(/0x[0-9a-f]+ <([^>]*?)(\+0x[0-9a-f]+)?>/, "<$1>").replace(/\[pc, #-?\d+\]/, "[pc]");

const mnemonic = (text: string) => text.split(" ", 1).join("");

/** Equal instructions pair first, then those between them with one mnemonic, then the rest in order. */
export function align<Item extends { text: string }>(
  base: Item[],
  head: Item[],
  [keyOf, ...looser]: ((text: string) => string)[] = [essence, mnemonic],
): Pair<Item>[] {
  if (!keyOf || !base.length || !head.length) {
    const length = Math.max(base.length, head.length);
    return Array.from({ length }, (_, index) => ({ base: base[index], head: head[index] }));
  }
  const keys = (items: Item[]) => items.map((item) => keyOf(item.text));
  const runs = diffArrays(keys(base), keys(head), { maxEditLength: MOST_EDITS }) ?? [];
  const pieces: Pair<Item>[][] = [];
  let [left, right, leftPaired, rightPaired] = [0, 0, 0, 0];
  for (const { added, removed, count } of runs) {
    if (!added && !removed) {
      pieces.push(
        align(base.slice(leftPaired, left), head.slice(rightPaired, right), looser),
        align(base.slice(left, left + count), head.slice(right, right + count), []),
      );
      [leftPaired, rightPaired] = [left + count, right + count];
    }
    if (!added) left += count;
    if (!removed) right += count;
  }
  pieces.push(align(base.slice(leftPaired), head.slice(rightPaired), looser));
  return pieces.flat();
}

interface Counted {
  text: string;
  executions: number | null;
  cycles: number | null;
}

export type Difference = "added" | "removed" | "changed" | "counts" | null;

export function differenceOf({ base, head }: Pair<Counted>): Difference {
  if (!base || !head) return head ? "added" : "removed";
  if (essence(base.text) !== essence(head.text)) return "changed";
  if (base.cycles === null || head.cycles === null) return null;
  return base.cycles !== head.cycles || base.executions !== head.executions ? "counts" : null;
}

const CONTEXT = 3;

/** The pairs that differ, with a few on either side. */
export function nearDifferences<Row extends { difference: Difference }>(rows: Row[]): Row[] {
  return rows.filter((_, index) =>
    rows.slice(Math.max(index - CONTEXT, 0), index + CONTEXT + 1).some((row) => row.difference),
  );
}
