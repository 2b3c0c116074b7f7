import { useQuery } from "@tanstack/react-query";
import { Link, useLocation, useNavigate } from "@tanstack/react-router";
import { Fragment, type ReactNode, useEffect } from "react";

import type { Schemas } from "../api/client";
import { useLiveFigures } from "../api/live";
import { projectsQuery, sessionQuery } from "../api/queries";
import { Empty, Loaded } from "../ui/states";
import { useUrlState } from "../url";
import { SignInButton } from "./session";

export type Project = Schemas["ProjectView"];

interface WithProjectProps {
  /** Wraps what is shown for want of a project. */
  around?: (state: ReactNode) => ReactNode;
  children: (project: Project) => ReactNode;
}

/** For a URL without a project. It is the oldest, so that adding one breaks no link. */
const oldest = (projects: Project[] = []) =>
  projects.toSorted((a, b) => Date.parse(a.created_at) - Date.parse(b.created_at))[0];

/** Gives its children the URL's project, and keeps their figures up to date. */
export function WithProject({ around = (state) => state, children }: WithProjectProps) {
  const [{ project: name }] = useUrlState();
  const query = useQuery(projectsQuery);
  const visitor = useQuery(sessionQuery).data === null;
  const project = name ? query.data?.find((other) => other.name === name) : oldest(query.data);
  useOwnProject(project?.name);
  useLiveFigures(project?.name);
  if (project) return <Fragment key={project.name}>{children(project)}</Fragment>;
  return around(
    <Loaded query={query}>
      {() =>
        visitor ? (
          <Empty title={name ? `There is no public project “${name}”` : "No public project"}>
            <div className="row">
              <SignInButton /> to see the private ones, or to add a repository.
            </div>
          </Empty>
        ) : (
          <Empty title={name ? `There is no project “${name}”` : "No project yet"}>
            <Link to="/projects" search={{ project: undefined }}>
              Choose or add a repository
            </Link>
            , or run <code>curvebench up</code> inside one.
          </Empty>
        )
      }
    </Loaded>,
  );
}

/** Puts a page's project into the URL, from where every link on the page takes it. */
export function useOwnProject(name: string | undefined) {
  const [{ project }, update] = useUrlState();
  useEffect(() => {
    if (name && name !== project) update({ project: name }, { replace: true });
  }, [name, project, update]);
}

export function ProjectSwitch() {
  const [{ project }] = useUrlState();
  const projects = useQuery(projectsQuery).data ?? [];
  const navigate = useNavigate();
  // A run or a result belongs to one project, so the switch leaves its page.
  const onOneItem = useLocation({ select: ({ pathname }) => /\/\d+$/.test(pathname) });
  if (projects.length < 2) return <span className="project clipped">{projects[0]?.name}</span>;
  return (
    <select
      aria-label="Project"
      value={project ?? oldest(projects)?.name}
      onChange={({ target }) =>
        void navigate({ to: onOneItem ? "/" : ".", search: { project: target.value } })
      }
    >
      {projects.map(({ name }) => (
        <option key={name}>{name}</option>
      ))}
    </select>
  );
}
