"""The 13 checks, and the kinds of private thing that each one answers for."""

from __future__ import annotations

from enum import Enum


class Check(str, Enum):
    EMAIL = "email"
    HOME_PATH = "home path"
    USERNAME = "username and machine name"
    IDENTITY = "donor identity"
    TERM = "custom term"
    PROVIDER_TOKEN = "provider token"
    PRIVATE_KEY = "private key"
    CREDENTIAL = "credential assignment"
    BEARER = "bearer token, JWT, cookie"
    ADDRESS = "IP and MAC address"
    PHONE = "phone number"
    PAYMENT = "payment and government id"
    URL = "private URL and git remote"

    @property
    def is_credential(self) -> bool:
        return self in (Check.PROVIDER_TOKEN, Check.PRIVATE_KEY, Check.CREDENTIAL, Check.BEARER)


class Kind(Enum):
    """A kind has a title for people, the tag in its placeholders, and its check. Earlier kinds win an overlap."""

    BLOB = ("Images and unreadable data", "BLOB", None)
    PRIVATE_KEY = ("Private keys", "PRIVATE_KEY", Check.PRIVATE_KEY)
    TOKEN = ("Provider tokens", "SECRET", Check.PROVIDER_TOKEN)
    BEARER = ("Bearer tokens and cookies", "SECRET", Check.BEARER)
    CREDENTIAL = ("Passwords and other credentials", "SECRET", Check.CREDENTIAL)
    EMAIL = ("Email addresses", "EMAIL", Check.EMAIL)
    CARD = ("Payment cards", "CARD", Check.PAYMENT)
    BANK = ("Bank accounts", "BANK_ACCOUNT", Check.PAYMENT)
    GOVERNMENT_ID = ("Government ids and birth dates", "PERSONAL_ID", Check.PAYMENT)
    PHONE = ("Phone numbers", "PHONE", Check.PHONE)
    IP = ("IP addresses", "IP", Check.ADDRESS)
    MAC = ("Hardware addresses", "MAC", Check.ADDRESS)
    HOME = ("Home folder names", "USER", Check.HOME_PATH)
    USER = ("Usernames", "USER", Check.USERNAME)
    MACHINE = ("Machine names", "HOST", Check.USERNAME)
    DONOR = ("Your name and institute", "DONOR", Check.IDENTITY)
    PERSON = ("People", "PERSON", Check.IDENTITY)
    POSTAL = ("Postal addresses and locations", "ADDRESS", Check.IDENTITY)
    TERM = ("Your terms", "TERM", Check.TERM)
    PROJECT = ("Project folders", "PROJECT", Check.HOME_PATH)
    ORGANISATION = ("Organisations", "ORG", Check.IDENTITY)
    TICKET = ("Ticket prefixes", "TICKET", Check.URL)
    HOST = ("Private hosts", "HOST", Check.URL)
    REPOSITORY = ("Git remotes", "REPO", Check.URL)
    URL = ("Private links", "URL", Check.URL)
    CLOUD = ("Cloud accounts and buckets", "CLOUD", Check.URL)
    VENDOR_ID = ("Ids that a vendor could match", "ID", None)
    COMMIT = ("Commits", "COMMIT", None)
    DISCLOSURE = ("Personal disclosures", "DISCLOSURE", Check.IDENTITY)
    DOUBTED_NAME = ("Possible names", "NAME", None)
    DOUBTED_VALUE = ("Possible secrets and other values", "VALUE", None)
    NAME = ("Unfamiliar names in the talk", "NAME", None)
    CODE = ("Code in the talk", "CODE", None)
    FILE = ("File names", "FILE", None)
    PATH = ("Folders and other paths", "PATH", None)
    LINK = ("Links in the talk", "LINK", None)
    NUMBER = ("Long numbers and hashes", "NUMBER", None)
    TOOL = ("Tools that are not the agent's own", "TOOL", None)

    def __init__(self, title: str, tag: str, check: Check | None) -> None:
        self.title = title
        self.tag = tag
        self.check = check
        self.is_credential = check is not None and check.is_credential
        self.rank = len(type(self).__members__)

    __hash__ = object.__hash__  # Enum's own is written in Python, and kinds are keys in hot loops


_BARE_TOO = "|".join(sorted({kind.tag for kind in Kind if kind.rank < Kind.DOUBTED_NAME.rank}))
_NUMBERED = "|".join(sorted({kind.tag for kind in Kind}))
_SIZE = r"[\d,]{1,13} (?:lines?|characters?)"
_NOTE = rf"(?:CODE|DIFF|LOG|DATA|INPUT|OUTPUT): {_SIZE}(?:, {_SIZE})?(?:, failed|, refused)?"

PLACEHOLDER_PATTERN = rf"<(?:(?:{_NUMBERED})_\d{{1,9}}|{_BARE_TOO}|[A-Z_]{{3,40}}_(?:REMOVED|REDACTED)|{_NOTE})>"
"""Matches whatever redaction writes in place of something: `<EMAIL_2>`, `<IMAGE_REMOVED>`, `<CODE: 12 lines>`."""
