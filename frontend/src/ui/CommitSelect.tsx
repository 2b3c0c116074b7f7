import { useQuery } from "@tanstack/react-query";

import { branchesQuery, measuredCommitsQuery } from "../api/queries";
import { namesCommit, shortSha } from "../format";
import { SelectField } from "./fields";

const OFFERED = 500;

interface CommitSelectProps {
  label: string;
  project: string;
  value: string;
  onChange: (commit: string) => void;
}

/** Offers the newest measured commits. The URL may name any other, or a branch. */
export function CommitSelect({ project, ...field }: CommitSelectProps) {
  const commits = useQuery(measuredCommitsQuery(project, OFFERED)).data ?? [];
  const tips = useQuery(branchesQuery(project)).data ?? [];
  const subjects = new Map(commits.map(({ sha, subject }) => [sha, subject]));
  const describe = (sha: string) => {
    if (!sha) return "Choose one";
    if (!subjects.has(sha)) return shortSha(sha);
    const branches = tips.filter((tip) => tip.commit === sha).map(({ name }) => `[${name}] `);
    return `${shortSha(sha)} ${branches.join("")}${subjects.get(sha) ?? ""}`;
  };
  const whole = commits.find(({ sha }) => namesCommit(field.value, sha))?.sha;
  return (
    <SelectField
      {...field}
      value={whole ?? field.value}
      options={[...subjects.keys()]}
      describe={describe}
    />
  );
}
