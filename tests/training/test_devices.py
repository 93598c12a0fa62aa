"""What is asked of PyTorch on hardware and in releases that the tests cannot have."""

import pytest
import torch

from treewright.runtime.backends import torch_int8, torch_ops


@pytest.mark.parametrize(
    ("capability", "expected"), [((7, 0), False), ((7, 5), False), ((8, 0), True)]
)
def test_bfloat16_is_never_emulated(monkeypatch, capability, expected):
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda device: capability)
    assert torch_ops.has_bfloat16(torch.device("cuda:1")) is expected


def test_float_means_no_tf32_whatever_is_loaded_later(monkeypatch):
    asked = []
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch, "set_float32_matmul_precision", asked.append)
    monkeypatch.setattr(torch_ops._Process, "needs_float", False)
    for precision in ("int8", "float", "int8"):
        torch_ops.torch_device("cuda", None, precision)
    assert asked == ["high", "highest", "highest"]
    assert not torch.backends.cudnn.allow_tf32


@pytest.mark.skipif(not torch_int8.has_int8_kernels(), reason="training uses int8 only on x86")
@pytest.mark.parametrize("changed", [None, lambda *_: torch.zeros(8, 8)])
def test_changed_int8_kernels_are_not_used(monkeypatch, caplog, changed):
    monkeypatch.setattr(torch.ops.onednn, "qlinear_pointwise", changed)
    monkeypatch.setattr(torch_int8, "_kernels_work", torch_int8._kernels_work.__wrapped__)
    assert not torch_int8.has_int8_kernels()
    assert "runs in float" in caplog.text
