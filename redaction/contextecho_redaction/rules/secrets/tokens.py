"""Secrets known by their shape. Kingfisher (`detect/kingfisher.py`) adds several hundred providers to these."""

from __future__ import annotations

from collections.abc import Iterator

from contextecho_redaction.kinds import Kind
from contextecho_redaction.rule_cache import compiled
from contextecho_redaction.rules.base import GUTTER, NOISE, Match, Rule, before, has, span_of
from contextecho_redaction.rules.encodings import decoded
from contextecho_redaction.rules.rows import Row, rows, with_any_spacing
from contextecho_redaction.rules.samples import HEX, UPPER, noise
from contextecho_redaction.rules.secrets.stand_ins import is_dummy
from contextecho_redaction.text.spans import WEAK, Span, clue
from contextecho_redaction.words.lexicon import is_wordy, looks_random

PREFIXES = r"""
    sk- sk_ rk_(?:live|test|prod)_ gh[pousr]_ github_pat_ gl(?:pat|rt|dt|ptt|cbt|oas|soat|ft)- gl(?:sa|c)_
    xox[a-z][-.] xapp- whsec_ hf_ npm_ gsk_ do[opr]_v1_ pypi- shp(?:at|ca|pa|ss)_ sq0(?:atp|csp)- r8_ xai- pplx-
    nvapi- lin_(?:api|oauth)_ ntn_ secret_ dckr_[po]at_ sbp_ sb_secret_ sntry[su]_ sq[pua]_ pat-(?:na|eu)\d- oy2 tskey- GOCSPX- ya29\. AIza
    hv[sbr]\. dp\.(?:pt|st|sa|ct)\.(?:[a-z_-]{2,12}\.)? pscale_ figd_ ph[xs]_ lsv2_ pcsk_ tvly- rpa_ PMAK- NRAK-
    ATATT ATBB xkeysib- AGE-SECRET-KEY- fm[12][ar]?_ fo1_ nf[pcou]_ rnd_ pul- napi_ cfut_ 1//0 AKCp cmVmdGtu ABSK ops_eyJ
    p8e- aio_ CLOJARS_ EZ[AT]K FLWSECK[_-] gl(?:ffct|imt|agent)- GR1348941 HRKU- ico- pnu_ rdme_ rubygems_ shippo_
    sgp_ sha256~ sm_[aps]at_ tfp_ tk-us- NR(?:II|AA|IQ|RA)- api_org_ CFPAT- CCIPAT_ bkua_ cfat_ vc[pkiar]_ wandb_v1_
    dnkey- access-(?:production|development)- A{21}
""".split()
_PREFIXED = rf"(?:{'|'.join(PREFIXES)})(?P<body>[A-Za-z0-9_-]{{8,}}+(?:\.[A-Za-z0-9_-]{{16,}}+)*+={{0,2}})"
_OBJECT_IDS = (
    r"(?i)^(?:sha\d+|md5|h1|toolu|srvtoolu|msg|req|resp|call|chatcmpl|cs|pi|pk|price|run|thread|asst|file)[_-]"
)


def _token(match: Match) -> Iterator[Span]:
    body = match["body"]
    cut = has(r"^gh[pousr]_[A-Za-z0-9]+$", match[0]) and has(r"[a-z][A-Z\d]|[A-Z]{2}", body) and not is_wordy(body)
    short = len(body) < 16 and not cut
    if short and not (has(r"\d", body) and has(r"[a-z][A-Z0-9]|[A-Z]\d", body) and "_" not in body):
        return
    # A description may stand between the prefix and the random part, as in `sk-ant-api03-…`.
    noisy = len(body) >= 16 and len(compiled(r"[a-z][A-Z0-9]|[0-9][A-Za-z]").findall(body)) >= len(body) / 8 + 1
    noisy = (noisy or (len(body) >= 16 and has(r"[a-z][A-Z]{2}|\d[a-zA-Z]", body))) and not is_wordy(body)
    if is_dummy(match[0]) or not (
        cut or noisy or looks_random(body, 8) or (looks_random(body[-12:], 12) and has(r"\d", body[-12:]))
    ):
        return
    if has(r"^[a-z_.-]+(?:_\d{1,4})?$|^[A-Z_]+$", body) and (len(body) < 24 or has(r"[_.-]", body)):
        return
    if has(r"^(?:(?:[a-z]{2,12}|[A-Z]{2,6}|(?:[A-Z][a-z]{2,10}){1,3})\d{0,3}(?:[_-]|$)){3,}$", body):
        return  # the name of an algorithm or a function
    unmistakable = len(body) >= 30 and has(r"^(?:gh[pousr]_|github_pat_|sk-(?:ant|proj)-|xox|glpat)", match[0])
    if has(r"[A-Za-z]", before(match, 1)) and not unmistakable:
        return  # the end of a word, as in task-management
    yield span_of(match, Kind.TOKEN, 0)
    wrapped = compiled(rf"\\?\r?\n{GUTTER}(?P<value>[\w-]{{8,200}}+)(?=[\"',;]?\r?$| )").match(
        match.string, match.end()
    )
    if wrapped and looks_random(rest := wrapped["value"], 8) and has(r"[a-z][A-Z0-9].*[a-z0-9][A-Z]", rest):
        yield span_of(wrapped, Kind.TOKEN)


