"""The picture of a run's losses."""

import io

from birnn.training.folder import ModelFolder
from birnn.training.schedule import Schedule


def save_plot(folder: ModelFolder, schedule: Schedule, unit: str) -> None:
    from matplotlib.figure import Figure  # slow to import, and only needed at the end

    steps, _, training, held_out = zip(*schedule.history, strict=True)
    figure = Figure(figsize=(6, 3.6), layout="constrained")
    axes = figure.subplots()
    axes.plot(steps, training, ".-", label="training")
    axes.plot(steps, held_out, ".-", label="held out")
    if schedule.best:
        axes.plot(schedule.best.step, schedule.best.held_out_loss, "k*", label="kept")
    axes.set(xlabel="step", ylabel=unit)
    axes.legend()
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=110)
    folder.write(folder.plot, picture.getvalue())
