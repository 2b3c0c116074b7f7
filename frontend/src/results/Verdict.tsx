import type { Entry, Timing } from "../api/client";
import { plural } from "../format";
import { Mark, StatusMark, TimingMark } from "../ui/badges";
import { Facts, Panel } from "../ui/layout";
import { isBoard, TIMING_CAVEAT, timingFails, TIMINGS } from "../vocabulary";
import { isPartial, vectorsInWords } from "./coverage";
import { CodeLink } from "./Disassembly";
import { hex } from "./listing";

const DIVERGENCES = {
  branch: "A branch depends on a secret",
  address: "An address depends on a secret",
  condition: "A conditional instruction or a division depends on a secret",
};

const isSampled = ({ timing, timing_basis }: Entry) =>
  timing !== null && timing !== "public" && timing_basis !== "tracked";

const SAMPLED: Record<Timing, string> = {
  ...TIMINGS,
  constant: "The same instructions and addresses for every secret tried.",
  leaks: "The cycles differ between the secrets tried.",
};

function whySampled({ method }: Entry): string {
  if (method === "imported") return "This verdict was read from a file.";
  const compared = "compared the runs of a few secrets, which can miss a rare leak";
  return isBoard(method)
    ? `A board can't follow secrets. It ${compared}.`
    : `An earlier release ${compared}. A new run of this commit follows every secret.`;
}

const RANGES_SHOWN = 6;

/** The secrets that are still there after the return. */
function leftBehind({ residue, expect_wiped, stack_wiped }: Entry) {
  if (!residue) {
    const found = stack_wiped ? "is the same for every secret tried" : "depends on a secret";
    return { Stack: stack_wiped !== null && `What stays on it after the return ${found}.` };
  }
  const left = (where: "stack" | "registers", bytes: number | undefined, places: string) => {
    const demanded = expect_wiped.includes(where);
    if (!bytes) return "No secret is left after the return.";
    return (
      <>
        <Mark tone={demanded ? "bad" : "warn"}>{plural(bytes, "secret byte")} left</Mark>, {places}.
        {demanded && " The manifest demands none."}
      </>
    );
  };
  const { stack_ranges = [], registers = [], sources = [] } = residue;
  const ranges = stack_ranges
    .slice(0, RANGES_SHOWN)
    .map(([below, length]) => `SP−${below} (${length} B)`);
  if (stack_ranges.length > RANGES_SHOWN) ranges.push("and more");
  return {
    Stack: left("stack", residue.stack_bytes, `at ${ranges.join(", ")}`),
    Registers: left("registers", residue.register_bytes, `in ${registers.join(", ")}`),
    "Left over from": sources.join(", "),
  };
}

export function Verdict({ entry }: { entry: Entry }) {
  const { timing, divergence } = entry;
  return (
    <Panel title="Verdict">
      <div className="inset stack">
        <Facts
          facts={{
            Status: entry.status ? (
              <StatusMark status={entry.status} partial={isPartial(entry)} />
            ) : (
              "The file didn't say."
            ),
            Vectors: vectorsInWords(entry),
            Inputs: entry.thorough && "This is the result of a thorough run.",
            Timing: timing && (
              <>
                <strong>
                  <TimingMark of={entry} />
                </strong>
                {isSampled(entry) ? `, sampled. ${SAMPLED[timing]}` : `. ${TIMINGS[timing]}`}
              </>
            ),
            Basis: isSampled(entry) && whySampled(entry),
            Spread:
              !!entry.secret_spread &&
              `The secrets tried differ by up to ${plural(entry.secret_spread, "cycle")}.`,
            Expected: timingFails(entry) && `${entry.expect_timing ?? "constant-cycles"} or better`,
            ...leftBehind(entry),
          }}
        />
        {divergence && (
          <p className={`notice ${timingFails(entry) ? "bad" : "warn"}`}>
            {DIVERGENCES[divergence.kind]}, in <code>{divergence.function}</code> at{" "}
            <CodeLink name={divergence.function} address={divergence.address}>
              {divergence.source_line ?? "an unknown line"}
            </CodeLink>{" "}
            ({hex(divergence.address)}). It first differs between the inputs “{divergence.cases[0]}”
            and “{divergence.cases[1]}”.
          </p>
        )}
        {timing && <p className="muted">{TIMING_CAVEAT}</p>}
      </div>
    </Panel>
  );
}
