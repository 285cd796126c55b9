"""Where responses arrive. A 200 means that the response is on disk."""

from flask import Blueprint, current_app, request
from flask import Response as Reply
from pydantic import ValidationError

from ..displays.base import RefusedError
from ..storage.collection import UnknownRunError, WithdrawnError
from ..storage.database import StorageError
from ..tasks.responses import MOST_PATH_LENGTH, Response
from .limits import require_whole_body
from .site import site

blueprint = Blueprint("collect", __name__)

MOST_RESPONSE_BYTES = MOST_PATH_LENGTH + 2000
REFUSALS = {UnknownRunError: 404, WithdrawnError: 410}


@blueprint.post("/run/<token:token>/responses")
def store(token: str) -> Reply:
    request.max_content_length = MOST_RESPONSE_BYTES
    require_whole_body()  # a 400, after which the browser sends it again; a 422 is final
    try:
        response = Response.model_validate_json(request.get_data())
        stored = site().collector.store(token, response)
    except ValidationError:
        return _reply('{"error":"This is not a response."}', 422)
    except RefusedError as refusal:
        return _reply(f'{{"error":"{refusal}"}}', REFUSALS.get(type(refusal), 422))
    except StorageError as error:
        current_app.logger.error("A response could not be stored: %s", error)
        return _reply('{"error":"Not stored. Send it again."}', 503)
    feedback = f',"feedback":"{stored.feedback}"' if stored.feedback else ""
    return _reply(f'{{"stored":{response.trial}{feedback}}}', 200)


def _reply(body: str, status: int) -> Reply:
    # None of the text is the sender's, and this is the hottest path, so the JSON is written as is.
    return Reply(body, status, content_type="application/json")
