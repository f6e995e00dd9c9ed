import { type Api, search } from "../api/client";

export type Target = Api["Target"] & Api["Background"];

export interface ActionProps {
  target: Target;
  onDone?: () => void;
  onClose: () => void;
}

/** A filter may hold a million cases, so its change runs as a job. */
export const matching = (filter: Api["Filter"]): Target => ({ ...filter, all: !search(filter), background: true });
