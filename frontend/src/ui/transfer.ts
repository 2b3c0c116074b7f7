/** Handing text and files to the user. */

export function download(name: string, content: Blob) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(content);
  link.download = `curvebench-${name.replace(/[^\w.-]+/g, "-")}`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export async function copy(text: string) {
  if (isSecureContext) return navigator.clipboard.writeText(text);
  // A lab's server on plain HTTP has no `navigator.clipboard`.
  const fill = (event: ClipboardEvent) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill);
  // oxlint-disable-next-line typescript/no-deprecated
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  if (!copied) throw new Error("The browser refused to copy.");
}
