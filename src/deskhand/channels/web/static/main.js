// Joins the parts of the chat. The address names the open conversation, so a reload returns to it.

import { call, postOnce } from "./api.js";
import { Composer } from "./composer.js";
import { byId, el } from "./dom.js";
import { Drafts } from "./drafts.js";
import { reveal, toEnd } from "./scrolling.js";
import { Sidebar } from "./sidebar.js";
import { Thread } from "./thread.js";
import { say } from "./words.js";

const BETWEEN_WAITS_MS = 750;
const RETRY_MS = 3000;
const HIDDEN_POLL_MS = 15000;

const threads = new Map();
let current = null;
let isSignedOut = false;

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const me = await whoAmI();
const drafts = await Drafts.of(me.id);
const composer = new Composer(me, drafts, async (id, key) => (id ? threadOf(id) : startThread(key)));
const sidebar = new Sidebar({
  delete: reporting(deleteThread),
  rename: reporting(renameThread),
  refresh: reporting(refresh),
  report,
});
const page = {
  send,
  reveal,
  report,
  focusComposer: () => composer.focus(),
  posted: reporting(refresh),
  answeringChanged: showStop,
};

/** The chat can't start without this, so it keeps trying. */
async function whoAmI() {
  for (;;) {
    try {
      return await call("GET", "/me");
    } catch (error) {
      showProblem(error);
      await pause(RETRY_MS);
    }
  }
}

function showProblem(error) {
  // In a tab of its own, so that a half-filled form here is still there afterwards.
  const signIn = el("a", { href: "/", target: "_blank" }, say("web.sign_in_again"));
  const parts = error.status === 401 ? [say("web.signed_out"), " ", signIn] : [error.message];
  const line = el("span", {}, parts);
  // Setting the same text again would have a screen reader repeat it at every poll.
  if (line.textContent !== byId("connection").textContent) byId("connection").replaceChildren(line);
}

function report(error) {
  showProblem(error);
  if (error.status !== 401) return;
  isSignedOut = true;
  for (const id of ["thread", "announcer", "delete-warning"]) byId(id).replaceChildren();
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  sidebar.clear();
}

/** The work then resolves to whether it went well, and never rejects. */
function reporting(work) {
  return async (...values) => {
    try {
      await work(...values);
    } catch (error) {
      report(error);
      return false;
    }
    if (!isSignedOut) byId("connection").replaceChildren();
    return true;
  };
}

function send(text) {
  composer.send(text);
  composer.focus();
}

function threadOf(id) {
  if (!threads.has(id)) threads.set(id, new Thread(id, page));
  return threads.get(id);
}

function show(id) {
  current = id ? threadOf(id) : null;
  byId("welcome").hidden = current !== null;
  byId("thread").replaceChildren((!isSignedOut && current?.node) || "");
  composer.show(id);
  sidebar.draw(sidebar.find(id));
  showStop();
  toEnd();
}

function showStop() {
  const wasPressed = document.activeElement === byId("stop");
  byId("stop").hidden = !current?.isAnswering;
  if (wasPressed && byId("stop").hidden) composer.focus();
}

async function startThread(key) {
  const { id } = await postOnce("/conversations", {}, key);
  drafts.move("", id);
  if (current === null) {
    history.pushState(null, "", `#${id}`);
    show(id);
  }
  return threadOf(id);
}

function forget(id) {
  threads.delete(id);
  if (current?.id !== id) return;
  history.replaceState(null, "", "/");
  show("");
}

/** It was deleted elsewhere. What they were writing in it is still theirs. */
function lose(id) {
  drafts.move(id, "");
  forget(id);
  composer.tell(say("web.conversation_gone"));
}

async function deleteThread(id) {
  await call("DELETE", threadOf(id).path);
  drafts.delete(id);
  forget(id);
  composer.focus();
  await sidebar.search();
  await refresh();
}

async function renameThread(id, title) {
  await call("PATCH", threadOf(id).path, { title });
  await sidebar.search();
  await refresh();
}

/** Null if the conversation turns out to be gone. */
const unlessGone = (thread, request) =>
  request.catch((error) => {
    if (error.status !== 404) throw error;
    if (thread === current) lose(thread.id);
    return null;
  });

/** The address is `#conversation`, or `#conversation/message` to start at that message. */
async function openFromAddress() {
  const [id, messageId] = location.hash.slice(1).split("/");
  show(id);
  composer.focus();
  const thread = current;
  if (thread) await unlessGone(thread, thread.sync());
  if (thread && thread === current) {
    history.replaceState(null, "", `#${id}`);
    thread.reveal(Number(messageId));
    thread.answer();
  }
  await refresh();
}

async function refresh({ waits } = {}) {
  await sidebar.load(waits);
  if (isSignedOut) return sidebar.clear();
  const thread = current;
  // It may only be too old for the list.
  const summary =
    thread && (sidebar.find(thread.id) ?? (await unlessGone(thread, call("GET", thread.path))));
  if (thread !== current) return sidebar.draw(sidebar.find(current?.id));
  sidebar.draw(summary);
  // Fetching messages marks them read.
  if (summary?.last_message_id > thread?.syncedThrough && !document.hidden) await thread.sync();
}

/** Tabs share one sign-in, so another tab may have changed who this is. */
async function comeBack() {
  if ((await call("GET", "/me")).id !== me.id) return location.replace("/");
  if (!isSignedOut) return refresh();
  isSignedOut = false;
  await openFromAddress();
}

async function keepUpToDate() {
  for (let wasAway = false; ; ) {
    const waits = !document.hidden;
    const wentWell = await reporting(isSignedOut ? comeBack : refresh)({ waits });
    // A server that died took its turns with it.
    if (wentWell && wasAway) current?.answer();
    wasAway = !wentWell;
    await pause(wentWell ? BETWEEN_WAITS_MS : RETRY_MS);
    if (document.hidden) await Promise.race([pause(HIDDEN_POLL_MS), shownAgain()]);
  }
}

const shownAgain = () => new Promise((resolve) => (document.onvisibilitychange = resolve));

const suggestion = ({ label, message }) =>
  el(
    "button",
    { onclick: () => send(message) },
    el("strong", {}, label),
    label !== message && el("small", {}, message),
  );

/** The first click may have put another button, such as Cancel, under the pointer. */
function ignoreSecondClick(event) {
  if (event.detail < 2 || !event.target.closest("button")) return;
  event.preventDefault();
  event.stopPropagation();
}

byId("scroller").addEventListener("click", ignoreSecondClick, { capture: true });
byId("suggestions").append(...me.suggestions.map(suggestion));
byId("stop").addEventListener("click", reporting(() => current.stop()));
addEventListener("hashchange", reporting(openFromAddress));
addEventListener("focus", reporting(comeBack));
await reporting(openFromAddress)();
keepUpToDate();
