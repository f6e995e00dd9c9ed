import { useQuery } from "@tanstack/react-query";
import { Eye, Pencil } from "lucide-react";
import { useState } from "react";
import { UNRESOLVED } from "../../actions/CaseActions";
import { type Api, api, reply } from "../../api/client";
import { useSession } from "../../api/session";
import { t } from "../../i18n";
import { size } from "../../i18n/format";
import { type Bytes, spell } from "../../payload/bytes";
import { Diff } from "../../payload/Diff";
import { MOST_EDITED } from "../../payload/Editor";
import { ValueViewer } from "../../payload/ValueViewer";
import { Card, Facts } from "../../ui/layout";
import { Notice } from "../../ui/Notice";
import { Segments } from "../../ui/Segments";
import { Loaded } from "../../ui/states";
import { Table } from "../../ui/Table";
import { Escaped, Text } from "../../ui/Text";
import { EditDialog } from "./EditDialog";

/** Undefined while the server masks it. */
function exact({ form, base64 }: Api["Bytes"]): Bytes | null | undefined {
  return base64 === null ? (form === "null" ? null : undefined) : atob(base64);
}

/** Each look at an unmasked one is audited, so it is read again only after a fix or a new failure. */
function usePayload({ id, last_failure: failure }: Api["Case"], revision: number, unmask: boolean) {
  return useQuery({
    queryKey: ["payload", id, revision, failure, unmask],
    queryFn: async () => {
      const payload = await reply(
        api.GET("/cases/{id}/payload", { params: { path: { id }, query: { revision, unmask } } }),
      );
      return { ...payload, bytes: exact(payload.value) };
    },
    placeholderData: (previous) => previous,
    staleTime: Infinity,
    gcTime: 0,
  });
}

type Payload = NonNullable<ReturnType<typeof usePayload>["data"]>;

function Value({ id, payload: { bytes, value, revision } }: { id: string; payload: Payload }) {
  const decoded = useSession().server.decodes && value.form !== "hex" ? value.shown : undefined;
  if (bytes) return <ValueViewer key={revision} bytes={bytes} decoded={decoded} name={`${id}-${revision}.bin`} />;
  if (bytes !== undefined) return <p className="placeholder">{t(bytes === null ? "value.isNull" : "value.isEmpty")}</p>;
  return (
    <>
      <Notice tone="info">{t(value.form === "masked" ? "value.withheld" : "value.masked")}</Notice>
      {value.shown && <Lines text={value.shown} label={t("value.title")} />}
    </>
  );
}

function Lines({ text, label }: { text: string; label: string }) {
  return (
    <pre className="code tall trace" tabIndex={0} aria-label={label}>
      <Text>{text}</Text>
    </pre>
  );
}

function Original({
  item,
  unmask,
  latest,
  compare,
}: {
  item: Api["Case"];
  unmask: boolean;
  latest: Payload;
  compare: boolean;
}) {
  return (
    <Loaded query={usePayload(item, 0, unmask)}>
      {(original) =>
        compare && original.bytes !== undefined && latest.bytes !== undefined ? (
          <Diff before={original.bytes} after={latest.bytes} />
        ) : (
          <Value id={item.id} payload={original} />
        )
      }
    </Loaded>
  );
}

function ValueCard(props: { item: Api["Case"]; payload: Payload; unmask: boolean; onUnmask: () => void }) {
  const { item, payload, unmask, onUnmask } = props;
  const { bytes, revision } = payload;
  const { isAdmin } = useSession();
  const [view, setView] = useState<"latest" | "original" | "changes">("latest");
  // Kept from when the editor opened, so that a colleague's fix meanwhile is refused and not overwritten.
  const [editing, setEditing] = useState<{ bytes: Bytes | null; revision: number }>();
  const views = [
    { value: "latest", label: t("value.revision", { revision }) },
    { value: "original", label: t("value.original") },
    { value: "changes", label: t("diff.title"), disabled: bytes === undefined },
  ] as const;
  const tooLarge = payload.value.size > MOST_EDITED;
  const controls = (
    <div className="row">
      {revision > 0 && <Segments label={t("value.which")} value={view} choices={[...views]} onChange={setView} />}
      {bytes === undefined && isAdmin && (
        <button onClick={onUnmask}>
          <Eye /> {t("value.unmask")}
        </button>
      )}
      {bytes !== undefined && UNRESOLVED.includes(item.state) && (
        <button disabled={tooLarge} onClick={() => setEditing({ bytes, revision })}>
          <Pencil /> {t("editor.action")}
        </button>
      )}
    </div>
  );
  return (
    <Card title={t("value.title")} aside={controls}>
      {view === "latest" || revision === 0 ? (
        <Value id={item.id} payload={payload} />
      ) : (
        <Original item={item} unmask={unmask} latest={payload} compare={view === "changes"} />
      )}
      {tooLarge && UNRESOLVED.includes(item.state) && (
        <small>{t("editor.tooLarge", { most: size(MOST_EDITED) })}</small>
      )}
      {editing && <EditDialog id={item.id} {...editing} onClose={() => setEditing(undefined)} />}
    </Card>
  );
}

function Headers({ headers }: { headers: Payload["headers"] }) {
  const value = ({ value: text, value_base64: base64 }: Payload["headers"][number]) => {
    if (!text) return <span className="faint">{t(text === null ? "value.null" : "value.empty")}</span>;
    return <bdi className="mono">{base64 ? <Escaped text={spell(atob(base64))} /> : <Text>{text}</Text>}</bdi>;
  };
  const columns = [
    {
      title: t("field.name"),
      className: "capped wrap",
      cell: ({ name }: { name: string }) => <Text mono>{name}</Text>,
    },
    { title: t("field.value"), className: "main wrap", cell: value },
  ];
  return (
    <Card title={t("case.headers")} flush={headers.length > 0}>
      {headers.length > 0 ? (
        <Table label={t("case.headers")} columns={columns} rows={headers} />
      ) : (
        <p className="muted">{t("case.noHeaders")}</p>
      )}
    </Card>
  );
}

/** What only an operator sees. */
export function Contents({ item }: { item: Api["Case"] }) {
  const [unmask, setUnmask] = useState(false);
  return (
    <Loaded query={usePayload(item, item.revision, unmask)}>
      {(payload) => (
        <>
          <ValueCard item={item} payload={payload} unmask={unmask} onUnmask={() => setUnmask(true)} />
          <Card title={t("field.error")}>
            <Facts
              rows={[
                [
                  t("case.message"),
                  <span className="lines">
                    <Text>{item.reason}</Text>
                  </span>,
                ],
                [t("case.type"), item.type && <Text mono>{item.type}</Text>],
                [t("case.why"), item.why && <Text>{item.why}</Text>],
              ]}
            />
            {payload.stack && <Lines text={payload.stack} label={t("case.stack")} />}
          </Card>
          <Headers headers={payload.headers} />
        </>
      )}
    </Loaded>
  );
}
