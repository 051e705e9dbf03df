import random
import re

import pytest

from birnn import Corrector

STORY = """\
The old man opened the door of the house and looked out into the street.
There was nobody there, and the rain had been falling since the morning.
He went back to his chair by the fire, and took up the letter once more.
His daughter had written that she would come home before the end of the week.
She had been away for three years, and he had not seen her face in all that time.
When the evening came he heard a carriage at the gate, and then a knock.
He could scarcely believe that the child had become such a tall woman.
They sat together until the candle went out, and spoke of her mother.
In the morning the sun was shining, and the whole village knew that she had come.
The doctor called at noon, and the clergyman a little later with his wife.
Nothing else happened that day, except that the cat got into the kitchen.
But the old man thought that he had never been so happy in his life."""


@pytest.fixture(scope="session")
def english():
    return Corrector.from_pretrained()


@pytest.fixture(scope="session")
def story():
    return STORY


@pytest.fixture(scope="session")
def misread(story):
    """A scanner with one fault that is no known lookalike, and one that is."""
    chance = random.Random(0).random
    faults = {"e": "«", "h": "b"}
    return re.sub("[eh]", lambda m: faults[m[0]] if chance() < 0.15 else m[0], story)


@pytest.fixture(scope="session")
def taught(english, misread):
    return english.learn(misread)
