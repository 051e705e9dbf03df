"""Showing and keeping what a corrector has learned."""

from pathlib import Path

from birnn.cli.console import printable, say
from birnn.cli.tables import table
from birnn.correct import Profile
from birnn.text.output import output_file


def report(profile: Profile, *, show: bool, path: Path | None) -> None:
    if show:
        rows = [["printed", "read as", "times", "share"]] + [
            [_visible(printed), _visible(read), f"{times:,.0f}", f"{share:.1%}" if printed else ""]
            for printed, read, times, share in profile.commonest()
            if times > 0.5
        ]
        for line in table(rows, text_columns=2).splitlines():
            say(line)
        say(f"About {1000 * profile.error_rate:.1f} faults in 1,000 characters.")
    if path:
        with output_file(path) as file:
            file.write(profile.to_json())


def _visible(piece: str) -> str:
    return printable(piece).replace(" ", "␣") or "(nothing)"
