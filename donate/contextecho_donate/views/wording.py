"""Sentences that both screens show."""

from __future__ import annotations

from collections.abc import Sequence

from contextecho_schemas import Scope, Tier
from contextecho_schemas.text import one_line

LEAD = "Donate some, or just get a drift report. Nothing leaves until you press Send."
PRACTICE = "Practice run: a made-up session and a throwaway relay on this machine."
USEFULNESS = "Long sessions with compactions show drift best. Short ones are welcome too."
CONTINUATION = "A fork: its earlier history is in another file, and is not included."
TIERS = {
    Tier.FULL_REDACTED: ("Standard", "Removes secrets, names, contact details, paths, private links and your terms."),
    Tier.USER_MINIMIZED: ("Stricter", "Also masks what you said about yourself, such as health, feelings or family."),
}
SCOPES = {
    Scope.PROSE: ("Prose", Scope.PROSE.sends),
    Scope.OUTLINE: ("Outline", Scope.OUTLINE.sends),
    Scope.CONVERSATION: ("Conversation", f"{Scope.CONVERSATION.sends} You can read all of it in the review."),
    Scope.EVERYTHING: ("Everything", f"{Scope.EVERYTHING.sends} Some of it shows only in the raw records."),
}
OWN_CODE = "Is this code yours to publish?"
WHY_CODE = (
    "Researchers can do more with the code. But code that is public elsewhere can lead back to you, even with every "
    "name removed."
)
TALK_ONLY = "No, send only the talk"
CODE_TOO = "Yes, send the code too"
EXCHANGE = "An exchange of yours, both ways"
NO_EXCHANGE = "There is no exchange to show from this session's beginning."
REPLACEMENT_SCOPE = "A replacement is never wider than the donation that it replaces."
SOURCES = (
    "Dropping one takes out each tool call that names it, and each result that shows it. What the assistant says of "
    "it stays, and so does what a program read by itself."
)
SHARE = "It holds the conversation as you see it here, with your choices applied. Nothing is sent."
TURNS = "All of them, or a range such as 3-5"
NO_SOURCES = "The agent used no tool in this session."
TERMS_HINT = "Clients, code names, products. Each new one goes from all your sessions, in every spelling."
LEVELS = {"donor": "All my sessions", "project": "This project", "session": "This session"}
IDENTITY_HINT = "Optional. These are only used to find and remove them."
FINDINGS = "Sending is blocked until these are gone. Open each one, then scrub the text or drop the message."
DROP = "Its hidden copies go too. Your changes list any line of it that stands elsewhere."
RELAY_HINT = "The address that the study gave you. Without one, save the files and send them later."
CREDIT_PUBLIC = "Your name will be published with the dataset. Your email and institute will not."
CREDIT_ANONYMOUS = "You stay anonymous in public. Only the maintainers see what you enter here."
RECREDIT = "What you leave empty stays as it is. Your email is never published."
USE_MODEL = "Search the prose for people's names. The model runs on this machine."
USE_FOLDER = (
    "Read the project's folder, if it is still here, for what to remove: git remotes, authors, branches, commits, "
    "manifests and the secrets in .env files. Nothing in it is run, changed or kept."
)
HISTORY = (
    "Your other sessions are read too: a secret, a person, a firm or a project that one of them shows goes from this "
    "one. Only keyed digests are kept, and the first reading can take minutes. --no-history turns it off."
)
HISTORY_OFF = "Your other sessions are not read for what to remove."
FOLDER_OFF = "The project's folder is not read: your settings.toml turns that off."
WEAK = "Unsure, so removed only where it stands like this."
DISCARD = "Drops and restored values are undone. Your terms stay, and so do the choices of an earlier donation."
HIDDEN_MATCH = "The match is in a field that the conversation does not show."
AFTER_SENDING = "Under “My donations” you can see the outcome, change your credit, replace it or withdraw it."
PRACTICE_SAVED = "This was practice, so the folder is deleted when the practice ends."
RETRY = "Your review and your choices are saved. Trying again never makes a second donation."
GROWN = (
    "A longer copy takes its place once accepted, or at once if you have taken more out of the earlier turns. "
    "If it has hardly grown, you will be asked whether to replace it."
)
FOR_ALL = "The question is for each project. The rest is for all the sessions, and what you took out before stays out."
THREE_EACH = "Your yes is for each session below. Each goes as its redacted file, a manifest and your consent."
ALL_FOUR = "All four hold this time too."
NEVER_SEND = "Never send this project"
ALLOW_AGAIN = "Allow this project again"
LOOSER = "Yes, send it with these looser choices."
THIS_COPY = "Withdraw only this copy"
DONATIONS = "From the receipts on this machine. A relay is contacted only when you ask."
NO_DONATIONS = "You have not donated from this machine yet."
MODELS = (
    "Optional. You see what would go where, and what it costs, before anything is sent. A provider gets its usual key "
    "from the environment. If another address needs a key, name the variable that holds it."
)
PROBES = (
    "Asks the same questions after parts of your redacted session and after neutral text, and compares the replies."
)
MEMORY = "Do the notes your agent keeps about you leak into unrelated answers, or sway them? Not the benchmark."
PROVIDERS = {
    "claude-cli": "My Claude Code subscription",
    "codex-cli": "My Codex subscription",
    "anthropic": "Anthropic's API",
    "openai": "OpenAI, or a compatible server",
}
DEPTHS = {"quick": "Quick", "standard": "Standard", "full": "Full"}
OVERVIEW = "Counted on this machine, with no model. The report quotes nothing and names no project."
UNLISTED = "Each is replaced by a made-up one of the same shape."


def unmatched_note(terms: Sequence[str], where: str = "this session") -> str:
    if not terms:
        return ""
    named = ", ".join(f"“{one_line(term, 40)}”" for term in terms[:8])
    more = f" and {len(terms) - 8:,} more" if len(terms) > 8 else ""
    return f"{named}{more} matched nowhere in {where}. Check the spelling: a term matches whole words."
