// One conversation. It outlives its time on screen, so a reply or a half-filled form is not lost
// by looking at another.

import { actionCard, actionStub, isSettled } from "./action.js";
import { askForReply, call, postForReply, replyIn, upload } from "./api.js";
import { announce, el, prose } from "./dom.js";
import { draftMessage, failureMessage, replyMessage, userMessage } from "./message.js";
import { secretCard } from "./secret.js";
import { say } from "./words.js";

export class Thread {
  #list = el("div", {});
  #pending = el("div", {});
  /** By id: `{message, node}`. */
  #shown = new Map();
  /** By action id: what `actionCard` gives. */
  #cards = new Map();
  /** The names of the files that go with the next message. */
  #uploaded = [];
  #syncing = Promise.resolve();
  #page;

  isAnswering = false;
  /** Every message up to this id has been fetched. */
  syncedThrough = 0;
  node = el(
    "div",
    // Finished replies are announced; a live log would read out each streamed word.
    { class: "thread", role: "log", "aria-live": "off", "aria-label": say("web.messages") },
    this.#list,
    this.#pending,
  );

  /** `page` is what main.js lets a conversation do to the rest of the chat. */
  constructor(id, page) {
    this.id = id;
    this.path = `/conversations/${encodeURIComponent(id)}`;
    this.#page = page;
  }

  async attach(file) {
    await upload(`${this.path}/files`, file);
    this.#uploaded.push(file.name);
  }

  /** Resolves once it is stored, and goes on to have it answered. */
  async post(content, key) {
    const [message, stream] = await postForReply(`${this.path}/agent-replies`, content, key);
    this.#page.reveal(this.#put({ ...message, files: this.#uploaded.splice(0) }));
    this.#page.posted();
    // The server answers it all the same, and a browser has few connections to keep waiting.
    if (this.isAnswering) stream.return();
    else this.answer(stream);
  }

  /** Fetch what is new, and the present state of each action that could still change. */
  sync() {
    const fetchNew = async () => {
      const open = this.#messages().find(({ reply }) => reply?.action && !isSettled(reply.action));
      const after = Math.min(this.syncedThrough, open ? open.id - 1 : Infinity);
      const messages = await call("GET", `${this.path}/messages?after=${after}`);
      const isNews = this.syncedThrough > 0;
      for (const message of messages) this.#put(message, isNews);
      this.syncedThrough = messages.at(-1)?.id ?? this.syncedThrough;
      this.#placeCards();
      // A reply that was stored just as the connection broke makes "Try again" needless.
      if (!this.#unanswered()) this.#pending.replaceChildren();
    };
    this.#syncing = this.#syncing.then(fetchNew, fetchNew);
    return this.#syncing;
  }

  /** Have each unanswered message answered, oldest first. `begun` is a reply on its way. */
  async answer(begun) {
    if (this.isAnswering || !this.#unanswered()) return;
    this.#setAnswering(true);
    try {
      let tried = "";
      while (this.#unanswered() && this.#unanswered() !== tried) {
        tried = this.#unanswered();
        await this.#answerNext(begun ?? askForReply(`${this.path}/agent-replies`));
        begun = null;
      }
      this.#pending.replaceChildren();
    } catch (error) {
      this.#pending.replaceChildren(failureMessage(error.message, () => this.answer()));
    }
    this.#setAnswering(false);
  }

  /** The turn then ends with a reply that says so. */
  stop() {
    return call("POST", `${this.path}/stop`);
  }

  reveal(messageId) {
    if (this.#shown.has(messageId)) this.#page.reveal(this.#shown.get(messageId).node);
  }

  #setAnswering(isAnswering) {
    this.isAnswering = isAnswering;
    this.#page.answeringChanged();
  }

  async #answerNext(stream) {
    const draft = draftMessage();
    this.#pending.replaceChildren(draft.node);
    const reply = await replyIn(stream, draft.write).catch((error) => {
      // Another tab, or this page before a reload, has had it answered.
      if (error.status !== 409) throw error;
    });
    draft.node.remove();
    const node = reply && this.#putReply(reply);
    await this.sync();
    // Only now has it its form, and any further replies below it.
    if (node) this.#page.reveal(node);
  }

  async #press(action, verb, body) {
    const before = this.syncedThrough;
    const reply = await call("POST", `/actions/${encodeURIComponent(action.id)}/${verb}`, body);
    if (reply.secret) this.#showSecret(reply);
    // The press went through. If this fails, the next poll catches up.
    await this.sync().catch(() => {});
    if (reply.secret) return;
    // An approver's reply is not stored, but a notice that says the same may have been.
    const toldAlready = !reply.message_id && this.syncedThrough > before;
    this.#page.reveal(toldAlready ? this.#list.lastChild : this.#putReply(reply));
    this.#page.focusComposer();
  }

