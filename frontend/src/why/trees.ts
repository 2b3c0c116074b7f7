/** Lays two call trees over each other, for a differential flame graph. */

import type { Schemas } from "../api/client";
import { type Frame, framesOf, functionCosts } from "../results/profile";

type Profile = Schemas["ProfileNode"][];

interface Figures {
  calls: number;
  own: number;
  /** With its callees. */
  total: number;
}

export type Compared = Frame & { base: Figures; head: Figures };

/** How wide a function is drawn, from its own cycles on each side. */
export const WIDTHS = {
  /** So that what only one side calls is seen too. */
  both: Math.max,
  base: (base: number) => base,
  head: (_: number, head: number) => head,
};

export type Widths = keyof typeof WIDTHS;

/** Two frames are one if the same chain of functions leads to them. */
export function compareTrees(base: Profile, head: Profile, widths: Widths): Compared[] {
  const nodes: { function: string; parent: number | null; base: Figures; head: Figures }[] = [];
  const places = new Map<string, number>();
  const blank = () => ({ calls: 0, own: 0, total: 0 });
  for (const [side, profile] of [["head", head] as const, ["base", base] as const]) {
    const merged: number[] = [];
    for (const frame of framesOf(profile)) {
      const parent = frame.parent === null ? null : (merged[frame.parent] ?? null);
      // Both roots are the operation, whatever each side calls its function.
      const key = parent === null ? "" : `${parent} ${frame.function}`;
      const index = places.get(key) ?? nodes.length;
      places.set(key, index);
      merged.push(index);
      const node = (nodes[index] ??= {
        function: frame.function,
        parent,
        base: blank(),
        head: blank(),
      });
      node[side].calls += frame.calls;
      node[side].own += frame.self_cycles;
      node[side].total += frame.cycles;
    }
  }
  return framesOf(
    nodes.map((node) => ({
      ...node,
      calls: node.head.calls,
      self_cycles: WIDTHS[widths](node.base.own, node.head.own),
    })),
  );
}

export interface FunctionChange {
  function: string;
  base_calls: number | null;
  head_calls: number | null;
  base_cycles: number | null;
  head_cycles: number | null;
  change: number;
}

/** Those whose own cycles or calls differ, the largest change first. */
export function changedFunctions(base: Profile, head: Profile): FunctionChange[] {
  const costs = (profile: Profile) =>
    new Map(functionCosts(framesOf(profile)).map((cost) => [cost.function, cost]));
  const [before, after] = [costs(base), costs(head)];
  return [...new Set([...after.keys(), ...before.keys()])]
    .map((name) => {
      const [was, is] = [before.get(name), after.get(name)];
      return {
        function: name,
        base_calls: was?.calls ?? null,
        head_calls: is?.calls ?? null,
        base_cycles: was?.self_cycles ?? null,
        head_cycles: is?.self_cycles ?? null,
        change: (is?.self_cycles ?? 0) - (was?.self_cycles ?? 0),
      };
    })
    .filter((row) => row.change || row.base_calls !== row.head_calls)
    .sort((a, b) => Math.abs(b.change) - Math.abs(a.change));
}
