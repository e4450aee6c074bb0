from types import SimpleNamespace

import pytest
import torch

from ruleshift.kernel import gpu


@pytest.mark.parametrize(
    ("build", "has_card", "has_extra", "capability", "words"),
    [
        (None, False, True, None, "not built for CUDA 13"),
        ("12.6", True, True, (9, 0), "not built for CUDA 13"),
        ("13.0", False, True, None, "nvidia-smi"),
        (None, False, False, None, "pip install .*numba-cuda"),
        ("13.0", True, True, (7, 0), "V100 is older than"),
    ],
)
def test_the_error_names_what_is_missing(
    monkeypatch, build, has_card, has_extra, capability, words
):
    cuda = SimpleNamespace(
        is_available=lambda: has_card,
        get_device_capability=lambda: capability,
        get_device_name=lambda: "V100",
    )
    version = SimpleNamespace(cuda=build)
    stand_in = SimpleNamespace(cuda=cuda, version=version, __version__=torch.__version__)
    monkeypatch.setattr(gpu, "torch", stand_in)
    monkeypatch.setattr("importlib.util.find_spec", lambda name: has_extra)
    with pytest.raises(gpu.NoGpu, match=f"--device cpu.*{words}"):
        gpu.Gpu()
