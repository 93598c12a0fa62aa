"""Opening a `transformers` model and its tokeniser, and refusing one that has parts missing."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from treewright.errors import ModelError
from treewright.runtime.network.pieces import PieceSplitter

_LOCAL = {"trust_remote_code": False, "local_files_only": True}
_UNUSED_WEIGHTS = ("pooler", "decoder", "lm_head")
_PROBE = "the 1 a e 的 и"


def open_config(files: Path) -> Any:
    from transformers import AutoConfig

    with _loading(files):
        return AutoConfig.from_pretrained(files, **_LOCAL)


def open_tokenizer(files: Path) -> Any:
    from transformers import AutoTokenizer

    remedy = "add them with the tokenizer's save_pretrained(), or name another model"
    with _loading(files, f"if its tokenizer files are missing, {remedy}"):
        tokenizer = AutoTokenizer.from_pretrained(files, **_LOCAL)
        pieces = tokenizer.encode(_PROBE, add_special_tokens=False)
        spelled = tokenizer.decode(pieces, skip_special_tokens=True)
    # Without its files, a tokeniser is built all the same, and knows only its special tokens.
    if not spelled.strip() and len(tokenizer) < len(tokenizer.all_special_ids) + 10:
        raise ModelError(f"{files}: has no tokenizer files, so no word can be read; {remedy}")
    return tokenizer


def piece_splitter(files: Path, window: int, piece: str) -> PieceSplitter:
    tokenizer = open_tokenizer(files)

    def encode(text: str, framed: bool) -> list[int]:
        return tokenizer.encode(text, add_special_tokens=framed)

    special = set(tokenizer.all_special_ids) - {tokenizer.unk_token_id}
    return PieceSplitter(encode, special, window, piece)


def open_network(files: Path, config: Any, **options: Any) -> Any:
    """The model in float32; of an encoder-decoder, the encoder."""
    import transformers

    # T5's encoder is often saved alone, and AutoModel would add a random decoder to it.
    is_t5 = config.model_type in ("t5", "mt5", "umt5")
    loader = transformers.AutoModelForTextEncoding if is_t5 else transformers.AutoModel
    with _loading(files):
        network, report = loader.from_pretrained(
            files, config=config, dtype="float32", output_loading_info=True, **_LOCAL, **options
        )
    missing = sorted(key for key in report["missing_keys"] if not key.startswith(_UNUSED_WEIGHTS))
    if missing:
        raise ModelError(
            f"{files}: lacks {len(missing)} of the weights that its config.json calls for, such "
            f"as {missing[0]}; fetch or save it again"
        )
    return network.get_encoder() if is_t5 or config.is_encoder_decoder else network


@contextmanager
def _loading(files: Path, remedy: str = "name another model") -> Iterator[None]:
    """Gives one-line errors, and hides the report of weights that are left out on purpose."""
    from transformers.utils import logging

    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    except Exception as error:  # Loaders raise whatever their file parsers raise.
        cause = str(error).strip().partition("\n")[0][:160]
        raise ModelError(f"{files}: cannot be loaded ({cause}); {remedy}") from error
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
