"""A model's phrases for a whole corpus, outside any study."""

from pathlib import Path

from ...files.finding import MediaFolder
from ...generation.outputs import ListedSystem
from ...generation.scene import Corpus
from ..displays.kinds import kind_for
from ..displays.workbench import Workbench
from ..llm.calls import Asking, replies_to
from ..llm.describer import described, describing_call
from ..settings.model import ModelSettings


def model_system(
    corpus: Corpus,
    model: ModelSettings,
    folder: Path | str = ".",
    *,
    language: str | None = None,
    seed: int = 1,
    asking: Asking | None = None,
) -> ListedSystem:
    """For `generate` or `evaluate`. The replies are kept under `folder`. Things that have no
    positions stand where a study with this `seed` would put them."""
    bench = Workbench(corpus.pictures and MediaFolder(corpus.pictures), seed, varies=False)
    displays = kind_for(corpus.items[0].scene).build(corpus.items, bench)
    language = language or corpus.language or "en"
    calls = [describing_call(model, displays[one.id], one.scene, language) for one in corpus.items]
    replies = replies_to(calls, bench.pictures, Path(folder), asking or Asking())
    said = {item.id: described(reply) for item, reply in zip(corpus.items, replies, strict=True)}
    return ListedSystem(model.system, said, Path(folder))
