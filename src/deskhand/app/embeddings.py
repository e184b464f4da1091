"""The embedding models."""

from typing import TYPE_CHECKING

from deskhand.app import App, part
from deskhand.core.embedding import Embedder, WordEmbedder
from deskhand.models.cross_encoder import CrossEncoder
from deskhand.models.endpoint import Endpoint
from deskhand.models.local_embedder import LocalEmbedder
from deskhand.models.remote_embedder import RemoteEmbedder
from deskhand.understanding.cache import Cache

if TYPE_CHECKING:
    from azure.core.credentials import TokenCredential


@part
def embedder(app: App) -> WordEmbedder:
    """Always local, so that routing never waits for an outside system."""
    return LocalEmbedder(app.settings.embeddings.model, app.settings.home)


@part
def example_cache(app: App) -> Cache:
    return Cache(embedder(app), app.settings.home / "cache" / "router")


@part
def cross_encoder(app: App) -> CrossEncoder | None:
    model = app.settings.embeddings.cross_encoder
    return CrossEncoder(model, app.settings.home) if model else None


@part
def multilingual_embedder(app: App) -> LocalEmbedder:
    model, home = app.settings.embeddings.multilingual_model, app.settings.home
    return LocalEmbedder(model, home, "embeddings.multilingual_model", converts=True)


@part
def multilingual_cross_encoder(app: App) -> CrossEncoder | None:
    model, home = app.settings.embeddings.multilingual_cross_encoder, app.settings.home
    return CrossEncoder(model, home, "embeddings.multilingual_cross_encoder") if model else None


@part
def search_embedder(app: App) -> Embedder:
    def credential() -> "TokenCredential":
        from deskhand.app.backends import azure_credential

        return azure_credential(app)

    settings = app.settings.embeddings
    if settings.base_url:
        return RemoteEmbedder(Endpoint(settings.endpoint(), credential))
    return embedder(app)
