import { type MutateOptions, useMutation } from "@tanstack/react-query";
import { useRef } from "react";

import { queryCache } from "./client";

/**
 * A write, after which everything on the page is fetched again. Starting it while it is under way
 * does nothing: `isPending` alone would disable its button only at the next render.
 */
export function useAction<Input, Output>(action: (input: Input) => Promise<Output>) {
  const underWay = useRef(false);
  const { mutate, isPending, error, data } = useMutation({
    mutationFn: action,
    onSuccess: () => void queryCache.invalidateQueries(),
    onSettled: () => {
      underWay.current = false;
    },
  });
  const start = (input: Input, options?: MutateOptions<Output, Error, Input>) => {
    if (underWay.current) return;
    underWay.current = true;
    mutate(input, options);
  };
  return { mutate: start, isPending, error, data };
}