def _add_up_to_a_token(match: Match) -> bool:
    """Two strings that a program joins, to shorten a line or to get past a scanner."""
    whole = compiled(_PREFIXED).fullmatch(match["head"] + match["value"])
    return whole is not None and any(_token(whole))


def _has_a_random_body(match: Match) -> bool:
    body = match["body"]
    mixed = len(body) >= 30 and has(r"[a-z]", body) and has(r"[A-Z]", body) and has(r"\d", body)
    says_so = has(r"(?i)(?:^|[_-])(?:live|prod|sk|secret|key|token|tok|pat|api)[_-]", match["prefix"])
    return (says_so or mixed) and looks_random(body) and not has(r"sha\d+[-=:]\S*$", before(match, 100))


def _jwt(match: Match) -> Iterator[Span]:
    yield span_of(match, Kind.BEARER, 0)
    if len(signature := match[0].rpartition(".")[2]) >= 20:
        yield clue(Kind.BEARER, signature)


def _is_noise(run: str) -> bool:
    """Both cases, mixed as no identifier mixes them, and no encoding of a text."""
    turns = len(compiled(r"[a-z][A-Z0-9]|[0-9][A-Za-z]").findall(run))
    mixed = has(r"[a-z]", run) and has(r"[A-Z]", run) and has(r"[g-wyzG-Z]", run) and turns >= len(run) / 8
    return mixed and looks_random(run, 12) and not decoded(run)


def _shape(provider: str, shape: str, trigger: str, token: str) -> Row:
    return Row(provider, rf"(?<![A-Za-z0-9]){shape}(?![A-Za-z0-9])", trigger, f"try «{token}» now")


_DESCRIPTION = r"(?P<prefix>[A-Za-z][A-Za-z0-9]{1,11}[_-](?:[a-z0-9]{1,10}[_-]){0,3})"
_HASHED_WITH = r"(?:\$(?:2[abxy]?|[156y]|apr1|argon2(?:id|i|d)|scrypt|pbkdf2[\w-]{0,8})|pbkdf2_sha\d+|SCRAM-SHA-256)\$"

