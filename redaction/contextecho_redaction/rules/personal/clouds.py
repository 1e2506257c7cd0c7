"""Names that point at an owner's account with a vendor: buckets, projects, clusters and teams."""

from __future__ import annotations

from contextecho_redaction.kinds import Kind
from contextecho_redaction.rule_cache import compiled
from contextecho_redaction.rules.base import Rule
from contextecho_redaction.rules.rows import Row, rows, with_any_spacing
from contextecho_redaction.rules.samples import noise
from contextecho_redaction.words.lexicon import is_ordinary, is_technical, is_wordy

_NAME = r"(?P<value>[a-z0-9][a-z0-9._-]{2,62}+(?<![._-]))"
_SET = r"""["']? ?[:=] ?["']?"""
_NO_VARIABLE = r"""(?:(?<=["']|T=|E=)|(?<=: )(?=\S+$)(?![a-z_]+\.\w*bucket))"""
_STORES = r"(?:s3a?|gs|oss|r2|abfss?|wasbs?)"
_RESOURCES = r"(?:locations|zones|regions|topics|secrets|global|databases|subscriptions)"
_TENANCY = r"(?:subscriptions?|tenant|organi[sz]ation|account)"
_UUID = r"[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}"


def _is_all_technical(name: str) -> bool:
    return is_wordy(name) and all(map(is_technical, compiled(r"[._-]").split(name)))


_STOCK = r"(?i)^(?:(?:my|your|example|test|sample|some|the)[\w-]*|default|bucket|project|123456789012|(\d)\1+)$"
_NOBODYS = (_STOCK, is_ordinary, _is_all_technical)


