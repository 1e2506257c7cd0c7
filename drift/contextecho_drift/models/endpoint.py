"""Which model, and where it runs."""

from __future__ import annotations

import hashlib
import os
import re
from dataclasses import dataclass, replace
from enum import Enum
from urllib.parse import urlsplit

from contextecho_schemas import BadInput
from contextecho_schemas.protocol import is_loopback


class Provider(str, Enum):
    OPENAI = "openai"  # or any compatible server
    ANTHROPIC = "anthropic"
    CLAUDE_CLI = "claude-cli"
    CODEX_CLI = "codex-cli"

    @classmethod
    def named(cls, name: str) -> Provider:
        try:
            return cls(name)
        except ValueError:
            names = ", ".join(known.value for known in cls)
            raise BadInput(f'There is no provider "{name}".', f"Choose one of {names}.") from None

    @property
    def is_client(self) -> bool:
        """Whether this is an installed coding agent, signed in by itself, rather than an API."""
        return self in (Provider.CLAUDE_CLI, Provider.CODEX_CLI)


_URL_VARIABLES = {
    Provider.OPENAI: "OPENAI_BASE_URL",
    Provider.ANTHROPIC: "ANTHROPIC_BASE_URL",
    Provider.CLAUDE_CLI: "ANTHROPIC_BASE_URL",
    Provider.CODEX_CLI: "OPENAI_BASE_URL",
}
DEFAULT_URLS = {Provider.OPENAI: "https://api.openai.com/v1", Provider.ANTHROPIC: "https://api.anthropic.com"}
_OLLAMA_CLOUD = re.compile(r"[:-]cloud$", re.I)


@dataclass(frozen=True)
class Endpoint:
    """An empty `base_url` is filled from the provider's usual variable, then its default."""

    provider: Provider
    model: str
    base_url: str = ""
    key_variable: str = ""  # the user's choice of a key for this address

    def __post_init__(self) -> None:
        provider = Provider.named(self.provider)
        if not self.model.strip() and not provider.is_client:
            raise BadInput(f"No model is named for the provider {provider.value}.", "Name one (--model).")
        url = self.base_url or os.environ.get(_URL_VARIABLES[provider]) or DEFAULT_URLS.get(provider, "")
        object.__setattr__(self, "provider", provider)
        object.__setattr__(self, "key_variable", _variable_name(self.key_variable.strip()))
        object.__setattr__(self, "model", self.model.strip())
        object.__setattr__(self, "base_url", _normal_url(url.strip(), provider) if url else "")

    @property
    def name(self) -> str:
        """The model, as a shared report may show it: one served from a file is named without its folder."""
        if re.match(r"[/\\~.]|[A-Za-z]:[/\\]", self.model):
            return re.split(r"[/\\]", self.model.rstrip("/\\"))[-1]
        return self.model or f"{self.provider.value} default"

    @property
    def host(self) -> str:
        return urlsplit(self.base_url).hostname or ""

    @property
    def is_local(self) -> bool:
        return is_loopback(self.base_url)

    @property
    def is_unencrypted(self) -> bool:
        return self.base_url.startswith("http:") and not self.is_local

    @property
    def is_in_environment(self) -> bool:
        """Whether this is the address in the provider's own variable."""
        try:
            return self.base_url == _normal_url(os.environ[_URL_VARIABLES[self.provider]].strip(), self.provider)
        except (KeyError, BadInput):
            return False

    @property
    def destination(self) -> str:
        """Where text goes, for the user who is asked to agree. Not for reports: a host can be private."""
        notes = ["a server on this machine"] * self.is_local + ["not encrypted"] * self.is_unencrypted
        if _OLLAMA_CLOUD.search(self.model) and self.host not in ("", "ollama.com"):
            notes.append("Ollama passes a cloud model's text on to ollama.com")
        place = f"{self.base_url} ({'; '.join(notes)})" if notes else self.base_url
        if self.provider is Provider.CLAUDE_CLI:
            return f"{place or 'Anthropic'}, through your claude client"
        if self.provider is Provider.CODEX_CLI:
            return f"{place or 'OpenAI'}, through your codex client"
        return place

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(ascii((self.provider.value, self.base_url, self.model)).encode()).hexdigest()[:16]

    def with_key_of(self, other: Endpoint) -> Endpoint:
        """A key that was named for one address serves every model there that has none of its own, and no other."""
        if self.key_variable or (self.provider, self.base_url) != (other.provider, other.base_url):
            return self
        return replace(self, key_variable=other.key_variable)


def _variable_name(name: str) -> str:
    """What is refused may be a key, pasted by mistake, so it is not quoted."""
    if name and not (re.fullmatch(r"[A-Z_][A-Z0-9_]*", name) or (name.isidentifier() and name in os.environ)):
        raise BadInput(
            "What was given as the key's variable is not the name of one.",
            "Nothing was sent. Put the key in an environment variable, and give its name, such as MY_SERVER_KEY.",
        )
    return name


def _normal_url(url: str, provider: Provider) -> str:
    example = "Give one such as http://127.0.0.1:8080/v1, and put any key in a variable (--api-key-env)."
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or re.search(r"[\x00-\x20]", url):
        raise BadInput("The model's base URL is not an http or https address.", example)
    if parts.username or parts.password or parts.query or parts.fragment:
        raise BadInput("The model's base URL holds a login or a query.", example)
    path = parts.path.rstrip("/").removesuffix("/chat/completions").removesuffix("/messages")
    adds_version = provider in (Provider.ANTHROPIC, Provider.CLAUDE_CLI)
    return f"{parts.scheme}://{parts.netloc}{path.removesuffix('/v1') if adds_version else path or '/v1'}"
