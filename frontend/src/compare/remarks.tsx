/** What a row of a comparison says in words. Its cell leaves out the figures that stand beside it. */

import type { Column } from "../table/columns";
import { failureCause, passes, statusCause } from "../vocabulary";
import type { Change } from "./changes";

type Join = (reasons: string[]) => string;

const ROSE = /^(\w+) rose from /;

const inFull: Join = (reasons) => reasons.join("; ").replaceAll("_bytes", "");

const inBrief: Join = (reasons) => {
  const [first, ...more] = reasons.flatMap(
    (reason) => ROSE.exec(reason)?.[1]?.replace("ram_bytes", "RAM") ?? [],
  );
  const also = more.length ? `, as did ${more.join(" and ")}` : "";
  const others = reasons.filter((reason) => !ROSE.test(reason));
  return inFull([
    ...others.map((reason) => reason.replace(/ is [\d,]+, over its budget/, " over its budget")),
    ...(first ? [`${first} rose too much${also}`] : []),
  ]);
};

function betweenCommits(change: Change, join: Join): string {
  const { base, head, failures, accepted, not_judged, kind } = change;
  const cause = head && !passes(head) && statusCause(head);
  if (failures.length) return `Fails: ${cause || join(failures)}`;
  if (accepted.length) {
    const names = new Set(accepted.map(({ accepted_by }) => accepted_by));
    return `Accepted by ${[...names].join(", ")}: ${join(accepted.map(({ text }) => text))}`;
  }
  const gap = not_judged && `Not judged: ${not_judged}`;
  if (!base || !head) return [gap, cause].filter(Boolean).join("; ");
  const standing = change.broken_on_both_sides && !cause && `On both sides: ${failureCause(head)}`;
  const moved = (name: "status" | "timing" | "toolchain") =>
    base[name] && head[name] && base[name] !== head[name] && `${base[name]} → ${head[name]}`;
  const simulator = kind === "retooled" && base.overlay === head.overlay;
  const tools = moved("toolchain") || (simulator && "the simulator changed");
  return [gap, moved("status"), moved("timing"), standing, tools, cause].filter(Boolean).join("; ");
}

/** A leak is named even where the strategy's manifest expects it. */
function betweenStrategies({ base, head }: Change): string {
  const [before, after] = [base, head].map((side) => {
    const exposed = side?.timing === "leaks" || (side?.timing && base?.timing !== head?.timing);
    return side && (failureCause(side) || (exposed && `timing is ${side.timing ?? ""}`));
  });
  if (before && before === after) return `Both: ${before}`;
  return [before && `Base: ${before}`, after && `Head: ${after}`].filter(Boolean).join(". ");
}

function columnOf(remarks: (change: Change, join: Join) => string): Column<Change> {
  return {
    id: "remarks",
    header: "Remarks",
    value: (change) => remarks(change, inFull),
    text: (change) => remarks(change, inBrief),
    cell: (change) => {
      const whole = remarks(change, inFull);
      return (
        whole && (
          <span className="brief" title={whole}>
            {remarks(change, inBrief)}
          </span>
        )
      );
    },
    kind: "prose",
  };
}

export const remarksColumn = columnOf(betweenCommits);

export const strategyRemarksColumn = columnOf(betweenStrategies);
