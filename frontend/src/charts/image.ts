/** A chart as a file that stands alone: with its title, its legend and the method of its figures. */

import fontUrl from "@fontsource-variable/inter/files/inter-latin-wght-normal.woff2?url";

import type { Palette } from "./palette";
import { FONT_FAMILY, FONT_SIZE, textWidth } from "./text";

const MARGIN = 16;
const LINE = 18;
const PNG_SCALE = 3;

type Attributes = Record<string, string | number>;

export function element(name: string, attributes: Attributes, text = "") {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, String(value));
  // oxlint-disable-next-line no-control-regex -- XML can't hold them
  made.textContent = text.replace(/[\0-\x1f]/g, " ");
  return made;
}

function wrapped(text: string, width: number): string[] {
  const lines: string[] = [];
  for (const word of text.split(" ")) {
    const longer = `${lines.at(-1) ?? ""} ${word}`;
    if (lines.length && textWidth(longer) <= width) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines;
}

function copyOf(drawing: SVGElement): Node {
  const copy = drawing.cloneNode(true) as SVGElement;
  copy.querySelectorAll("a").forEach((link) => link.replaceWith(...link.childNodes));
  return copy;
}

/** An image loads nothing, so it carries its font. */
async function fontRules(): Promise<string> {
  const bytes = new Uint8Array(await (await fetch(fontUrl)).arrayBuffer());
  const data = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return `@font-face { font-family: "Inter Variable"; font-weight: 100 900;
    src: url(data:font/woff2;base64,${data}) } text { font-feature-settings: "calt" 0 }`;
}

/** The legend and the caption are those of `figure`. */
export async function composeImage(
  figure: HTMLElement,
  drawing: SVGElement,
  title: string,
  palette: Palette,
): Promise<SVGElement> {
  const [width = 0, height = 0] = ["width", "height"].map((name) =>
    Number(drawing.getAttribute(name)),
  );
  const image = element("svg", { "font-family": FONT_FAMILY, "font-size": FONT_SIZE });
  image.append(element("style", {}, await fontRules()));
  image.append(element("rect", { width: "100%", height: "100%", fill: palette.surface }));
  const place = (part: Node, x: number, y: number) => {
    image.appendChild(element("g", { transform: `translate(${x} ${y})` })).append(part);
  };

  let y = MARGIN - 4;
  const write = (text: string, size: number, style: Attributes) => {
    for (const line of wrapped(text, (width * FONT_SIZE) / size / 1.1)) {
      place(element("text", { "font-size": size, ...style }, line), MARGIN, (y += LINE));
    }
  };
  write(title, 15, { fill: palette.text, "font-weight": 600 });
  place(copyOf(drawing), MARGIN, y + 10);
  y += 10 + height;

  let x = Infinity;
  for (const key of figure.querySelectorAll(".legend li:not(.off)")) {
    const swatch = key.querySelector("svg");
    const room = 34 + textWidth(key.textContent) + 16;
    if (x + room > MARGIN + width) [x, y] = [MARGIN, y + LINE];
    if (swatch) place(copyOf(swatch), x, y - 11);
    place(element("text", { fill: palette.text }, key.textContent), x + 34, y);
    x += room;
  }
  y += 4;
  write(figure.querySelector("figcaption")?.textContent ?? "", 11, { fill: palette.muted });
  image.setAttribute("width", String(Math.ceil(width) + 2 * MARGIN));
  image.setAttribute("height", String(Math.ceil(y) + MARGIN));
  return image;
}

export const svgFile = (image: SVGElement) =>
  new Blob([new XMLSerializer().serializeToString(image)], { type: "image/svg+xml" });

export async function pngFile(image: SVGElement): Promise<Blob> {
  const picture = new Image();
  picture.src = URL.createObjectURL(svgFile(image));
  await picture.decode();
  const canvas = new OffscreenCanvas(picture.width * PNG_SCALE, picture.height * PNG_SCALE);
  canvas.getContext("2d")?.drawImage(picture, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(picture.src);
  return canvas.convertToBlob({ type: "image/png" });
}
