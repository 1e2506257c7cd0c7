"""Which model, and where it runs."""

from __future__ import annotations

import hashlib
import os
import re
from dataclasses import dataclass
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
_DEFAULT_URLS = {Provider.OPENAI: "https://api.openai.com/v1", Provider.ANTHROPIC: "https://api.anthropic.com"}
CLAUDE_KEYS = ("ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY")
"""In the order in which the claude client prefers them. Either outranks its sign-in."""
_HOSTS_WITH_KEYS = ("api.openai.com", "api.anthropic.com", "openrouter.ai")


@dataclass(frozen=True)
class Endpoint:
    """An empty `base_url` is filled from the provider's usual variable, then its default."""

    provider: Provider
    model: str
    base_url: str = ""
    key_variable: str = ""  # if the key is not in the provider's usual variable

    def __post_init__(self) -> None:
        provider = Provider.named(self.provider)
        if not self.model.strip() and not provider.is_client:
            raise BadInput(f"No model is named for the provider {provider.value}.", "Name one (--model).")
        url = self.base_url or os.environ.get(_URL_VARIABLES[provider]) or _DEFAULT_URLS.get(provider, "")
        object.__setattr__(self, "provider", provider)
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
    def destination(self) -> str:
        """Where text goes, for the user who is asked to agree. Not for reports: a host can be private."""
        place = self.base_url
        if self.is_local:
            place += " (this machine)"
        elif self.base_url.startswith("http:"):
            place += " (not encrypted)"
        if self.provider is Provider.CLAUDE_CLI:
            return f"{place or 'Anthropic, or the service that it is set up for'}, through your claude client"
        if self.provider is Provider.CODEX_CLI:
            return f"{place or 'OpenAI'}, through your codex client"
        return place

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(ascii((self.provider.value, self.base_url, self.model)).encode()).hexdigest()[:16]

    @property
    def key_variables(self) -> tuple[str, ...]:
        if self.key_variable:
            return (self.key_variable,)
        if self.provider is Provider.ANTHROPIC:
            return ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN")
        return ("OPENROUTER_API_KEY", "OPENAI_API_KEY") if self.host == "openrouter.ai" else ("OPENAI_API_KEY",)

    @property
    def client_key(self) -> str:
        """The variable whose key an installed client is charged to. Empty if it uses its own sign-in."""
        variables: tuple[str, ...] = ()
        if self.provider is Provider.CLAUDE_CLI and self.base_url:
            variables = CLAUDE_KEYS
        elif self.provider is Provider.CODEX_CLI:
            variables = self.key_variables if self.base_url else ("CODEX_API_KEY",)
        return next((variable for variable in variables if os.environ.get(variable)), "")

    def key(self) -> tuple[str, str]:
        """The variable that holds the key, and the key. Both are empty for a server that may need none."""
        for variable in self.key_variables:
            if key := os.environ.get(variable, "").strip():
                if not re.fullmatch(r"[!-~]+", key):
                    raise BadInput(f"{variable} holds characters that no key has.", "Set it again, to the key alone.")
                return variable, key
        if self.key_variable or self.host in _HOSTS_WITH_KEYS:
            raise BadInput(
                f"{self.host} needs a key, and {self.key_variables[0]} is not set.",
                "Nothing was sent. Set it, or use your subscription (--provider claude-cli or codex-cli).",
            )
        return "", ""


def _normal_url(url: str, provider: Provider) -> str:
    example = "Give one such as http://127.0.0.1:8080/v1, and put any key in the provider's variable."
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
