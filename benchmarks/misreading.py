"""Make misread copies of clean text, a passage a line, for fitting and testing `birnn correct`."""

import io
import random
import re
import subprocess
import textwrap
from collections import defaultdict
from pathlib import Path

import numpy as np
import typer
from matplotlib.font_manager import findfont
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from birnn.correct.confusions import Confusions
from birnn.correct.files import read_pairs
from birnn.text.folding import fold

FONTS = ("STIXGeneral", "DejaVu Serif", "STIXGeneral:italic")  # Matplotlib brings them

app = typer.Typer(add_completion=False, help=__doc__)


@app.command()
def scan(clean: Path, seed: int = 0) -> None:
    """Print each passage badly, and read it with Tesseract."""
    draw = np.random.default_rng(seed)
    for passage in clean.read_text("utf-8").splitlines():
        lines = textwrap.wrap(passage, 80, break_on_hyphens=False)
        page = Image.new("L", (1250, 34 * len(lines) + 60), 255)
        font = ImageFont.truetype(findfont(str(draw.choice(FONTS))), 24)
        ImageDraw.Draw(page).multiline_text((30, 30), "\n".join(lines), 0, font, spacing=10)
        ink = np.asarray(page.filter(ImageFilter.GaussianBlur(draw.uniform(0.9, 1.4))))
        paper = ink + draw.normal(0, draw.uniform(8, 18), ink.shape) > draw.uniform(150, 180)
        picture = io.BytesIO()
        Image.fromarray(paper).save(picture, "png")
        command = ["tesseract", "-", "-", "--psm", "6"]
        read = subprocess.run(command, input=picture.getvalue(), capture_output=True, check=True)
        print(" ".join(read.stdout.decode().split()))


@app.command()
def restyle(clean: Path, seed: int = 0) -> None:
    """Clean text with habits that a model of novels does not expect, and must not correct."""
    chance = random.Random(seed).random
    for passage in clean.read_text("utf-8").splitlines():
        pieces = []
        for sentence in re.split(r"(?<=[.?!]) ", re.sub("[“”;:]", "", passage.replace("—", "-"))):
            if (lot := chance()) < 0.12:
                sentence = re.sub(r"\b[a-z]{4,}", lambda word: word[0].capitalize(), sentence)
            pieces += (
                sentence.upper() if 0.12 <= lot < 0.16 else sentence,
                "-" if chance() < 0.15 else " ",
            )
        print("".join(pieces[:-1]))


@app.command()
def garble(clean: Path, read: Path, true: Path, seed: int = 0) -> None:
    """Misread each passage as the scanner of READ misread TRUE, some much more than others."""
    confusions = Confusions.between((fold(a), fold(b)) for a, b in read_pairs(read, true))
    faults = defaultdict(list)
    for (printed, misread), times in confusions.seen.items():
        faults[printed].append((misread, times / (confusions.printed[printed] + 200)))
    chances = {printed: sum(share for _, share in own) for printed, own in faults.items()}
    draw = random.Random(seed)
    for passage in map(fold, clean.read_text("utf-8").splitlines()):
        level, pieces, place = draw.lognormvariate(-0.3, 0.7), [], 0
        while place < len(passage):
            for length in (3, 2, 1, 0):
                printed = passage[place : place + length]
                if draw.random() < level * chances.get(printed, 0):
                    pieces += draw.choices(*zip(*faults[printed], strict=True))
                    place += length
                    break
            else:
                pieces.append(passage[place])
                place += 1
        print("".join(pieces))


if __name__ == "__main__":
    app()
