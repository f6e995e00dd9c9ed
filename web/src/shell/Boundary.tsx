import { Component, type ReactNode } from "react";
import { Page } from "../ui/layout";
import { Failure } from "../ui/states";

/** A page that cannot be drawn leaves the rest of the console working. */
export class Boundary extends Component<{ children: ReactNode }> {
  override state: { error?: unknown } = {};

  static getDerivedStateFromError = (error: unknown) => ({ error });

  override render() {
    const { error } = this.state;
    if (!error) return this.props.children;
    return (
      <Page title="Lazaret">
        <Failure error={error} retry={() => location.reload()} />
      </Page>
    );
  }
}
