import { Link } from "wouter";
import type { Api } from "../api/client";
import { t } from "../i18n";
import { FieldDiff } from "../payload/Diff";
import { Text } from "../ui/Text";

export function Differences({ diffs }: { diffs: Api["Difference"][] }) {
  return diffs.map(({ id, key, path, before, after }, at) => (
    <div key={at} className="stack-s">
      <p className="row small muted">
        <Link href={`/cases/${id}`} className="mono">
          {id}
        </Link>
        {key && <Text mono>{key}</Text>}
        <span className="tag push">{path ? <Text mono>{path}</Text> : t("diff.whole")}</span>
      </p>
      <FieldDiff before={before} after={after} />
    </div>
  ));
}
