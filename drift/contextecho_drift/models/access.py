"""Which key, if any, a model's server is sent."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass

from contextecho_drift.models.endpoint import Endpoint, Provider
from contextecho_schemas import BadInput

NO_KEY = "none"
"""Sent in place of a key, since an SDK or a client that is given none looks for one by itself."""
_USUAL_KEYS = {
    Provider.OPENAI: ("OPENAI_API_KEY",),
    Provider.ANTHROPIC: ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
    Provider.CLAUDE_CLI: ("ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY"),  # in the client's own order
    Provider.CODEX_CLI: ("OPENAI_API_KEY",),
}
_SERVICES = {
    r"api\.anthropic\.com": _USUAL_KEYS[Provider.ANTHROPIC],
    r"(\w+\.)?api\.openai\.com": _USUAL_KEYS[Provider.OPENAI],
    r"openrouter\.ai": ("OPENROUTER_API_KEY",),
}
_BEARER_KEYS = ("ANTHROPIC_AUTH_TOKEN", "OPENROUTER_API_KEY")
_KEYS = re.compile(r"(OPENAI|ANTHROPIC|OPENROUTER|CODEX)_\w*(KEY|TOKEN)")
_ACCOUNT_SETTINGS = re.compile(r"(OPENAI|ANTHROPIC|OPENROUTER)_(?!\w*MODEL)\w+|CLAUDE_CODE_(OAUTH|API_KEY)_\w+")


@dataclass(frozen=True)
class Access:
    """A provider's usual key goes only to that provider, or to the address in its own variable.

    Any other server gets a key only if the user names its variable. So does another machine over plain HTTP.
    """

    endpoint: Endpoint

    @property
    def is_usual(self) -> bool:
        """Whether the provider's keys and account settings, such as an organisation or extra headers, belong here."""
        endpoint = self.endpoint
        if not endpoint.base_url or set(self._service_keys) == set(_USUAL_KEYS[endpoint.provider]):
            return True
        return endpoint.is_in_environment and not endpoint.is_unencrypted

    @property
    def variable(self) -> str:
        """The one whose key is sent, or must be set first. Empty if no key is."""
        if self.endpoint.key_variable:
            return self.endpoint.key_variable
        if found := next((name for name in self._candidates if os.environ.get(name, "").strip()), ""):
            return found
        return self._service_keys[0] if self._service_keys and not self._may_sign_in else ""

    @property
    def uses_sign_in(self) -> bool:
        return self._may_sign_in and not self.variable

    @property
    def is_bearer(self) -> bool:
        """Anthropic's API has two headers for a key."""
        return self.variable in _BEARER_KEYS

    def key(self) -> str:
        """Empty if none is sent. Raises `BadInput` if one is needed and not set."""
        if not (variable := self.variable):
            return ""
        if not (key := os.environ.get(variable, "").strip()):
            raise BadInput(
                f"{self.endpoint.host or self.endpoint.name} needs a key, and {variable} is not set.",
                "Nothing was sent. Set it, or use your subscription (--provider claude-cli or codex-cli).",
            )
        if not re.fullmatch(r"[!-~]+", key):
            raise BadInput(f"{variable} holds characters that no key has.", "Set it again, to the key alone.")
        return key

    def hidden(self, text: str) -> str:
        """`text` without the key, which some servers echo."""
        return text.replace(key, "[key]") if (key := self.key()) else text

    @property
    def route(self) -> str:
        """Where text goes and with whose key, for the user who is asked to agree."""
        if variable := self.variable:
            key = f"the key in {variable}{'' if os.environ.get(variable) else ', which is not set'}"
        else:
            key = "its sign-in" if self.uses_sign_in else "no key"
        return f"{self.endpoint.destination}, with {key}"

    @property
    def remedy(self) -> str:
        """For a server that refuses access."""
        if self.uses_sign_in:
            command = "claude auth login" if self.endpoint.provider is Provider.CLAUDE_CLI else "codex login"
            return f"Sign in with `{command}`."
        if self.variable:
            return f"Set {self.variable} to a valid key."
        options = "--api-key-env, --judge-api-key-env, --second-judge-api-key-env, or key_variable in --targets"
        return f"The server was sent no key. Name the variable that holds one for it ({options})."

    def environment(self) -> dict[str, str]:
        """For a program that makes the calls. It holds no key: the caller adds the one that belongs."""
        withheld = _KEYS if self.is_usual else re.compile(f"{_KEYS.pattern}|{_ACCOUNT_SETTINGS.pattern}")
        kept = {name: value for name, value in os.environ.items() if not withheld.fullmatch(name)}
        kept.pop(self.endpoint.key_variable, None)
        return kept | dict.fromkeys(("NO_PROXY", "no_proxy") if self.endpoint.is_local else (), self.endpoint.host)

    @property
    def _service_keys(self) -> tuple[str, ...]:
        """Those of the hosted service at this address, if it is one that we know."""
        url = self.endpoint.base_url
        return next(
            (keys for host, keys in _SERVICES.items() if re.match(f"https://{host}(:443)?(/|$)", url, re.I)), ()
        )

    @property
    def _candidates(self) -> tuple[str, ...]:
        provider = self.endpoint.provider
        if not self.endpoint.base_url:  # a key that happens to be set must not be charged in place of a subscription
            return ("CODEX_API_KEY",) if provider is Provider.CODEX_CLI else ()
        usual = _USUAL_KEYS[provider] if self.is_usual else ()
        return (*(name for name in self._service_keys if name not in usual), *usual)

    @property
    def _may_sign_in(self) -> bool:
        endpoint = self.endpoint
        if endpoint.provider is Provider.CLAUDE_CLI:
            return self.is_usual and not endpoint.is_local and "OPENROUTER_API_KEY" not in self._service_keys
        return not endpoint.base_url
