from birnn.cli.correct.command import correct

__all__ = ["correct"]
