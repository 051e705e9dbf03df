"""The sizes past which the tagger refuses."""

LONGEST_SENTENCE = 100_000
LONGEST_WORD = 10_000
MOST_LABELS = 4_000
MOST_TRAINING_WORDS = 5_000_000

TOO_MANY_WORDS = f"a sentence has over {LONGEST_SENTENCE:,} words; split it"
TOO_MANY_LETTERS = f"a word has over {LONGEST_WORD:,} characters; put spaces between words"
