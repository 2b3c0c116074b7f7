import { useMemo } from "react";

import type { Entry } from "../api/client";
import { usePalette } from "../charts/palette";
import { integer, signed } from "../format";
import { FlameGraph, type Paint } from "../results/FlameGraph";
import { useUrlState } from "../url";
import { provenanceOf } from "../vocabulary";
import { type Compared, compareTrees, type Widths } from "./trees";

const WIDTH_NAMES: Record<Widths, string> = {
  both: "the larger side's",
  base: "the base's",
  head: "the head's",
};

const ownChange = ({ base, head }: Compared) => head.own - base.own;

export function DifferentialFlameGraph(props: { base: Entry; head: Entry; subject: string }) {
  const { base, head, subject } = props;
  const [search, update] = useUrlState();
  const palette = usePalette();
  const widths = search.widths === "base" || search.widths === "head" ? search.widths : "both";
  const frames = useMemo(
    () => compareTrees(base.profile, head.profile, widths),
    [base, head, widths],
  );
  const largest = frames.reduce((most, frame) => Math.max(most, Math.abs(ownChange(frame))), 0);

  const paint = (frame: Compared): Paint => {
    const own = ownChange(frame);
    const total = frame.head.total - frame.base.total;
    const both = (figure: "total" | "own" | "calls") =>
      `${integer(frame.base[figure])} → ${integer(frame.head[figure])}`;
    const only = !frame.base.calls ? "new, " : !frame.head.calls ? "gone, " : "";
    return {
      fill: own > 0 ? palette.bad : own < 0 ? palette.good : palette.grid,
      opacity: own ? 0.14 + 0.36 * Math.sqrt(Math.abs(own) / largest) : 1,
      figure: only + (total ? signed(total) : "same"),
      tooltip: `${both("total")} cycles, ${both("own")} its own, in ${both("calls")} calls`,
    };
  };

  return (
    <FlameGraph
      title="Differential flame graph"
      {...{ frames, subject, paint }}
      caption={
        "Red functions spend more cycles in their own instructions, and green ones fewer. " +
        `The figure is the change with callees. Widths are ${WIDTH_NAMES[widths]} cycles. ` +
        `Base: ${base.strategy}. ${provenanceOf(base)} Head: ${head.strategy}. ${provenanceOf(head)}`
      }
      controls={
        <select
          aria-label="Widths"
          value={widths}
          onChange={({ target }) => update({ widths: target.value, frame: undefined })}
        >
          {Object.entries(WIDTH_NAMES).map(([value, name]) => (
            <option key={value} value={value}>
              Widths: {name} cycles
            </option>
          ))}
        </select>
      }
    />
  );
}
