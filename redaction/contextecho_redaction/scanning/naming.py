"""What to call a credential that the rules found, and where it is revoked. Nothing here finds one."""

from __future__ import annotations

import re

from contextecho_redaction.kinds import Kind
from contextecho_redaction.rules.secrets.names import mentions_a_secret, slot_kind_of
from contextecho_redaction.text.spans import Span
from contextecho_redaction.words.lexicon import looks_random

_PROVIDERS = {
    "Anthropic": r"sk-ant-",
    "OpenRouter": r"sk-or-",
    "OpenAI": r"sk-(?:proj|svcacct|admin)-|sk-\w{20}T3BlbkFJ",
    "Stripe": r"[sr]k_(?:live|test|prod)_|whsec_",
    "GitHub": r"gh[pousr]_|github_pat_",
    "GitLab": r"gl(?:pat|rt|dt|ptt|cbt|oas|soat|ft)-",
    "Grafana": r"gl(?:sa|c)_",
    "Slack": r"xox[a-z][-.]|xapp-",
    "AWS": r"A[KSBC][IC]A[A-Z0-9]{16}|ABSK",
    "Google": r"AIza|GOCSPX-|ya29\.|1//0",
    "Hugging Face": r"hf_",
    "npm": r"npm_",
    "PyPI": r"pypi-",
    "Groq": r"gsk_",
    "xAI": r"xai-",
    "Perplexity": r"pplx-",
    "Replicate": r"r8_",
    "NVIDIA": r"nvapi-",
    "DigitalOcean": r"do[opr]_v1_",
    "Shopify": r"shp(?:at|ca|pa|ss)_",
    "Linear": r"lin_(?:api|oauth)_",
    "Notion": r"ntn_",
    "Docker": r"dckr_[po]at_",
    "Supabase": r"sbp_|sb_secret_",
    "Sentry": r"sntry[su]_",
    "Tailscale": r"tskey-",
    "HashiCorp Vault": r"hv[sbr]\.",
    "Figma": r"figd_",
    "Atlassian": r"ATATT|ATBB",
    "Netlify": r"nf[pcou]_",
    "Vercel": r"vc[pkiar]_",
    "Cloudflare": r"cf[ua]t_",
    "Tavily": r"tvly-",
    "LangSmith": r"lsv2_",
    "Pinecone": r"pcsk_",
    "SendGrid": r"SG\.",
}
_PAGES = {
    "Anthropic": "console.anthropic.com/settings/keys",
    "Atlassian": "id.atlassian.com/manage-profile/security/api-tokens",
    "AWS": "console.aws.amazon.com/iam/home#/security_credentials",
    "Cloudflare": "dash.cloudflare.com/profile/api-tokens",
    "DigitalOcean": "cloud.digitalocean.com/account/api/tokens",
    "GitHub": "github.com/settings/tokens",
    "GitLab": "gitlab.com/-/user_settings/personal_access_tokens",
    "Google": "console.cloud.google.com/apis/credentials",
    "Groq": "console.groq.com/keys",
    "Hugging Face": "huggingface.co/settings/tokens",
    "Linear": "linear.app/settings/account/security",
    "Netlify": "app.netlify.com/user/applications",
    "Notion": "www.notion.so/profile/integrations",
    "OpenAI": "platform.openai.com/api-keys",
    "OpenRouter": "openrouter.ai/settings/keys",
    "Perplexity": "www.perplexity.ai/settings/api",
    "Replicate": "replicate.com/account/api-tokens",
    "SendGrid": "app.sendgrid.com/settings/api_keys",
    "Sentry": "sentry.io/settings/account/api/auth-tokens/",
    "Slack": "api.slack.com/apps",
    "Stripe": "dashboard.stripe.com/apikeys",
    "Supabase": "supabase.com/dashboard/account/tokens",
    "Tailscale": "login.tailscale.com/admin/settings/keys",
    "Vercel": "vercel.com/account/tokens",
    "xAI": "console.x.ai",
}
_PAGES_BY_PREFIX = {
    "github_pat_": "github.com/settings/personal-access-tokens",
    "gho_": "github.com/settings/applications",
    "ghu_": "github.com/settings/apps/authorizations",
    "whsec_": "dashboard.stripe.com/webhooks",
}
_BY_PREFIX = re.compile("|".join(f"({prefix})" for prefix in _PROVIDERS.values()))
_BY_RULE = re.compile(r"token-of-([\w-]+)|(aws)-secret")
_NAME_AHEAD = re.compile(
    r"""([A-Za-z_][\w.-]{1,59})["'`\]*\\]*(?:: ?\w+)?\s*(?:[:=]=?|=>|(?<=["']),|\s)\s*\w?["'`\\]*\Z"""
)
_SCHEME = re.compile(r"(?i)\b(?:bearer|basic|token) +\Z")
_A_WORD = re.compile(r"[A-Za-z][a-z]{2}|[A-Z]{4}")
_LINK = re.compile(r"([a-z][a-z+]{1,20})://\Z")


def provider_of(span: Span, ahead: str) -> str:
    if span.kind is not Kind.TOKEN:
        return ""
    if (found := _BY_PREFIX.match(span.value)) and found.lastindex:
        return list(_PROVIDERS)[found.lastindex - 1]
    if named := _BY_RULE.match(span.why):
        return "AWS" if named[2] else named[1].replace("-", " ").title()
    return next((name for name in ("Slack", "Discord") if name.lower() in ahead[-40:] and "hooks" in ahead[-40:]), "")


def page_for_revoking(provider: str, value: str) -> str:
    """Empty if we know of none."""
    page = next((page for prefix, page in _PAGES_BY_PREFIX.items() if value.startswith(prefix)), _PAGES.get(provider))
    return f"https://{page}" if page and provider else ""


def hint_for(value: str, provider: str) -> str:
    """A password that a person chose begins with a word, which would be much of it."""
    return value[: min(4 if provider or (looks_random(value) and not _A_WORD.match(value)) else 1, len(value) // 4)]


def variable_before(ahead: str, label: str, value: str) -> str:
    """The name that a value is assigned to, if that is the name of a secret. It is shown, so it must be no secret."""
    if link := _LINK.search(ahead):
        return f"{link[1]}:// link"
    found = _NAME_AHEAD.search(_SCHEME.sub("", ahead) if re.search(r"[:=]", ahead[-12:]) else ahead)
    name = found[1] if found else "" if ahead.strip() else label
    is_a_name = re.fullmatch(r"[\w.-]{2,60}", name) and (slot_kind_of(name) or mentions_a_secret(name))
    return name if is_a_name and value not in name and not looks_random(name, 12) else ""
