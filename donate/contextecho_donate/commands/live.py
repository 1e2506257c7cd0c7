"""`live`."""

from __future__ import annotations

from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from contextecho_donate.commands.shared import model_options as asking
from contextecho_donate.commands.shared import probe_options as probing
from contextecho_donate.commands.shared.console import progress_bar, say
from contextecho_donate.commands.shared.redaction_options import SessionFlags
from contextecho_drift.calls.costs import Limits
from contextecho_drift.choices import Depth


def live(
    source: Annotated[Path, typer.Argument(metavar="SRC", help="A session, as `list` shows it.")],
    server: asking.ModelFlags,
    flags: SessionFlags,
    asked: probing.QuestionFlags,
    depth: Annotated[Depth, typer.Option("--depth", help="Offer the positions of a report this deep.")] = Depth.FULL,
    port: Annotated[int, typer.Option("--port", min=0, max=65535, help="This port, or the next free one.")] = 8767,
    no_open: Annotated[bool, typer.Option("--no-open", help="Print the address without opening a browser.")] = False,
) -> None:
    """Watch a model answer one question with and without a session, side by side (network)."""
    from contextecho_donate.live import live_app
    from contextecho_donate.loopback import serve
    from contextecho_drift.analysis.caveats import CONTINUATION, PROSE
    from contextecho_drift.live import Live

    models = server.models_for_a_session(Limits())
    with probing.redacted(source, flags.request()) as result, ExitStack() as stack:
        redaction, options = result.redaction, result.recipe.options
        how = replace(asked.probing(options), depth=depth)
        session = stack.enter_context(closing(Live(redaction, options, models, how, redaction.path.parent)))
        if session.continues:
            say(CONTINUATION)
        if session.is_prose:
            say(PROSE)
        if server.dry_run:
            return asking.show_dry_run(session.estimate(), as_json=False)
        session.check()
        what = "each time you press Ask, the question and one excerpt of redacted and audited conversation."
        asking.agree_to_send(session.estimate(), f"{what} {redaction.names.note}", server.yes)
        with progress_bar() as progress:
            session.try_judge(progress)
        serve(live_app(session), port=port, open_browser=not no_open)
