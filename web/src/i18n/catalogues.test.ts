import { globSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { en } from "./en";
import { zh } from "./zh";

const blanks = (catalogue: Record<string, string>) =>
  Object.fromEntries(Object.entries(catalogue).map(([key, text]) => [key, new Set(text.match(/\{\w+\}/g))]));

test("both languages have the same keys, with the same blanks to fill in", () => {
  expect(blanks(zh)).toEqual(blanks(en));
});

test("no English sentence is left in the Chinese catalogue", () => {
  const words = (text: string) => /[a-z]{3} [a-z]{3}/.test(text) && !/\p{Script=Han}/u.test(text);
  expect(Object.values(zh).filter(words)).toEqual([]);
});

test("the server still says what the catalogues translate", () => {
  const files = globSync(`${import.meta.dirname}/../../../src/{cases,watch}/*.cpp`);
  const source = files.map((file) => readFileSync(file, "utf8").replace(/"\s+"/g, "")).join("");
  const sentences = Object.entries(en).flatMap(([key, text]) => (key.startsWith("said.") ? [text] : []));
  const pieces = sentences.flatMap((text) => text.replace("{n} of these ", "").split(/\{\w+\}/));
  expect(pieces.filter((piece) => !source.includes(piece))).toEqual([]);
});