RULES = with_any_spacing(
    Rule(
        "prefixed-token",
        Kind.TOKEN,
        _PREFIXED,
        trigger=tuple(rf"{prefix}[A-Za-z0-9_-]{{8}}" for prefix in PREFIXES),
        refine=_token,
        must_catch=(
            f"use «gh{'p'}_{noise(36)}» now",
            f"密钥是«sk-{'ant'}-api03-{noise(90)}»。",
            f"cut: «gh{'p'}_{noise(13)}»…",
            f"«sk-{'proj'}-{noise(40)}»\n«{noise(42)}»\ndone",
            f"login(«h{'f'}_{noise(34, 'abcdefghijkABCDEFGHIJK')}»)",
        ),
        must_keep=(
            "hf_hub_download_with_retry_policy hf_triviaqaweb_500.json",
            "task-management-service-worker",
            "npm_config_user_agent secret_key_base sk_buff_head_init",
            "gh" + "p_" + "x" * 36,
            "sk-ant-your-key-here",
            "sk-ecdsa-sha2-nistp256 sk_CMS_SignerInfo_compfunc",
        ),
    ),
    Rule(
        "joined-token",
        Kind.TOKEN,
        rf"""["'](?P<head>[\w-]{{1,200}}+)["'] ?(?:[+.] ?)?(?:\r?\n{GUTTER}(?:\+ )?)?["'](?P<value>[\w-]{{16,400}}+)["']""",
        trigger=r"""["'] ?(?:[+.] ?|\+?\r?\n[ \t0-9+]+)["'][\w-]{16}""",
        lines=1,
        where=_add_up_to_a_token,
        must_catch=(f'"gh" + "«p_{noise(36)}»"', f'"«sk-{"proj"}-{noise(40)}»" +\n    "«{noise(24, HEX)}»"'),
        must_keep=('"hf" + "_hub_download_with_retry_policy"',),
    ),
    *rows(
        Rule("token-of", Kind.TOKEN, "", distinct=9, unless=is_dummy, must_keep=("AK" + "IAIOSFODNN7EXAMPLE",)),
        _shape(
            "aws",
            r"(?:AKIA|ASIA|ABIA|ACCA|AROA|AIDA)[A-Z0-9]{16}",
            r"A[KSBCRI][ICOD]A[A-Z0-9]{12}",
            f"AK{'IA'}{noise(16, UPPER)}",
        ),
        _shape("alibaba", r"LTAI[A-Za-z0-9]{16,20}", r"LTAI\w{8}", f"LTAI{noise(20)}"),
        _shape("azure", r"[\w~.-]{3}\dQ~[\w~.-]{31,36}", r"\dQ~", f"abc8Q~{noise(34)}"),
        _shape("databricks", r"dapi[0-9a-f]{32}(?:-\d)?", r"dapi[0-9a-f]{16}", f"dapi{noise(32, HEX)}"),
        _shape("facebook", r"EAA[A-Za-z0-9]{60,250}", r"\bEAA\w{16}", f"EAA{noise(90)}"),
        _shape("mailchimp", r"[0-9a-f]{32}-us\d\d?", r"[0-9a-f]{4}-us\d", f"{noise(32, HEX)}-us12"),
        _shape("mailgun", r"key-[0-9a-f]{32}", r"key-[0-9a-f]{16}", f"key-{noise(32, HEX)}"),
        _shape("new-relic", r"[0-9a-z]{32,36}(?:FFFF)?NRAL", r"NRAL", f"{noise(36, HEX)}NRAL"),
        _shape(
            "dynatrace",
            r"dt0[a-z]\d\d\.\w{24}\.\w{64}",
            r"dt0[a-z]\d\d\.",
            f"dt0c01.{noise(24, UPPER)}.{noise(64, UPPER)}",
        ),
        _shape(
            "harness",
            r"[ps]at\.[\w-]{22}\.\w{24}\.\w{20}",
            r"[ps]at\.[\w-]{22}\.",
            f"pat.{noise(22)}.{noise(24, HEX)}.{noise(20)}",
        ),
        _shape(
            "1password",
            r"A3-[A-Z0-9]{6}(?:-[A-Z0-9]{5,11}){4,5}",
            r"A3-[A-Z0-9]{6}-",
            "A3-" + "-".join(noise(size, UPPER) for size in (6, 11, 5, 7, 8)),
        ),
        _shape(
            "microsoft-teams",
            r"IncomingWebhook/\w{32}/[\w/-]{36,120}",
            r"IncomingWebhook/",
            f"IncomingWebhook/{noise(32, HEX)}/{noise(36, HEX)}",
        ),
        _shape("sendgrid", r"SG\.[\w-]{16,32}\.[\w-]{16,64}", r"SG\.[\w-]{8}", f"SG.{noise(22)}.{noise(43)}"),
        _shape("sentry", r"sntrys_[\w+/=]{40,400}+", r"sntrys_", f"sntrys_{noise(60)}"),
        _shape(
            "terraform", r"[A-Za-z0-9]{14}\.atlasv1\.[\w=-]{50,99}", r"\.atlasv1\.", f"{noise(14)}.atlasv1.{noise(67)}"
        ),
        _shape("twilio", r"(?:SK|AC)[0-9a-f]{32}", r"(?:SK|AC)[0-9a-f]{16}", f"SK{noise(32, HEX)}"),
        Row("telegram", r"(?<!\d)\d{8,11}:AA[\w-]{30,36}", r"\d:AA", f"/bot«8123456701:A{'A'}{noise(33)}»/getMe"),
    ),
    *rows(
        Rule(
            "token-of",  # shapes that a long name in code can have too
            Kind.TOKEN,
            "",
            distinct=9,
            accept=looks_random,
            unless=is_dummy,
            must_keep=("ModelConfigurationManagerBase.create.with_default_settings_and_overrides",),
        ),
        _shape("airtable", r"pat[A-Za-z0-9]{14}\.[0-9a-f]{64}", r"pat\w{14}\.", f"pat{noise(14)}.{noise(64, HEX)}"),
        _shape("crates-io", r"cio[A-Za-z0-9]{32}", r"\bcio\w{16}", f"cio{noise(32)}"),
        _shape(
            "discord",
            r"[MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27,40}",
            r"[\w-]{8}\.[\w-]{6}\.[\w-]{20}",
            f"M{noise(23)}.{noise(6)}.{noise(27)}",
        ),
        _shape("dropbox", r"sl\.[\w-]{100,250}", r"\bsl\.[\w-]{20}", f"sl.{noise(130)}"),
        _shape("resend", r"re_\w{8}_\w{24}", r"\bre_\w{8}_", f"re_{noise(8)}_{noise(24)}"),
    ),
    Rule(
        "unknown-provider",
        Kind.TOKEN,
        rf"(?<![\w+/.-]){_DESCRIPTION}(?P<body>[A-Za-z0-9]{{24,}}+)[\w-]*+(?![+/]|\.[a-z]{{2,4}}\b)",
        trigger=rf"[_-][A-Za-z0-9]*{NOISE}[A-Za-z0-9]{{10,}}[^A-Za-z0-9]",
        where=_has_a_random_body,
        unless=(_OBJECT_IDS, is_dummy),
        must_catch=(f"try «acme_{noise(40)}»", f"«zed_live_{noise(32, HEX)}»"),
        must_keep=(f"sha512-{noise(86)}==", f"build-{noise(40, HEX)}", "test_AbstractSingletonProxyFactoryBean2Impl"),
    ),
    Rule(
        "token-at-the-start-of-output",  # what is left of a token that the read before cut, or a file that holds one
        Kind.TOKEN,
        r"""(?:\A|(?<=Output:\n|<stdout>\n?))(?P<value>[A-Za-z0-9_-]{12,200}+)(?=["']?\r?\n|["']?[ ]\w)""",
        trigger=(r"""^[\w-]{12,}["']?(?:\r?\n[\s\S]|[ ]\w)""", r"""(?:Output:\n|<stdout>\n?)[\w-]{12}"""),
        distinct=9,
        accept=_is_noise,
        unless=(_OBJECT_IDS, is_dummy),
        evidence=WEAK,
        must_catch=(f"«{noise(24)}»\nwaiting for jobs",),
        must_keep=("AbstractSingletonProxyFactoryBean2\ndone", f"{noise(64, HEX)}\n", f"id {noise(22)} made"),
    ),
    Rule(
        "aws-secret-beside-its-id",
        Kind.TOKEN,
        r"A[KS]IA[A-Z0-9]{16}[\s\S]{1,120}?(?<![A-Za-z0-9+/])(?P<value>[A-Za-z0-9+/]{40})(?![A-Za-z0-9+/])",
        trigger=r"A[KS]IA[A-Z0-9]{12}",
        lines=2,
        distinct=9,
        accept=(r"[g-z]", r"[G-Z]"),
        unless=is_dummy,
        must_catch=(f"«AK{'IA'}{noise(16, UPPER)}»,«{noise(40)}»",),
        must_keep=(f"AK{'IA'}IOSFODNN7EXAMPLE at {noise(40, HEX)}",),
    ),
    Rule(
        "jwt",
        Kind.BEARER,
        r"(?<![A-Za-z0-9_-])eyJ[\w-]{8,}+(?:\.[\w-]*+){0,3}\.[\w-]++",
        trigger=r"eyJ[\w-]{8}",
        refine=_jwt,
        must_catch=(f"got «ey{'J'}{noise(20)}.ey{'J'}{noise(40)}.{noise(43)}».",),
        must_keep=("tokens start with eyJhbGciOi...",),
    ),
    Rule(
        "password-hash",
        Kind.CREDENTIAL,
        rf"{_HASHED_WITH}[\w./+$=,]{{20,300}}",
        trigger=_HASHED_WITH,
        accept=lambda value: looks_random(value[-24:]),
        must_catch=(f"ops:«$2b$12${noise(53)}»:19000",),
        must_keep=("echo $1$2$prefix_for_the_output_file",),
    ),
)
