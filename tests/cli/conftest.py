import pytest


@pytest.fixture
def birnn(run_birnn, monkeypatch, tmp_path):
    """Runs a command in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return run_birnn
