import { extname } from "node:path";
import type { Plugin } from "vite";

const types: Record<string, string> = {
  ".css": "text/css; charset=utf-8",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".svg": "image/svg+xml",
  ".txt": "text/plain; charset=utf-8",
};

function entry(name: string, contents: string | Uint8Array): string {
  const type = types[extname(name)];
  if (!type) throw new Error(`embed.ts knows no content type for ${name}`);
  const bytes = Buffer.from(contents);
  const literal = bytes
    .toString("latin1")
    .replace(/[^ -~]|["\\?]/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`);
  return `{"/${name}", "${type}", {"${literal}", ${bytes.length}}},`;
}

/** Also writes the whole bundle as bundle.cpp, which defines `files()` of src/console/files.hpp. */
export function embed(): Plugin {
  return {
    name: "embed",
    generateBundle: {
      order: "post",
      handler(_options, bundle) {
        const source = [
          '#include "console/files.hpp"',
          "std::span<const lazaret::console::File> lazaret::console::files() {",
          "static constexpr File kFiles[] = {",
          ...Object.values(bundle).map((file) => entry(file.fileName, file.type === "chunk" ? file.code : file.source)),
          "};",
          "return kFiles;",
          "}",
        ];
        this.emitFile({ type: "asset", fileName: "bundle.cpp", source: source.join("\n") });
      },
    },
  };
}