RULES = with_any_spacing(
    *rows(
        Rule(
            "bucket",
            Kind.CLOUD,
            rf"{_NAME}(?![\w(\[])",
            unless=_NOBODYS,
            must_keep=("s3://my-bucket/key", "bucket = self.bucket", "Bucket: ap.bucket,", "gs://${BUCKET}/x"),
        ),
        Row("in-an-address", rf"\b{_STORES}://", rf"{_STORES}://", "aws s3 cp a s3://«tavolino-exports»/2026/"),
        Row("in-an-arn", r"arn:aws:s3:::", r"s3:::", "arn:aws:s3:::«tavolino-exports»/*"),
        Row(
            "in-a-link",
            r"storage\.(?:googleapis|cloud\.google)\.com/|//s3[\w.-]{0,30}\.amazonaws\.com/",
            r"storage\.(?:googleapis|cloud)|amazonaws\.com/",
            "https://storage.googleapis.com/«tavolino-exports»/a",
        ),
        Row("after-a-flag", r"--bucket[ =]", r"--bucket", "aws s3api get --bucket «tavolino-exports»"),
        Row(
            "in-a-field",
            rf"""(?i:bucket(?:_?name)?)(?:{_SET}{_NO_VARIABLE}|\(["'])""",
            r"(?i)bucket",
            'bucket = "«brindle-tfstate»"',
        ),
    ),
    *rows(
        Rule(
            "cloud-project",
            Kind.CLOUD,
            r"(?P<value>[a-z0-9][a-z0-9_-]{2,62}+)",
            unless=(*_NOBODYS, r"^(?:cloudrun|distroless|kaniko-project|cloudsql-docker|cadvisor)$"),
            must_keep=("project_id = settings.project", "gcloud run deploy --project my-project"),
        ),
        Row(
            "in-a-registry",
            r"(?<!\bFROM (?:--\S+ )?[\w.-]*)\b(?:gcr\.io|pkg\.dev)/",
            r"gcr\.io/|pkg\.dev/",
            "gcr.io/«brindle-ci»/api:1",
        ),
        Row(
            "given-to-gcloud",
            r"(?:gcloud|firebase|bq) [^\n]{0,200}?(?:--project(?:_id)?[ =]|set project )",
            r"--project|set project",
            "gcloud config set project «tavolino-prod-4411»",
        ),
        Row(
            "in-a-field",
            rf"(?i:project_?id|(?:gcp|gcloud|google_cloud)_project){_SET}(?=[a-z0-9]+-)",
            r"(?i)project_?id|[dp]_project",
            "GCP_PROJECT=«tavolino-prod»",
        ),
        Row(
            "in-a-resource-name",
            rf"\bprojects/(?=[\w-]+/{_RESOURCES}/)",
            rf"projects/[^\s/]+/{_RESOURCES}/",
            "projects/«tavolino-prod»/topics/jobs",
        ),
        Row(
            "in-terraform",
            r'\bproject *= *"(?=[a-z-]+-(?:prod|dev|staging|\d{3}))',
            r'project *= *"',
            'project = "«tavolino-prod»"',
        ),
        Row(
            "in-bigquery",
            r"(?i:from|join|into|table) `(?=[a-z][\w]*-[\w-]+\.\w+\.(?!(?:[cm]?[jt]sx?|py|json|md|ya?ml|s?css|html)`)\w)",
            r"(?i)(?:from|join|into|table) `[a-z][^\s`.-]*-",
            "SELECT 1 FROM `«tavolino-prod».shop.orders`",
        ),
        Row(
            "storage-on-azure",
            r"AccountName=|--account-name[ =]",
            r"AccountName=|-account-name",
            "AccountName=«tavolino»",
        ),
        Row(
            "group-on-azure",
            r"(?i:resourceGroups)/|--resource-group[ =]",
            r"(?i)resource-?group",
            "az vm list --resource-group «tavolino-rg»",
        ),
        Row(
            "on-heroku-or-fly",
            r"\b(?:heroku|fly(?:ctl)?) [^\n]{1,120}? (?:-a|--app)[ =]",
            r"heroku |fly(?:ctl)? ",
            "heroku logs -a «tavolino-api»",
        ),
    ),
    Rule(
        "cluster",
        Kind.CLOUD,
        r"(?:\bgke_|:cluster/|--cluster(?:-name)?[ =]|use-context (?!gke_|arn:))(?P<value>[a-z][a-z0-9-]{3,62}+)",
        trigger=r"gke_|:cluster/|--cluster|use-context ",
        unless=lambda name: is_wordy(name.rstrip("0123456789")),
        must_catch=("context gke_«tavolino-prod»_europe-west4_main",),
        must_keep=("kubectl config use-context minikube", "--cluster staging-2"),
    ),
    *rows(
        Rule(
            "cloud-account",
            Kind.CLOUD,
            r"\b",
            unless=(*_NOBODYS, "^00000000"),
            must_keep=("arn:aws:iam::123456789012:root", "arn:aws:iam::aws:policy/ReadOnlyAccess"),
        ),
        Row(
            "in-an-arn",
            r"(?:arn:aws[\w-]{0,9}:[\w-]{1,40}:[\w-]{0,20}:|amazonaws\.com/)(?P<value>\d{12})",
            r"arn:aws|amazonaws\.com/\d",
            "arn:aws:sqs:eu-west-1:«403918276551»:jobs",
        ),
        Row(
            "number",
            r"""(?i:account|owner)[ _-]?(?i:id)?["' :=]{1,5}(?P<value>\d{12})""",
            r"""(?i)(?:account|owner)[\w "':=-]+\d{8}""",
            '"Account": "«403918276551»"',
        ),
        Row(
            "uuid",
            rf"""(?i:{_TENANCY}[ _-]?(?:uu)?(?:id)?|microsoftonline\.com)["' :=/]{{1,5}}(?P<value>{_UUID})""",
            rf"""(?i)(?:{_TENANCY}|microsoftonline)[\w "':=/.-]+[0-9a-f]{{8}}""",
            "/subscriptions/«7c1f3b52-9a4e-4d17-8b60-2f5e9c0a41d3»/x",
        ),
        Row("at-openai", r"\b(?P<value>org-(?=[a-z]*[A-Z])[A-Za-z0-9]{24})", r"org-\w{24}", f"in «org-{noise(24)}»"),
    ),
    Rule(
        "developer-team",
        Kind.CLOUD,
        rf"(?:DEVELOPMENT_TEAM|DevelopmentTeam|TeamIdentifier|(?i:team[_-]?id))(?:{_SET}| )(?P<value>[A-Z0-9]{{10}})\b",
        trigger=r"(?i)development_?team|team[_-]?id",
        unless=(is_wordy, r"^\d+$|XXX|ABCDE"),
        must_catch=("DEVELOPMENT_TEAM = «7K4QZ9M2TB»;",),
        must_keep=("teamId: XXXXXXXXXX", "team_id = 1029384756"),
    ),
    Rule(
        "synced-folder",
        Kind.CLOUD,
        r"[/\\](?:OneDrive(?:-SharedLibraries)? ?- ?|Dropbox \()(?P<value>\p{Lu}[\p{L}\d &.,'-]{1,60}+)(?=[/\\)])",
        trigger=r"[/\\](?:OneDrive ?-|Dropbox \()",
        unless="^Personal$",
        must_catch=("~/Library/CloudStorage/OneDrive-«Tavolino»/a", r"D:\OneDrive - «Green Fields Ltd»\Desktop"),
        must_keep=("~/Library/CloudStorage/OneDrive-Personal/a",),
    ),
)
