"""The experimenter's console at /admin: a blueprint for each feature, all behind one login."""

from flask import Blueprint, Flask
from werkzeug.exceptions import HTTPException

from ....errors import InputError
from ...study.folder import Study
from ...study.jobs import find_jobs
from . import (
    access,
    annotate,
    design,
    frame,
    launch,
    materials,
    models,
    monitor,
    power,
    questions,
    results,
    scenes,
    settings,
    start,
    texts,
)

FEATURES = (
    *(access, start, materials, models, design, settings, texts, questions),
    *(scenes, power, launch, monitor, annotate, results),
)

blueprint = Blueprint("console", __name__, url_prefix=access.PREFIX)
blueprint.before_request(access.guard)
blueprint.add_url_rule("", view_func=frame.home)
blueprint.add_url_rule("/", view_func=frame.home)
blueprint.register_error_handler(InputError, frame.problem_page)
blueprint.register_error_handler(OSError, frame.file_problem_page)
blueprint.register_error_handler(HTTPException, frame.refusal_page)
for feature in FEATURES:
    blueprint.register_blueprint(feature.blueprint)


def register(app: Flask, study: Study) -> None:
    access.set_up(app)
    app.register_blueprint(blueprint)
    for job in find_jobs(study.folder):
        job.discard()  # an earlier server may have left it half done, or not yet expired
