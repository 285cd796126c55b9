"""The mixed models' verdicts in plain sentences."""

from collections.abc import Iterator

from ...render.numbers import count, extremes, listing
from ...render.page import Finding
from ...stats.groups import ALPHA
from .measures import SUCCESS
from .verdicts import NoVerdict, Verdict, Verdicts

MOST_NAMED = 4


def findings(verdicts: Verdicts) -> list[Finding]:
    return [_finding(verdict, verdicts[SUCCESS]) for verdict in verdicts.values()]


def term_in_words(term: str) -> str:
    return term.replace(":", " × ")


def simple_effects(interaction: Verdict) -> Iterator[str]:
    """Sentences on the first factor of an interaction, at each level of the others."""
    pairs, wins = interaction.model.contrasts, interaction.wins
    first = pairs[pairs["factor"] == pairs["factor"].iloc[0]]
    held, factor = int(first.index.isin(wins.index).sum()), first["factor"].iloc[0]
    if first["at"].nunique() > (MOST_NAMED if held else 2):
        of = count(len(first), "simple effect")
        yield f"After adjustment, {held:,} of {of} of {factor} were reliable."
        return
    for at, compared in first.groupby("at", sort=False):
        found = wins[wins.index.isin(compared.index)]
        if found.empty:
            yield f"Where {at}, no reliable effect of {factor} was found."
            continue
        beaten = {str(name): [*own] for name, own in found.groupby("winner", sort=False)["loser"]}
        yield f"Where {at}, participants {_outcome(interaction, *_winners_and_losers(beaten))}."


def _finding(verdict: Verdict | NoVerdict, success: Verdict | NoVerdict) -> Finding:
    measure = verdict.measure
    if isinstance(verdict, NoVerdict):
        return Finding(f"There is no verdict on {measure.noun}.", verdict.reason + _seen(verdict))
    if verdict.model.effects:
        return _factorial(verdict, success)
    evidence = f"Mixed model: {verdict.test_clause}. {verdict.range}{verdict.caveat}"
    if verdict.test.p >= ALPHA:
        return Finding(f"No reliable difference in {measure.noun} was found.", evidence)
    who = _who(verdict, success)
    return Finding(f"The {verdict.cells.noun}s differed in {measure.noun}. {who}", evidence)


def _factorial(verdict: Verdict, success: Verdict | NoVerdict) -> Finding:
    noun, terms, sentences = verdict.measure.noun, verdict.terms, []
    absent = [term for term, part in terms.items() if part.test.p >= ALPHA]
    for term, part in terms.items():
        first, *others = term.split(":")
        if term not in absent and not others:
            rival = success.terms.get(term) if isinstance(success, Verdict) else None
            sentences += [f"On average, {noun} depended on {term}.", _who(part, rival)]
        elif term not in absent:
            sentences.append(f"The effect of {first} on {noun} depended on {listing(others)}.")
            sentences += simple_effects(part)
    if mains := [term for term in absent if ":" not in term]:
        sentences.append(f"On average, {noun} did not reliably depend on {' or '.join(mains)}.")
    if len(absent) - len(mains) > 1:
        other = "other " * any(":" in term and term not in absent for term in terms)
        sentences.append(f"No {other}interaction was reliable.")
    else:
        sentences += [
            f"There was no reliable {term_in_words(t)} interaction." for t in absent if ":" in t
        ]
    if (split := f"{verdict.cells.factors[0]}:{verdict.cells.by}") in absent:
        sentences += simple_effects(terms[split])
    if not terms:
        return Finding(f"There is no verdict on {noun}.", verdict.model.note)
    tests = "; ".join(f"{term_in_words(term)}, {part.test_clause}" for term, part in terms.items())
    return Finding(" ".join(sentences), f"Mixed model: {tests}. {verdict.range}{verdict.caveat}")


def _who(verdict: Verdict, success: Verdict | NoVerdict | None) -> str:
    winners, losers = _winners_and_losers(verdict.beaten)
    if not losers:
        return "No single pair could be told apart after adjustment."
    cost = _at_what_cost(winners, success) if verdict.measure.is_time and success else ""
    return f"Participants {_outcome(verdict, winners, losers)}{cost}."


def _outcome(verdict: Verdict, winners: list[str], losers: list[str]) -> str:
    better, worse = _named(winners, verdict), _named(losers, verdict)
    return f"{verdict.measure.better} with {better} than with {worse}"


def _seen(verdict: NoVerdict) -> str:
    shares = verdict.observed
    if shares is None or shares.nunique() < 2:
        return ""
    return f" As observed, it ran {extremes(shares)}."


def _winners_and_losers(beaten: dict[str, list[str]]) -> tuple[list[str], list[str]]:
    """The most that any one beats, and all that beat those same ones."""
    losers = max(beaten.values(), key=len)
    return [name for name, others in beaten.items() if set(others) >= set(losers)], losers


def _at_what_cost(faster: list[str], success: Verdict | NoVerdict) -> str:
    """A clause for the sentence that calls these faster, if any of them failed more."""
    if isinstance(success, NoVerdict):
        shares = success.observed
        if shares is None or not (worse := [s for s in faster if shares[s] < shares.max()]):
            return ""
        return f", but succeeded less with {listing(worse)}, which could not be tested"
    rivals = {
        name: better
        for name in faster
        if (better := [other for other, beaten in success.beaten.items() if name in beaten])
    }
    if not rivals:
        return ""
    first, *others = rivals.values()
    than = (
        _named(first, success)
        if all(other == first for other in others)
        else f"some {_others(success)}"
    )
    return f", but succeeded reliably less with {listing(rivals)} than with {than}"


def _named(names: list[str], verdict: Verdict) -> str:
    if len(names) <= MOST_NAMED:
        return listing(names)
    return f"{names[0]} and {len(names) - 1} {_others(verdict)}"


def _others(verdict: Verdict) -> str:
    return "others" if len(verdict.cells.factors) > 1 else f"other {verdict.cells.noun}s"
