"""The commands' messages name options, for which the page has settings."""

import re

_SETTINGS = {
    "notation": "Notation",
    "gap-char": "Mark for one lost letter",
    "column": "Column",
    "language": "Language",
    "encoding": "Encoding",
    "input-format": "Format",
}
_OPTION = re.compile(rf"--({'|'.join(_SETTINGS)})\b(?: (default|leiden|edcs|text|'.'))?")
_VALUES = {"default": "Plain", "leiden": "Leiden", "edcs": "EDCS", "text": "Text"}


def for_the_page(message: str) -> str:
    def setting(option: re.Match[str]) -> str:
        value = f": {_VALUES.get(option[2], option[2][1:-1])}" if option[2] else ""
        return f"the setting “{_SETTINGS[option[1]]}{value}”"

    return _OPTION.sub(setting, message.replace("the file's --", "--"))
