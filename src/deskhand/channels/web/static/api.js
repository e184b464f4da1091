// Calls the HTTP API. Every failure is an ApiError with a sentence that can be shown.

import { say } from "./words.js";

const KEEP_DOWNLOAD_MS = 60000;

export class ApiError extends Error {
  /** `fields` says what is wrong with each field of a form, and a busy server gives `waitMs`. */
  constructor(message, status = 0, fields = {}, waitMs = 0) {
    super(message);
    this.status = status;
    this.fields = fields;
    this.waitMs = waitMs;
  }
}

const unreachable = () => new ApiError(say("web.unreachable"));

/** For a proxy's error page, which is not JSON and has no sentence of ours. */
function explain(status) {
  if (status === 413) return say("web.too_large");
  if (status === 429) return say("web.too_many");
  if ([502, 503, 504].includes(status)) return say("web.unavailable");
  return say("web.failed", { status });
}

async function request(path, options) {
  const response = await fetch(path, { cache: "no-store", ...options }).catch(() => {
    throw unreachable();
  });
  if (response.ok) return response;
  const { detail, fields } = await response.json().catch(() => ({}));
  const sentence = typeof detail === "string" ? detail : explain(response.status);
  const seconds = response.status === 503 && Number(response.headers.get("Retry-After"));
  throw new ApiError(sentence, response.status, fields, 1000 * (seconds || 0));
}

const json = (body, headers = {}) => ({
  headers: { "Content-Type": "application/json", ...headers },
  body: JSON.stringify(body),
});

export async function call(method, path, body, headers) {
  const response = await request(path, { method, ...(body && json(body, headers)) });
  if (response.status === 204) return null;
  return response.json().catch(() => {
    throw unreachable();
  });
}

/** `randomUUID` needs HTTPS. */
export const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** Posting again with the same key stores it once. */
export const postOnce = (path, body, key) => call("POST", path, body, { "Idempotency-Key": key });

export function upload(path, file) {
  return request(`${path}?${new URLSearchParams({ name: file.name })}`, {
    method: "POST",
    headers: { "Content-Type": "application/octet-stream" },
    body: file,
  });
}

export async function download(path) {
  // The demo's sign-in page comes with status 200.
  const response = await request(path);
  const name = /filename="(.+)"/.exec(response.headers.get("Content-Disposition"))?.[1];
  if (!name) throw new ApiError(say("web.signed_out"), 401);
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_DOWNLOAD_MS);
}

const STREAM = { Accept: "text/event-stream" };

/** The events of the reply to the oldest unanswered message. */
export const askForReply = async (path) =>
  events(await request(path, { method: "POST", ...json({}, STREAM) }));

/** The message once it is stored, and the events of its reply. The same key stores it once. */
export async function postForReply(path, content, key) {
  const options = { method: "POST", ...json({ content }, { ...STREAM, "Idempotency-Key": key }) };
  const stream = events(await request(path, options));
  const { value: [name, message] = [] } = await stream.next();
  if (name !== "stored") throw unreachable();
  return [message, stream];
}

/** Passes on each piece of streamed text, and returns the finished reply. */
export async function replyIn(stream, onText) {
  for await (const [name, data] of await stream) {
    if (name === "delta") onText(data.text);
    // A turn that failed is a reply too, and is stored like any other.
    if (name === "complete" || data.message_id) return data;
    if (name === "error") throw new ApiError(data.detail);
  }
  throw unreachable();
}

async function* events(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  let name = "";
  try {
    for (;;) {
      const { value, done } = await reader.read().catch(() => ({ done: true }));
      if (done) return;
      const lines = (unfinished + value).split("\n");
      unfinished = lines.pop();
      for (const line of lines) {
        if (line.startsWith("event:")) name = line.slice("event:".length).trim();
        if (line.startsWith("data:")) yield [name, JSON.parse(line.slice("data:".length))];
      }
    }
  } finally {
    reader.cancel().catch(() => {});
  }
}
