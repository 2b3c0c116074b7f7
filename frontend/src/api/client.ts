import { MutationCache, QueryCache, QueryClient } from "@tanstack/react-query";
import createClient, { type MethodResponse } from "openapi-fetch";

import type { components, paths } from "./schema";

export type Schemas = components["schemas"];
export type ResultRow = Schemas["ResultRow"];
export type Entry = MethodResponse<typeof api, "get", "/api/v1/entries/{entry_id}">;
export type Method = ResultRow["method"];
export type Status = NonNullable<ResultRow["status"]>;
export type Timing = NonNullable<ResultRow["timing"]>;

export const api = createClient<paths>();

export class ApiError extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

/** A refusal for want of a token shows that the session may have ended. */
function checkSession(error: Error) {
  if (error instanceof ApiError && error.status === 401) {
    void queryCache.invalidateQueries({ queryKey: ["session"] });
  }
}

export const queryCache = new QueryClient({
  queryCache: new QueryCache({
    onError: (error, { queryKey }) => queryKey[0] !== "session" && checkSession(error),
  }),
  mutationCache: new MutationCache({ onError: checkSession }),
  defaultOptions: {
    queries: {
      staleTime: 5_000,
      // The server may be on this machine, so being offline is no reason to wait.
      networkMode: "always",
      retry: (failures, error) =>
        failures < 1 && !(error instanceof ApiError && error.status < 500),
    },
    mutations: { networkMode: "always" },
  },
});

interface Reply<Data> {
  data?: Data;
  error?: unknown;
  response: Response;
}

/** Returns a reply's body, or throws the server's message. */
export async function body<Data>(request: Promise<Reply<Data>>): Promise<Data> {
  const { data, error, response } = await request.catch(() => {
    throw new ApiError("The server doesn't answer. Check that it is still running.", 503);
  });
  if (response.ok) return data as Data;
  const detail = typeof error === "object" && error && "detail" in error ? error.detail : null;
  const fallback = `The server answered ${response.status}. See its log.`;
  throw new ApiError(typeof detail === "string" ? detail : fallback, response.status);
}
