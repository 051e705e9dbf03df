"""The whole experiment, as a function and as a command."""

import inspect
import json
import re
from dataclasses import asdict
from functools import partial

import pytest
import torch
from matplotlib.image import imread

from birnn.cli.doing_it_wrong import doing_it_wrong as command
from birnn.notebook import Settings, doing_it_wrong

TINY = ["--hidden", "4", "--layers", "1", "--epochs", "1"]


@pytest.fixture
def run(run_birnn):
    return partial(run_birnn, "doing-it-wrong")


def test_bidirectional_model_wins_only_while_it_sees_the_future(text_file):
    experiment = doing_it_wrong(text_file, Settings(hidden=24, layers=1, epochs=60))
    both, forward = experiment.bidirectional, experiment.forward_only
    cheat, honest = both.checkpoints[-1], forward.checkpoints[-1]
    assert cheat.held_out_perplexity < honest.held_out_perplexity < cheat.causal_perplexity
    assert cheat.causal_perplexity > 3 * cheat.held_out_perplexity
    assert honest.causal_perplexity == pytest.approx(honest.held_out_perplexity, rel=1e-5)
    assert (both.leak_check.module, forward.leak_check.causal) == ("rnn", True)
    assert (len(both.curve), both.curve[-1]) == (60, cheat.train_perplexity)


def test_seed_alone_decides_the_result(text_file):
    def result(seed):
        settings = Settings(hidden=4, layers=1, epochs=1, seed=seed, device="cpu")
        return doing_it_wrong(text_file, settings).as_dict()["bidirectional"]

    state = torch.get_rng_state()
    assert result(1) == result(1) != result(2)
    assert torch.get_rng_state().equal(state)


@pytest.mark.parametrize(
    ("epochs", "reports"), [(1000, [200, 400, 600, 800, 1000]), (12, [3, 6, 9, 12]), (1, [1])]
)
def test_report_schedule(epochs, reports):
    assert list(filter(Settings(epochs=epochs).reports_after, range(1, epochs + 1))) == reports


def test_command_has_the_notebooks_defaults():
    notebook = {"cell": "lstm", "hidden": 256, "layers": 2, "epochs": 1000, "seed": 0}
    options = inspect.signature(command).parameters
    assert {name: options[name].default for name in notebook} == notebook
    assert asdict(Settings(device="cpu")) == {**notebook, "device": "cpu"}


def test_command_prints_the_notebooks_lines_and_draws(run, text_file, tmp_path):
    status, out, err = run(text_file, *TINY, "--plot", tmp_path / "plot.png")
    assert (status, err) == (0, "")
    lines = r"epoch 1, perplexity \d+\.\d{6}, time \d+\.\d\d sec\n"
    assert len(re.findall(lines + r"- traveller.{50}\n- time traveller.{50}\n", out)) == 2
    assert "leak check, bidirectional: Not causal" in out
    assert "leak check, forward only: Causal" in out
    assert imread(tmp_path / "plot.png").std() > 0.1


def test_json_is_all_of_standard_output(run, text_file):
    status, out, err = run(text_file, *TINY, "--json")
    result = json.loads(out)
    assert (status, result["corpus"], result["vocabulary_size"]) == (0, str(text_file), 19)
    for model in (result["bidirectional"], result["forward_only"]):
        assert f"perplexity {model['train_perplexity']:f}" in err
        assert f"{model['held_out_perplexity']:.3f}" in err
        assert f"{model['causal_perplexity']:.3f}" in err
        assert f"- {model['samples'][1]}\n" in err


def test_control_characters_never_reach_the_terminal(run, tmp_path):
    path = tmp_path / "escapes.txt"
    path.write_text("\x1b[31m[bold]" * 400)
    status, out, _ = run(path, *TINY)
    assert status == 0
    assert "\x1b" not in out
    assert "- \\x1b[31m[bol" in out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--epochs", "0"], "epochs must be from 1"),
        (["--hidden", "100000"], "hidden must be from 1 to 1,024"),
        (["--cell", "transformer"], "one of lstm, gru, rnn"),
        (["--device", "abacus"], "'abacus' is not available"),
        (["--device", "cuda:99"], "'cuda:99' is not available"),
        (["--plot", "plot.txt"], "ends in .png"),
        (["--plot", "missing/plot.png"], "there is no folder"),
        (["--plot", "folder.png"], "it is a folder"),
        ([], "book.txt: No such file"),
    ],
)
def test_bad_input_is_refused_before_training(run, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "folder.png").mkdir()
    status, out, err = run("book.txt", *arguments)
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert cause in err
