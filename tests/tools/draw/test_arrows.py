import random
import re
import shutil
import subprocess

import pytest
from defusedxml.ElementTree import fromstring

from treewright import Tree, draw
from treewright.tools.draw.layout import Style, arrows_of, boxes_of

SVG = "{http://www.w3.org/2000/svg}"
ASKED = Tree.from_string(
    "(SBARQ (WHNP-1 (WDT Which) (NN B-52)) (SQ (VBD did) (NP-SBJ-2 (PRP we)) (VP (VB try)"
    " (S (NP-SBJ (-NONE- *PRO*-2)) (VP (TO to) (VP (VB fly) (NP (-NONE- *T*-1))"
    " (ADVP (-NONE- *T*-9))))))))"
)


def ends(tree, triangles=()):
    arrows = arrows_of(boxes_of(tree, Style(frozenset(map(id, triangles)))))
    return [(a.source.word, [box.word for box in a.targets], a.earlier) for a in arrows]


def test_each_trace_points_at_its_antecedent_and_long_arrows_pass_under_short_ones():
    assert ends(ASKED) == [("*PRO*-2", ["we"], []), ("*T*-1", ["Which", "B-52"], [0])]


def test_an_arrow_needs_both_ends_in_sight():
    (clause,) = ASKED.find("SQ")
    assert ends(clause) == [("*PRO*-2", ["we"], [])]
    assert ends(ASKED, [clause]) == [
        ("did we try *PRO*-2 to fly *T*-1 *T*-9", ["Which", "B-52"], [])
    ]


def test_svg_lowers_indices_and_keeps_arrows_beneath_the_words_and_on_the_paper():
    svg = fromstring(draw(ASKED, format="svg"))
    assert [each.text for each in svg.iter(f"{SVG}tspan")] == ["1", "2", "2", "1", "9"]
    _, longest = (g[-2].get("d") for g in svg.iter(f"{SVG}g") if g.get("class") == "arrow")
    lane = int(re.search(r"V(\d+)H", longest)[1])
    lowest = max(int(text.get("y")) for text in svg.iter(f"{SVG}text"))
    assert lowest < lane < int(svg.get("height")) - 14


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_with_arrows_compiles(tmp_path):
    source = draw(ASKED, tmp_path / "a.tex", triangles="@WHNP")
    assert source.count("densely dashed") == 2 and "WHNP$_{1}$" in source and "B-52" in source
    command = ["pdflatex", "-halt-on-error", "a.tex"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 0


def test_an_arrow_lies_below_every_shorter_one_that_it_overlaps_but_lists_few():
    rng = random.Random(0)
    nodes = [f"(NP-{i} (NN w))" for i in range(300)] + [f"(-NONE- *T*-{i})" for i in range(300)]
    rng.shuffle(nodes)
    arrows = arrows_of(boxes_of(Tree.from_string(f"(S {' '.join(nodes)})")))
    lanes, spans = [], []
    for arrow in arrows:
        left, right = sorted((arrow.source.number, arrow.targets[0].number))
        lane = 1 + max((lanes[place] for place in arrow.earlier), default=0)
        overlapped = (i for i, (a, b) in enumerate(spans) if a <= right and left <= b)
        assert lane == 1 + max((lanes[place] for place in overlapped), default=0)
        lanes.append(lane)
        spans.append((left, right))
    assert len(arrows) == 300 and sum(len(a.passed) + len(a.earlier) for a in arrows) < 2_400
