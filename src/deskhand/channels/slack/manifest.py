"""The app as Slack must know it."""

from typing import Any

from deskhand.core.errors import SettingsError

PATH = "/slack/events"
SCOPES = [
    "app_mentions:read",
    "channels:read",
    "chat:write",
    "files:read",
    "files:write",
    "groups:read",
    "im:history",
    "mpim:read",
    "users:read",
    "users:read.email",
]
EVENTS = ["app_home_opened", "app_mention", "message.im"]


def request_url(public_url: str | None) -> str:
    if not public_url or not public_url.startswith("https://"):
        raise SettingsError("Slack posts only to an https:// address. Set public_url to one.")
    return public_url.rstrip("/") + PATH


def app_manifest(url: str | None) -> dict[str, Any]:
    """With no address to post to, it is for Socket Mode."""
    where = {"request_url": url} if url else {}
    return {
        "display_information": {"name": "Deskhand", "description": "The IT service desk."},
        "features": {
            "app_home": {
                "home_tab_enabled": False,
                "messages_tab_enabled": True,
                "messages_tab_read_only_enabled": False,
            },
            "bot_user": {"display_name": "Deskhand", "always_online": True},
        },
        "oauth_config": {"scopes": {"bot": SCOPES}},
        "settings": {
            "event_subscriptions": where | {"bot_events": EVENTS},
            "interactivity": where | {"is_enabled": True},
            "org_deploy_enabled": False,
            "socket_mode_enabled": not url,
            "token_rotation_enabled": False,
        },
    }
