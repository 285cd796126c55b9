"""Telling whether a download still shows the study as it is."""

from ...frozen.base import short_hash
from ..storage.designs import Pool, read_status
from ..storage.freshness import data_stamp
from ..study.folder import Study


def study_stamp(study: Study, pool: Pool) -> str:
    """Stands for all that a download is made from, whoever changes it and by whatever means."""
    status, rules = read_status(study.db), study.last_good_settings.exclusions
    return short_hash(repr((status.design_hash, status.repeats, rules, data_stamp(study.db, pool))))
