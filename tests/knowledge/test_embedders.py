import asyncio
import base64
import shutil
from collections import deque
from zlib import crc32

import numpy as np
import pytest
from huggingface_hub import try_to_load_from_cache
from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

from deskhand.app.knowledge import search_tools
from deskhand.core.errors import ConflictError, SettingsError, UnavailableError
from deskhand.core.tool import ToolContext
from deskhand.knowledge.indexer import BATCH_CHUNKS
from deskhand.models.local_embedder import LocalEmbedder
from deskhand.settings.embeddings import EmbeddingsSettings
from support.foundry_project import sign_in_statically
from support.loopback import serving


class EmbeddingService:
    """Counts words in place of understanding them. `statuses` are its next answers."""

    def __init__(self):
        self.statuses = deque()
        self.requests = []
        self.texts = []

    async def answer(self, request):
        body = await request.json()
        self.requests.append(request)
        if (status := self.statuses.popleft() if self.statuses else 200) != 200:
            return JSONResponse({"error": {"message": "No"}}, status, {"retry-after-ms": "1"})
        if not (0 < len(body["input"]) <= 2048 and all(body["input"]) and body["model"]):
            return JSONResponse({"error": {"message": "Bad input"}}, 400)
        self.texts += body["input"]
        rows = [
            {"object": "embedding", "index": n, "embedding": self._vector(text, body)}
            for n, text in enumerate(body["input"])
        ]
        return JSONResponse({"object": "list", "model": body["model"], "data": rows[::-1]})

    def _vector(self, text, body):
        words = [crc32(word.encode()) % 256 for word in text.lower().split()]
        vector = np.bincount(words, minlength=256).astype("<f4")
        is_packed = body.get("encoding_format") == "base64"
        return base64.b64encode(vector).decode() if is_packed else vector.tolist()


@pytest.fixture
def service():
    service = EmbeddingService()
    paths = ("/v1/embeddings", "/openai/deployments/words/embeddings")
    routes = [Route(path, service.answer, methods=["POST"]) for path in paths]
    with serving(Starlette(routes=routes)) as service.url:
        service.settings = {"base_url": f"{service.url}/v1", "name": "words", "api_key": "key"}
        yield service


def test_examples_get_nearly_the_vectors_that_they_would_alone(embedder):
    texts = ["the printer is jammed", "my screen stays black", "hi", "the printer is jammed"]
    *vectors, words = embedder.embed_examples([*texts, texts[1].split()])

    assert np.diag(vectors @ embedder.embed(texts).T).min() > 0.95
    assert np.diag(words @ embedder.embed_words(texts[1].split()).T).min() > 0.9


def test_a_vector_does_not_depend_on_its_batch(embedder):
    texts = [f"reset password {'again ' * n}" for n in range(20)]
    together = embedder.embed(texts)
    assert np.array_equal(together[7], embedder.embed([texts[7]])[0])
    assert np.allclose(np.linalg.norm(together, axis=1), 1)


def test_the_model_reads_256_tokens_whatever_its_tokenizer_file_says(embedder):
    endings = [f"{'word ' * n} {end}" for n in (200, 300) for end in ("cat", "tax")]
    read, also_read, cut, also_cut = embedder.embed(endings)
    assert not np.array_equal(read, also_read)
    assert np.array_equal(cut, also_cut)


def test_the_model_can_come_from_a_folder(embedder, tmp_path):
    expected = embedder.embed(["hello \ud800"])
    (tmp_path / "model").mkdir()
    shutil.copy(try_to_load_from_cache(embedder.name, "tokenizer.json"), tmp_path / "model")
    with pytest.raises(SettingsError, match=r"embeddings\.model: .* has no onnx/"):
        LocalEmbedder("model", tmp_path).embed(["hello"])
    weights = try_to_load_from_cache(embedder.name, "onnx/model_quantized.onnx")
    shutil.copy(weights, tmp_path / "model")
    assert np.array_equal(LocalEmbedder("model", tmp_path).embed(["hello \ud800"]), expected)


def test_an_ingest_waits_out_a_429_and_resumes_after_a_failure(open_shelf, service):
    shelf = open_shelf(embeddings=service.settings)
    notes = {f"{n:03}.txt": f"room{n} is free" for n in range(BATCH_CHUNKS + 10)}
    service.statuses += [429, 503, 200, 401]
    with pytest.raises(UnavailableError, match=r"401\. Check embeddings\.api_key"):
        shelf.ingest(notes)
    report = shelf.ingest()
    assert (report.unchanged, report.added) == (BATCH_CHUNKS, 10)
    assert len(service.texts) == len(notes)
    assert shelf.sources("room3 is free")[0] == "003.txt"
    assert service.requests[0].headers["authorization"] == "Bearer key"


@pytest.mark.parametrize("sign_in", [{"api_key": "key"}, {"entra": True}])
def test_azures_dated_api(open_shelf, service, articles, sign_in):
    azure = {"base_url": service.url, "name": "words", "api_version": "2024-10-21"}
    shelf = open_shelf(embeddings=azure | sign_in)
    sign_in_statically(shelf.app)
    assert shelf.ingest(articles).added == 3
    [request] = service.requests
    assert request.url.query == "api-version=2024-10-21"
    assert request.headers.get("api-key") == sign_in.get("api_key")
    assert request.headers.get("authorization", "").startswith("Bearer ") == ("entra" in sign_in)


def test_a_collection_refuses_another_embedder_until_it_is_reindexed(open_shelf, service, articles):
    open_shelf().ingest(articles)
    shelf = open_shelf(embeddings=service.settings)
    for attempt in (shelf.ingest, lambda: shelf.find("VPN")):
        with pytest.raises(ConflictError, match="knowledge reindex --collection default"):
            attempt()
    assert shelf.library.reindex("default") == 3
    assert shelf.sources("hold your badge to the printer")[0] == "print.md"
    assert shelf.ingest().unchanged == 3


def test_a_search_tool_reports_a_failure_at_once(open_shelf, service, articles):
    tools = [{"name": "search_it", "description": "IT"}]
    shelf = open_shelf(embeddings=service.settings, knowledge={"tools": tools})
    shelf.ingest(articles)
    service.statuses.append(429)
    result = asyncio.run(
        search_tools(shelf.app)[0].run(ToolContext(shelf.person()), {"query": "a"})
    )
    error = "The embedding endpoint answered HTTP 429."
    assert (result.failed, result.data) == (True, {"error": error, "collection": "default"})


@pytest.mark.parametrize(
    ("settings", "problem"),
    [({"name": "a"}, "both base_url and name"), ({"base_url": "x", "name": "a"}, "whole address")],
)
def test_half_an_endpoint_is_refused(settings, problem):
    with pytest.raises(ValidationError, match=problem):
        EmbeddingsSettings(**settings)
