"""A strict stand-in for Microsoft's side of a Teams bot: keys, sign-in and the chat service.

    with TeamsService() as teams, running_desk(sample, home, teams.settings()) as desk:
        emma = teams.user(desk, "E0001")
        assert "Hello" in emma.say("hi").text

It refuses what the real service refuses. A request that breaks a rule fails the test on leaving
the block.
"""

import json
import time
import uuid
from collections import defaultdict, deque
from contextlib import ExitStack
from itertools import count

import httpx2
import jwt
from cryptography.hazmat.primitives.asymmetric import rsa
from starlette.applications import Starlette
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from support.loopback import serving
from support.teams_chat import Chat, User
from support.teams_rules import RuleError, check_activity

CLIENT_ID = "0b1c2d3e-0000-4000-8000-00000000b070"
TENANT_ID = "7e7a7e7a-0000-4000-8000-000000000001"
SECRET = "the-bot-secret"
EXPIRED_SECRET = "last-year"
ISSUER = "https://api.botframework.com"
ENDORSEMENTS = {"teams-key": ["skype", "msteams"], "other-key": ["directline"]}


def new_key():
    return rsa.generate_private_key(65537, 2048)


def refusal(status, code, message="", headers=None):
    return JSONResponse({"error": {"code": code, "message": message}}, status, headers)


