import type { ResultRow } from "../api/client";
import { shellCommand, shortSha } from "../format";
import type { Project } from "../shell/project";

function command(verb: string, row: ResultRow, project: Project | undefined, more: string[]) {
  const folder = project?.manifest_folder ? [`./${project.manifest_folder}`] : [];
  const image = ["--target", row.target, "--operation", row.operation, "--strategy", row.strategy];
  return shellCommand("curvebench", verb, ...folder, ...image, ...more);
}

export const exportCommand = (row: ResultRow, project: Project | undefined) =>
  `${shellCommand("git", "checkout", shortSha(row.commit, 12))} &&\n` +
  command("export", row, project, ["--out", `${row.operation}-${row.strategy}`]);

export const runCommand = (row: ResultRow & { thorough: boolean }, project: Project | undefined) =>
  `${shellCommand("git", "checkout", row.commit)} &&\n` +
  command("run", row, project, row.thorough ? ["--thorough"] : []);

export const whereToRun = (project: Project | undefined) =>
  project?.manifest_folder ? "at the repository's root" : "in the folder of curvebench.toml";
