"""Relations: what they mean, how they are scored, and the systems that learn them."""

import random
from dataclasses import replace
from itertools import permutations
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from refexp.generation import (
    Description,
    Entity,
    Graph,
    Item,
    Landmark,
    Property,
    Reference,
    Relation,
    Trained,
    create_system,
    fitting_entities,
    format_description,
    load_corpus,
    parse_description,
    score,
    score_systems,
    shortcoming,
)
from support.materials import write_materials
from support.scenes import item_of, props, scene_of

LEFT_OF_CHAIR = parse_description("type=fan; left-of(type=chair)")


def placed(*things):
    return scene_of(*(f"type={kind} x-dimension={x} y-dimension={y}" for kind, x, y in things))


def thing(name, text, **relations):
    edges = (Relation(key.replace("_", "-"), other) for key, other in relations.items())
    return Entity(name, props(text), relations=frozenset(edges))


def spoken(scene, text, **details):
    said = parse_description(text)
    reference = Reference(said.attributes, landmarks=said.landmarks)
    return Item(details.pop("id", "item"), scene, (reference,), **details)


@pytest.mark.parametrize(
    ("things", "fault"),
    [
        ([("fan", 2, 1), ("chair", 3, 1), ("fan", 1, 1)], "also fits 1 of the distractors"),
        ([("fan", 2, 1), ("chair", 3, 1), ("fan", 1, 3)], "also fits 1 of the distractors"),
        ([("fan", 1, 1), ("chair", 3, 1), ("fan", 5, 1)], ""),
        ([("fan", 1, 2), ("chair", 3, 1), ("fan", 3, 3)], ""),
        ([("fan", 4, 1), ("chair", 3, 1)], "false of the target"),
    ],
)
def test_a_direction_holds_at_any_distance(things, fault):
    assert shortcoming(LEFT_OF_CHAIR, placed(*things)) == fault


def test_a_listed_direction_carries_on_through_other_things():
    near, far = thing("1", "type=fan", left_of="3"), thing("2", "type=fan", left_of="1")
    scene = scene_of(near, far, thing("3", "type=chair"))
    assert fitting_entities(LEFT_OF_CHAIR, scene) == [near, far]


def test_scenes_that_differ_only_in_relations_have_different_ids(tmp_path):
    def stacked(on):
        return scene_of(thing("1", "type=cup", on=on), thing("2", "type=a"), thing("3", "type=b"))

    assert stacked("2").id != stacked("3").id
    scenes = "".join(f"{name},mug,x\n{name},pot,\n{name},bowl,\n" for name in "abc")
    folder = write_materials(
        tmp_path,
        scenes=f"scene,entity,target\n{scenes}",
        relations="scene,entity,relation,other\na,mug,on,pot\nb,mug,on,bowl\nc,mug,on,pot\n",
    )
    assert [item.scene.id for item in load_corpus(folder).items] == ["a", "b", "a"]


@pytest.mark.parametrize(
    ("said", "dice", "exact"),
    [
        ("type=ball; on(colour=red; type=cube)", 1, 1),
        ("type=ball", 2 / 5, 0),
        ("colour=red; type=ball", 2 / 6, 0),  # the landmark's colour is not the target's
        ("type=ball; on(type=cube)", 6 / 7, 0),
        ("type=ball; next-to(colour=red; type=cube)", 6 / 8, 0),
    ],
)
def test_dice_counts_a_relation_and_a_landmarks_properties_apart(said, dice, exact):
    item = spoken(placed(("ball", 1, 1), ("cube", 2, 1)), "type=ball; on(colour=red; type=cube)")
    scores = score(parse_description(said), item)
    assert (scores.dice, scores.exact) == (pytest.approx(dice), exact)


LOOKS = st.sets(st.sampled_from(["a=1", "b=1", "c=1"])).map(lambda some: props(" ".join(some)))
TREES = st.recursive(
    st.builds(Description, LOOKS),
    lambda inner: st.builds(
        Description,
        LOOKS,
        st.lists(st.builds(Landmark, st.sampled_from("rs"), inner), max_size=3).map(tuple),
    ),
    max_leaves=5,
)


@given(TREES, TREES)
def test_landmarks_are_paired_as_well_as_by_trying_every_pairing(one, other):
    def shared(a, b):
        few, many = sorted((a.landmarks, b.landmarks), key=len)
        return len(a.attributes & b.attributes) + max(
            sum((x[0] == y[0]) + shared(x[1], y[1]) for x, y in zip(few, some, strict=True))
            for some in permutations(many, len(few))
        )

    sizes = sum(format_description(d).count(mark) for d in (one, other) for mark in "=(")
    item = spoken(scene_of("a=1", "a=0"), format_description(other))
    assert score(one, item).dice == pytest.approx(2 * shared(one, other) / sizes if sizes else 1)


