import { describe, expect, test } from "vitest";
import { fromHex, isBinary, reveal, spell, toHex, unspell, utf8 } from "./bytes";
import { bestForm, convert, type Form, open, read } from "./draft";
import { indent, splice } from "./json";

/** Types into the editor, through what a text box does to line ends. */
function edit(bytes: string, form: Form, from: string, to: string) {
  const draft = open(bytes, form);
  expect(draft.text).toContain(from);
  return read({ ...draft, text: draft.text.replace(/\r\n?/g, "\n").replace(from, to) });
}

function seeded(seed: number) {
  return (below: number) => (seed = (seed * 48271) % 0x7fffffff) % below;
}

describe("an edit leaves alone", () => {
  test.each(["json", "text"] as const)("big integers and the spelling of numbers and strings, as %s", (form) => {
    const value = String.raw`{"id":9007199254740993,"price":19.90,"e":1E+2,"s":"\u00e9\/","n":1,"n":-0.0}`;
    expect(edit(value, form, "19.90", "21.50").bytes).toBe(value.replace("19.90", "21.50"));
  });

  test.each(["json", "text"] as const)("a byte order mark, spacing and mixed line ends, as %s", (form) => {
    const value = '\xEF\xBB\xBF {\r\n\t"a" :  1 ,\n "b":"old"\r}\r\n';
    expect(edit(value, form, "old", "新").bytes).toBe(value.replace("old", utf8("新")));
  });

  test.each(["json", "text"] as const)("bytes that are not UTF-8, as %s", (form) => {
    const value = '{"name":"Jos\xE9 \xED\xA0\x80 \xC0\x80","n":1}';
    expect(edit(value, form, "1", "2").bytes).toBe(value.replace("1}", "2}"));
  });

  test("CRLF, which a new line gets too", () => {
    expect(edit("a\r\nb\r\n", "text", "b", "b\nc").bytes).toBe("a\r\nb\r\nc\r\n");
  });

  test("text that looks like the editor's own escapes", () => {
    const value = utf8("⟦FF⟧ ⟦U+202E⟧ x");
    expect(edit(value, "text", "x", "y").bytes).toBe(value.replace("x", "y"));
  });

  test("the spacing between two distant changes", () => {
    expect(splice('{"a":1,   "b" : [ 2 ],"c":3}', '{"a":7,"b":[2],"c":8}')).toBe('{"a":7,   "b" : [ 2 ],"c":8}');
  });

  test("any bytes that nobody touches", () => {
    const random = seeded(7);
    const pieces = [
      "\r",
      "\n",
      "\r\n",
      "\0",
      "\xFF",
      "\xE4",
      "\xB8",
      "a",
      "FF",
      ...["⟦", "⟧", "中", "😀", "\u202E"].map(utf8),
    ];
    for (let round = 0; round < 2000; round++) {
      const bytes = Array.from({ length: random(12) }, () => pieces[random(pieces.length)]).join("");
      expect(unspell(spell(bytes))).toBe(bytes);
      for (const form of ["text", "hex"] as const) expect(edit(bytes, form, "", "").bytes).toBe(bytes);
    }
  });
});

describe("JSON", () => {
  test("is indented without a change to its tokens", () => {
    expect(indent('{"a":[1.0,{}],"b,":"{\\"}"}')).toBe('{\n  "a": [\n    1.0,\n    {}\n  ],\n  "b,": "{\\"}"\n}');
  });

  test("gains and loses fields in the style that it has", () => {
    expect(edit('{"a":1}', "json", "1", '1,\n  "b": 2').bytes).toBe('{"a":1,"b":2}');
    expect(edit('{"a": 1, "b": 2}', "json", "2", '2,"c":3').bytes).toBe('{"a": 1, "b": 2, "c": 3}');
    expect(edit('{"a": 1, "b": 2}', "json", ',\n  "b": 2', "").bytes).toBe('{"a": 1}');
  });

  test("always comes out with the tokens that were typed", () => {
    const random = seeded(11);
    const space = () => ["", " ", "\r\n\t"][random(3)] ?? "";
    const value = (depth: number): string => {
      if (depth === 0 || random(3) === 0) return space() + (["1", "2.50", '"a b"', "null"][random(4)] ?? "") + space();
      return `[${Array.from({ length: random(4) }, () => value(depth - 1)).join(",")}]${space()}`;
    };
    for (let round = 0; round < 500; round++) {
      const [before, after] = [value(3), value(3)];
      expect(indent(splice(before, after))).toBe(indent(after));
      expect(splice(before, indent(before))).toBe(before);
    }
  });

  test("that is broken cannot be saved as JSON, and goes over to text as it was typed", () => {
    const draft = { ...open('{"a":1}'), text: '{"a":' };
    expect(read(draft).bytes).toBeUndefined();
    expect(read(convert(draft, "text")).bytes).toBe('{"a":');
  });

  test("of several megabytes takes an edit", () => {
    const value = `{"blob":"${"x\\n".repeat(500_000)}","rows":[${"1,".repeat(100_000)}2],"n":"old"}`;
    expect(edit(value, "json", "old", "new").bytes === value.replace("old", "new")).toBe(true);
  });
});

test("a value opens in the form that fits it", () => {
  expect(["{}", "payload=corrupt", utf8("中文"), "\0\0\0\0\x07\xFF", ""].map(bestForm)).toEqual([
    "json",
    "text",
    "text",
    "hex",
    "text",
  ]);
  expect(isBinary("a\r\nb\r\n")).toBe(false);
});

test("hex takes pairs of digits in either case, and nothing else", () => {
  expect(toHex("\0\xFF")).toBe("00 FF");
  expect(fromHex("0a\n Ff")).toBe("\n\xFF");
  expect(["0", "0g"].map(fromHex)).toEqual([undefined, undefined]);
});

test("escapes and direction marks are named, and other scripts are not", () => {
  expect(reveal("\x1B[31m\u202Eabc\u200F")).toBe("⟦1B⟧[31m⟦U+202E⟧abc⟦U+200F⟧");
  expect(reveal("中文 שלום 👩‍💻")).toBe("中文 שלום 👩‍💻");
});
