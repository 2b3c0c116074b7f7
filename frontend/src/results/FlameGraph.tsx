import type { ReactNode } from "react";

import { Figure } from "../charts/Figure";
import { cyclic, usePalette } from "../charts/palette";
import { FONT_FAMILY, FONT_SIZE, textWidth } from "../charts/text";
import { integer, plural } from "../format";
import { useUrlState } from "../url";
import { choosing } from "./listing";
import { callers, type Frame, totalCycles } from "./profile";

const ROW = 24;
const NARROWEST_DRAWN = 0.4;
const NARROWEST_FOCUSED = 24;

function fitted(name: string, figure: string, room: number): string {
  for (const text of [`${name} · ${figure}`, name]) if (textWidth(text) <= room) return text;
  const kept = Math.floor((name.length * room) / textWidth(name)) - 2;
  return kept >= 3 ? `…${name.slice(-kept)}` : "";
}

/** How a frame looks, and what it says after its function's name. */
export interface Paint {
  fill: string;
  opacity?: number;
  figure: string;
  tooltip: string;
}

export function ProfileGraph(props: { frames: Frame[]; subject: string; provenance: string }) {
  const { frames, subject, provenance } = props;
  const palette = usePalette();
  const total = totalCycles(frames);
  const names = [...new Set(frames.map((frame) => frame.function))];
  const paint = (frame: Frame): Paint => {
    const share = `${((frame.cycles / total) * 100).toFixed(1)}%`;
    return {
      fill: cyclic(palette.frames, names.indexOf(frame.function)),
      figure: share,
      tooltip:
        `${integer(frame.cycles)} cycles (${share}), ` +
        `${integer(frame.self_cycles)} its own, in ${plural(frame.calls, "call")}`,
    };
  };
  return (
    <FlameGraph
      title="Flame graph"
      caption={`A bar's width is its share of the ${integer(total)} cycles of the median input, callees included. To jump or run on into another function counts as calling it. ${provenance}`}
      {...{ frames, subject, paint }}
    />
  );
}

interface FlameGraphProps<Drawn extends Frame> {
  title: string;
  subject: string;
  caption: string;
  frames: Drawn[];
  paint: (frame: Drawn) => Paint;
  controls?: ReactNode;
}

/** A click on a frame zooms in on it, and opens its function in the page's disassembly. */
export function FlameGraph<Drawn extends Frame>(props: FlameGraphProps<Drawn>) {
  const { frames, paint, controls, ...figure } = props;
  const [{ frame: zoomed }, update] = useUrlState();
  const palette = usePalette();
  const total = totalCycles(frames);
  const focus = frames.find((frame) => frame.cycles && String(frame.index) === zoomed);
  const [start, span] = focus ? [focus.start, focus.cycles] : [0, total];
  const chain = focus ? callers(focus) : [];
  const inView = frames.filter(
    (frame) => !focus || frame === focus || chain.includes(frame) || callers(frame).includes(focus),
  );

  const drawn = (width: number) =>
    inView.filter(
      (frame) => chain.includes(frame) || (frame.cycles / span) * width >= NARROWEST_DRAWN,
    );

  const bar = (frame: Drawn, width: number) => {
    const whole = chain.includes(frame);
    const x = whole ? 0 : ((frame.start - start) / span) * width;
    const length = whole ? width : (frame.cycles / span) * width;
    const { fill, opacity, figure, tooltip } = paint(frame);
    const zoom = () =>
      update({ frame: frame.index ? String(frame.index) : undefined, ...choosing(frame.function) });
    return (
      <g
        key={frame.index}
        className="frame"
        role="button"
        tabIndex={length >= NARROWEST_FOCUSED ? 0 : -1}
        transform={`translate(${x} ${frame.depth * ROW})`}
        onClick={zoom}
        onKeyDown={(event) => {
          if (event.key !== "Enter" && event.key !== " ") return;
          event.preventDefault();
          zoom();
        }}
      >
        <title>{`${frame.function}: ${tooltip}`}</title>
        <rect
          width={Math.max(length - 1, NARROWEST_DRAWN)}
          height={ROW - 1}
          rx={2}
          fill={whole ? palette.grid : fill}
          fillOpacity={whole ? undefined : opacity}
        />
        <text x={5} y={ROW - 8} fill={palette.text}>
          {fitted(frame.function, figure, length - 9)}
        </text>
      </g>
    );
  };

  return (
    <Figure
      {...figure}
      controls={
        <>
          {controls}
          {focus && (
            <button type="button" onClick={() => update({ frame: undefined })}>
              Zoom out
            </button>
          )}
        </>
      }
    >
      {(width) => (
        <svg
          role="group"
          aria-label="Calls. Choose one to zoom in."
          width={width}
          height={(drawn(width).reduce((most, frame) => Math.max(most, frame.depth), 0) + 1) * ROW}
          fontFamily={FONT_FAMILY}
          fontSize={FONT_SIZE}
        >
          {drawn(width).map((frame) => bar(frame, width))}
        </svg>
      )}
    </Figure>
  );
}
