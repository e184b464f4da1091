"""A strict stand-in for Slack: the Web API, files, signed events and Socket Mode.

    with SlackService() as slack, running_desk(sample, home, slack.settings()) as desk:
        emma = slack.user(desk, "employee@example.com")
        assert "Hello" in emma.say("hi").text

A request that breaks a rule fails the test on leaving the block. Its settings point every address
of the SDK here.
"""

import asyncio
import hashlib
import hmac
import json
import time
import uuid
from collections import defaultdict, deque
from contextlib import ExitStack
from itertools import count
from urllib.parse import parse_qsl, urlencode

import httpx2
from starlette.applications import Starlette
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Route, WebSocketRoute

from support.loopback import serving, wait_until
from support.slack_chat import BOT_USER_ID, TEAM_ID, Chat, Shown, User, new_id
from support.slack_rules import SlackError, check_message, check_view, require

BOT_TOKEN, APP_TOKEN, SIGNING_SECRET = "xoxb-stand-in", "xapp-stand-in", "the-signing-secret"
NEEDS = {
    "chat.postMessage": "chat:write",
    "chat.update": "chat:write",
    "conversations.members": "channels:read",
    "users.info": "users:read",
    "users.list": "users:read",
    "users.lookupByEmail": "users:read.email",
    "files.info": "files:read",
    "files.getUploadURLExternal": "files:write",
    "files.completeUploadExternal": "files:write",
}
"""The scope of each method that has one."""
SCOPES = {*NEEDS.values(), "app_mentions:read", "groups:read", "im:history", "mpim:read"}
BURST = 3
"""Slack lets a channel have one message a second, and short bursts."""
_BOT = {"id": BOT_USER_ID, "team_id": TEAM_ID, "is_bot": True, "profile": {}}


def _page(members, given):
    """Slack may give fewer than were asked for."""
    require(int(given["limit"]) < 1000, "A page is too long.", "invalid_limit")
    start = int(given.get("cursor", 0))
    end = start + min(int(given["limit"]), 25)
    more = {"next_cursor": str(end) if members[end:] else ""}
    return {"members": members[start:end], "response_metadata": more}


def _absent(code):
    return SlackError(code, is_bots_fault=False)


