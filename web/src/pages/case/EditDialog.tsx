import { ChangeDialog } from "../../actions/ChangeDialog";
import { announceFix } from "../../actions/FixDialog";
import { type Api, api } from "../../api/client";
import { t } from "../../i18n";
import type { Bytes } from "../../payload/bytes";
import { Editor, useEditor } from "../../payload/Editor";

interface Props {
  id: string;
  revision: number;
  bytes: Bytes | null;
  onClose: () => void;
}

export function EditDialog({ id, revision, bytes, onClose }: Props) {
  const editor = useEditor(bytes);
  const { value, ready } = editor;
  const edited = editor.value !== bytes;
  const how = () => (value === null ? { null: true } : value ? { value_base64: btoa(value) } : { value: "" });
  return (
    <ChangeDialog<Api["FixReport"]>
      wide
      title={t("editor.action")}
      verb={() => t("editor.save", { revision: revision + 1 })}
      inputs={ready ? (value === null ? "" : `=${value ?? ""}`) : null}
      send={(change) => api.POST("/fix", { body: { case: [id], revision, ...how(), ...change } })}
      hasEffect={({ changed }) => changed > 0}
      onDone={announceFix}
      mayDismiss={() => !edited || confirm(t("editor.abandon"))}
      onClose={onClose}
    >
      <Editor editor={editor} />
    </ChangeDialog>
  );
}