STACKS = scene_of(
    thing("1", "type=cup size=big", on="2", near="5"),
    thing("2", "type=book colour=red"),
    thing("3", "type=cup size=small", on="4"),
    thing("4", "type=book colour=blue"),
    thing("5", "type=lamp"),
)


@pytest.mark.parametrize("system", ["graph", "GRAPH-SC", "ia-relational"])
@pytest.mark.parametrize("habit", ["size=big; type=cup", "type=cup; near(type=lamp)"])
def test_a_relation_is_preferred_where_speakers_prefer_it(system, habit):
    items = [spoken(STACKS, habit, id=str(at)) for at in range(5)]
    said = Trained(create_system(system), items).describe(item_of(STACKS))
    assert format_description(said) == habit


def test_graph_takes_and_shows_the_costs_of_relations():
    said = Graph({"on": 0, Property("colour", "red"): 0}).describe(item_of(STACKS))
    assert format_description(said) == "type=cup; on(colour=red; type=book)"
    items = [spoken(STACKS, "type=cup; near(type=lamp)")] * 9 + [spoken(STACKS, "type=cup; on()")]
    costs = Trained(create_system("graph"), items).model("things").costs
    assert (costs["near"], costs["on"]) == (0, 1)


def test_the_relational_ia_describes_a_landmark_only_as_far_as_it_must():
    twins = replace(STACKS, target=thing("1", "type=cup size=small", on="2"))
    items = [spoken(twins, "type=cup; on(type=book)")]
    said = Trained(create_system("ia-relational"), items).describe(item_of(twins))
    assert format_description(said) == "type=cup; on(colour=red; type=book)"


def random_scene(rng):
    names = list("012345")
    return scene_of(
        *(
            thing(
                name,
                f"type={rng.choice('ab')} hue={rng.choice('xy')}",
                **{
                    r: rng.choice([n for n in names if n != name])
                    for r in rng.sample(["on", "by"], rng.randrange(3))
                },
            )
            for name in names
        )
    )


@pytest.mark.parametrize("system", ["learned", "adaptive", "graph", "ia-relational"])
def test_whatever_is_said_of_random_relations_is_true_and_distinguishes_if_graph_can(system):
    rng = random.Random(1)
    scenes = [random_scene(rng) for _ in range(90)]
    best = [Graph().describe(item_of(scene)) for scene in scenes]
    items = [
        spoken(scene, format_description(said), id=str(at), speaker=str(at % 3))
        for at, (scene, said) in enumerate(zip(scenes, best, strict=True))
    ]
    model = Trained(create_system(system), items[:50])
    for item, graphs in zip(items[50:], best[50:], strict=True):
        fitting = fitting_entities(model.describe(item), item.scene)
        assert item.scene.target in fitting
        if system != "ia-relational":  # which never takes back a landmark
            assert len(fitting) <= len(fitting_entities(graphs, item.scene))


def test_learned_systems_choose_the_landmarks_that_speakers_do():
    def chain(hue):
        return scene_of(
            thing("1", f"type=cup hue={hue}", on="2", near="4"),
            thing("2", "type=book hue=grey", on="3"),
            thing("3", f"type=desk hue={hue}"),
            thing("4", "type=lamp hue=grey"),
        )

    habits = {"ann": "type=cup; on(type=book; on(hue={}; type=desk))", "bo": "type=cup"}
    habits["cy"] = habits["di"] = habits["ann"]
    habits["ed"] = "type=cup; near(type=lamp)"
    items = [
        spoken(chain(hue), habit.format(hue), id=name + hue, speaker=name)
        for name, habit in habits.items()
        for hue in "abcdefgh"
    ]
    new = item_of(chain("z"))
    said = Trained(create_system("learned"), items).describe(new)
    assert format_description(said) == habits["ann"].format("z")
    adaptive = Trained(create_system("adaptive"), items)
    for name in ("ann", "bo", "ed"):
        said = adaptive.describe(replace(new, speaker=name))
        assert format_description(said) == habits[name].format("z")


def test_gre3d7_loads_as_it_is_and_learned_reaches_its_target(shared_data):
    corpus = load_corpus(shared_data / "gre3d7")
    references = [(item, one) for item in corpus.items for one in item.references]
    # The counts are those of the corpus's own description.
    assert (len(references), sum(bool(one.landmarks) for _, one in references)) == (3565, 450)
    assert len({item.scene.id for item in corpus.items}) == 32
    assert "No entity has 'side=bottom', which 29 reference(s) say." in corpus.oddities
    assert fmean(row.dice for row in score_systems(corpus, ["learned"]).rows) > 0.89
