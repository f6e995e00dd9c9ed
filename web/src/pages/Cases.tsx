import { CaseList } from "../cases/CaseList";
import { t } from "../i18n";
import { Page } from "../ui/layout";

export function Cases() {
  return (
    <Page title={t("nav.cases")} about={t("cases.about")}>
      <CaseList />
    </Page>
  );
}
