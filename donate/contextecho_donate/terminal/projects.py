"""The question for one project: is this code yours to publish?"""

from __future__ import annotations

from textual.app import ComposeResult
from textual.containers import Grid, Vertical
from textual.content import Content

from contextecho_donate.reading.passages import Passage
from contextecho_donate.terminal.parts import MUTED, OneOf, Text, marked
from contextecho_donate.views import wording
from contextecho_donate.views.projects import Compared, ProjectView
from contextecho_schemas import Scope


class ProjectQuestion(Vertical):
    """Its exchange shows while it has the focus, and while it is the first that is still to be answered."""

    def __init__(self, project: ProjectView) -> None:
        super().__init__()
        self._project = project
        self._drawn: tuple[Compared, ...] | None = None

    def compose(self) -> ComposeResult:
        project = self._project
        with Vertical(classes="question"):
            yield Text(Content.assemble((wording.OWN_CODE, "bold"), "  ", (project.name, MUTED)), "one-line")
            yield Text(wording.WHY_CODE, "muted")
            yield OneOf(project.answer, id=f"own_code-{project.id}")
            yield OneOf(project.scope, id=f"scope-{project.id}")
            yield Grid(Text("Redacting an exchange of yours…", "muted whole"), classes="exchange")
        yield Text(classes="muted outcome")

    def on_descendant_focus(self) -> None:
        self.add_class("focused")

    def on_resize(self) -> None:
        if self.has_focus_within:
            self.call_after_refresh(self.scroll_visible, animate=False)

    def on_descendant_blur(self) -> None:
        self.set_class(self.has_focus_within, "focused")

    def show(self, project: ProjectView, *, first: bool) -> None:
        def sized(name: str, scope: str) -> str:
            return f"{name} {project.sizes.get(scope, '').replace('about ', '~')}"

        answer, finer = self.query(OneOf)
        answer.show({"no": f"{sized(wording.TALK_ONLY, 'prose'):<33}", "yes": sized(wording.CODE_TOO, "conversation")})
        finer.show({scope: sized(wording.SCOPES[Scope(scope)][0], scope) for scope in project.finer})
        self.query_one(".question").display = project.asked
        self.query_one(".outcome", Text).say(project.outcome)
        self.set_class(first, "first")
        if project.exchange is not None and project.exchange != self._drawn:
            self._drawn, grid = project.exchange, self.query_one(Grid)
            cells = [_cell(row.who, way) for row in project.exchange for way in (row.prose, row.with_code)]
            grid.remove_children()
            grid.mount_all(cells or [Text(wording.NO_EXCHANGE, "muted whole")])


def _cell(who: str, passage: Passage) -> Text:
    return Text(Content.assemble((f"{who}: ", MUTED), marked(passage)))
