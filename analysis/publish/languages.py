"""The English names of languages."""

from babel import Locale


def language_name(code: str) -> str | None:
    """Such as "German" for de, or "Brazilian Portuguese" for pt-br. None if it is unknown."""
    language, _, region = code.partition("-")
    names = Locale("en").languages
    return names.get(f"{language}_{region.upper()}") or names.get(language)
