/** Words for the places that depend on a secret. */

import type { Schemas } from "../api/client";
import { plural } from "../format";

export type Place = Schemas["Place"];

export const PLACE_KINDS: Record<Place["kind"], string> = {
  branch: "branch",
  address: "address",
  condition: "conditional instruction",
  division: "division",
  unknown: "unknown instruction",
};

export const placeInWords = ({ kind, sources }: Place) =>
  `${PLACE_KINDS[kind]} depends on ${sources.join(" and ")}`;

/** What was seen of its cycles. */
export function spreadInWords({ kind, spread, both_ways, timing }: Place): string {
  if (spread) return plural(spread, "cycle");
  if (both_ways === false) return "only one way ran";
  return kind === "branch" && timing === "constant-cycles" ? "both ways equal" : "none seen";
}
