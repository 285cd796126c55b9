"""The form's file: a flat object, in which each option of a question is a field of its own."""

import json
from dataclasses import dataclass, field
from typing import Any

# The form's options for the commoner languages. Another is left for the researcher to tick.
LANGUAGES = {
    "ar": "7. Arabic",
    "bg": "23. Bulgarian",
    "ca": "25. Catalan, Valencian",
    "cs": "36. Czech",
    "da": "37. Danish",
    "de": "55. German",
    "el": "56. Greek, Modern (1453–)",
    "en": "41. English",
    "es": "149. Spanish, Castilian",
    "et": "43. Estonian",
    "eu": "17. Basque",
    "fa": "127. Persian",
    "fi": "47. Finnish",
    "fr": "48. French",
    "ga": "75. Irish",
    "he": "62. Hebrew",
    "hi": "64. Hindi",
    "hr": "35. Croatian",
    "hu": "66. Hungarian",
    "id": "70. Indonesian",
    "it": "76. Italian",
    "ja": "77. Japanese",
    "ko": "89. Korean",
    "lt": "97. Lithuanian",
    "lv": "94. Latvian",
    "mt": "104. Maltese",
    "nl": "39. Dutch, Flemish",
    "no": "116. Norwegian",
    "pl": "128. Polish",
    "pt": "129. Portuguese",
    "ro": "132. Romanian, Moldavian, Moldovan",
    "ru": "135. Russian",
    "sk": "145. Slovak",
    "sl": "146. Slovenian",
    "sv": "153. Swedish",
    "sw": "151. Swahili",
    "th": "160. Thai",
    "tr": "166. Turkish",
    "uk": "170. Ukrainian",
    "vi": "174. Vietnamese",
    "zh": "29. Chinese",
}
CRITERIA = "criteria-criterion"


@dataclass
class Datasheet:
    fields: dict[str, dict[str, Any]] = field(default_factory=dict)
    unanswered: list[str] = field(default_factory=list)

    def write(self, number: str, name: str, answer: object, criterion: str = "") -> None:
        self._field(number, name)["data"][criterion] = str(answer)

    def tick(
        self, number: str, name: str, option: str, criterion: str = "", shift: int = 0
    ) -> None:
        """An option's words start with its number, which is `shift` less than that in its id."""
        chosen = self._field(number, f"{name}-{int(option.partition('.')[0]) + shift}")
        chosen["data"][criterion] = True
        chosen.setdefault("text", {})[criterion] = option

    def declare(self, criteria: list[str]) -> None:
        """The form opens on the first."""
        shown = {name: name == criteria[0] for name in criteria}
        self.fields[f"heds-{CRITERIA}"] = {"data": {}, "control": shown, "text": {}}

    def as_json(self) -> str:
        return json.dumps(self.fields, indent=1, ensure_ascii=False) + "\n"

    def _field(self, number: str, name: str) -> dict[str, Any]:
        return self.fields.setdefault(f"heds-{name}", {"data": {}, "control": {}, "number": number})
