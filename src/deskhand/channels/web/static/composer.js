// The message box and its files. What could not be sent stays in the draft.

import { newKey } from "./api.js";
import { announce, byId, el, icon, iconButton } from "./dom.js";
import { locale, say } from "./words.js";

const box = byId("message");
const problem = byId("composer-problem");

const MEGABYTES = { style: "unit", unit: "megabyte", maximumSignificantDigits: 3 };
const megabytes = (bytes) => (bytes / 2 ** 20).toLocaleString(locale, MEGABYTES);

/** `whole` without the lines of `part`, or null if it doesn't have them. */
function without(whole, part) {
  if (!part) return whole;
  const at = `\n${whole}\n`.indexOf(`\n${part}\n`);
  return at < 0 ? null : whole.slice(0, at) + whole.slice(at + part.length + 1);
}

export class Composer {
  #draft;
  #isSendingFiles = false;
  #sending = Promise.resolve();
  /**
   * In the order given: `{draft, text, isTyped, key, waits}`. One that a busy server didn't take
   * `waits`, and if it was typed it is back in the box, where it can be changed or taken back.
   */
  #unsent = [];
  /** The last that failed. It may have arrived, with only the response lost. */
  #unsure = null;
  /** The start of the box, if that is what failed. What fails next goes after it. */
  #putBack = "";
  #timer;
  #sendingAgain = null;
  #limits;
  #drafts;
  #openThread;

  /** `openThread(id, key)` gives that conversation, and starts one if the id is empty. */
  constructor(limits, drafts, openThread) {
    this.#limits = limits;
    this.#drafts = drafts;
    this.#openThread = openThread;
    this.#draft = drafts.get(location.hash.slice(1).split("/")[0]);
    // They may have begun to type while the page was starting.
    if (box.value) drafts.setText(this.#draft, `${this.#draft.text}\n${box.value}`.trimStart());
    drafts.watch(() => this.#draw());
    this.#listenForText();
    this.#listenForFiles();
    byId("send").disabled = false;
    this.#setUnsent(drafts.interrupted.map((message) => ({ ...message, waits: true })));
    this.#sendAgainIn(0);
  }

  /** Puts the draft of this conversation in the box. */
  show(id) {
    const draft = this.#drafts.get(id);
    if (draft !== this.#draft) this.tell(this.#waiting(draft).at(-1)?.words ?? "");
    this.#draft = draft;
    this.#draw();
  }

  tell(sentence) {
    // Setting the same text again would have a screen reader repeat it at every attempt.
    if (problem.textContent !== sentence) problem.textContent = sentence;
  }

  /** On a touch screen, focus would put the keyboard over the reply. */
  focus() {
    if (matchMedia("(pointer: fine)").matches) box.focus();
  }

  /** Messages go out in the order given. Resolves when this one has been tried. */
  send(text, isTyped = false, draft = this.#draft) {
    const isRepeat = (one) => one.draft === draft && one.text === text && !one.isTyped && !one.waits;
    // A busy server shows nothing for a while, so people press again.
    if (!isTyped && this.#unsent.some(isRepeat)) return this.#sending;
    this.tell("");
    // A waiting press gives way to anything newer, and waiting text is sent with its box.
    const replaced = this.#waiting(draft).filter((one) => isTyped || !one.isTyped);
    const same = [...replaced, this.#unsure].find((one) => one?.draft === draft && one.text === text);
    const message = { draft, text, isTyped, key: same?.key ?? newKey() };
    this.#setUnsent([...this.#unsent.filter((one) => !replaced.includes(one)), message]);
    return this.#inTurn(() => this.#deliver(message));
  }

  #inTurn(work) {
    this.#sending = this.#sending.then(work);
    return this.#sending;
  }

  #waiting(draft) {
    return this.#unsent.filter((one) => one.waits && one.draft === draft);
  }

  #setUnsent(messages) {
    this.#unsent = messages;
    this.#drafts.setUnsent(messages);
  }

  #drop(...messages) {
    this.#setUnsent(this.#unsent.filter((one) => !messages.includes(one)));
  }

  #sendAgainIn(ms) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => (this.#sendingAgain = this.#inTurn(() => this.#sendAgain())), ms);
  }

