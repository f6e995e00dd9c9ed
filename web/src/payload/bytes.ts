/** One character a byte, as `atob` gives them. Such a string can be sliced, compared and matched without decoding. */
export type Bytes = string;

export const toArray = (bytes: Bytes) => new Uint8Array(bytes.length).map((_, at) => bytes.charCodeAt(at));

const hex = (code: number, digits = 2) => code.toString(16).toUpperCase().padStart(digits, "0");
const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

const MULTIBYTE_OR_STRAY =
  /[\xC2-\xDF][\x80-\xBF]|(?:\xE0[\xA0-\xBF]|\xED[\x80-\x9F]|[\xE1-\xEC\xEE\xEF][\x80-\xBF])[\x80-\xBF]|(?:\xF0[\x90-\xBF]|[\xF1-\xF3][\x80-\xBF]|\xF4[\x80-\x8F])[\x80-\xBF]{2}|[\x80-\xFF]/g;
// The joiners belong to emoji and to several scripts, and move nothing.
const INVISIBLE = /(?![\n\t\u200C]|\u200D)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

/** Matches what `spell` and `reveal` write in place of a byte or a character. */
export const ESCAPE = /(⟦(?:[0-9A-F]{2}|U\+(?:10|[0-9A-F])?[0-9A-F]{4})⟧)/;

function escapeCharacter(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  return code < 0x80 ? `⟦${hex(code)}⟧` : `⟦U+${hex(code, 4)}⟧`;
}

/** Names the characters that would hide, or turn the text around them: `⟦1B⟧`, `⟦U+202E⟧`. */
export const reveal = (text: string) => text.replace(INVISIBLE, escapeCharacter);

/** Any bytes as text that a text box leaves alone. `unspell` gives the same bytes back. */
export function spell(bytes: Bytes): string {
  const text = bytes.replace(MULTIBYTE_OR_STRAY, (run) => {
    if (run.length === 1) return `⟦${hex(run.charCodeAt(0))}⟧`;
    const character = decoder.decode(toArray(run));
    return character === "⟦" ? escapeCharacter(character) : character;
  });
  return reveal(text);
}

export const utf8 = (text: string): Bytes =>
  text.replace(/\P{ASCII}/gu, (character) => String.fromCharCode(...encoder.encode(character)));

export function unspell(text: string): Bytes {
  const unescape = (escape: string) =>
    escape[1] === "U"
      ? utf8(String.fromCodePoint(parseInt(escape.slice(3), 16)))
      : String.fromCharCode(parseInt(escape.slice(1), 16));
  return text
    .split(ESCAPE)
    .map((part, index) => (index % 2 ? unescape(part) : utf8(part)))
    .join("");
}

export const HEX_ROW = 16;

export function rowsOf(bytes: Bytes): Bytes[] {
  return Array.from({ length: Math.ceil(bytes.length / HEX_ROW) }, (_, row) =>
    bytes.slice(row * HEX_ROW, (row + 1) * HEX_ROW),
  );
}

export const toHex = (bytes: Bytes) =>
  rowsOf(bytes)
    .map((row) => Array.from(row, (byte) => hex(byte.charCodeAt(0))).join(" "))
    .join("\n");

/** Undefined unless it is pairs of digits. */
export function fromHex(text: string): Bytes | undefined {
  const digits = text.replace(/\s/g, "");
  if (digits.length % 2 || /[^0-9a-f]/i.test(digits)) return undefined;
  return digits.replace(/../g, (pair) => String.fromCharCode(parseInt(pair, 16)));
}

/** Whether more than a tenth of its beginning would have to be escaped. */
export function isBinary(bytes: Bytes): boolean {
  const sample = bytes.slice(0, 1024).replaceAll("\r", "");
  return (spell(sample).split(ESCAPE).length - 1) / 2 > sample.length / 10;
}

/** How many items the two have in common at their start, and then at their end. */
export function commonEnds<T>(before: ArrayLike<T>, after: ArrayLike<T>): [number, number] {
  const most = Math.min(before.length, after.length);
  let start = 0;
  let end = 0;
  while (start < most && before[start] === after[start]) start++;
  while (start + end < most && before[before.length - 1 - end] === after[after.length - 1 - end]) end++;
  return [start, end];
}
