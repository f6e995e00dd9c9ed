import { type Bytes, fromHex, isBinary, spell, toHex, unspell } from "./bytes";
import { indent, isJson, jsonProblem, splice } from "./json";

export type Form = "json" | "text" | "hex";

export const bestForm = (bytes: Bytes): Form => (isJson(bytes) ? "json" : isBinary(bytes) ? "hex" : "text");

/** What is in the editor's text box, and the bytes from which it was made. */
export interface Draft {
  form: Form;
  base: Bytes;
  text: string;
}

// A text box turns every line end into LF. Where all were CRLF they are put back; in a mixture each CR is escaped.
const usesCrlf = (bytes: Bytes) => bytes.includes("\r\n") && !/(?<!\r)\n/.test(bytes);

export function write(bytes: Bytes, form: Form): string {
  if (form === "hex") return toHex(bytes);
  if (form === "json" && isJson(bytes)) return spell(indent(bytes));
  return spell(usesCrlf(bytes) ? bytes.replaceAll("\r\n", "\n") : bytes);
}

export const open = (base: Bytes, form = bestForm(base)): Draft => ({ form, base, text: write(base, form) });

export type Reading = { bytes: Bytes; problem?: undefined } | { bytes?: undefined; problem: string };

export function read({ form, base, text }: Draft): Reading {
  if (form === "hex") {
    const bytes = fromHex(text);
    return bytes === undefined ? { problem: "" } : { bytes };
  }
  const bytes = unspell(form === "text" && usesCrlf(base) ? text.replaceAll("\n", "\r\n") : text);
  if (form === "text") return { bytes };
  const problem = jsonProblem(bytes);
  if (problem !== undefined) return { problem };
  return { bytes: isJson(base) ? splice(base, bytes) : bytes };
}

/** The same edit in another form. JSON that is not finished yet goes over as it was typed. */
export function convert(draft: Draft, form: Form): Draft {
  return open(read(draft).bytes ?? (draft.form === "json" ? unspell(draft.text) : draft.base), form);
}
