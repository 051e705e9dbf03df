import pytest

from birnn import InputError
from birnn.text.output import output_file


def contents(folder):
    return sorted(file.read_text() for file in folder.iterdir())


def test_only_the_input_is_ever_replaced(tmp_path):
    source, other = tmp_path / "source.txt", tmp_path / "other.txt"
    source.write_text("source")
    other.write_text("other")
    with pytest.raises(InputError, match="exists"), output_file(other, in_place_of=source):
        pass
    with output_file(source, in_place_of=source) as file:
        file.write(b"result")
    assert contents(tmp_path) == ["other", "result"]


@pytest.mark.parametrize("in_place", [False, True])
def test_a_file_written_meanwhile_is_kept_and_so_is_the_result(tmp_path, in_place):
    path = tmp_path / "out.txt"
    if in_place:
        path.write_text("old")
    with (
        pytest.raises(InputError, match=r"the result is in .*out-\w+\.txt"),
        output_file(path, in_place_of=path if in_place else None) as file,
    ):
        file.write(b"result")
        path.write_text("theirs")
    assert path.read_text() == "theirs"
    assert contents(tmp_path) == ["result", "theirs"]


def test_a_failure_leaves_nothing(tmp_path):
    with pytest.raises(KeyboardInterrupt), output_file(tmp_path / "out.txt") as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert contents(tmp_path) == []
