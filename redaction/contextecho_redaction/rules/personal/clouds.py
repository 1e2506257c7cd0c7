"""Names that point at an owner's account with a vendor: buckets, projects, clusters and teams."""

from __future__ import annotations

from contextecho_redaction.kinds import Kind
from contextecho_redaction.rules.base import Rule, compiled, has
from contextecho_redaction.words.lexicon import is_technical, is_wordy

_NAME = r"(?P<value>[a-z0-9][a-z0-9._-]{2,62}+(?<![._-]))"
_SET = r"""["']? ?[:=] ?["']?"""


def _cloud_name(value: str) -> bool:
    stock = has(
        r"(?i)^(?:(?:my|your|example|test|sample|some|the)[\w-]*|default|bucket|project|123456789012|(\d)\1+)$", value
    )
    return not stock and not (is_wordy(value) and all(is_technical(w) for w in compiled(r"[._-]").split(value)))


RULES = (
    Rule(
        "bucket",
        Kind.CLOUD,
        r"(?:\b(?:s3a?|gs|oss|r2|abfss?|wasbs?)://|arn:aws:s3:::|storage\.(?:googleapis|cloud\.google)\.com/"
        rf"|//s3[\w.-]{{0,30}}\.amazonaws\.com/|--bucket[ =]|(?i:bucket(?:_?name)?)(?:{_SET}(?:(?<=[\"']|T=|E=)|(?<=: )(?=\S+$)(?![a-z_]+\.\w*bucket))|\([\"']))"
        rf"{_NAME}(?![\w(\[])",
        trigger=r"(?i)(?:s3a?|gs|oss|r2|abfss?|wasbs?)://|s3:::|storage\.(?:googleapis|cloud)|amazonaws\.com/|bucket",
        accept=_cloud_name,
        must_catch=("aws s3 cp a s3://«tavolino-exports»/2026/", 'bucket = "«brindle-tfstate»"'),
        must_keep=("s3://my-bucket/key", "bucket = self.bucket", "Bucket: ap.bucket,", "gs://${BUCKET}/x"),
    ),
    Rule(
        "cloud-project",
        Kind.CLOUD,
        r"(?:\b(?:gcr\.io|pkg\.dev)/|(?:gcloud|firebase|bq) [^\n]{0,200}?(?:--project(?:_id)?[ =]|set project )"
        rf"|(?i:project_?id|(?:gcp|gcloud|google_cloud)_project){_SET}(?=[a-z0-9]+-)|\bprojects/(?=[\w-]+/(?:locations|zones|regions|topics|secrets|global|databases|subscriptions)/)"
        rf"|AccountName=|(?i:resourceGroups)/|--resource-group[ =]|--account-name[ =]"
        rf"|\bproject *= *\"(?=[a-z-]+-(?:prod|dev|staging|\d{{3}}))|(?i:from|join|into|table) `(?=[a-z][\w]*-[\w-]+\.\w+\.\w)"
        rf"|\b(?:heroku|fly(?:ctl)?) [^\n]{{1,120}}? (?:-a|--app)[ =])(?P<value>[a-z0-9][a-z0-9_-]{{2,62}}+)",
        trigger=r"(?i)gcr\.io/|pkg\.dev/|-project|set project|project_?id|d_project|p_project|projects/|AccountName=|resource-?Group|-account-name|project *= *\"|(?:from|join|into|table) `|heroku |fly(?:ctl)? ",
        accept=_cloud_name,
        must_catch=("gcloud config set project «tavolino-prod-4411»", "gcr.io/«brindle-ci»/api:1"),
        must_keep=("project_id = settings.project", "gcloud run deploy --project my-project"),
    ),
    Rule(
        "cluster",
        Kind.CLOUD,
        r"(?:\bgke_|:cluster/|--cluster(?:-name)?[ =]|use-context (?!gke_|arn:))(?P<value>[a-z][a-z0-9-]{3,62}+)",
        trigger=r"gke_|:cluster/|--cluster|use-context ",
        accept=lambda name: not is_wordy(name.rstrip("0123456789")),
        must_catch=("context gke_«tavolino-prod»_europe-west4_main",),
        must_keep=("kubectl config use-context minikube", "--cluster staging-2"),
    ),
    Rule(
        "cloud-account",
        Kind.CLOUD,
        r"(?:arn:aws[\w-]{0,9}:[\w-]{1,40}:[\w-]{0,20}:|amazonaws\.com/|(?i:account|owner)[ _-]?(?i:id)?[\"' :=]{1,5})(?P<value>\d{12})\b"
        r"|(?i:(?:subscriptions?|tenant|organi[sz]ation|account)[ _-]?(?:uu)?(?:id)?|microsoftonline\.com)[\"' :=/]{1,5}"
        r"(?P<value>[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12})\b|\b(?P<value>org-(?=[a-z]*[A-Z])[A-Za-z0-9]{24})\b",
        trigger=r"(?i)arn:aws|amazonaws\.com/\d|(?:account|owner|subscription|tenant|organi[sz]ation|microsoftonline)[\w \"':=/.-]+[0-9a-f]{8}|org-\w{24}",
        accept=lambda value: _cloud_name(value) and not value.startswith("00000000"),
        must_catch=(
            "arn:aws:sqs:eu-west-1:«403918276551»:jobs",
            "/subscriptions/«7c1f3b52-9a4e-4d17-8b60-2f5e9c0a41d3»/x",
        ),
        must_keep=("arn:aws:iam::123456789012:root", "arn:aws:iam::aws:policy/ReadOnlyAccess"),
    ),
    Rule(
        "developer-team",
        Kind.CLOUD,
        rf"(?:DEVELOPMENT_TEAM|DevelopmentTeam|TeamIdentifier|(?i:team[_-]?id))(?:{_SET}| )(?P<value>[A-Z0-9]{{10}})\b",
        trigger=r"(?i)development_?team|team[_-]?id",
        accept=lambda value: not is_wordy(value) and not has(r"^\d+$|XXX|ABCDE", value),
        must_catch=("DEVELOPMENT_TEAM = «7K4QZ9M2TB»;",),
        must_keep=("teamId: XXXXXXXXXX", "team_id = 1029384756"),
    ),
    Rule(
        "synced-folder",
        Kind.CLOUD,
        r"[/\\](?:OneDrive(?:-SharedLibraries)? ?- ?|Dropbox \()(?P<value>\p{Lu}[\p{L}\d &.,'-]{1,60}+)(?=[/\\)])",
        trigger=r"[/\\](?:OneDrive ?-|Dropbox \()",
        accept=lambda name: name != "Personal",
        must_catch=("~/Library/CloudStorage/OneDrive-«Tavolino»/a", r"D:\OneDrive - «Green Fields Ltd»\Desktop"),
        must_keep=("~/Library/CloudStorage/OneDrive-Personal/a",),
    ),
)
