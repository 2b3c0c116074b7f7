import { Fragment } from "react";

import type { Commit } from "./tracks";

export function Tags({ commit }: { commit: Commit }) {
  return commit.tags.map((name) => (
    <Fragment key={name}>
      <span className="tag">{name}</span>{" "}
    </Fragment>
  ));
}
