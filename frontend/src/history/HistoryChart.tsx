import {
  type KeyboardEvent,
  type Ref,
  useEffect,
  useEffectEvent,
  useImperativeHandle,
  useRef,
  useState,
} from "react";
import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";

import { Swatch } from "../charts/Figure";
import { integer, shortSha } from "../format";
import { plotData, plotOptions } from "./drawing";
import type { Scene } from "./scene";
import { Tags } from "./Tags";
import { type Sample, sampleAt } from "./tracks";
import { vectorOf } from "./vector";

export interface ChartHandle {
  vector: () => SVGElement | undefined;
}

interface HistoryChartProps {
  ref: Ref<ChartHandle>;
  scene: Scene;
  width: number;
  onSelect: (index: number) => void;
  onZoom: (range: [number, number]) => void;
}

const reading = (sample: Sample) => (sample.value === null ? sample.status : integer(sample.value));

/** To a keyboard and a screen reader it is a slider over the commits. */
export function HistoryChart({ ref, scene, width, onSelect, onZoom }: HistoryChartProps) {
  const { commits, tracks, range, selected } = scene;
  const box = useRef<HTMLDivElement>(null);
  const drawn = useRef<uPlot>(undefined);
  useImperativeHandle(
    ref,
    () => ({ vector: () => drawn.current && vectorOf(drawn.current, scene) }),
    [scene],
  );
  const [hover, setHover] = useState<{ index: number; onLeft: boolean } | null>(null);
  const select = useEffectEvent(onSelect);
  const zoom = useEffectEvent(onZoom);

  useEffect(() => {
    if (!box.current) return;
    const options = plotOptions(scene, width);
    const [first, last] = scene.range;
    const nearest = (plot: uPlot, left: number) =>
      Math.min(Math.max(Math.round(plot.posToVal(left, "x")), first), last);
    const onCursor = (plot: uPlot) => {
      const { left = -1 } = plot.cursor;
      setHover(left < 0 ? null : { index: nearest(plot, left), onLeft: left < width / 2 });
    };
    const onDragged = (plot: uPlot) => {
      const { left, width } = plot.select;
      const [from, to] = [nearest(plot, left), nearest(plot, left + width)];
      plot.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
      if (from < to) zoom([from, to]);
    };
    const plot = new uPlot(
      {
        ...options,
        cursor: {
          y: false,
          drag: { setScale: false, dist: 6 },
          points: { show: false },
          move: (plot, left, top) => [
            left < 0 ? left : plot.valToPos(nearest(plot, left), "x"),
            top,
          ],
        },
        hooks: { ...options.hooks, setCursor: [onCursor], setSelect: [onDragged] },
      },
      plotData(scene),
      box.current,
    );
    drawn.current = plot;
    let pressedAt = 0;
    plot.over.addEventListener("pointerdown", (event) => (pressedAt = event.clientX));
    plot.over.addEventListener("pointerup", (event) => {
      if (Math.abs(event.clientX - pressedAt) < 6) select(nearest(plot, event.offsetX));
    });
    return () => {
      plot.destroy();
      setHover(null);
    };
  }, [scene, width]);

  const current = selected ?? range[1];
  const onKeyDown = (event: KeyboardEvent) => {
    const moves: Record<string, number> = {
      ArrowLeft: current - 1,
      ArrowRight: current + 1,
      PageDown: current - 10,
      PageUp: current + 10,
      Home: range[0],
      End: range[1],
    };
    const to = moves[event.key];
    if (to === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    onSelect(Math.min(Math.max(to, range[0]), range[1]));
  };
  const [chosen, hovered] = [commits[current], hover && commits[hover.index]];
  return (
    <>
      <div
        ref={box}
        className="history-chart"
        role="slider"
        tabIndex={0}
        aria-label="Commit on the chart"
        aria-valuemin={0}
        aria-valuemax={commits.length - 1}
        aria-valuenow={current}
        aria-valuetext={chosen && [shortSha(chosen.sha), ...chosen.tags, chosen.subject].join(" ")}
        onKeyDown={onKeyDown}
      />
      {hover && hovered && (
        <div className="readout" style={hover.onLeft ? { right: 30 } : { left: 80 }}>
          <p>
            <code>{shortSha(hovered.sha)}</code> <Tags commit={hovered} /> {hovered.subject}
          </p>
          {tracks.map((track) => {
            const sample = sampleAt(track, hover.index);
            return (
              <p key={track.id} className="row">
                <Swatch look={track.look} />
                {track.label}
                <strong className="actions number">
                  {sample ? reading(sample) : "not measured"}
                </strong>
              </p>
            );
          })}
        </div>
      )}
    </>
  );
}
