"""The English names of languages."""

from babel import Locale


def language_name(code: str) -> str | None:
    """Such as "German" for de, or "Brazilian Portuguese" for pt-br. None if it is unknown."""
    language, _, region = code.partition("-")
    names = Locale("en").languages
    return names.get(f"{language}_{region.upper()}") or names.get(language)


def language_codes() -> list[str]:
    """Those of two letters, in the order of their names."""
    codes = (str(code) for code in Locale("en").languages)
    return sorted((code for code in codes if len(code) == 2), key=lambda c: language_name(c) or c)
