import type { ResultRow } from "../api/client";
import type { Search } from "../url";
import { isBroken } from "../vocabulary";

export const LIMITS = { flash: "Flash", ram: "RAM", stack: "Stack" } as const;

export type Limit = keyof typeof LIMITS;
export type Limits = Partial<Record<Limit, number>>;

export const LIMIT_NAMES = Object.keys(LIMITS) as Limit[];

/** Within a sentence. */
export const limitName = (limit: Limit) => (limit === "ram" ? LIMITS.ram : limit);

export function limitsOf(search: Search): Limits {
  const given = LIMIT_NAMES.map((name) => [name, parseFloat(search[`max_${name}`] ?? "")] as const);
  return Object.fromEntries(given.filter(([, limit]) => !Number.isNaN(limit)));
}

export type Timed = ResultRow & { cycles: number };

/** Only a right answer with the timing that its strategy expects competes. */
export const competes = (row: ResultRow): row is Timed => row.cycles !== null && !isBroken(row);

export type Ranked = ResultRow & {
  rank: number | null;
  /** Its cycles over those of the fastest. */
  ratio: number | null;
  /** Whether no other is as fast and as small, and better in one of the two. */
  pareto: boolean;
  /** The limits that it exceeds, or has no figure for. */
  beyond: Limit[];
};

/** What a limit on RAM is held against. */
export const ramWithHeap = (row: ResultRow) =>
  row.ram_bytes === null ? null : row.ram_bytes + (row.heap_bytes ?? 0);

function beyond(row: ResultRow, limits: Limits): Limit[] {
  const used = {
    flash: row.flash_bytes,
    ram: ramWithHeap(row),
    stack: row.stack_bytes,
  };
  return LIMIT_NAMES.filter((name) => (used[name] ?? Infinity) > (limits[name] ?? Infinity));
}

const flash = (row: ResultRow) => row.flash_bytes ?? Number.MAX_SAFE_INTEGER;

function dominates(a: Timed, b: Timed): boolean {
  const noWorse = a.cycles <= b.cycles && flash(a) <= flash(b);
  return noWorse && (a.cycles < b.cycles || flash(a) < flash(b));
}

/** The fastest first, the smaller of equals before the larger, and failures last. */
export function rank(rows: ResultRow[], limits: Limits): Ranked[] {
  const timed = rows.filter(competes).sort((a, b) => a.cycles - b.cycles || flash(a) - flash(b));
  const fastest = timed[0]?.cycles;
  return [
    ...timed.map((row) => ({
      ...row,
      rank: timed.findIndex((other) => other.cycles === row.cycles) + 1,
      ratio: fastest ? row.cycles / fastest : null,
      pareto: row.flash_bytes !== null && !timed.some((other) => dominates(other, row)),
      beyond: beyond(row, limits),
    })),
    ...rows
      .filter((row) => !competes(row))
      .map((row) => ({ ...row, rank: null, ratio: null, pareto: false, beyond: [] })),
  ];
}

export const fits = (row: Ranked) => row.rank !== null && !row.beyond.length;
