"""Finding pretrained models: on the Hugging Face hub, in a user's folder or in a model's."""

from __future__ import annotations

import errno
import re
import shutil
from contextlib import suppress
from pathlib import Path

import msgspec

from treewright.errors import ModelError
from treewright.files import fingerprint, fingerprint_files
from treewright.progress import log
from treewright.runtime.store.checksums import file_checksum
from treewright.runtime.store.manifest import MANIFEST, WEIGHTS, EncoderSource

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
ROBERTA = "FacebookAI/roberta-base"
XLM_ROBERTA = "FacebookAI/xlm-roberta-base"

_PINNED = {
    MINILM: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    ROBERTA: "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    XLM_ROBERTA: "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
}
_SHORT_NAMES = {name.split("/")[1]: name for name in _PINNED}
_SMALL_FILES = (
    "config.json", "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json",
    "added_tokens.json", "vocab.txt", "vocab.json", "merges.txt", "bpe.codes", "spiece.model",
    "spm.model", "sentencepiece.bpe.model", "sentencepiece.model", "tokenizer.model",
    "model.safetensors.index.json",
)  # fmt: skip
_COMPLETE = (("config.json", "tokenizer.json", "model.safetensors"), (MANIFEST, WEIGHTS))
"""Files that show an encoder, or a model of ours, to be in the cache, unless its download broke."""
_FILES = (*_SMALL_FILES, "model.safetensors", "model-*.safetensors")


def resolve_encoder(spec: str) -> tuple[EncoderSource, Path]:
    """Turn a user's `NAME[@REVISION]` or folder into a pinned source and its files.

    A source with a `folder` is not on the hub as it stands: pass it to `bundle_encoder`.
    """
    if Path(spec).is_dir():
        if not (Path(spec) / "config.json").is_file():
            raise ModelError(f"{spec}: has no config.json; name a folder saved by transformers")
        if not (_has_safetensors(Path(spec)) or (Path(spec) / "pytorch_model.bin").is_file()):
            raise ModelError(f"{spec}: has no weights; name a folder saved by transformers")
        name = re.sub(r"\W", "_", Path(spec).resolve().name, flags=re.ASCII)
        files = Path(spec)
        # This stands in for a commit, so that two folders of one name are told apart.
        weights = sorted([*files.glob("model*.safetensors"), *files.glob("pytorch_model.bin")])
        revision = fingerprint_files(weights)
        source = EncoderSource(name=name, revision=revision, folder=f"encoder-{name}")
    else:
        name, _, revision = spec.partition("@")
        name = _SHORT_NAMES.get(name, name)
        revision = revision or _PINNED.get(name, "main")
        files = download(name, revision, _FILES)
        if not _has_safetensors(files):
            files = download(name, revision, (*_FILES, "pytorch_model.bin"))
        source = EncoderSource(name=name, revision=files.name)
    if not _has_safetensors(files):
        return bundled(source), files
    return msgspec.structs.replace(source, checksum=_weights_checksum(files)), files


def bundled(source: EncoderSource) -> EncoderSource:
    """The same encoder, as a copy inside the model folder."""
    folder = source.folder or "encoder-" + source.name.replace("/", "--")
    return msgspec.structs.replace(source, folder=folder)


def encoder_files(source: EncoderSource, model_folder: Path) -> Path:
    """The folder with this encoder's files, downloaded if need be, and checked."""
    files = find_encoder(source, model_folder)
    check_encoder(source, files)
    return files


def check_encoder(source: EncoderSource, files: Path) -> None:
    if source.checksum and source.checksum != _weights_checksum(files):
        # The hub's cache keeps a snapshot's content two folders up.
        remedy = "copy the model again" if source.folder else f"delete {files.parents[1]}"
        raise ModelError(
            f"{files}: the encoder is damaged (its weights do not match the model's checksum); "
            + remedy
        )


def _weights_checksum(files: Path) -> str:
    return file_checksum(*sorted(files.glob("model*.safetensors")))


def find_encoder(source: EncoderSource, model_folder: Path) -> Path:
    """`encoder_files` without the check, for callers that may never read the weights."""
    if not source.folder:
        try:
            return download(source.name, source.revision or "main", _FILES)
        except ModelError as error:
            raise ModelError(f"{error}; for English, en and en-mini need no download") from error
    if not (model_folder / source.folder / "config.json").is_file():
        raise ModelError(f"{model_folder}: {source.folder} is missing; copy the whole model folder")
    return model_folder / source.folder


