import type { Schemas } from "../api/client";

/** A function at one place in the call tree, with its stretch of the operation's cycles. */
export type Frame = Schemas["ProfileNode"] & {
  index: number;
  depth: number;
  start: number;
  cycles: number;
  above?: Frame;
};

/** Lays the call tree out for a flame graph, the costliest callee first. */
export function framesOf<Node extends Schemas["ProfileNode"]>(profile: Node[]): (Node & Frame)[] {
  const frames: (Node & Frame)[] = [];
  for (const [index, node] of profile.entries()) {
    const above = node.parent === null ? undefined : frames[node.parent];
    const depth = above ? above.depth + 1 : 0;
    frames.push({ ...node, index, above, depth, start: 0, cycles: node.self_cycles });
  }
  for (const frame of frames.toReversed()) if (frame.above) frame.above.cycles += frame.cycles;
  const ends = new Map<Frame | undefined, number>();
  for (const frame of frames.toSorted((a, b) => a.depth - b.depth || b.cycles - a.cycles)) {
    frame.start = ends.get(frame.above) ?? frame.above?.start ?? 0;
    ends.set(frame.above, frame.start + frame.cycles);
  }
  return frames;
}

export function callers(frame: Frame): Frame[] {
  const chain = [];
  for (let above = frame.above; above; above = above.above) chain.push(above);
  return chain;
}

export const totalCycles = (frames: Frame[]) =>
  frames.reduce((sum, frame) => sum + frame.self_cycles, 0);

export interface FunctionCost {
  function: string;
  calls: number;
  self_cycles: number;
  total_cycles: number;
}

/** Sums each function over its places in the tree. A recursive call counts once in the total. */
export function functionCosts(frames: Frame[]): FunctionCost[] {
  const costs = new Map<string, FunctionCost>();
  for (const frame of frames) {
    const name = frame.function;
    const cost = costs.get(name) ?? { function: name, calls: 0, self_cycles: 0, total_cycles: 0 };
    cost.calls += frame.calls;
    cost.self_cycles += frame.self_cycles;
    if (!callers(frame).some((above) => above.function === name)) cost.total_cycles += frame.cycles;
    costs.set(name, cost);
  }
  return [...costs.values()].sort((a, b) => b.self_cycles - a.self_cycles);
}
