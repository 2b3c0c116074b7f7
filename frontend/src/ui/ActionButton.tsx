import type { ComponentProps } from "react";

/**
 * A button that changes something on the server, and ignores the second click of a double click.
 * That holds even if the first went to another button, which this one has replaced since.
 */
export function ActionButton({ onClick, ...button }: ComponentProps<"button">) {
  return (
    <button
      type={onClick ? "button" : "submit"}
      {...button}
      onClick={(event) => (event.detail > 1 ? event.preventDefault() : onClick?.(event))}
    />
  );
}
