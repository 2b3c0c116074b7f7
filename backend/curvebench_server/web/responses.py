"""Replies of thousands of rows, which needn't each become a model first."""

import orjson
from fastapi import Response


def plain_json(body: object) -> Response:
    """Takes dicts, lists, tuples, times and scalars. The route names its `response_model`."""
    return Response(orjson.dumps(body, option=orjson.OPT_UTC_Z), media_type="application/json")
