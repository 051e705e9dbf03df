"""The picture of a run's losses."""

import io

from birnn.training.folder import ModelFolder
from birnn.training.schedule import Schedule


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
    figure.savefig(picture, format="png", dpi=110)
    folder.write(folder.plot, picture.getvalue())