class SlackService:
    def __init__(self):
        self.users, self.chats, self.files, self.triggers, self.modals = {}, {}, {}, {}, {}
        self.scopes = set(SCOPES)
        self.calls, self.broken_rules, self.sockets = [], [], []
        self.faults = defaultdict(deque)
        """By method: what its next calls get. An error's code, or the seconds of a 429."""
        self.on_the_way = {}
        """By a message's id: its next edit is taken from here, and lands once its event is set."""
        self.stale_addresses = 0
        """How many of the next socket addresses expire before they are used."""
        self._acknowledged, self._tickets, self._uploads = set(), set(), {}
        self._closed_until, self._sent_at = {}, defaultdict(list)
        self._numbers = count(1)
        self._running = ExitStack()

    def __enter__(self):
        routes = [
            Route("/api/{method}", self._api, methods=["GET", "POST"]),
            Route("/files-pri/{id}", self._download),
            Route("/upload/{id}", self._upload, methods=["POST"]),
            WebSocketRoute("/link/{ticket}", self._socket),
        ]
        self.url = self._running.enter_context(serving(Starlette(routes=routes)))
        self.http = self._running.enter_context(httpx2.Client(timeout=30, trust_env=False))
        return self

    def __exit__(self, *_error):
        self._running.close()
        assert not self.broken_rules, f"Slack refused a request: {self.broken_rules}"

    def keys(self, **more):
        tokens = {"bot_token": BOT_TOKEN, "app_token": APP_TOKEN, "signing_secret": SIGNING_SECRET}
        return tokens | more | {"api_url": f"{self.url}/api/", "files_url": self.url}

    def settings(self, **more):
        return "[slack]\n" + "".join(f'{k} = "{v}"\n' for k, v in self.keys(**more).items())

    def user(self, desk, email, *, over_socket=True, **facts):
        user = User(self, desk, email, over_socket, facts)
        self.users[user.id] = user
        self.chats[user.id] = self.chats[user.private.id] = user.private
        return user

    def channel(self, *members):
        chat = Chat("C", members)
        self.chats[chat.id] = chat
        return chat

    def file(self, name, content, **facts):
        """As an event names it, when the app must ask for the rest."""
        file_id = new_id("F")
        url = f"{self.url}/files-pri/{file_id}"
        known = {"id": file_id, "name": name, "size": len(content), "url_private": url}
        self.files[file_id] = known | facts, content
        return {"id": file_id, "file_access": "check_file_info"}

    def next_ts(self):
        return f"1790000000.{next(self._numbers):06}"

    def post(self, desk, payload, *, secret=SIGNING_SECRET, age=0, retry=0):
        body, kind = json.dumps(payload), "application/json"
        if payload["type"] in ("block_actions", "view_submission"):
            body, kind = urlencode({"payload": body}), "application/x-www-form-urlencoded"
        moment = str(int(time.time() - age))
        digest = hmac.new(secret.encode(), f"v0:{moment}:{body}".encode(), hashlib.sha256)
        headers = {
            "Content-Type": kind,
            "X-Slack-Request-Timestamp": moment,
            "X-Slack-Signature": f"v0={digest.hexdigest()}",
        } | ({"X-Slack-Retry-Num": str(retry)} if retry else {})
        return self.http.post(f"{desk.url}/slack/events", content=body, headers=headers)

    def send_envelope(self, payload, retry=0):
        kind = "events_api" if payload["type"] == "event_callback" else "interactive"
        envelope = {"type": kind, "envelope_id": uuid.uuid4().hex, "payload": payload}
        self._push(envelope | {"accepts_response_payload": False, "retry_attempt": retry})
        wait_until(lambda: envelope["envelope_id"] in self._acknowledged)

    def disconnect(self):
        """Asks for a new connection, as Slack does every few hours, and waits for it."""
        old = self._push({"type": "disconnect", "reason": "refresh_requested"})
        wait_until(lambda: self.sockets and old not in self.sockets)

    def _push(self, message):
        socket = wait_until(lambda: self.sockets[-1:])[0]
        asyncio.run_coroutine_threadsafe(socket.send_json(message), self._loop).result(30)
        return socket

    async def _socket(self, socket):
        if socket.path_params["ticket"] not in self._tickets:
            return await socket.close()
        self._tickets.remove(socket.path_params["ticket"])
        self._loop = asyncio.get_running_loop()
        await socket.accept()
        await socket.send_json({"type": "hello"})
        self.sockets.append(socket)
        try:
            async for answer in socket.iter_json():
                self._acknowledged.add(answer["envelope_id"])
        finally:
            self.sockets.remove(socket)

    async def _api(self, request):
        method, body = request.path_params["method"], (await request.body()).decode()
        is_json = "json" in request.headers.get("content-type", "")
        given = dict(request.query_params) | (
            json.loads(body) if is_json else dict(parse_qsl(body))
        )
        self.calls.append(method)
        if lands := self.on_the_way.pop(given.get("ts"), None):
            await asyncio.to_thread(lands.wait, 60)
        try:
            self._admit(method, request.headers.get("authorization"))
            if seconds := self._throttled(method, given.get("channel")):
                limited = {"ok": False, "error": "ratelimited"}
                return JSONResponse(limited, 429, {"Retry-After": str(seconds)})
            handler = getattr(self, "_" + method.replace(".", "_").lower(), None)
            require(handler, method, "unknown_method")
            answer = {"ok": True} | handler(given)
        except SlackError as error:
            if error.is_bots_fault:
                self.broken_rules.append(f"{method}: {error}")
            answer = {"ok": False, "error": error.code}
        return JSONResponse(answer, headers={"X-OAuth-Scopes": ",".join(sorted(self.scopes))})

    def _admit(self, method, authorization):
        token = APP_TOKEN if method == "apps.connections.open" else BOT_TOKEN
        if authorization != f"Bearer {token}":
            raise _absent("invalid_auth")
        if method in NEEDS and NEEDS[method] not in self.scopes:
            raise _absent("missing_scope")

    def _throttled(self, method, channel):
        now, limit = time.monotonic(), (method, channel)
        require(now >= self._closed_until.get(limit, 0), "Before Retry-After.", "ratelimited")
        fault = self.faults[method].popleft() if self.faults[method] else None
        if isinstance(fault, str):
            raise _absent(fault)
        if fault:
            self._closed_until[limit] = now + fault
        elif method == "chat.postMessage":
            recent = [at for at in self._sent_at[channel] if now - at < 1]
            require(len(recent) < BURST, "Too many in a second.", "ratelimited")
            self._sent_at[channel] = [*recent, now]
        return fault

    def _auth_test(self, _given):
        return {"team": "Example", "team_id": TEAM_ID, "user_id": BOT_USER_ID, "bot_id": "B0DESK"}

    def _apps_connections_open(self, _given):
        ticket = uuid.uuid4().hex
        if self.stale_addresses:
            self.stale_addresses -= 1
        else:
            self._tickets.add(ticket)
        return {"url": f"{self.url.replace('http', 'ws', 1)}/link/{ticket}"}

    def _conversations_members(self, given):
        members = self.chats[given["channel"]].members
        return _page([BOT_USER_ID, *(user.id for user in members)], given)

    def _users_list(self, given):
        return _page([_BOT, *(user.facts for user in self.users.values())], given)

    def _users_info(self, given):
        if given["user"] == BOT_USER_ID:
            return {"user": _BOT}
        if given["user"] not in self.users:
            raise _absent("user_not_found")
        facts = self.users[given["user"]].facts
        has_locale = given.get("include_locale") in ("1", "true")
        return {"user": {k: v for k, v in facts.items() if k != "locale" or has_locale}}

    def _users_lookupbyemail(self, given):
        for user in self.users.values():
            if user.facts["profile"].get("email", "").lower() == given["email"].lower():
                return self._users_info({"user": user.id})
        raise _absent("users_not_found")

    def _chat(self, chat_id, *, takes_user=False):
        is_known = chat_id in self.chats and (takes_user or self.chats[chat_id].id == chat_id)
        require(is_known, chat_id, "channel_not_found")
        return self.chats[chat_id]

    def _chat_postmessage(self, given):
        chat = self._chat(given["channel"], takes_user=True)
        check_message(given)
        require(given.get("unfurl_links") is given.get("unfurl_media") is False, "It would unfurl.")
        chat.messages.append(shown := Shown(chat, self.next_ts(), given))
        return {"channel": chat.id, "ts": shown.id}

    def _chat_update(self, given):
        found = [one for one in self._chat(given["channel"]).messages if one.id == given["ts"]]
        require(found, given["ts"], "message_not_found")
        check_message(given)
        old = {block.get("block_id") for block in found[0].blocks} - {None}
        require(not old & {b.get("block_id") for b in given["blocks"]}, "Old inputs would stay.")
        found[0].content = given
        found[0].edits += 1
        return {"channel": given["channel"], "ts": given["ts"]}

    def _views_open(self, given):
        trigger = self.triggers.get(given["trigger_id"])
        require(trigger, given["trigger_id"], "invalid_trigger_id")
        require(not trigger.is_spent, "It is good for one use.", "exchanged_trigger_id")
        try:
            if time.monotonic() - trigger.made_at > 3:
                raise _absent("expired_trigger_id")
            check_view(given["view"])
            trigger.modal = Shown(None, new_id("V"), given["view"])
        finally:
            trigger.is_spent = True
        self.modals[trigger.modal.id] = trigger.modal
        return {"view": {"id": trigger.modal.id}}

    def _views_update(self, given):
        require(given["view_id"] in self.modals, given["view_id"], "not_found")
        check_view(given["view"])
        modal = self.modals[given["view_id"]]
        modal.content = given["view"]
        modal.edits += 1
        return {"view": {"id": modal.id}}

    def _files_info(self, given):
        if given["file"] not in self.files:
            raise _absent("file_not_found")
        return {"file": self.files[given["file"]][0]}

    def _files_getuploadurlexternal(self, given):
        self._uploads[file_id := new_id("F")] = given
        return {"file_id": file_id, "upload_url": f"{self.url}/upload/{file_id}"}

    def _files_completeuploadexternal(self, given):
        files = json.loads(given["files"])
        for upload in (self._uploads.pop(file["id"]) for file in files):
            require(len(upload["content"]) == int(upload["length"]), "length", "invalid_arguments")
            self._chat(given["channel_id"]).uploads.append(upload)
        return {"files": files}

    async def _upload(self, request):
        self._uploads[request.path_params["id"]]["content"] = await request.body()
        return PlainTextResponse("OK")

    async def _download(self, request):
        self.calls.append("download")
        facts, content = self.files[request.path_params["id"]]
        if request.headers.get("authorization") != f"Bearer {BOT_TOKEN}" or facts.get("is_closed"):
            return HTMLResponse("<html>Sign in to your workspace</html>")
        return Response(content, media_type="application/octet-stream")
