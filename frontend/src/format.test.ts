import { expect, test } from "vitest";

import {
  commonest,
  decimal,
  distinct,
  duration,
  namesCommit,
  percentChange,
  shellCommand,
  shortSha,
  signed,
  signedPercent,
  utcTime,
} from "./format";

test.each([
  [0, "0.00%"],
  [12.345, "+12.35%"],
  [-0.5, "−0.50%"],
  [0.00027, "+0.0003%"],
])("a change of %f percent reads %s, and never as none", (percent, text) => {
  expect(signedPercent(percent)).toBe(text);
});

test("growth from zero, or from nothing, has no percentage", () => {
  expect(percentChange(200, 150)).toBe(-25);
  expect([percentChange(0, 0), percentChange(0, 8), percentChange(null, 8)]).toEqual([
    0,
    null,
    null,
  ]);
});

test("numbers keep every digit before the point", () => {
  expect([0.5, 15.25, 999.9, 12345.6].map(decimal)).toEqual(["0.500", "15.3", "1,000", "12,346"]);
  expect([-1234, 0, 5].map(signed)).toEqual(["−1,234", "0", "+5"]);
});

test("a hash is shortened, and a label is not", () => {
  expect(shortSha("0123456789abcdef")).toBe("01234567");
  expect(shortSha("release-2024-01-01")).toBe("release-2024-01-01");
  expect(namesCommit("0123456", "0123456789abcdef")).toBe(true);
  expect(namesCommit("v1", "v1.0")).toBe(false);
});

test("times are in UTC, and durations in their two largest units", () => {
  expect(utcTime("2026-03-01T00:30:00+02:00")).toBe("2026-02-28 22:30 UTC");
  expect([-1, 59.6, 3725].map(duration)).toEqual(["0 s", "1 min 0 s", "1 h 2 min"]);
});

test("names are ordered by their numbers", () => {
  expect(distinct(["int128.mul", "int64.mul", "int128.mul"])).toEqual(["int64.mul", "int128.mul"]);
  expect(commonest(["a", "b", "b"])).toBe("b");
});

test("a shell reads each word of a command as text", () => {
  expect(shellCommand("run", "./a b", "it's", "$(x)")).toBe(`run './a b' 'it'\\''s' '$(x)'`);
});
