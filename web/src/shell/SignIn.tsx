import { useMutation } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { navigate, useLocationProperty } from "wouter/use-browser-location";
import { api, queries, reply, SESSION } from "../api/client";
import { t } from "../i18n";
import icon from "../icon.svg";
import { Command } from "../ui/Copy";
import { Field } from "../ui/layout";
import { Failure } from "../ui/states";
import { Preferences } from "./Preferences";

/** Stands in for any page until somebody is signed in, so that a link from an alert still leads where it should. */
export function SignIn() {
  const [secret, setSecret] = useState("");
  const {
    mutate: signIn,
    error,
    isPending,
  } = useMutation({
    mutationFn: (given: string) => reply(api.POST("/session", { body: { secret: given.trim().replace(/.*#/, "") } })),
    onSuccess: (session) => {
      // What the last person read is not for this one.
      queries.removeQueries({ predicate: ({ queryKey }) => queryKey[0] !== SESSION[0] });
      queries.setQueryData(SESSION, session);
      if (location.pathname === "/sign-in") navigate("/", { replace: true });
    },
  });

  const fragment = useLocationProperty(() => (location.pathname === "/sign-in" ? location.hash : ""));
  useEffect(() => {
    if (!fragment) return;
    navigate(location.pathname, { replace: true });
    signIn(fragment);
  }, [fragment, signIn]);

  return (
    <main className="sign-in">
      <title>{`${t("signIn.action")} · Lazaret`}</title>
      <form
        className="card stack"
        onSubmit={(event) => {
          event.preventDefault();
          signIn(secret);
        }}
      >
        <img src={icon} alt="" />
        <h1>{t("signIn.title")}</h1>
        {error && <Failure error={error} />}
        <Field label={t("signIn.secret")}>
          <input
            type="password"
            required
            autoFocus
            value={secret}
            onChange={(event) => setSecret(event.target.value)}
          />
        </Field>
        <button className="primary" disabled={isPending}>
          {t("signIn.action")}
        </button>
        <p className="muted small">{t("signIn.help")}</p>
        <Command line="lazaret tokens --link" />
      </form>
      <Preferences />
    </main>
  );
}
