"""`draw()`: any number of trees, in any of the picture formats."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal, get_args

from treewright.drawing.latex import BEYOND_PDFLATEX, latex_document, to_forest
from treewright.drawing.svg import stacked_svg
from treewright.drawing.terminal import to_text
from treewright.errors import InputError, UsageError
from treewright.files import PathLike, open_output
from treewright.formats.names import Content, check_name, output_extension
from treewright.progress import log
from treewright.trees import Tree

Format = Literal["text", "svg", "latex", "forest"]
FORMATS: tuple[Format, ...] = get_args(Format)
_BY_SUFFIX: dict[str, Format] = {".svg": "svg", ".tex": "latex", ".txt": "text"}
_CONTENT: dict[Format, Content] = {"svg": "SVG", "latex": "LaTeX", "forest": "LaTeX"}
_MANY_TREES = 100


def draw(
    trees: Tree | Iterable[Tree],
    output: PathLike | None = None,
    *,
    format: Format | None = None,
    width: int | None = None,
) -> str:
    """Return a picture of the trees, and write it to `output` if that is given.

    The format follows the extension of `output`; without one it is "text". "latex" is a whole
    document, and "forest" the environments alone. As text, a tree that needs more than `width`
    columns becomes an outline. Empty trees are left out.
    """
    format = _chosen_format(format, output)
    check_name(output, _CONTENT.get(format, "plain text"))
    drawn = _with_words([trees] if isinstance(trees, Tree) else trees)
    if format == "text":
        picture = "\n".join(to_text(tree, width) for tree in drawn)
    elif format in ("forest", "latex"):
        picture = latex_document(drawn) if format == "latex" else "\n".join(map(to_forest, drawn))
        if foreign := BEYOND_PDFLATEX.search(picture):
            log.warning(
                f"pdfLaTeX may not know {foreign[0]!r}; "
                "compile with LuaLaTeX or XeLaTeX, and a font that has it"
            )
    else:
        if len(drawn) > _MANY_TREES:
            log.warning(f"{len(drawn):,} trees make a very tall picture; --tree picks a few")
        picture = stacked_svg(drawn)
    if output is not None:
        with open_output(output) as stream:
            stream.write(picture)
    return picture


def _chosen_format(format: Format | None, output: PathLike | None) -> Format:
    if format is not None:
        if format not in FORMATS:
            raise UsageError(f"the format must be one of {', '.join(FORMATS)}, not {format!r}")
        return format
    suffix = output_extension(output)
    if suffix and suffix not in _BY_SUFFIX:
        raise UsageError(f"{output}: cannot draw a {suffix} file; name a .svg, .tex or .txt file")
    return _BY_SUFFIX.get(suffix, "text")


def _with_words(trees: Iterable[Tree]) -> list[Tree]:
    kept = []
    for tree in trees:
        if not isinstance(tree, Tree):
            raise InputError(
                f"draw takes trees, not {type(tree).__name__}; "
                "get them from parser.parse, read_trees or Tree.from_string"
            )
        if tree:
            kept.append(tree)
    if not kept:
        raise InputError("there is no tree to draw; check that the input has some words")
    return kept
