import { KeyRound, Plus } from "lucide-react";
import { useState } from "react";
import { type Api, api, hooks, refresh } from "../api/client";
import { usePages } from "../api/pages";
import { t } from "../i18n";
import { Command, CopyButton, quoted } from "../ui/Copy";
import { Dialog } from "../ui/Dialog";
import { Field, Page } from "../ui/layout";
import { Notice } from "../ui/Notice";
import { Options } from "../ui/Options";
import { Select } from "../ui/Select";
import { Empty, Failure, PagedTable } from "../ui/states";
import type { Column } from "../ui/Table";
import { Text } from "../ui/Text";
import { Time } from "../ui/Time";

const ROLES = ["viewer", "operator", "admin"] as const;
const LIFETIMES = [7, 30, 90, 365];

function CreateDialog({ onClose }: { onClose: () => void }) {
  const [name, setName] = useState("");
  const [role, setRole] = useState<Api["Role"]>("viewer");
  const [expires, setExpires] = useState("90d");
  const creation = hooks.useMutation("post", "/tokens", { onSuccess: refresh, gcTime: 0 });
  if (creation.data) {
    const { result, command } = creation.data;
    return (
      <Dialog key="made" title={t("access.create")} onClose={onClose}>
        <Notice tone="warning" title={t("access.once")} />
        <div className="command" role="group" aria-label={t("access.token")}>
          <KeyRound />
          <code>{result.secret}</code>
          <CopyButton text={() => result.secret} />
        </div>
        <Command line={command} />
      </Dialog>
    );
  }
  const lifetimes = LIFETIMES.map((count): [string, string] => [`${count}d`, t("access.days", { count })]);
  return (
    <Dialog
      title={t("access.create")}
      onClose={onClose}
      onSubmit={() => creation.mutate({ body: { name: name.trim(), role, expires: expires || undefined } })}
      actions={
        <button className="primary" disabled={creation.isPending}>
          {t("access.create")}
        </button>
      }
    >
      <Field label={t("field.name")} hint={t("access.name.hint")}>
        <input required data-autofocus value={name} onChange={(event) => setName(event.target.value)} />
      </Field>
      <Options
        label={t("field.role")}
        value={role}
        onChange={setRole}
        choices={ROLES.map((value) => ({ value, label: t(`role.${value}`), about: t(`role.${value}.about`) }))}
      />
      <Field label={t("field.expires")}>
        <Select
          label={t("field.expires")}
          value={expires}
          options={[...lifetimes, ["", t("access.never")]]}
          onChange={setExpires}
        />
      </Field>
      {creation.error && <Failure error={creation.error} />}
    </Dialog>
  );
}

function RevokeDialog({ name, onClose }: { name: string; onClose: () => void }) {
  const revocation = hooks.useMutation("delete", "/tokens/{id}", { onSuccess: () => refresh().then(onClose) });
  return (
    <Dialog
      title={t("access.revoke")}
      onClose={onClose}
      onSubmit={() => revocation.mutate({ params: { path: { id: name } } })}
      actions={
        <button className="primary danger" disabled={revocation.isPending}>
          {t("access.revoke")}
        </button>
      }
    >
      <p>
        <Text>{t("access.revoke.about", { name })}</Text>
      </p>
      <Command line={`lazaret tokens --revoke ${quoted(name)}`} />
      {revocation.error && <Failure error={revocation.error} />}
    </Dialog>
  );
}

export function Access() {
  const tokens = usePages(["tokens"], (query, signal) => api.GET("/tokens", { params: { query }, signal }));
  const [creating, setCreating] = useState(false);
  const [revoking, setRevoking] = useState<string>();
  const columns: Column<Api["Token"]>[] = [
    {
      title: t("field.name"),
      className: "main",
      cell: ({ name }) => (
        <strong className="clip">
          <Text>{name}</Text>
        </strong>
      ),
    },
    { title: t("field.role"), cell: ({ role }) => <span className="tag">{t(`role.${role}`)}</span> },
    { title: t("access.createdBy"), className: "extra", cell: (token) => <Text>{token.created_by}</Text> },
    { title: t("access.created"), className: "number muted extra", cell: (token) => <Time at={token.created_at} /> },
    { title: t("access.used"), className: "number muted extra", cell: (token) => <Time at={token.last_used_at} /> },
    {
      title: t("field.expires"),
      className: "number muted",
      cell: ({ expires_at: at }) => (at ? <Time at={at} /> : t("access.never")),
    },
    { title: "", cell: ({ name }) => <button onClick={() => setRevoking(name)}>{t("access.revoke")}</button> },
  ];
  const create = (
    <button className="primary" onClick={() => setCreating(true)}>
      <Plus /> {t("access.create")}
    </button>
  );
  const empty = (
    <Empty icon={KeyRound} title={t("access.none")}>
      {t("access.none.about")}
    </Empty>
  );
  return (
    <Page title={t("nav.access")} about={t("access.about")} actions={tokens.data && create}>
      <PagedTable label={t("nav.access")} query={tokens} columns={columns} empty={empty} />
      {creating && <CreateDialog onClose={() => setCreating(false)} />}
      {revoking && <RevokeDialog name={revoking} onClose={() => setRevoking(undefined)} />}
    </Page>
  );
}
