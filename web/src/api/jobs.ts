import { type Api, api, Refusal, reply } from "./client";

const FIRST_POLL_MS = 50;
const SLOWEST_POLL_MS = 500;

export const jobFailure = (job: Api["Job"]) => new Refusal(job.error ?? { code: "interrupted", message: "" });

/** The reply to a call, which may have become a job on the server. */
export async function finished<T extends { result: unknown }>(
  call: Promise<{ data?: T | Api["Job"] }>,
  onProgress: (job?: Api["Job"]) => void,
): Promise<T> {
  const first = await reply(call);
  if ("result" in first) return first;
  let job = first;
  try {
    for (let pause = FIRST_POLL_MS; job.state === "running"; pause = Math.min(2 * pause, SLOWEST_POLL_MS)) {
      onProgress(job);
      await new Promise((resolve) => setTimeout(resolve, pause));
      job = await reply(api.GET("/jobs/{id}", { params: { path: { id: job.id } } }));
    }
  } finally {
    onProgress(undefined);
  }
  if (job.state !== "done") throw jobFailure(job);
  return job.reply as unknown as T;
}
