/** What the words beside a figure mean. */

import type { Method, ResultRow, Timing } from "./api/client";
import { shortSha } from "./format";

export const METHODS: Record<Method | "published" | "estimate", string> = {
  simulated: "Counted by a simulator that has each instruction's cycles from the chip's manual.",
  modelled: "Estimated by a timing model of the pipeline. Not measured on silicon.",
  board: "Counted by a timer on real hardware.",
  "virtual-board": "Counted on an emulated board, through the real flashing tools. Not hardware.",
  imported: "Read from a file. Curvebench did not measure it.",
  published: "Printed by its authors, for their chip and method. Curvebench did not measure it.",
  estimate: "Printed by its authors as an estimate. Neither they nor Curvebench measured it.",
};

export const TIMINGS: Record<Timing, string> = {
  constant: "No branch, address or division depends on a secret.",
  "constant-cycles":
    "The same cycles for every secret tried. The path or the addresses differ, or the runner can't see them.",
  leaks: "The cycles depend on a secret, or a branch does.",
  public: "The operation has no secret input.",
};

export const TIMING_CAVEAT =
  "A timing verdict holds for the public inputs tried, and says nothing about power.";

export const PARTIAL_CAVEAT =
  "It ran only some of its inputs, so it doesn't show that the code is right.";

export const isBoard = (method: Method) => method === "board" || method === "virtual-board";

export const isSimulator = (method: Method) => method === "simulated" || method === "modelled";

/** The server judges each result. The pages only show what it found. */
export type Verdicts = Pick<ResultRow, "timing" | "fails_on">;

export const timingFails = ({ fails_on }: Verdicts) => fails_on === "timing";

/** Imported figures may come without a status, which is no failure. */
export const passes = ({ status }: { status: string | null }) => (status ?? "pass") === "pass";

export const fails = ({ fails_on }: Verdicts) => fails_on !== null;

/** Whether the code is wrong or unsafe. Code that is only over its budget is neither. */
export const isBroken = (row: Verdicts) => fails(row) && row.fails_on !== "budget";

/** Why a result doesn't pass, without the hex of a failing input, which its page shows. */
export function statusCause({ status, detail }: { status: string | null; detail: string }) {
  const brief = detail.replace(/: input .*/s, "");
  return brief.startsWith(status ?? "") ? brief : [status, brief].filter(Boolean).join(": ");
}

export const failureCause = ({ findings }: Pick<ResultRow, "findings">) =>
  findings.replace(/: input .*/s, "");

export interface Provenance {
  method: Method;
  source?: string;
}

/** Names the board or the imported file too, as their figures are series of their own. */
export const methodLabel = ({ method, source }: Provenance) =>
  source ? `${method} (${source})` : method;

/** For a caption, which a saved chart takes along. */
export const provenanceOf = (row: Provenance & { commit: string; project: string }) =>
  `Commit ${shortSha(row.commit)} of ${row.project}; ${methodLabel(row)}.`;

export const METRICS = {
  cycles: "Cycles",
  flash_bytes: "Flash (B)",
  ram_bytes: "RAM (B)",
  stack_bytes: "Stack (B)",
} as const;

export type Metric = keyof typeof METRICS;

export const METRIC_NAMES = Object.keys(METRICS) as Metric[];
