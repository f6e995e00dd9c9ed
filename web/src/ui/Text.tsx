import { ESCAPE, reveal } from "../payload/bytes";

/** Sets off the escapes in text that has been through `spell` or `reveal`. */
export function Escaped({ text }: { text: string }) {
  return text.split(ESCAPE).map((part, at) =>
    at % 2 ? (
      <span key={at} className="escape">
        {part}
      </span>
    ) : (
      part
    ),
  );
}

/** Text from a record or a person. Nothing in it is hidden, and its direction ends where it ends. */
export function Text({ children, mono }: { children: string | null | undefined; mono?: boolean }) {
  if (!children) return <span className="faint">—</span>;
  return (
    <bdi className={mono ? "mono" : undefined}>
      <Escaped text={reveal(children.replaceAll("\r\n", "\n"))} />
    </bdi>
  );
}
