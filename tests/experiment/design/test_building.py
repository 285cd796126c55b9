import io
import shutil
from collections import Counter
from itertools import pairwise

import pytest
from PIL import Image

from refexp.errors import InputError
from refexp.experiment import create_study, prepare
from refexp.experiment.design.building import build_design
from refexp.experiment.design.factors import Offer
from refexp.experiment.design.materials import Materials, load_materials
from refexp.experiment.design.ordering import plan_run
from refexp.experiment.settings.model import Settings
from refexp.generation import Description, System, load_corpus
from support.studies import small_study


@pytest.fixture(scope="module")
def paper(tmp_path_factory, tuna_path):
    return prepare(create_study(tmp_path_factory.mktemp("paper"), corpus=tuna_path)).design


def test_the_default_study_is_the_papers(paper):
    assert (len(paper.systems), len(paper.lists), paper.counts.duplicated_items) == (15, 30, 2)
    pairs = Counter()
    for number in range(1, 31):
        shown = [paper.trials[index] for index in plan_run(paper, number, f"P{number}")]
        main = [one for one in shown if one.role == "main"]
        assert [one.role for one in shown[:5]] == ["practice"] * 5
        assert Counter(one.role for one in shown[5:]) == {"main": 75, "filler": (75 - 13) / 2}
        assert len({one.item for one in shown}) == len(shown)
        assert Counter(one.system for one in main) == dict.fromkeys(paper.systems, 5)
        scenes = [paper.display_of(one).scene for one in shown[5:]]
        assert all(first != second for first, second in pairwise(scenes))
        assert len(set(scenes)) == 13
        pairs.update((one.system, one.item) for one in main)
    assert Counter(pairs.values()) == {1: 146 * 15, 2: 2 * 15}


def test_two_people_on_one_list_get_different_orders(paper):
    first, second = plan_run(paper, 1, "P0001"), plan_run(paper, 1, "P0031")
    assert first != second
    assert sorted(first) == sorted(second)


def test_entities_stand_where_the_corpus_says(paper, tuna_path):
    items = {item.id: item for item in load_corpus(tuna_path).items}
    assert {"shuffled" in display.remarks for display in paper.displays} == {True, False}
    for trial in (trial for trial in paper.trials if trial.role != "filler"):
        things, scene = paper.display_of(trial).things, items[trial.item].scene
        places = {thing.id: (thing.box[0] + 1, thing.box[1] + 1) for thing in things}
        assert len(set(places.values())) == 7
        assert things[trial.target].id == scene.target.id
        assert all(entity.cell in (None, places[entity.id]) for entity in scene.entities)


@pytest.mark.parametrize("items", [20, 410])
def test_no_system_describes_an_item_that_it_was_trained_on(items, tmp_path):
    class Confessor(System):
        name = "confessor"

        def train(self, items):
            self.seen = {item.id for item in items}

        def describe(self, item):
            return Description(phrase=f"{item.id in self.seen} {len(self.seen) > 100}")

    corpus = load_corpus(None)
    settings = Settings(systems=["confessor"], design={"items": items, "trials": 10})
    factors = Offer().chosen(settings)
    materials = Materials(corpus, [Confessor()], list(corpus.items), factors=factors)
    design = build_design(settings, tmp_path, {}, materials=materials).design
    assert {one.phrase for one in design.trials if one.role == "main"} == {"False True"}


def test_every_real_reference_can_be_a_condition(tmp_path, tuna_path):
    numbers = {"design.items": 600, "design.trials": 60}
    study = small_study(tmp_path / "s", numbers, ("human", "ia@5"), corpus=tuna_path)
    said = [one for one in prepare(study).design.trials if one.system == "human"]
    assert {one.scores["dice"] for one in said} == {1}
    assert any(one.unsaid for one in said)
    assert any(one.scores["unique"] == 0 for one in said)
    assert not any("other" in one.phrase or "unknown" in one.phrase for one in said)


def test_catch_and_practice_trials_are_unambiguous_spare_items(tmp_path):
    design = prepare(small_study(tmp_path / "s", {"design.catch": 2, "design.practice": 3})).design
    extra = [design.trials[index] for index in design.extras[0]]
    assert Counter(one.role for one in extra) == {"catch": 2, "practice": 3}
    assert all(one.fits == [one.target] for one in extra)
    assert len({design.trials[index].item for index in plan_run(design, 1, "P1")}) == 6 + 5


def test_a_corpus_s_own_pictures_are_used_and_a_missing_one_is_an_error(tmp_path, tuna_path):
    corpus, images = tmp_path / "dist/corpus/singular/furniture", tmp_path / "dist/images"
    corpus.mkdir(parents=True)
    images.mkdir()
    for file in sorted((tuna_path / "furniture").glob("*.xml"))[:4]:
        shutil.copy(file, corpus)
    entities = [e for item in load_corpus(corpus).items for e in item.scene.entities]
    shades = {name: 3 * at for at, name in enumerate(sorted({e.picture for e in entities}))}
    for name, shade in shades.items():
        Image.new("L", (40, 40), shade).save(images / name)

    study = create_study(tmp_path / "s", corpus=tmp_path / "dist", systems=["ia"])
    design, pictures, _ = build_design(study.settings, study.folder, study.texts())
    named = {entity.id: entity.picture for entity in entities}
    for cell in (cell for display in design.displays for cell in display.things):
        shown = Image.open(io.BytesIO(pictures[cell.picture])).convert("L")
        assert shown.getpixel((20, 20)) == shades[named[cell.id]]

    (images / entities[0].picture).unlink()
    with pytest.raises(InputError, match=entities[0].picture):
        create_study(tmp_path / "t", corpus=tmp_path / "dist", systems=["ia"])
    assert not (tmp_path / "t").exists()


def test_too_many_items_name_the_most_that_balance(tmp_path):
    with pytest.raises(
        InputError, match=r"only 419 items are available.*items = 419 and trials = 6"
    ):
        small_study(tmp_path / "s", {"design.items": 500})


def test_no_speakers_words_name_a_place_that_the_corpus_has_lost(tuna_path, tmp_path):
    materials = load_materials(Settings(systems=["human-words"], corpus=str(tuna_path)), tmp_path)
    kept = {item.id for item in materials.usable}
    assert "s1t7" not in kept  # "the gray chair in the middle row", with no positions
    assert {item.id for item in materials.corpus.items if item.scene.is_laid_out} < kept
