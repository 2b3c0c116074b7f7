/** Published figures, which must never pass for measurements of ours. */

import { queryOptions } from "@tanstack/react-query";

import { api, body, type Schemas } from "../api/client";
import { integer, shortSha, times } from "../format";
import { type Column, csvOnly, numberColumn } from "../table/columns";
import { MethodTag } from "../ui/badges";
import { EntryLink } from "../ui/links";
import { OlderCommit } from "../ui/newest";

export type Published = Schemas["Published"];
type Own = Schemas["OwnFigure"];

export const literatureQuery = (project: string, branch?: string) =>
  queryOptions({
    queryKey: ["literature", project, branch],
    queryFn: () => body(api.GET("/api/v1/literature", { params: { query: { project, branch } } })),
  });

export const citation = ({ source, own, cited_work }: Published) =>
  own ? source : `${cited_work || "Other work"}, cited in ${source}`;

/** Whose figure it is, where there is no room for the paper that cites it. */
export const credit = (figure: Published) =>
  (figure.cited_work || citation(figure)) + (figure.estimate ? ", estimate" : "");

/** A paper may print one figure twice, once rounded to thousands. */
export function withoutReprints(figures: Published[]): Published[] {
  const isRounding = (figure: Published, exact: Published) =>
    citation(figure) === citation(exact) &&
    exact.cycles !== figure.cycles &&
    Math.round((exact.cycles ?? NaN) / 1000) * 1000 === figure.cycles &&
    figure.cycles >= 1e6;
  return figures.filter((figure) => !figures.some((other) => isRounding(figure, other)));
}

export function sourceColumn<Row>(of: (row: Row) => Published | null): Column<Row> {
  return {
    id: "source",
    header: "Source",
    value: (row) => of(row)?.source ?? null,
    text: (row) => {
      const figure = of(row);
      return figure ? citation(figure) : "";
    },
    kind: "prose",
  };
}

export function publishedColumns<Row>(of: (row: Row) => Published | null): Column<Row>[] {
  const cycles = (row: Row) => of(row)?.cycles ?? null;
  const text = (row: Row) => {
    const figure = cycles(row);
    return figure === null ? "" : `${of(row)?.estimate ? "est. " : ""}${integer(figure)}`;
  };
  return [
    {
      ...numberColumn("published_cycles", "Published cycles", cycles),
      text,
      cell: (row) => <i>{text(row)}</i>,
    },
    csvOnly("published_as", (row) => of(row) && (of(row)?.estimate ? "estimate" : "count")),
    csvOnly("cited_work", (row) => of(row)?.cited_work ?? null),
    csvOnly("published_chip", (row) => of(row)?.chip ?? null),
    csvOnly("published_note", (row) => of(row)?.note ?? null),
    csvOnly("reference", (row) => of(row)?.reference ?? null),
  ];
}

/** One of our figures, with its method in the same cell, and its commit if that is an older one. */
export function ownColumns<Row>(
  id: string,
  header: string,
  of: (row: Row) => Own | null,
  newest: string,
) {
  const figure: Column<Row> = {
    ...numberColumn(`${id}_cycles`, header, (row) => of(row)?.cycles ?? null),
    text: (row) => {
      const own = of(row);
      const older = own && own.commit !== newest ? `, at ${shortSha(own.commit)}` : "";
      return own ? `${integer(own.cycles)} (${own.method}${older})` : "";
    },
    cell: (row) => {
      const own = of(row);
      return (
        own && (
          <span title={own.strategy}>
            <OlderCommit of={own.commit} newest={newest} /> <MethodTag method={own.method} />{" "}
            <span className="cycles">
              <EntryLink entry={own.entry}>{integer(own.cycles)}</EntryLink>
            </span>
          </span>
        )
      );
    },
  };
  return [
    figure,
    csvOnly(`${id}_method`, (row: Row) => of(row)?.method ?? null),
    csvOnly(`${id}_commit`, (row: Row) => of(row)?.commit ?? null),
  ];
}

/** Above one where ours takes fewer cycles. */
export function speedUp(published: Published | null, own: Own | null): number | null {
  return published?.cycles && own?.cycles ? published.cycles / own.cycles : null;
}

export function speedUpColumn<Row>(of: (row: Row) => number | null): Column<Row> {
  return {
    ...numberColumn("published_over_best", "Published ÷ ours", of, times),
    cell: (row) => {
      const ratio = of(row);
      return ratio !== null && <span className={ratio < 1 ? "bad" : "good"}>{times(ratio)}</span>;
    },
  };
}
