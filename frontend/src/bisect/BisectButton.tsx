import { useNavigate } from "@tanstack/react-router";

import { useAction } from "../api/actions";
import { api, body, type Schemas } from "../api/client";
import { useRights } from "../shell/session";
import { ActionButton } from "../ui/ActionButton";
import { Refusal } from "../ui/Refusal";

export function BisectButton(search: Schemas["NewBisection"]) {
  const { maintainer } = useRights();
  const navigate = useNavigate();
  const start = useAction(async () => {
    const { id } = await body(api.POST("/api/v1/bisections", { body: search }));
    await navigate({ to: "/bisections/$bisection", params: { bisection: String(id) } });
  });
  return (
    <>
      <Refusal error={start.error} />
      <ActionButton
        title={maintainer ? "Find the commit behind this change" : "Sign in as a maintainer first"}
        disabled={!maintainer || start.isPending}
        onClick={() => start.mutate(undefined)}
      >
        Bisect
      </ActionButton>
    </>
  );
}
