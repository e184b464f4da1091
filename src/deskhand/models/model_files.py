"""Finds a local model's files: in a folder below the home, or else on Hugging Face."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from deskhand.core.errors import SettingsError

SAFETENSORS = "model.safetensors"
# Raise this with any change to `bert_graph`, so that the models are converted again.
_GRAPH_VERSION = 2


@dataclass(frozen=True)
class ModelFiles:
    setting: str
    """The setting that names the model, for errors."""
    name: str
    home: Path

    def first(self, *names: str) -> Path:
        folder = self._folder
        if not folder.is_dir():
            return self._from_hub(names)
        for name in names:
            if (folder / name).is_file():
                return folder / name
        raise SettingsError(f"{self.setting}: {folder} has no {' or '.join(names)}.")

    def converted(self, *, scores: bool) -> Path:
        """Its safetensors as ONNX, kept in Hugging Face's cache for every desk of this user."""
        from huggingface_hub import cached_assets_path

        config, weights = self.first("config.json"), self.first(SAFETENSORS)
        folder = cached_assets_path("deskhand", "cross-encoders" if scores else "embedders")
        about = weights.stat()
        made_from = f"{Path(self.name).name}-{about.st_size}-{int(about.st_mtime)}"
        target = folder / f"{made_from}-{_GRAPH_VERSION}.onnx"
        if not target.exists():
            from deskhand.models.bert_graph import convert

            # Another process may be at it too, and neither must see half a file.
            with TemporaryDirectory(dir=folder) as scratch:
                convert(config, weights, Path(scratch) / target.name, scores=scores)
                (Path(scratch) / target.name).replace(target)
        return target

    def needs_download(self, name: str) -> bool:
        from huggingface_hub import try_to_load_from_cache

        with suppress(ValueError):  # It is no repository's name.
            return not self._folder.is_dir() and not try_to_load_from_cache(self.name, name)
        return False

    @property
    def _folder(self) -> Path:
        return self.home / Path(self.name).expanduser()

    def unloadable(self, error: Exception) -> SettingsError:
        return SettingsError(f"{self.setting}: {self.name} can't be loaded: {error}")

    def _from_hub(self, names: Sequence[str]) -> Path:
        from huggingface_hub import hf_hub_download, try_to_load_from_cache
        from huggingface_hub.errors import RemoteEntryNotFoundError

        try:
            # The cache comes first, so that only the very first start needs the internet.
            for name in names:
                if isinstance(cached := try_to_load_from_cache(self.name, name), str):
                    return Path(cached)
            for name in names:
                with suppress(RemoteEntryNotFoundError):
                    return Path(hf_hub_download(self.name, name))
        except Exception as error:  # The hub's client lets its transport's errors through.
            raise SettingsError(
                f"{self.setting}: {self.name} is no folder, and can't be downloaded from Hugging "
                f"Face ({type(error).__name__}). Check the name, or copy the model into a folder "
                f"and set {self.setting} to that."
            ) from error
        raise SettingsError(f"{self.setting}: {self.name} has no {' or '.join(names)}.")