def bundle_encoder(source: EncoderSource, files: Path, model_folder: Path) -> None:
    """Copy an encoder into the model folder, if its source says that it lives there."""
    if not source.folder:
        return
    target = model_folder / source.folder
    target.mkdir(parents=True, exist_ok=True)
    for pattern in _FILES:
        for file in files.glob(pattern):
            shutil.copyfile(file, target / file.name)
    if not _has_safetensors(files):
        from transformers import AutoModel

        AutoModel.from_pretrained(files, trust_remote_code=False).save_pretrained(target)


def _has_safetensors(files: Path) -> bool:
    return any(files.glob("model*.safetensors"))


def _snapshot(name: str, revision: str) -> Path:
    """By the cache's documented layout: importing the hub's own lookup is a third of a start."""
    from huggingface_hub.constants import HF_HUB_CACHE

    repository = Path(HF_HUB_CACHE, "--".join(["models", *name.split("/")]))
    branch = repository / "refs" / revision
    commit = branch.read_text(encoding="ascii") if branch.is_file() else revision
    return repository / "snapshots" / commit


def download(name: str, revision: str, patterns: tuple[str, ...]) -> Path:
    """A hub repository's files. Once they are cached, no connection is attempted."""
    import huggingface_hub as hub

    try:
        cached = _snapshot(name, revision)
        # It lies among the hub's locks, where its own tools take no offence at it.
        repository = cached.parents[1]
        unfinished = (
            repository.parent / ".locks" / repository.name / f"unfinished-{fingerprint(revision)}"
        )
        looks_whole = any(all((cached / file).is_file() for file in names) for names in _COMPLETE)
        if looks_whole and not unfinished.exists():
            return cached
        log.info("Fetching %s from the Hugging Face hub", name)
        if looks_whole:  # Without a connection, the hub would pass the part off as the whole.
            hub.model_info(name, revision=revision)
        with suppress(OSError):
            unfinished.parent.mkdir(parents=True, exist_ok=True)
            unfinished.touch()
        try:
            files = hub.snapshot_download(name, revision=revision, allow_patterns=list(patterns))
        except BaseException:
            if not _snapshot(name, revision).exists():  # It has left no part behind.
                with suppress(OSError):
                    unfinished.unlink()
            raise
        with suppress(OSError):
            unfinished.unlink()
        return Path(files)
    except Exception as error:  # The hub's errors share no base narrower than this.
        raise ModelError(
            f"cannot get {name} from the Hugging Face hub: {_hub_failure(error, revision)}"
        ) from error


def _hub_failure(error: BaseException, revision: str) -> str:
    """The cause and the remedy."""
    from huggingface_hub import constants, errors

    if isinstance(error, errors.LocalEntryNotFoundError) and error.__cause__:
        error = error.__cause__  # That the cache could not stand in is beside the point.
    status = getattr(getattr(error, "response", None), "status_code", None)
    log_in = "log in with `hf auth login`, or set HF_TOKEN"
    elsewhere = "or use a folder made elsewhere by `treewright export`"
    if isinstance(error, errors.GatedRepoError):
        return f"it is gated; accept its terms on its page at the hub, then {log_in}"
    if isinstance(error, errors.RevisionNotFoundError):
        return f"it has no revision {revision!r}; name a branch, tag or commit after the @"
    if isinstance(error, errors.RepositoryNotFoundError):
        return f"there is no such model, or it is private; check the name, or {log_in}"
    if isinstance(error, errors.DisabledRepoError):
        return "the hub has disabled it; name another model"
    if status in (401, 403):
        return f"access was refused (HTTP {status}); {log_in}, with a token that may read it"
    if status == 429 or (status or 0) >= 500:
        return f"the hub is busy or failing (HTTP {status}); try again later, {elsewhere}"
    if constants.HF_HUB_OFFLINE:
        return f"it is not in the cache, and HF_HUB_OFFLINE is set; unset that, {elsewhere}"
    cause = " ".join(str(error).split())[:200] or type(error).__name__
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EACCES, errno.EROFS):
        return f"the cache cannot be written ({cause}); point HF_HOME at another folder"
    return f"{cause}; check the name and the connection, {elsewhere}"
