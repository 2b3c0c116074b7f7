/** The fields that adding and correcting a project have in common. */

import type { Schemas } from "../api/client";
import { Field, formText, TextField } from "../ui/fields";

export const CONNECTIONS: Record<string, string> = {
  git: "Any git repository",
  token: "GitHub, by token (statuses)",
  app: "GitHub, by App (checks)",
};

const SECRET = { type: "password", autoComplete: "new-password" };

export const given = (form: FormData, name: string) => formText(form, name) || null;

export function githubOf(form: FormData): Schemas["NewGitHubLink"] | null {
  const repository = given(form, "repository");
  if (!repository) return null;
  return {
    repository,
    token: given(form, "token"),
    app_id: given(form, "app_id"),
    app_key: given(form, "app_key"),
    webhook_secret: given(form, "webhook_secret"),
  };
}

interface Prefilled {
  value?: string | null;
}

export function NameField({ value }: Prefilled) {
  return (
    <TextField
      label="Name"
      name="name"
      defaultValue={value ?? ""}
      required
      maxLength={100}
      pattern="[A-Za-z0-9][A-Za-z0-9._\-]*"
      title="Letters, digits, dots, hyphens and underscores"
    />
  );
}

export function UrlField({ value, required }: Prefilled & { required: boolean }) {
  const label = "Git URL, or a path on the server";
  return <TextField {...{ label, required }} name="url" defaultValue={value ?? ""} size={48} />;
}

export function RepositoryField({ value }: Prefilled) {
  return (
    <TextField
      label="Repository"
      name="repository"
      defaultValue={value ?? ""}
      required
      placeholder="owner/name"
      size={32}
    />
  );
}

export function FolderField({ value }: Prefilled) {
  return (
    <TextField
      label="Manifest folder"
      name="folder"
      defaultValue={value ?? ""}
      placeholder="the root, or firmware"
    />
  );
}

export function CredentialFields({ connection }: { connection: string }) {
  return (
    <>
      {connection === "token" ? (
        <TextField label="GitHub token" name="token" required {...SECRET} />
      ) : (
        <>
          <TextField label="App ID" name="app_id" required />
          <Field label="The App's private key (PEM)">
            {(id) => (
              <textarea id={id} name="app_key" required cols={48} rows={1} spellCheck={false} />
            )}
          </Field>
        </>
      )}
      <TextField
        label="Webhook secret"
        name="webhook_secret"
        minLength={16}
        placeholder="none: poll instead"
        {...SECRET}
      />
    </>
  );
}