class TeamsService:
    bot = {"id": f"28:{CLIENT_ID}", "name": "Deskhand"}  # noqa: RUF012
    tenant_id = TENANT_ID

    def __init__(self):
        self.key = new_key()
        self.users, self.chats, self.files = {}, {}, {}
        self.tokens = set()
        self.calls = []
        """The path and Authorization header of each request to the chat service or for a file."""
        self.broken_rules = []
        self.faults = defaultdict(deque)
        """By chat: the responses that its next messages get. None lets one through."""
        self.roster_faults = {}
        """By chat: the response to each request for its members."""
        self.ids = map(str, count(1_790_000_000_000))
        self._running = ExitStack()

    def __enter__(self):
        chats = "/amer/v3/conversations"
        routes = [
            Route("/keys", self._keys),
            Route("/{tenant}/oauth2/v2.0/token", self._sign_in, methods=["POST"]),
            Route(chats, self._as_bot(self._open_chat), methods=["POST"]),
            Route(chats + "/{chat}/activities", self._as_bot(self._send), methods=["POST"]),
            Route(chats + "/{chat}/activities/{id}", self._as_bot(self._send), methods=["PUT"]),
            Route(chats + "/{chat}/members/{id}", self._as_bot(self._member)),
            Route(chats + "/{chat}/pagedMembers", self._as_bot(self._members)),
            Route("/amer/v3/attachments/{id}/views/original", self._as_bot(self._picture)),
            Route("/drive/{id}", self._uploaded_file),
        ]
        self.url = self._running.enter_context(serving(Starlette(routes=routes)))
        self.service_url = f"{self.url}/amer/"
        self.http = self._running.enter_context(httpx2.Client(timeout=15, trust_env=False))
        return self

    def __exit__(self, *_error):
        self._running.close()
        assert not self.broken_rules, f"Teams refused a request: {self.broken_rules}"

    def settings(self, **more):
        keys = {"client_id": CLIENT_ID, "tenant_id": TENANT_ID, "client_secret": SECRET} | more
        cloud = {"login_url": self.url, "keys_url": f"{self.url}/keys"}
        tables = {"teams": keys, "teams.cloud": cloud | {"service_url": self.service_url}}
        return "\n".join(
            f"[{name}]\n" + "".join(f'{key} = "{value}"\n' for key, value in table.items())
            for name, table in tables.items()
        )

    def user(self, desk, object_id, **roster):
        """Somebody who has the app, with an empty private chat."""
        user = User(self, desk, object_id, roster)
        self.users[user.id] = self.users[object_id] = user
        user.private = self.chat("personal", user)
        return user

    def chat(self, kind, *members):
        chat_id = (
            f"a:{uuid.uuid4().hex}" if kind == "personal" else f"19:{uuid.uuid4().hex}@thread.v2"
        )
        chat_id += f";messageid={next(self.ids)}" if kind == "channel" else ""
        self.chats[chat_id] = Chat(chat_id, kind, members, self.ids)
        return self.chats[chat_id]

    def token(self, key=None, key_id="teams-key", **claims):
        now = int(time.time())
        usual = {"iss": ISSUER, "aud": CLIENT_ID, "nbf": now, "exp": now + 3600}
        claims = usual | {"serviceurl": self.service_url} | claims
        present = {name: value for name, value in claims.items() if value is not None}
        return jwt.encode(present, key or self.key, "RS256", {"kid": key_id})

    def deliver(self, desk, activity, token=None):
        """Like Teams, it sends an activity again that has had no answer after 15 seconds."""
        headers = {"Authorization": f"Bearer {token or self.token()}"}
        request = {"url": f"{desk.url}/api/messages", "content": json.dumps(activity)}
        try:
            return self.http.post(**request, headers=headers)
        except httpx2.ReadTimeout:
            return self.http.post(**request, headers=headers)

    def pasted_picture(self, content):
        """Content that is a string is an address to redirect to."""
        self.files[file_id := next(self.ids)] = content
        url = f"{self.service_url}v3/attachments/{file_id}/views/original"
        return {"contentType": "image/*", "contentUrl": url}

    def uploaded_file(self, name, content):
        self.files[file_id := next(self.ids)] = content
        return {
            "contentType": "application/vnd.microsoft.teams.file.download.info",
            "name": name,
            "content": {"downloadUrl": f"{self.url}/drive/{file_id}?tempauth=granted"},
        }

    async def _keys(self, _request):
        public = jwt.algorithms.RSAAlgorithm.to_jwk(self.key.public_key(), as_dict=True)
        keys = [{"kid": kid, "use": "sig", "endorsements": e} for kid, e in ENDORSEMENTS.items()]
        return JSONResponse({"keys": [public | key for key in keys]})

    async def _sign_in(self, request):
        form = await request.form()
        faults = {
            90002: request.path_params["tenant"] != TENANT_ID,
            700016: form["client_id"] != CLIENT_ID,
            7000222: form["client_secret"] == EXPIRED_SECRET,
            7000215: form["client_secret"] != SECRET,
            70011: form["scope"] != f"{ISSUER}/.default",
            70003: form["grant_type"] != "client_credentials",
        }
        if code := next((code for code, applies in faults.items() if applies), None):
            words = f"AADSTS{code}: The request was refused.\r\nTrace ID: 1"
            body = {"error": "invalid_client", "error_description": words, "error_codes": [code]}
            return JSONResponse(body, 401)
        self.tokens.add(token := uuid.uuid4().hex)
        return JSONResponse({"token_type": "Bearer", "expires_in": 3599, "access_token": token})

    def _as_bot(self, handle):
        async def checked(request):
            authorization = request.headers.get("authorization", "")
            self.calls.append((request.url.path, authorization))
            if authorization.removeprefix("Bearer ") not in self.tokens:
                return refusal(401, "BotNotRegistered")
            if "chat" in request.path_params and request.path_params["chat"] not in self.chats:
                return refusal(404, "ConversationNotFound")
            try:
                return await handle(request)
            except RuleError as error:
                if error.is_bots_fault:
                    self.broken_rules.append(str(error))
                return refusal(error.status, error.code, str(error), error.headers)

        return checked

    async def _open_chat(self, request):
        wanted = await request.json()
        user = self.users.get(wanted["members"][0]["id"])
        if wanted["tenantId"] != TENANT_ID or user is None or not user.has_app:
            return refusal(403, "ForbiddenOperationException", "Bot is not installed.")
        return JSONResponse({"id": user.private.id}, 201)

    async def _send(self, request):
        chat, activity = self.chats[request.path_params["chat"]], await request.json()
        faults = self.faults[chat.id]
        if activity["type"] == "message" and faults and (fault := faults.popleft()):
            return fault
        check_activity(activity)
        if request.method == "PUT":
            return JSONResponse({"id": chat.edit(request.path_params["id"], activity)})
        message_id = chat.receive(activity)
        return JSONResponse({"id": message_id}, 201) if message_id else JSONResponse({}, 202)

    async def _member(self, request):
        user = self.users.get(request.path_params["id"])
        if user not in self.chats[request.path_params["chat"]].members:
            return refusal(404, "MemberNotFoundInConversation")
        return JSONResponse(user.roster_entry)

    async def _members(self, request):
        """Only a channel's come in pages."""
        chat, asked = self.chats[request.path_params["chat"]], request.query_params
        if chat.id in self.roster_faults:
            return self.roster_faults[chat.id]
        size = min(max(int(asked.get("pageSize", 200)), 50), 500)
        start = int(asked.get("continuationToken", 0))
        end = start + size if chat.kind == "channel" else len(chat.members)
        page = {"members": [user.roster_entry for user in chat.members[start:end]]}
        return JSONResponse(page | ({"continuationToken": str(end)} if chat.members[end:] else {}))

    async def _picture(self, request):
        content = self.files[request.path_params["id"]]
        return RedirectResponse(content) if isinstance(content, str) else Response(content)

    async def _uploaded_file(self, request):
        self.calls.append((request.url.path, request.headers.get("authorization", "")))
        if request.query_params.get("tempauth") != "granted":
            return Response(status_code=401)
        return await self._picture(request)
