import { expect, test, vi } from "vitest";

import type { Schemas } from "../api/client";
import type { Palette } from "../charts/palette";
import type { Metric } from "../vocabulary";
import { markOf, tracksOf } from "./tracks";

vi.mock("../shell/theme", () => ({})); // it asks the browser for its colours as it loads

type Point = Partial<Schemas["Point"]>;

/** Each point follows the one before it, unless it names another. */
function marks(given: Point[], metric: Metric = "cycles") {
  const usual = { status: "pass", fails_on: null, retooled: false, noise: 0 };
  const points = given.map((point, commit) => ({
    ...usual,
    commit,
    previous: commit ? commit - 1 : null,
    ...point,
  }));
  const series = {
    target: "arm1176",
    operation: "x448",
    strategy: "fast",
    method: "modelled",
    points,
  };
  const history = { series: [series] } as Schemas["History"];
  return tracksOf(history, metric, { series: ["blue"] } as Palette)[0]?.samples.map(markOf);
}

test("a simulator's smallest change is a step", () => {
  const cycles = [1000, 1000, 1001, 1000].map((cycles) => ({ cycles }));
  expect(marks(cycles)).toEqual(["", "", "worse", "better"]);
});

test("a point is set against its ancestor, and not its neighbour on another branch", () => {
  const points = [{ cycles: 100 }, { cycles: 50 }, { cycles: 100, previous: 0 }];
  expect(marks(points)).toEqual(["", "better", ""]);
});

test("noise hides a step in cycles, but none in bytes", () => {
  const points = [1000, 1010, 1021].map((figure) => ({
    cycles: figure,
    flash_bytes: figure,
    noise: 10,
  }));
  expect(marks(points)).toEqual(["", "", "worse"]);
  expect(marks(points, "flash_bytes")).toEqual(["", "worse", "worse"]);
});

test("a fix is set against the last result that had a figure", () => {
  const wrong: Point = { cycles: 1, status: "wrong", fails_on: "status" };
  const points = [{ cycles: 100 }, wrong, wrong, { cycles: 90 }];
  expect(marks(points)).toEqual(["", "wrong", "wrong", "fixed, better"]);
});

test("a leak fails with its figure, and new tools are nobody's step", () => {
  const leak: Point = { cycles: 100, timing: "leaks", fails_on: "timing" };
  expect(marks([{ cycles: 100 }, leak])).toEqual(["", "leaks"]);
  expect(marks([{ cycles: 100 }, { cycles: 150, retooled: true }])).toEqual(["", "new tools"]);
});
