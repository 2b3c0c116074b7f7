import { useMutation, useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";

import { api, body, queryCache } from "../api/client";
import { sessionQuery } from "../api/queries";
import { DialogForm } from "../ui/DialogForm";
import { formText, TextField } from "../ui/fields";

/** The server decides. This only keeps buttons from those whom it would refuse. */
export function useRights() {
  const role = useQuery(sessionQuery).data?.role;
  return { admin: role === "admin", maintainer: role === "admin" || role === "maintainer" };
}

export function SignInButton() {
  const signIn = (form: FormData) =>
    body(api.POST("/api/v1/session", { body: { token: formText(form, "token") } }));
  return (
    <DialogForm opener="Sign in" title="Sign in" submit="Use this token" action={signIn}>
      <p className="muted">
        Open the link that <code>curvebench up</code> printed, or paste a token. The admin's is in
        the file <code>admin-token</code> of the data folder.
      </p>
      <TextField label="Token" name="token" type="password" required />
    </DialogForm>
  );
}

const SESSION_CHECK_MS = 10_000;

/** Notices a session that was revoked or has run out, drops what it had loaded, and says so. */
export function SessionWatch() {
  const identity = useQuery({
    ...sessionQuery,
    refetchInterval: ({ state }) => !!state.data && SESSION_CHECK_MS,
    refetchOnWindowFocus: "always",
  }).data;
  const [seen, setSeen] = useState(identity);
  const [ended, setEnded] = useState(false);
  if (identity !== seen) {
    // Signing out resets the query, so only a session that ends by itself goes straight to null.
    setEnded(identity === null && !!seen);
    setSeen(identity);
  }
  useEffect(() => {
    if (ended) void queryCache.resetQueries({ predicate: (q) => q.queryKey[0] !== "session" });
  }, [ended]);
  return (
    ended && (
      <p className="notice warn" role="alert">
        Your session has ended: its token was revoked, or it has run out. Sign in again.
      </p>
    )
  );
}

export function Session() {
  const identity = useQuery(sessionQuery).data;
  const signOut = useMutation({
    mutationFn: () => body(api.DELETE("/api/v1/session")),
    onSuccess: () => queryCache.resetQueries(),
  });
  if (identity === undefined) return null;
  if (identity === null) return <SignInButton />;
  return (
    <>
      <span className="muted clipped" title={`Role: ${identity.role}`}>
        {identity.name}
      </span>
      <button type="button" onClick={() => signOut.mutate()}>
        Sign out
      </button>
    </>
  );
}
