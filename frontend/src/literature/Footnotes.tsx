import type { Column } from "../table/columns";
import type { Published } from "./published";

/** The ways in which figures differ in kind from ours, lettered like footnotes. */
export class Footnotes {
  private readonly texts: string[];

  constructor(figures: (Published | null)[]) {
    this.texts = [...new Set(figures.flatMap((figure) => figure?.differences ?? []))];
  }

  private letter = (text: string) => (this.texts.indexOf(text) + 10).toString(36);

  column<Row>(of: (row: Row) => Published | null): Column<Row> {
    return {
      id: "differences",
      header: "Differs",
      value: (row) => of(row)?.differences.join(" ") ?? null,
      notes: (row) => of(row)?.differences ?? [],
      cell: (row) =>
        of(row)?.differences.map((text) => (
          <abbr key={text} className="footnote" title={text}>
            {this.letter(text)}
          </abbr>
        )),
    };
  }

  list() {
    return (
      this.texts.length > 0 && (
        <ul className="footnotes muted" aria-label="How published figures differ from ours">
          {this.texts.map((text) => (
            <li key={text}>
              <span className="footnote">{this.letter(text)}</span>
              {text}
            </li>
          ))}
        </ul>
      )
    );
  }
}
