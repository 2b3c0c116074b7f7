import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { useState } from "react";

import type { Schemas } from "../api/client";
import { projectsQuery, sessionQuery } from "../api/queries";
import type { Project } from "../shell/project";
import { useRights } from "../shell/session";
import { type Column, field } from "../table/columns";
import { DataTable } from "../table/DataTable";
import { Mark } from "../ui/badges";
import { Page, Panel } from "../ui/layout";
import { Empty, Loaded } from "../ui/states";
import { Access, accessOf } from "./Access";
import { AddProject } from "./AddProject";
import { EditProject, RemoveProject } from "./ChangeProject";

const columns: Column<Project>[] = [
  field("name", "Project", {
    cell: ({ name }) => (
      <Link to="/" search={{ project: name }}>
        {name}
      </Link>
    ),
  }),
  field("url", "Repository", {
    kind: "prose",
    text: ({ url }) => url || "none: imported figures only",
  }),
  {
    id: "access",
    header: "Access",
    value: accessOf,
    cell: (project) => <Access project={project} />,
  },
  field("manifest_folder", "Manifest folder"),
  field("default_branch", "Default branch"),
  { id: "github", header: "On GitHub", value: ({ github }) => github?.repository ?? null },
  {
    id: "problem",
    header: "Problem",
    value: ({ problem }) => problem || null,
    cell: ({ problem }) => problem && <Mark tone="bad">{problem}</Mark>,
    kind: "prose",
  },
];

export function ProjectsPage() {
  const { admin } = useRights();
  const visitor = useQuery(sessionQuery).data === null;
  const [saved, onSaved] = useState<Schemas["SavedProject"]>();
  const actions = (project: Project) => (
    <>
      <EditProject {...{ project, onSaved }} />
      <RemoveProject project={project} />
    </>
  );
  return (
    <Page title="Projects" about="The repositories that this server measures.">
      <Panel title="Add a project">
        {admin ? (
          <AddProject onSaved={onSaved} />
        ) : (
          <p className="inset muted">Sign in as an admin to add one.</p>
        )}
      </Panel>
      {saved?.warning && (
        <p className="notice warn" role="alert">
          {saved.name} was saved. {saved.warning}
        </p>
      )}
      <Panel title={visitor ? "Public projects on this server" : "Projects on this server"}>
        <Loaded query={useQuery(projectsQuery)}>
          {(projects) => (
            <DataTable
              name="Projects"
              rows={projects}
              columns={columns}
              actions={admin ? actions : undefined}
              rowKey={(project) => project.name}
              empty={
                visitor ? (
                  <Empty title="No public project">Sign in to see the private ones.</Empty>
                ) : (
                  <Empty title="No project yet">Add a repository above.</Empty>
                )
              }
            />
          )}
        </Loaded>
      </Panel>
    </Page>
  );
}
