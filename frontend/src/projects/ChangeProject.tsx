import { useState } from "react";

import { api, body, type Schemas } from "../api/client";
import type { Project } from "../shell/project";
import { DialogForm } from "../ui/DialogForm";
import { formText, SelectField, TextField } from "../ui/fields";
import { useUrlState } from "../url";
import {
  CONNECTIONS,
  CredentialFields,
  FolderField,
  githubOf,
  given,
  NameField,
  RepositoryField,
  UrlField,
} from "./settings";

const KEPT = "kept";

/** Only what was edited, so that the server keeps the credentials that the page never sees. */
function changesOf(form: FormData, project: Project): Schemas["ProjectChanges"] {
  const [url, folder, github] = [given(form, "url"), given(form, "folder"), githubOf(form)];
  const old = project.github;
  // How often to poll depends on whether there are webhooks, so it is kept only along with that.
  const sameWay = !!github?.webhook_secret === old?.webhooks;
  const kept = old && { filters: old.filters, poll_seconds: sameWay ? old.poll_seconds : null };
  return {
    name: formText(form, "name"),
    ...(form.has("url") && url !== project.url && { url }),
    ...(folder !== project.manifest_folder && { manifest_folder: folder }),
    ...(github && { github: { ...kept, ...github } }),
    ...(form.has("disconnect") && { github: null }),
  };
}

interface EditProps {
  project: Project;
  onSaved: (project: Schemas["SavedProject"]) => void;
}

export function EditProject({ project, onSaved }: EditProps) {
  const [{ project: current }, update] = useUrlState();
  const save = async (form: FormData) => {
    const params = { path: { project: project.name } };
    const changes = changesOf(form, project);
    const saved = await body(api.PATCH("/api/v1/projects/{project}", { params, body: changes }));
    onSaved(saved);
    if (current === project.name) update({ project: saved.name }, { replace: true });
  };
  return (
    <DialogForm opener="Edit" title={`Edit ${project.name}`} submit="Save" action={save}>
      <Settings project={project} />
    </DialogForm>
  );
}

function Settings({ project: { name, url, manifest_folder, github } }: { project: Project }) {
  const [connection, setConnection] = useState(github ? KEPT : "git");
  const describe = (way: string) => CONNECTIONS[way] ?? `As it is: ${github?.repository ?? ""}`;
  return (
    <>
      <NameField value={name} />
      <SelectField
        label="Connection"
        value={connection}
        options={[...(github ? [KEPT] : []), ...Object.keys(CONNECTIONS)]}
        describe={describe}
        onChange={setConnection}
      />
      {connection === "git" && <UrlField value={url} required={!!url} />}
      {connection === "git" && github && <input type="hidden" name="disconnect" />}
      {connection !== "git" && connection !== KEPT && (
        <>
          <RepositoryField value={github?.repository} />
          <CredentialFields connection={connection} />
        </>
      )}
      <FolderField value={manifest_folder} />
      <p className="muted">
        Its history stays.{" "}
        {github
          ? "Its check on GitHub bears its name, so after renaming it, update the branch's protection."
          : "So do the credentials in its URL, unless you change the URL."}
      </p>
    </>
  );
}

export function RemoveProject({ project: { name } }: { project: Project }) {
  const [{ project: current }, update] = useUrlState();
  const remove = async (form: FormData) => {
    if (formText(form, "confirmation") !== name) throw new Error(`Type “${name}” to remove it.`);
    await body(api.DELETE("/api/v1/projects/{project}", { params: { path: { project: name } } }));
    if (current === name) update({ project: undefined }, { replace: true });
  };
  return (
    <DialogForm
      opener="Remove"
      title={`Remove ${name}`}
      submit="Remove it for good"
      action={remove}
    >
      <p>
        This deletes all its runs, results, verdicts and credentials from this server. Only a backup
        can bring them back. The repository itself is not touched.
      </p>
      <TextField label="Type the project's name" name="confirmation" required />
    </DialogForm>
  );
}
