import { Eraser, Lock, Send } from "lucide-react";
import { Link } from "wouter";
import { CaseActions } from "../../actions/CaseActions";
import { type Api, hooks, href, LIVE } from "../../api/client";
import { useSession } from "../../api/session";
import { ClassTag, headline, partitionName, Place } from "../../cases/labels";
import { t } from "../../i18n";
import { Badge } from "../../ui/Badge";
import { Command } from "../../ui/Copy";
import { Card, Facts, Page } from "../../ui/layout";
import { Empty, Loaded } from "../../ui/states";
import { Text } from "../../ui/Text";
import { Contents } from "./Contents";
import { Timeline } from "./Timeline";

function Origin({ item }: { item: Api["Case"] }) {
  const { maySearch } = useSession();
  const others = (filter: Api["Filter"], text: string | null, linked = true) => {
    const shown = text && <Text mono>{text}</Text>;
    return shown && linked ? <Link href={href("/cases", filter)}>{shown}</Link> : shown;
  };
  const { topic, group, key, business_key: business, producer, version } = item;
  return (
    <Card title={t("field.origin")}>
      <Facts
        rows={[
          [t("field.topic"), others({ topic: topic ?? "" }, topic) ?? t("case.noOrigin")],
          [t("field.partition"), item.partition !== null && <Text mono>{partitionName(item)}</Text>],
          [t("field.offset"), item.offset && <code>{item.offset}</code>],
          [t("case.messageId"), item.message_id && <Text mono>{item.message_id}</Text>],
          [t("field.group"), others({ group: group ?? "" }, group)],
          [t("field.key"), others({ key: key ?? "" }, key, maySearch)],
          [t("filter.business"), business !== key && others({ business: business ?? "" }, business, maySearch)],
          [t("field.producer"), others({ producer, producer_version: version }, `${producer} ${version}`.trim())],
          [
            t("field.cause"),
            <Link href={`/causes/${item.cause}`} className="mono">
              {item.cause}
            </Link>,
          ],
          [t("case.decoder"), item.decoder && <Text mono>{item.decoder}</Text>],
          [
            t("case.letter"),
            <Place topic={item.from} partition={item.queue ? null : item.from_partition} offset={item.from_offset} />,
          ],
          [t("case.format"), <Text mono>{item.format}</Text>],
        ]}
      />
    </Card>
  );
}

function Body({ item }: { item: Api["Case"] }) {
  const { isOperator } = useSession();
  if (isOperator && item.state !== "purged") return <Contents item={item} />;
  const why = isOperator ? "purged" : "withheld";
  return (
    <Card>
      <Empty icon={isOperator ? Eraser : Lock} title={t(`case.${why}`)}>
        {t(`case.${why}.about`)}
      </Empty>
    </Card>
  );
}

export function Case({ id }: { id: string }) {
  const found = hooks.useQuery("get", "/cases/{id}", { params: { path: { id } } }, LIVE);
  const item = found.data?.case;
  return (
    <Page
      title={item?.id ?? id}
      parent={{ href: "/cases", label: t("nav.cases") }}
      heading={item && <Text>{headline(item.reason, item)}</Text>}
      about={
        item && (
          <>
            <Badge kind="state" value={item.state} /> <ClassTag name={item.class} />
            {item.attempts > 0 && t("case.attempts", { count: item.attempts })}
          </>
        )
      }
      actions={item && <CaseActions states={[item.state]} target={() => ({ case: [item.id] })} />}
    >
      <Loaded query={found}>
        {({ case: shown, timeline, redrives, command }) => (
          <div className="with-side">
            <div className="stack">
              <Body item={shown} />
              <Command line={command} />
            </div>
            <div className="stack">
              <Origin item={shown} />
              <Timeline item={shown} events={timeline} />
              {redrives.length > 0 && (
                <Card title={t("nav.redrives")}>
                  {redrives.map(({ plan, revision, outcome }) => (
                    <p key={plan} className="row">
                      <Send className="muted" />
                      <Link href={`/redrives/${plan}`} className="mono">
                        {plan}
                      </Link>
                      <small className="grow">
                        {revision ? t("value.revision", { revision }) : t("value.original")}
                      </small>
                      <Badge kind="outcome" value={outcome} />
                    </p>
                  ))}
                </Card>
              )}
            </div>
          </div>
        )}
      </Loaded>
    </Page>
  );
}