  #showSecret(reply) {
    const [node, card] = [this.#putReply(reply), secretCard(reply.secret)];
    node.querySelector(".text").append(card);
    this.#page.reveal(node);
    card.focus({ preventScroll: true });
  }

  #messages() {
    return [...this.#shown.values()].map(({ message }) => message).sort((a, b) => a.id - b.id);
  }

  /** Their ids, as one string that can be compared. */
  #unanswered() {
    const messages = this.#messages();
    const answered = new Set(messages.map((message) => message.reply_to));
    const waiting = messages.filter(({ role, id }) => role === "user" && !answered.has(id));
    return waiting.map(({ id }) => id).join();
  }

  #putReply({ secret, ...reply }) {
    const message = { id: reply.message_id, role: "assistant", created_at: Date.now(), reply };
    if (reply.conversation_id === this.id && message.id) return this.#put(message, true);
    const node = replyMessage(message, null, this.#page);
    this.#list.append(node);
    announce(node.querySelector(".text").textContent);
    return node;
  }

  #put(message, isNews = false) {
    const known = this.#shown.get(message.id);
    if (known) {
      Object.assign(known.message, message);
      return known.node;
    }
    const node = message.reply
      ? replyMessage(message, `${this.path}/messages/${message.id}`, this.#page)
      : userMessage(message);
    const next = [...this.#list.children].find(({ dataset }) => dataset.id > message.id);
    node.dataset.id = message.id;
    this.#list.insertBefore(node, next ?? null);
    this.#shown.set(message.id, { message, node });
    if (isNews && message.reply) announce(node.querySelector(".text").textContent);
    return node;
  }

  /**
   * Several messages can be about one action, and it has one card: on the last of them while
   * there is something to press, and on the first otherwise.
   */
  #placeCards() {
    const about = this.#messages().filter(({ reply }) => reply?.action);
    for (const messages of Map.groupBy(about, ({ reply }) => reply.action.id).values()) {
      const { action } = messages.at(-1).reply;
      const home = action.verbs.length > 0 ? messages.length - 1 : 0;
      messages.forEach(({ id }, index) => {
        const slot = this.#shown.get(id).node.querySelector(".action-slot");
        const content = index === home ? this.#card(action) : index === 0 && actionStub(action);
        if (slot.firstChild !== content) slot.replaceChildren(content || "");
      });
    }
  }

  /** The form just before this one, if that was cancelled with no reply of its own to say so. */
  #replacedBy(action) {
    const shown = this.#messages().flatMap(({ reply }) => (reply ? [reply.action] : []));
    const place = shown.findIndex((one) => one?.id === action.id);
    const before = shown[place - 1];
    const isSame = before?.tool === action.tool && before.state === "cancelled";
    return isSame && shown[place - 2]?.id !== before.id ? before : null;
  }

  /** An action keeps its element, and with it what was typed in it. */
  #card(action) {
    if (!this.#cards.has(action.id)) {
      const press = (verb, body) => this.#press(action, verb, body);
      const removeFile = async (id) => {
        const path = `/actions/${encodeURIComponent(action.id)}/files/${id}`;
        const reply = await call("DELETE", path);
        this.#cards.get(action.id).update(reply.action);
        announce(prose(reply.html).textContent);
      };
      this.#cards.set(action.id, actionCard(action, { press, removeFile }));
      const replaced = this.#cards.get(this.#replacedBy(action)?.id);
      if (replaced) this.#cards.get(action.id).takeOver(replaced.edits);
    }
    const card = this.#cards.get(action.id);
    card.update(action);
    return card.node;
  }
}
