"""The picture of a run's losses."""

import io
from itertools import count
from pathlib import Path

from birnn.storage import ModelFolder
from birnn.training.schedule import Schedule

_SOFTWARE = "birnn"
_OUR_MARK = f"tEXtSoftware\0{_SOFTWARE}".encode()


def save_plot(folder: ModelFolder, schedules: dict[str, Schedule]) -> None:
    """A panel for each schedule, under the unit of its losses."""
    from matplotlib.figure import Figure  # slow to import, and only needed at the end

    figure = Figure(figsize=(6, 3.6 * len(schedules)), layout="constrained")
    for place, (unit, schedule) in enumerate(schedules.items(), 1):
        steps, _, training, held_out = zip(*schedule.history, strict=True)
        axes = figure.add_subplot(len(schedules), 1, place)
        axes.plot(steps, training, ".-", label="training")
        axes.plot(steps, held_out, ".-", label="held out")
        if schedule.best:
            axes.plot(schedule.best.step, schedule.best.held_out_loss, "k*", label="kept")
        axes.set(xlabel="step", ylabel=unit)
        axes.legend()
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=110, metadata={"Software": _SOFTWARE})
    names = (f"loss-{number}.png" if number > 1 else "loss.png" for number in count(1))
    folder.write(next(filter(_is_ours, map(folder.path.joinpath, names))), picture.getvalue())


def _is_ours(path: Path) -> bool:
    """Free, or holding an earlier run's picture."""
    return not path.exists() or (path.is_file() and _OUR_MARK in path.read_bytes()[:200])
