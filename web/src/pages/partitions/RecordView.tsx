import type { Api } from "../../api/client";
import { t } from "../../i18n";
import { size } from "../../i18n/format";
import { Facts } from "../../ui/layout";
import { Text } from "../../ui/Text";
import { Time } from "../../ui/Time";

export function RecordView({ record }: { record: Api["Record"] }) {
  return (
    <div className="stack-s">
      <Facts
        across
        rows={[
          [t("field.offset"), <code>{record.offset}</code>],
          [t("field.key"), <Text mono>{record.key}</Text>],
          [t("did.produced"), <Time at={record.timestamp} exact />],
          [t("field.size"), size(record.bytes)],
        ]}
      />
      <pre className="code tall raw" tabIndex={0} aria-label={t("value.title")}>
        <Text>{record.value}</Text>
      </pre>
    </div>
  );
}
