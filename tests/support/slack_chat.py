"""The channels of the Slack stand-in, and the people in them."""

import html
import time
import uuid

from support.loopback import wait_until
from support.slack_rules import parts_of

TEAM_ID, BOT_USER_ID = "T0HOME", "U0DESKHAND"
_INPUTS = ("plain_text_input", "static_select", "checkboxes", "datepicker")


def new_id(letter):
    return letter + uuid.uuid4().hex[:10].upper()


class Shown:
    """A message or a modal from the bot, as it looks now."""

    def __init__(self, chat, shown_id, content):
        self.chat, self.id, self.content = chat, shown_id, content
        self.thread = content.get("thread_ts")
        self.edits = 0

    @property
    def blocks(self):
        return self.content["blocks"]

    @property
    def text(self):
        def words(block):
            return "".join(p["text"] for p in parts_of(block) if isinstance(p.get("text"), str))

        return "\n".join(words(block) for block in self.blocks if "actions" not in block["type"])

    @property
    def links(self):
        return [link["url"] for link in self.all("link")]

    @property
    def inputs(self):
        return {one["action_id"].removeprefix("field:"): one for one in self.all(*_INPUTS)}

    @property
    def buttons(self):
        buttons = self.all("button")
        for pair in self.all("feedback_buttons"):
            buttons += [pair | pair[side] for side in ("positive_button", "negative_button")]
        return {button["text"]["text"]: button for button in buttons}

    def all(self, *kinds):
        return [part for part in parts_of(self.blocks) if part.get("type") in kinds]

    def state(self, entered):
        assert entered.keys() <= self.inputs.keys()
        return {
            "values": {
                block["block_id"]: {one["action_id"]: _state(one, entered) for one in inputs}
                for block in self.blocks
                if (inputs := [part for part in parts_of(block) if part.get("type") in _INPUTS])
            }
        }


def _state(one, entered):
    name, kind = one["action_id"].removeprefix("field:"), one["type"]
    if kind == "checkboxes":
        is_ticked = entered.get(name, "initial_options" in one)
        return {"type": kind, "selected_options": one["options"] if is_ticked else []}
    if kind == "static_select":
        by_label = {option["text"]["text"]: option for option in one["options"]}
        chosen = by_label[entered[name]] if name in entered else one.get("initial_option")
        return {"type": kind, "selected_option": chosen}
    if kind == "datepicker":
        return {"type": kind, "selected_date": entered.get(name, one.get("initial_date"))}
    return {"type": kind, "value": entered.get(name, one.get("initial_value")) or None}


class Chat:
    def __init__(self, letter, members=()):
        self.id, self.members = new_id(letter), members
        self.messages, self.uploads = [], []

    def shows(self, words):
        """Wait for a message with these words."""
        return wait_until(lambda: next((m for m in self.messages if words in m.text), None))


class Trigger:
    def __init__(self, age):
        self.id, self.made_at = uuid.uuid4().hex, time.monotonic() - age
        self.is_spent, self.modal = False, None


class User:
    def __init__(self, service, desk, email, over_socket, facts):
        self.service, self.desk, self.over_socket = service, desk, over_socket
        self.id, self.private = new_id("U"), Chat("D")
        self.facts = {
            "id": self.id,
            "team_id": TEAM_ID,
            "is_email_confirmed": True,
            "locale": "en-US",
            "profile": {"email": email} if email else {},
        } | facts

    def event(self, **event):
        return {
            "type": "event_callback",
            "team_id": TEAM_ID,
            "event_id": new_id("Ev"),
            "authorizations": [{"team_id": TEAM_ID, "user_id": BOT_USER_ID, "is_bot": True}],
            "event": {"user": self.id} | event,
        }

    def message(self, typed, chat=None, **fields):
        """With `text` among the fields, that is sent as it is."""
        text = html.escape(typed, quote=False)
        if chat:
            event = {"type": "app_mention", "channel": chat.id, "text": f"<@{BOT_USER_ID}> {text}"}
        else:
            event = {"type": "message", "channel": self.private.id, "channel_type": "im"}
            event |= {"text": text} | ({"subtype": "file_share"} if "files" in fields else {})
        return self.event(**event | {"ts": self.service.next_ts()} | fields)

    def send(self, payload, retry=0):
        """Returns once it is acknowledged."""
        if self.over_socket:
            self.service.send_envelope(payload, retry)
        else:
            response = self.service.post(self.desk, payload, retry=retry)
            assert (response.status_code, response.text) == (200, "")

    def say(self, typed, chat=None, **fields):
        """The first message that the bot then sends to that chat."""
        return self._answer_to(self.message(typed, chat, **fields), chat or self.private)

    def pressing(self, shown, label, *, age=0, **entered):
        button, trigger = shown.buttons[label], Trigger(age)
        self.service.triggers[trigger.id] = trigger
        action = {key: button[key] for key in ("type", "action_id", "value")}
        thread = {"thread_ts": shown.thread} if shown.thread else {}
        return {
            "type": "block_actions",
            "team": {"id": TEAM_ID},
            "user": {"id": self.id, "team_id": self.facts["team_id"]},
            "channel": {"id": shown.chat.id},
            "message": {"ts": shown.id, "blocks": shown.blocks} | thread,
            "trigger_id": trigger.id,
            "state": shown.state(entered),
            "actions": [action | {"block_id": "b", "action_ts": f"{time.time():.6f}"}],
        }

    def press(self, shown, label, **entered):
        """The card, once the bot has replaced it."""
        # A delivery ends by bringing cards up to date, which would pass for the press's outcome.
        busy = f"SELECT 1 FROM chat_work WHERE lane = '{self.id}' AND event IS NOT NULL"
        wait_until(lambda: not self.desk.rows(busy))
        edits = shown.edits
        self.send(self.pressing(shown, label, **entered))
        # On a busy machine the card first says that the action is under way.
        wait_until(lambda: shown.edits > edits and "under way" not in shown.text)
        return shown

    def choose(self, shown, label, **entered):
        """The message that the bot sends after a press."""
        return self._answer_to(self.pressing(shown, label, **entered), shown.chat)

    def open_modal(self, shown, label):
        """Where a busy machine has let the trigger expire, they press again."""
        for _ in range(5):
            self.send(press := self.pressing(shown, label))
            trigger = self.service.triggers[press["trigger_id"]]
            wait_until(lambda: trigger.is_spent)  # noqa: B023
            if trigger.modal:
                return trigger.modal
        raise AssertionError("No modal opened.")

    def reveal(self, shown, label="Show the password"):
        """The modal, once it holds more than a placeholder."""
        modal = self.open_modal(shown, label)
        wait_until(lambda: modal.edits)
        return modal

    def submit(self, modal, **entered):
        view = modal.content | {"id": modal.id, "state": modal.state(entered)}
        user = {"id": self.id, "team_id": TEAM_ID}
        self.send({"type": "view_submission", "team": {"id": TEAM_ID}, "user": user, "view": view})

    def _answer_to(self, payload, chat):
        seen = len(chat.messages)
        self.send(payload)
        return wait_until(lambda: chat.messages[seen:])[0]
