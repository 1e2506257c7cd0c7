"""The part of the donor page that shows the collection and who gave it."""

from __future__ import annotations

import jinja2

from contextecho_relay_server.bundle.annotations import is_set
from contextecho_relay_server.donations.points import CO_AUTHOR_POINTS, RULES
from contextecho_relay_server.donations.scoreboard import Collection
from contextecho_schemas.text import counted

SHOWN = 50
_TURNS_STEP = 1000
"""An exact total would tell someone who watches the page how long the session was that just raised a donor's points."""

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__), autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
)


def leaderboard_html(collection: Collection) -> str:
    people = collection.ranking.labelled()
    turns = sum(session.turns for session in collection.sessions.values())
    sets = sum(is_set(given.description) for given in collection.sessions.values())
    return _TEMPLATES.get_template("leaderboard.html.jinja").render(
        counted=counted,
        sessions=len(collection.sessions) - sets,
        sets=sets,
        turns=turns - turns % _TURNS_STEP,
        people=people,
        shown=SHOWN,
        rules=RULES,
        co_author_points=CO_AUTHOR_POINTS,
    )
