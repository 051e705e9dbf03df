import pytest
import torch
from torch import nn

import birnn
from birnn.kernels.precisions import precision_for


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm = nn.BatchNorm1d(3)
        self.encoder = nn.LSTM(3, 4, 2, dropout=0.5)
        self.decoder = nn.GRUCell(4, 4)
        self.precise = nn.GRU(4, 4, dtype=torch.float64)
        self.unused = nn.GRU(4, 4)

    def forward(self, x):
        rows, _ = self.encoder(self.norm(x))
        return self.precise(torch.stack([self.decoder(row) for row in rows]).double())


def facts(explanation):
    return {e.name: (e.on_kernels, e.precision, e.reason) for e in explanation.entries}


def test_without_an_example():
    model = Model()
    before = False, "float32", "birnn.accelerate has not converted it"
    assert facts(birnn.explain(model))["encoder"] == before
    explanation = birnn.explain(birnn.accelerate(model, precision="int8"))
    assert facts(explanation)["decoder"][:2] == (True, precision_for("int8").name)
    assert facts(explanation)["precise"] == (False, "float64", "a weight is float64")
    assert str(explanation).splitlines()[3].split()[:4] == [
        "precise",
        "birnn.GRU",
        "PyTorch",
        "float64",
    ]
    assert str(birnn.explain(nn.Linear(1, 1))) == "The model has no recurrent layer or cell."


@pytest.mark.parametrize("form", ["tensor", "tuple", "dictionary", "function"])
def test_an_example_adds_the_calls_and_their_share_and_changes_nothing(form):
    model, x = birnn.accelerate(Model()), torch.randn(6, 3)
    example = {"tensor": x, "tuple": (x,), "dictionary": {"x": x}, "function": lambda: model(x)}
    random = torch.get_rng_state()
    explanation = birnn.explain(model, example[form])
    assert [entry.calls for entry in explanation.entries] == [1, 6, 1, 0]
    assert [entry.share > 0 for entry in explanation.entries] == [True, True, True, False]
    assert sum(entry.share for entry in explanation.entries) < 1
    assert facts(explanation)["unused"][2] == "the example never calls it"
    assert torch.equal(random, torch.get_rng_state())
    assert not model.norm.running_mean.any()
    assert "forward" not in vars(model.encoder)


def test_an_example_shows_what_only_a_call_decides():
    layer, x = birnn.GRU(3, 4), torch.randn(50, 3)
    with torch.autocast("cpu"):
        assert birnn.explain(layer, x).entries[0].precision == precision_for("bf16").name
    with torch.autocast("cpu", torch.float16):
        assert facts(birnn.explain(layer, x))["the model"][::2] == (
            False,
            "autocast asks for float16",
        )
