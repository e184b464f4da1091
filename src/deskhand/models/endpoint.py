"""Where a model is, how to sign in to it, and what its failures mean."""

import asyncio
import logging
from collections.abc import Callable
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from deskhand.core.errors import ModelUnavailableError
from deskhand.models.breaker import ModelDownError
from deskhand.settings.model import ModelSettings

if TYPE_CHECKING:
    from azure.core.credentials import TokenCredential
    from openai import AsyncOpenAI

log = logging.getLogger(__name__)

ENTRA_SCOPE = "https://ai.azure.com/.default"
DATED_API_SCOPE = "https://cognitiveservices.azure.com/.default"
CONNECT_SECONDS = 5
_AZURE_HOSTS = (".openai.azure.com", ".services.ai.azure.com", ".cognitiveservices.azure.com")
_REFUSALS = {
    401: "didn’t accept the key or token",
    403: "denied access",
    404: "wasn’t found at that address and name",
}


class BadRequestError(ModelUnavailableError):
    """The endpoint refused what was in the request."""

    def __init__(self, status: int, detail: object) -> None:
        super().__init__(f"The chat model refused the request (HTTP {status}).")
        self.detail = str(detail)


class Endpoint:
    def __init__(
        self, settings: ModelSettings, credential: Callable[[], "TokenCredential"]
    ) -> None:
        self.settings = settings
        self.credential = credential
        self._client: AsyncOpenAI | None = None
        self._token: Callable[[], str] | None = None
        self._connecting = asyncio.Lock()

    @property
    def root(self) -> str:
        """On Azure, the resource or project without the API's path."""
        return (self.settings.base_url or "").removesuffix("/openai/v1").removesuffix("/openai")

    @property
    def url(self) -> str:
        """Azure's portal shows the address of a resource or project, which lacks the API's path."""
        parts = urlsplit(self.root)
        is_resource = parts.netloc.endswith(_AZURE_HOSTS) and not parts.path
        if is_resource or parts.path.startswith("/api/projects/"):
            return f"{self.root}/openai/v1"
        return self.settings.base_url or ""

    @property
    def key(self) -> str:
        # The SDK insists on a key, and given none it would send OPENAI_API_KEY to any host.
        return self.settings.api_key.get_secret_value() if self.settings.api_key else "none"

    async def token(self) -> str:
        from azure.core.exceptions import AzureError
        from azure.identity import get_bearer_token_provider

        scope = DATED_API_SCOPE if self.settings.api_version else ENTRA_SCOPE
        self._token = self._token or get_bearer_token_provider(self.credential(), scope)
        try:
            return await asyncio.to_thread(self._token)
        except AzureError as error:
            log.warning("No Entra token: %s", error)
            raise ModelDownError("Entra gave no token for the chat model.") from None

    async def client(self) -> "AsyncOpenAI":
        async with self._connecting:
            # Importing the SDK takes most of a second, so it waits for first use, off the loop.
            self._client = self._client or await asyncio.to_thread(self._new_client)
        return self._client

    async def close(self) -> None:
        if self._client:
            await self._client.close()

    def _new_client(self) -> "AsyncOpenAI":
        import openai

        from deskhand.core.authorities import public_authorities

        settings, http = self.settings, openai.DefaultAsyncHttpxClient(verify=public_authorities())
        timeout = openai.Timeout(settings.timeout_seconds, connect=CONNECT_SECONDS)
        if not settings.api_version:
            key = self.token if settings.entra else self.key
            return openai.AsyncOpenAI(
                base_url=self.url, api_key=key, timeout=timeout, max_retries=1, http_client=http
            )
        return openai.AsyncAzureOpenAI(
            azure_endpoint=self.root,
            api_version=settings.api_version,
            api_key=None if settings.entra else self.key,
            azure_ad_token_provider=self.token if settings.entra else None,
            timeout=timeout,
            max_retries=1,
            http_client=http,
        )


def failure_for(status: int, detail: object = "") -> ModelUnavailableError:
    """The endpoint's own words may quote the request, so only the log gets them."""
    log.warning("The chat model answered HTTP %s: %.300s", status, detail)
    if status >= 500 or status in {408, 429}:
        return ModelDownError(f"The chat model is failing or overloaded (HTTP {status}).")
    if status in {400, 422}:
        return BadRequestError(status, detail)
    refusal = _REFUSALS.get(status, "refused the request")
    return ModelUnavailableError(f"The chat model {refusal} (HTTP {status}).")


def failure_behind(error: BaseException) -> ModelUnavailableError | None:
    """The model's failure that an error stands for, however a framework has wrapped it."""
    import httpx2
    import openai

    if isinstance(error, ModelUnavailableError):
        return error
    if isinstance(error, openai.APIStatusError):
        return failure_for(error.status_code, error.body or error.message)
    if isinstance(error, TimeoutError | openai.APITimeoutError | httpx2.TimeoutException):
        return ModelDownError("The chat model didn’t answer in time.")
    if isinstance(error, openai.APIConnectionError | httpx2.RequestError):
        return ModelDownError("The chat model can’t be reached.")
    if isinstance(error, openai.APIError):
        return ModelUnavailableError("The chat model broke off its answer.")
    return failure_behind(error.__cause__) if error.__cause__ else None
