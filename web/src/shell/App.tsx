import { useQuery } from "@tanstack/react-query";
import { Compass } from "lucide-react";
import { useEffect, useRef } from "react";
import { Link, Route, Switch, useLocation } from "wouter";
import { type Api, api, reply, SESSION } from "../api/client";
import { SessionContext } from "../api/session";
import { language, t } from "../i18n";
import { Access } from "../pages/Access";
import { Alerts } from "../pages/Alerts";
import { Audit } from "../pages/Audit";
import { Case } from "../pages/case/Case";
import { Cases } from "../pages/Cases";
import { Cause } from "../pages/causes/Cause";
import { Causes } from "../pages/causes/Causes";
import { Overview } from "../pages/overview/Overview";
import { Partition } from "../pages/partitions/Partition";
import { Partitions } from "../pages/partitions/Partitions";
import { Redrive } from "../pages/redrives/Redrive";
import { Redrives } from "../pages/redrives/Redrives";
import { Waiting } from "../pages/Waiting";
import { Page } from "../ui/layout";
import { Empty, Loaded } from "../ui/states";
import { Toasts } from "../ui/Toasts";
import { Boundary } from "./Boundary";
import { Sidebar } from "./Sidebar";
import { SignIn } from "./SignIn";

function Routes() {
  return (
    <Switch>
      <Route path="/" component={Overview} />
      <Route path="/partitions" component={Partitions} />
      <Route path="/partitions/:partition">{({ partition }) => <Partition partition={Number(partition)} />}</Route>
      <Route path="/waiting" component={Waiting} />
      <Route path="/alerts" component={Alerts} />
      <Route path="/causes" component={Causes} />
      <Route path="/causes/:id">{({ id }) => <Cause id={id} />}</Route>
      <Route path="/cases" component={Cases} />
      <Route path="/cases/:id">{({ id }) => <Case id={id} />}</Route>
      <Route path="/redrives" component={Redrives} />
      <Route path="/redrives/:id">{({ id }) => <Redrive id={id} />}</Route>
      <Route path="/audit" component={Audit} />
      <Route path="/access" component={Access} />
      <Route>
        <Page title={t("lost.title")}>
          <Empty icon={Compass} title={t("lost.text")}>
            <Link href="/">{t("nav.overview")}</Link>
          </Empty>
        </Page>
      </Route>
    </Switch>
  );
}

// Going back or forward, the browser restores the place on the page.
let traversed = false;
addEventListener("popstate", () => (traversed = true));
addEventListener("pushState", () => (traversed = false));

function Shell() {
  const [path] = useLocation();
  const main = useRef<HTMLElement>(null);
  // As after a page load: a new page starts at its top, and Tab goes into it.
  useEffect(() => {
    if (!traversed) scrollTo(0, 0);
    main.current?.focus({ preventScroll: true });
  }, [path]);
  return (
    <div className="shell">
      <button className="skip" onClick={() => main.current?.focus()}>
        {t("nav.skip")}
      </button>
      <Sidebar />
      <main key={path} ref={main} tabIndex={-1}>
        <Boundary>
          <Routes />
        </Boundary>
      </main>
      <Toasts />
    </div>
  );
}

function Gate() {
  const session = useQuery<Api["Session"] | null>({
    queryKey: SESSION,
    queryFn: () => reply(api.GET("/session")),
    staleTime: Infinity,
  });
  if (session.data === null) return <SignIn />;
  return (
    <Loaded query={session}>
      {(signedIn) => (
        <SessionContext value={signedIn}>
          <Shell />
        </SessionContext>
      )}
    </Loaded>
  );
}

export function App() {
  const [path] = useLocation();
  language.useValue();
  return path === "/sign-in" ? <SignIn /> : <Gate />;
}
