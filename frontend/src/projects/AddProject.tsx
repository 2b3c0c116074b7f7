import { useNavigate } from "@tanstack/react-router";
import { useState } from "react";

import { useAction } from "../api/actions";
import { api, body, type Schemas } from "../api/client";
import { ActionButton } from "../ui/ActionButton";
import { formText, SelectField } from "../ui/fields";
import { Refusal } from "../ui/Refusal";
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

const ACCESS: Record<string, string> = {
  default: "Private if it needs credentials",
  private: "Private: reading needs a token",
  public: "Public: anyone may read",
};

const projectOf = (form: FormData, access: string): Schemas["NewProject"] => ({
  name: formText(form, "name"),
  url: given(form, "url"),
  manifest_folder: given(form, "folder"),
  private: access === "default" ? null : access === "private",
  github: githubOf(form),
});

export function AddProject({ onSaved }: { onSaved: (project: Schemas["SavedProject"]) => void }) {
  const [connection, setConnection] = useState("git");
  const [access, setAccess] = useState("default");
  const navigate = useNavigate();
  const add = useAction(async (form: FormData) => {
    const added = await body(api.POST("/api/v1/projects", { body: projectOf(form, access) }));
    onSaved(added);
    if (!added.warning) await navigate({ to: "/runs", search: { project: added.name } });
  });
  return (
    <form
      className="inset stack"
      onSubmit={(event) => {
        event.preventDefault();
        add.mutate(new FormData(event.currentTarget));
      }}
    >
      <div className="fields">
        <NameField />
        <SelectField
          label="Connection"
          value={connection}
          options={Object.keys(CONNECTIONS)}
          describe={(name) => CONNECTIONS[name] ?? name}
          onChange={setConnection}
        />
        {connection === "git" ? <UrlField required /> : <RepositoryField />}
        <FolderField />
        <SelectField
          label="Access"
          value={access}
          options={Object.keys(ACCESS)}
          describe={(name) => ACCESS[name] ?? name}
          onChange={setAccess}
        />
      </div>
      {connection !== "git" && (
        <div className="fields">
          <CredentialFields connection={connection} />
        </div>
      )}
      <Refusal error={add.error} />
      <div>
        <ActionButton className="primary" disabled={add.isPending}>
          Add project
        </ActionButton>
      </div>
    </form>
  );
}
