/** A function's instructions, with what the entry has found at each. */

import { queryOptions } from "@tanstack/react-query";

import { api, body, type Entry, type Schemas } from "../api/client";
import { placeInWords } from "./places";

export type Disassembly = Schemas["Disassembly"];

/** Without a name, the server chooses the costliest function. */
export const disassemblyQuery = (entry_id: number, name: string | undefined) =>
  queryOptions({
    queryKey: ["disassembly", entry_id, name],
    queryFn: () =>
      body(
        api.GET("/api/v1/entries/{entry_id}/disassembly", {
          params: { path: { entry_id }, query: { function: name } },
        }),
      ),
    staleTime: Infinity,
    // The function before stays in view until this one arrives, but never another entry's.
    placeholderData: (data, query) => (query?.queryKey[1] === entry_id ? data : undefined),
  });

export const hex = (address: number) => `0x${address.toString(16)}`;

/** The URL's parameters that open a function, at one of its instructions if that is given. */
export const choosing = (name: string, address?: number) => ({
  function: name,
  at: address === undefined ? undefined : hex(address),
  base_function: undefined,
  "code.page": undefined,
  "code.q": undefined,
});

export interface Finding {
  text: string;
  tone: "bad" | "warn" | "muted";
}

export type Line = Schemas["ListedInstruction"] & {
  /** Whether the instruction before it belongs to another source line. */
  startsLine: boolean;
  finding?: Finding;
};

type Findings = Pick<Entry, "places" | "declarations" | "divergence">;

/** By address. Where several call stacks lead to one instruction, the worst finding stands. */
export function findingsOf({ places, declarations, divergence }: Findings): Map<number, Finding> {
  const found: [number | null | undefined, Finding][] = [
    ...declarations.map((each): (typeof found)[0] => [
      each.address,
      { text: `declares ${each.what} public`, tone: "muted" },
    ]),
    ...places.map((place): (typeof found)[0] => [
      place.address,
      place.declared
        ? { text: `${placeInWords(place)} (declared)`, tone: "muted" }
        : { text: placeInWords(place), tone: place.timing === "leaks" ? "bad" : "warn" },
    ]),
    [divergence?.address, { text: "the runs of two secrets first differ here", tone: "warn" }],
  ];
  const gravity = ({ tone }: Finding) => ["muted", "warn", "bad"].indexOf(tone);
  return new Map(
    found
      .sort((a, b) => gravity(a[1]) - gravity(b[1]))
      .flatMap(([address, finding]) => (typeof address === "number" ? [[address, finding]] : [])),
  );
}

export function linesOf({ instructions = [] }: Disassembly, entry: Findings): Line[] {
  const findings = findingsOf(entry);
  return instructions.map((instruction, index) => ({
    ...instruction,
    startsLine: instruction.line !== instructions[index - 1]?.line,
    finding: findings.get(instruction.address),
  }));
}
