import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";

interface WhyLinkProps {
  base: number;
  head: number;
  /** The function whose instructions it opens. */
  name?: string;
  children?: ReactNode;
}

/** Leads from a comparison of two entries to their flame graph and instructions. */
export function WhyLink({ base, head, name, children = "Why it changed" }: WhyLinkProps) {
  const params = { base: String(base), head: String(head) };
  return (
    <Link to="/why/$base/$head" params={params} search={{ function: name }}>
      {children}
    </Link>
  );
}
