/** Any text as ASCII that pdflatex sets without further packages, and how wide it will be. */

const named = (letters: string, commands: string, wrap: (command: string) => string) => {
  const names = commands.split(" ");
  return Array.from(letters, (letter, index) => [letter, wrap(`\\${names[index]}`)] as const);
};

const math = (command: string) => `$${command}$`;

const SIGNS = new Map<string, string>([
  ...Array.from("&%$#_{}", (sign) => [sign, `\\${sign}`] as const),
  ...named(
    "\\~^<>|ßøØłŁæÆœŒåÅı…§¶†‡£°",
    "textbackslash textasciitilde textasciicircum textless textgreater textbar ss o O l L ae AE " +
      "oe OE aa AA i ldots S P dag ddag pounds textdegree",
    (command) => `${command}{}`,
  ),
  ...named(
    "ðÐđĐþÞŋŊ«»„",
    "dh DH dj DJ th TH ng NG guillemotleft guillemotright quotedblbase",
    (command) => `\\UseTextSymbol{T1}{${command}}`,
  ),
  ...named(
    "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩµ",
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma " +
      "tau upsilon varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega mu",
    math,
  ),
  ...named(
    "×÷±·•→←↔↑↓⇒≤≥≠≈≡∞√∈⊕⊗∧∨¬ℓ",
    "times div pm cdot bullet rightarrow leftarrow leftrightarrow uparrow downarrow Rightarrow " +
      "leq geq neq approx equiv infty surd in oplus otimes wedge vee neg ell",
    math,
  ),
  ...Array.from("⁰¹²³⁴⁵⁶⁷⁸⁹", (sign, digit) => [sign, `$^${digit}$`] as const),
  ...Array.from("₀₁₂₃₄₅₆₇₈₉", (sign, digit) => [sign, `$_${digit}$`] as const),
  ["−", "$-$"],
  ["–", "{--}"],
  ["—", "{---}"],
  ["‘", "{`}"],
  ["’", "{'}"],
  ["“", "{``}"],
  ["”", "{''}"],
  ['"', "\\texttt{\\char34}"],
  ["`", "\\`{}"],
  // The line break before a row would take these two for its own.
  ["[", "{[}"],
  ["*", "{*}"],
]);

/** By combining mark. */
const ACCENTS = new Map(
  named(
    "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0326\u0327\u0328",
    "` ' ^ ~ = u . \" r H v d textcommabelow c k",
    (command) => (command === "\\k" ? "\\UseTextAccent{T1}{\\k}" : command),
  ),
);

const FIRST_MARK_BELOW = "\u0323";

const isPlain = (sign: string) => /^[ -~]$/.test(sign);

function accented(sign: string): string | undefined {
  const [letter = "", ...marks] = sign.normalize("NFD");
  if (!/^[A-Za-z]$/.test(letter) || !marks.every((mark) => ACCENTS.has(mark))) return undefined;
  const accent = (inner: string, mark: string) => `${ACCENTS.get(mark)}{${inner}}`;
  const [lower, upper] = marks.filter((mark) => mark < FIRST_MARK_BELOW);
  let tex = lower ? accent(letter === "i" ? "\\i" : letter, lower) : letter;
  if (upper) {
    // TeX would set a second accent beside the letter, so it is laid over it.
    const raised = `\\raise${letter < "a" ? "1.1" : ".5"}ex\\hbox{${accent("", upper)}}`;
    tex = `\\mbox{\\protect\\ooalign{${tex}\\cr\\hss${raised}\\hss\\cr}}`;
  }
  return marks.filter((mark) => mark >= FIRST_MARK_BELOW).reduce(accent, tex);
}

/** pdflatex has no font for the rest, such as Chinese, so its code points stand for it. */
const codePoint = (sign: string) =>
  `[U+${(sign.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}]`;

/** Upper bounds in points, for Computer Modern at 8 points. Other usual fonts are narrower. */
const WIDTHS: [RegExp, number][] = [
  [/[ijl.,:;!'|]/, 2.65],
  [/[ frtI()[\]-]/, 3.35],
  [/[\d/_aceogsz*]/, 4.3],
  [/[mM%#]/, 7.8],
  [/[W…—]/, 10],
  [/[w!-`{-~]/, 6.8],
  [/[a-z]/, 4.75],
];

export interface Glyph {
  tex: string;
  width: number;
  /** The character that it stands for. */
  sign: string;
}

/** Each character on its own, so that a line can be broken between any two. */
export function glyphsOf(text: string): Glyph[] {
  const signs = Array.from(text.normalize("NFC").replace(/\s+/g, " ").trim());
  return signs.flatMap((sign, index) => {
    const tex = SIGNS.get(sign) ?? (isPlain(sign) ? sign : accented(sign));
    if (tex === undefined) return glyphsOf(codePoint(sign));
    const letter = sign.normalize("NFD").charAt(0);
    const width = WIDTHS.find(([pattern]) => pattern.test(letter))?.[1] ?? 8.7;
    // TeX would join two hyphens into a dash, and two apostrophes into a quotation mark.
    const doubled = "-',".includes(sign) && signs[index + 1] === sign;
    return { tex: doubled ? `${tex}{}` : tex, width, sign };
  });
}

export const widthOf = (glyphs: Glyph[]) => glyphs.reduce((sum, glyph) => sum + glyph.width, 0);

function splitAfter(glyphs: Glyph[], separators: string): Glyph[][] {
  const pieces: Glyph[][] = [[]];
  for (const glyph of glyphs) {
    pieces.at(-1)?.push(glyph);
    if (separators.includes(glyph.sign)) pieces.push([]);
  }
  return pieces;
}

const inkOf = (glyphs: Glyph[]) => widthOf(glyphs.filter(({ sign }) => sign !== " "));

export const widestWord = (glyphs: Glyph[]) => Math.max(...splitAfter(glyphs, " ").map(inkOf));

/** Sets text in a column. A word that is too long for it breaks at its punctuation, or anywhere. */
export function wrapped(glyphs: Glyph[], room: number): { tex: string; lines: number } {
  const fitting = (piece: Glyph[], otherwise: (piece: Glyph[]) => Glyph[][]) =>
    inkOf(piece) <= room ? [piece] : otherwise(piece);
  const singly = (piece: Glyph[]) => piece.map((glyph) => [glyph]);
  const pieces = splitAfter(glyphs, " ")
    .flatMap((word) => fitting(word, () => splitAfter(word, "_-/.,:")))
    .flatMap((piece) => fitting(piece, singly))
    .filter((piece) => piece.length);
  let [tex, lines, used] = ["", 1, 0];
  for (const piece of pieces) {
    if (used && used + inkOf(piece) > room) [lines, used] = [lines + 1, 0];
    used += widthOf(piece);
    if (tex && !tex.endsWith(" ")) tex += "\\allowbreak{}";
    tex += piece.map((glyph) => glyph.tex).join("");
  }
  return { tex, lines };
}
