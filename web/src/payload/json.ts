import { diffArrays } from "diff";
import { type Bytes, commonEnds } from "./bytes";

// JSON as a row of tokens that keep their bytes. No number or string is ever turned into a JavaScript value.

export const TOKEN = /("[^"\\]*(?:\\.[^"\\]*)*"|[{}[\],:]|[^ \t\r\n{}[\],:"]+)/;
const BOM = /^\xEF\xBB\xBF/;
const DEEPEST_INDENT = 40;
const DIFF_TIMEOUT_MS = 1000;

/** The browser's complaint, or undefined if it is JSON. */
export function jsonProblem(bytes: Bytes): string | undefined {
  try {
    // eslint-disable-next-line no-restricted-properties -- the value is thrown away
    JSON.parse(bytes.replace(BOM, ""));
    return undefined;
  } catch (error) {
    return (error as SyntaxError).message;
  }
}

export const isJson = (bytes: Bytes) => jsonProblem(bytes) === undefined;

/** `gaps[i]` stands before `tokens[i]`, and one more gap ends the text. */
function scan(json: Bytes) {
  const bom = BOM.exec(json)?.[0] ?? "";
  const parts = json.slice(bom.length).split(TOKEN);
  return { bom, gaps: parts.filter((_, at) => at % 2 === 0), tokens: parts.filter((_, at) => at % 2 === 1) };
}

const opens = (token?: string) => token === "{" || token === "[";
const closes = (token?: string) => token === "}" || token === "]";

/** Changes only the white space between tokens. */
export function indent(json: Bytes): Bytes {
  let depth = 0;
  const lay = (token: string, at: number, tokens: string[]) => {
    const previous = tokens[at - 1];
    depth += Number(opens(previous)) - Number(closes(token));
    const breaks = previous === "," || opens(previous) !== closes(token);
    if (breaks) return `\n${"  ".repeat(Math.min(depth, DEEPEST_INDENT))}${token}`;
    return previous === ":" ? ` ${token}` : token;
  };
  return scan(json).tokens.map(lay).join("");
}

/** For each token of `after`, the token of `before` that it is or replaces. */
function align(before: string[], after: string[]): (number | undefined)[] {
  const [start, end] = commonEnds(before, after);
  const [gone, come] = [before.slice(start, before.length - end), after.slice(start, after.length - end)];
  const middle = diffArrays(gone, come, { timeout: DIFF_TIMEOUT_MS }) ?? [
    { count: gone.length, removed: true, added: false },
    { count: come.length, removed: false, added: true },
  ];
  const same = { removed: false, added: false };
  const places: (number | undefined)[] = [];
  let next = 0;
  let replaceable = 0;
  for (const { count, added, removed } of [{ ...same, count: start }, ...middle, { ...same, count: end }]) {
    if (added) for (let at = 0; at < count; at++) places.push(at < replaceable ? next - replaceable + at : undefined);
    else if (removed) next += count;
    else for (let at = 0; at < count; at++) places.push(next++);
    replaceable = removed ? count : 0;
  }
  return places;
}

/** The tokens of `edited`, laid out as `original` is: every byte that the edit did not touch stays. */
export function splice(original: Bytes, edited: Bytes): Bytes {
  const before = scan(original);
  const { tokens } = scan(edited);
  const places = align(before.tokens, tokens);
  const usual = new Map([",", ":"].map((mark) => [mark, before.gaps[before.tokens.indexOf(mark) + 1 || -1]]));
  const gap = (at: number) => before.gaps[places[at] ?? -1] ?? usual.get(tokens[at - 1] ?? "") ?? "";
  return before.bom + tokens.map((token, at) => gap(at) + token).join("") + (before.gaps.at(-1) ?? "");
}
