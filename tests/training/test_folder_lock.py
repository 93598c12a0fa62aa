"""Two runs never write to one folder."""

import pytest

import treewright
from treewright.files import sole_writer
from treewright.training.run_folder import RunFolder


@pytest.mark.parametrize(
    "command",
    [
        "train --train {trees} --encoder none",
        "train-ensemble --train {trees} --encoder none",
        "self-train {raw} --train {trees} --encoder none",
        "distill {raw} --model {model}",
        "train-lm --train {trees}",
        "train-charlm --train {raw}",
        "train-classifier --train {table} --model right-branching --encoder none",
        "induce --trees {trees} --lm {encoder}",
    ],
)
def test_a_second_run_is_refused(command, cli, toy_treebank, tiny_model, tiny_encoder, tmp_path):
    table = tmp_path / "rows.csv"
    table.write_text("text,label\n" + "we left,a\nrain fell,b\n" * 10)
    files = {"trees": toy_treebank / "dev.mrg", "raw": toy_treebank / "raw.txt", "table": table}
    words = [w.format(model=tiny_model, encoder=tiny_encoder, **files) for w in command.split()]
    with sole_writer(tmp_path / "model"):
        outcome = cli(*words, "--out", tmp_path / "model")
    assert outcome.status == 2
    assert "another run is writing" in outcome.err
    assert not (tmp_path / "model").exists()


def test_a_run_that_ends_while_another_reads_its_trees_is_not_overwritten(tmp_path):
    first, second = RunFolder(tmp_path, resume=False), RunFolder(tmp_path, resume=False)
    with first.claim({"seed": 1}):
        first.finish()
    with pytest.raises(treewright.UsageError, match="already holds a run"), second.claim({}):
        pass
