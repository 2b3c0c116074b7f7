import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { Fragment } from "react";

import { api, body, type Schemas } from "../api/client";
import { latestQuery, seriesQuery } from "../api/queries";
import { distinct, plural } from "../format";
import { type Project, WithProject } from "../shell/project";
import { Sha } from "../ui/badges";
import { CommitSelect } from "../ui/CommitSelect";
import { SelectField } from "../ui/fields";
import { Page } from "../ui/layout";
import { Caveats, WithLatest } from "../ui/newest";
import { Empty, Loaded } from "../ui/states";
import { useUrlState } from "../url";
import { Comparison } from "./Comparison";

interface SidesProps {
  project: Project;
  head: string;
}

export function ComparePage() {
  const [{ of, head, branch }] = useUrlState();
  const Sides = of === "strategies" ? TwoStrategies : TwoCommits;
  return (
    <Page title="Compare" about="What changed from the base to the head. Less is better.">
      <WithProject>
        {(project) =>
          head ? (
            <Sides project={project} head={head} />
          ) : (
            <WithLatest project={project.name} at={branch}>
              {({ commit }) => <Sides project={project} head={commit.sha} />}
            </WithLatest>
          )
        }
      </WithProject>
    </Page>
  );
}

function KindOfComparison() {
  const [{ of }, update] = useUrlState();
  return (
    <SelectField
      label="Compare two"
      value={of === "strategies" ? of : "commits"}
      options={["commits", "strategies"]}
      onChange={(of) => update({ of, change: undefined, open: undefined, check: undefined })}
    />
  );
}

type Base = Schemas["Base"];

/** Says why the base is not simply the measured commit before the head. */
function NearerBases({ bases, head }: { bases: Base[]; head: string }) {
  if (bases.length < 2) return null;
  return (
    <p className="notice">
      Commits between these two are only partly measured. Compare with one of those:{" "}
      {bases.slice(1).map(({ commit, series }, index) => (
        <Fragment key={commit.sha}>
          {index > 0 && ", "}
          <Link to="/compare" search={{ base: commit.sha, head }} title={commit.subject}>
            <Sha sha={commit.sha} />
          </Link>{" "}
          (the nearest for {plural(series, "series", "series")})
        </Fragment>
      ))}
      .
    </p>
  );
}

function TwoCommits({ project: { name: project }, head }: SidesProps) {
  const [search, update] = useUrlState();
  const bases = useQuery({
    queryKey: ["bases", project, head],
    queryFn: () =>
      body(api.GET("/api/v1/comparison/bases", { params: { query: { project, head } } })),
    enabled: !search.base,
  });
  const latest = useQuery({
    ...latestQuery(project, search.head ?? search.branch),
    enabled: !search.check,
  }).data;
  const base = search.base ?? bases.data?.[0]?.commit.sha;
  const choose = (base?: string, head?: string) => update({ base, head, check: undefined });
  return (
    <>
      <div className="fields">
        <KindOfComparison />
        <CommitSelect
          label="Base"
          project={project}
          value={base ?? ""}
          onChange={(base) => choose(base, head)}
        />
        <CommitSelect
          label="Head"
          project={project}
          value={head}
          onChange={(head) => choose(base, head)}
        />
        <button type="button" disabled={!base} onClick={() => choose(head, base)}>
          Swap
        </button>
      </div>
      {latest && !search.check && <Caveats latest={latest} compared />}
      {!search.base && <NearerBases bases={bases.data ?? []} head={head} />}
      {base ? (
        <Comparison {...{ project, base, head }} check={search.check} />
      ) : (
        <Loaded query={bases}>
          {() => (
            <Empty title="No earlier commit is measured">
              Choose a base, <Link to="/runs">measure another commit</Link>, or compare two
              strategies.
            </Empty>
          )}
        </Loaded>
      )}
    </>
  );
}

function TwoStrategies({ project: { name: project }, head }: SidesProps) {
  const [search, update] = useUrlState();
  const series = useQuery(seriesQuery(project));
  const latest = useQuery(latestQuery(project, head)).data;
  const names = distinct(series.data?.map(({ strategy }) => strategy) ?? []);
  const head_strategy = search.head_strategy ?? names.find((name) => name === "fast") ?? names[0];
  const others = names.filter((name) => name !== head_strategy);
  const base_strategy = search.base_strategy ?? others.find((n) => n === "portable") ?? others[0];
  const both = { base_strategy, head_strategy };
  return (
    <>
      <div className="fields">
        <KindOfComparison />
        {(["base_strategy", "head_strategy"] as const).map((side) => (
          <SelectField
            key={side}
            label={side === "base_strategy" ? "Base" : "Head"}
            value={both[side] ?? ""}
            options={names}
            onChange={(name) => update({ ...both, [side]: name })}
          />
        ))}
        <button
          type="button"
          onClick={() => update({ base_strategy: head_strategy, head_strategy: base_strategy })}
        >
          Swap
        </button>
        <CommitSelect
          label="At commit"
          project={project}
          value={head}
          onChange={(head) => update({ head })}
        />
      </div>
      {latest && <Caveats latest={latest} />}
      <Loaded query={series}>
        {() =>
          base_strategy && head_strategy ? (
            <Comparison {...{ project, base: head, head, ...both }} />
          ) : (
            <Empty title="This project has one strategy">Add another to its manifest.</Empty>
          )
        }
      </Loaded>
    </>
  );
}