  async #sendAgain() {
    for (const message of this.#unsent.filter((one) => one.waits)) {
      if (!this.#unsent.includes(message)) continue;
      if (message.isTyped && without(message.draft.text, message.text) === null) {
        this.#drop(message);
        if (message.draft === this.#draft) this.tell(say("web.not_sent", { problem: "" }));
      } else {
        await this.#deliver(message);
      }
      if (this.#unsent.includes(message)) return;
    }
  }

  async #deliver(message) {
    const { draft, text, key } = message;
    try {
      const thread = await this.#openThread(draft.id, key);
      this.#setUnsent(this.#unsent); // The draft may have got its id only now.
      for (const file of draft.files) {
        await thread.attach(file);
        this.#remove(draft, file);
      }
      await thread.post(text, key);
      this.#wasSent(message);
    } catch (error) {
      this.#failed(message, error);
    }
  }

  #wasSent(message) {
    const { draft, text, isTyped, waits } = message;
    if (isTyped && !waits) draft.leaving.shift();
    if (isTyped) this.#setText(draft, (waits ? without(draft.text, text) : null) ?? draft.text);
    // Sent after this one, they would be read as an answer to its reply.
    const overtaken = waits ? [] : this.#waiting(draft);
    this.#drop(message, ...overtaken);
    this.#unsure = null;
    if (draft !== this.#draft) return;
    if (overtaken.length > 0) this.tell(say("web.not_sent", { problem: "" }));
    else if (waits) this.tell("");
  }

  #failed(message, { message: problem, waitMs }) {
    const { draft, text, isTyped, waits } = message;
    if (isTyped && !waits) {
      const earlier = `${draft.text}\n`.startsWith(`${this.#putBack}\n`) ? this.#putBack : "";
      const rest = draft.text.slice(earlier.length).trimStart();
      this.#putBack = `${earlier}\n${text}`.trim();
      draft.leaving.shift();
      this.#setText(draft, [this.#putBack, rest].filter(Boolean).join("\n"));
    }
    if (!this.#unsent.includes(message)) return;
    this.#unsure = message;
    if (!waitMs) {
      this.#drop(message);
      return this.tell(say("web.not_sent", { problem }));
    }
    Object.assign(message, { waits: true, words: say("web.sent_again", { problem }) });
    this.#setUnsent(this.#unsent);
    if (draft === this.#draft) this.tell(message.words);
    this.#sendAgainIn(waitMs);
  }

  async #submit() {
    const draft = this.#draft;
    // Or Enter would send a second time what is just being sent again.
    if (this.#waiting(draft).length > 0) await this.#sendingAgain;
    const text = (draft === this.#draft ? box.value : draft.text).trim();
    const [length, most] = [[...text].length, this.#limits.max_message_chars];
    if (length > most) {
      this.tell(say("web.too_long", { length, most }));
    } else if (text || (draft.files.length > 0 && !this.#isSendingFiles)) {
      draft.leaving.push(text);
      this.#putBack = "";
      this.#setText(draft, "");
      this.#isSendingFiles = draft.files.length > 0;
      await this.send(text, true, draft);
      this.#isSendingFiles = false;
    }
  }

  #setText(draft, text) {
    this.#drafts.setText(draft, text);
    this.#draw();
  }

  #draw() {
    if (box.value !== this.#draft.text) box.value = this.#draft.text;
    this.#fit();
    this.#showFiles();
  }

  #fit() {
    box.style.height = "auto";
    box.style.height = `${box.scrollHeight}px`;
  }

  #listenForText() {
    byId("composer").addEventListener("submit", (event) => {
      event.preventDefault();
      this.#submit();
    });
    box.addEventListener("input", () => this.#setText(this.#draft, box.value));
    box.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      this.#submit();
    });
    byId("skip").addEventListener("click", () => box.focus());
  }

  #listenForFiles() {
    const picker = byId("picker");
    byId("attach").addEventListener("click", () => picker.click());
    picker.addEventListener("change", () => {
      this.#add(picker.files);
      picker.value = "";
    });
    box.addEventListener("paste", (event) => {
      // Office puts a picture of copied text on the clipboard too. The text is what was meant.
      const { files, types } = event.clipboardData;
      if (files.length === 0 || (types.includes("text/plain") && types.includes("text/html"))) return;
      event.preventDefault();
      this.#add(files);
    });
    for (const name of ["dragover", "dragleave", "drop"]) {
      addEventListener(name, (event) => {
        if (!event.dataTransfer.types.includes("Files")) return;
        event.preventDefault();
        byId("composer").classList.toggle("dropping", name === "dragover");
        if (name === "drop") this.#add(event.dataTransfer.files);
      });
    }
  }

  #add(files) {
    const most = this.#limits.max_file_bytes;
    const refusals = [];
    for (const file of files) {
      const { name, size } = file;
      if (size === 0) refusals.push(say("web.file_empty", { name }));
      else if (size > most) refusals.push(say("web.file_too_large", { name, size: megabytes(most) }));
      else this.#drafts.setFiles(this.#draft, [...this.#draft.files, file]);
    }
    problem.textContent = refusals.join(" ");
    this.#showFiles();
    announce(say("web.files_attached", { count: this.#draft.files.length }));
  }

  #remove(draft, file) {
    this.#drafts.setFiles(draft, draft.files.filter((other) => other !== file));
    this.#showFiles();
  }

  #showFiles() {
    const chip = (file) => {
      const remove = iconButton("close", say("web.remove_file", { name: file.name }), () => {
        this.#remove(this.#draft, file);
        this.focus();
      });
      return el("li", {}, icon("attach"), el("span", {}, file.name), remove);
    };
    byId("files").replaceChildren(...this.#draft.files.map(chip));
  }
}
