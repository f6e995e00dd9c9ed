import { useMutation } from "@tanstack/react-query";
import {
  Bell,
  Gauge,
  Grid3x3,
  Hourglass,
  Inbox,
  KeyRound,
  Layers,
  LogOut,
  type LucideIcon,
  ScrollText,
  Send,
} from "lucide-react";
import { Link, useLocation } from "wouter";
import { api } from "../api/client";
import { useOverview, useSession } from "../api/session";
import { t } from "../i18n";
import { compact } from "../i18n/format";
import icon from "../icon.svg";
import { Text } from "../ui/Text";
import { toast } from "../ui/Toasts";
import { Preferences } from "./Preferences";

type Place = "overview" | "partitions" | "waiting" | "alerts" | "causes" | "cases" | "redrives" | "audit" | "access";

function Item({
  place,
  icon: Icon,
  count,
  urgent,
}: {
  place: Place;
  icon: LucideIcon;
  count?: number;
  urgent?: boolean;
}) {
  const [path] = useLocation();
  const own = place === "overview" ? "" : place;
  return (
    <Link href={`/${own}`} aria-current={path.split("/")[1] === own ? "page" : undefined}>
      <Icon />
      {t(`nav.${place}`)}
      {!!count && <span className={urgent ? "count urgent" : "count"}>{compact(count)}</span>}
    </Link>
  );
}

function Person() {
  const { name, role, via } = useSession();
  const signOut = useMutation({
    mutationFn: () => api.DELETE("/session"),
    // A fresh page, so that nothing which was read stays in memory.
    onSuccess: () => location.assign("/sign-in"),
    onError: (error) => toast(error.message, "danger"),
  });
  return (
    <div className="person">
      <div className="grow">
        <strong className="clip">
          <Text>{name}</Text>
        </strong>
        <small>{t(`role.${role}`)}</small>
      </div>
      {via !== "proxy" && (
        <button
          className="icon"
          aria-label={t("nav.signOut")}
          title={t("nav.signOut")}
          onClick={() => signOut.mutate()}
        >
          <LogOut />
        </button>
      )}
    </div>
  );
}

export function Sidebar() {
  const { isAdmin, server } = useSession();
  const { data } = useOverview();
  return (
    <aside className="sidebar">
      <div className="brand" title={`Lazaret ${server.version}`}>
        <img src={icon} alt="" />
        <div className="grow">
          <strong>Lazaret</strong>
          <small className="clip" title={server.cluster}>
            {server.broker === "kafka" ? "Kafka" : "RocketMQ"} {server.cluster && `· ${server.cluster}`}
          </small>
        </div>
      </div>
      <nav>
        <Item place="overview" icon={Gauge} />
        <p>{t("nav.watch")}</p>
        <Item place="alerts" icon={Bell} count={data?.alerts.length} urgent />
        <Item place="partitions" icon={Grid3x3} />
        {server.broker === "kafka" && (
          <Item
            place="waiting"
            icon={Hourglass}
            count={data?.subscriptions.reduce((sum, each) => sum + (each.waiting ?? 0), 0)}
          />
        )}
        <p>{t("nav.repair")}</p>
        <Item place="causes" icon={Layers} count={data?.open_causes} />
        <Item place="cases" icon={Inbox} count={data && data.cases.open + data.cases.fixed} />
        <Item place="redrives" icon={Send} count={data?.plans.length} />
        <p>{t("nav.govern")}</p>
        <Item place="audit" icon={ScrollText} />
        {isAdmin && <Item place="access" icon={KeyRound} />}
      </nav>
      <footer>
        <Preferences />
        <Person />
      </footer>
    </aside>
  );
}
