BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('2');
CREATE TABLE allowances (
	"key" TEXT NOT NULL, 
	since BIGINT NOT NULL, 
	used BIGINT NOT NULL, 
	PRIMARY KEY ("key")
);
INSERT INTO "allowances" VALUES('3383270ed598ceb065417349572eab932527c766edc92e9f40f07a3f7c9b2530',1798890364,5);
INSERT INTO "allowances" VALUES('0b4f0da8a84f6ab72f5084dddf754cd6ea0670f5ffd96e472bd0e73c4d09d556',1798890364,4);
CREATE TABLE barred (
	secret_hash TEXT NOT NULL, 
	since BIGINT NOT NULL, 
	PRIMARY KEY (secret_hash)
);
CREATE TABLE claims (
	device_id TEXT NOT NULL, 
	submission_id TEXT NOT NULL, 
	turns BIGINT NOT NULL, 
	submitted_utc TEXT NOT NULL, 
	PRIMARY KEY (device_id, submission_id)
);
CREATE TABLE events (
	id INTEGER NOT NULL, 
	ts TEXT NOT NULL, 
	event TEXT NOT NULL, 
	details JSON NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "events" VALUES(1,'2027-01-02T11:46:04.066074+00:00','submitted','{"submission_id": "submission-5c984564", "artifact_hash": "afc11e70078f", "turns": 2}');
INSERT INTO "events" VALUES(2,'2027-01-02T11:46:04.277289+00:00','reviewed','{"submission_id": "submission-5c984564", "status": "accepted"}');
INSERT INTO "events" VALUES(3,'2027-01-02T11:46:04.328327+00:00','submitted','{"submission_id": "submission-cfaad116", "artifact_hash": "e00539cebe52", "turns": 3}');
INSERT INTO "events" VALUES(4,'2027-01-02T11:46:04.354767+00:00','reviewed','{"submission_id": "submission-cfaad116", "status": "accepted"}');
INSERT INTO "events" VALUES(5,'2027-01-02T11:46:04.354770+00:00','superseded','{"submission_id": "submission-5c984564", "by": "submission-cfaad116"}');
INSERT INTO "events" VALUES(6,'2027-01-02T11:46:04.398670+00:00','submitted','{"submission_id": "submission-36bb4a64", "artifact_hash": "06a1422ec932", "turns": 4}');
INSERT INTO "events" VALUES(7,'2027-01-02T11:46:04.426088+00:00','reviewed','{"submission_id": "submission-36bb4a64", "status": "accepted"}');
INSERT INTO "events" VALUES(8,'2027-01-02T11:46:04.426092+00:00','superseded','{"submission_id": "submission-cfaad116", "by": "submission-36bb4a64"}');
INSERT INTO "events" VALUES(9,'2027-01-02T11:46:04.471942+00:00','submitted','{"submission_id": "submission-1c5e1d93", "artifact_hash": "37bc0594bd7b", "turns": 5}');
INSERT INTO "events" VALUES(10,'2027-01-02T11:46:04.499581+00:00','reviewed','{"submission_id": "submission-1c5e1d93", "status": "accepted"}');
INSERT INTO "events" VALUES(11,'2027-01-02T11:46:04.499585+00:00','superseded','{"submission_id": "submission-36bb4a64", "by": "submission-1c5e1d93"}');
INSERT INTO "events" VALUES(12,'2027-01-02T11:46:04.544809+00:00','submitted','{"submission_id": "submission-3ff7d08c", "artifact_hash": "17beeaa4352f", "turns": 7}');
CREATE TABLE submissions (
	id TEXT NOT NULL, 
	status VARCHAR(16) NOT NULL, 
	reason TEXT NOT NULL, 
	submitted_utc TEXT NOT NULL, 
	updated_utc TEXT NOT NULL, 
	reviewed_utc TEXT NOT NULL, 
	secret_hash TEXT NOT NULL, 
	origin TEXT NOT NULL, 
	origin_version TEXT NOT NULL, 
	scrubbed_utc TEXT NOT NULL, 
	approved_sha256 TEXT NOT NULL, 
	promoted_sha256 TEXT NOT NULL, 
	bundle_digest TEXT NOT NULL, 
	fingerprint_version TEXT NOT NULL, 
	incoming TEXT NOT NULL, 
	holder TEXT NOT NULL, 
	sha256 TEXT NOT NULL, 
	received_sha256 TEXT NOT NULL, 
	source_session_id TEXT NOT NULL, 
	conversation_fingerprint TEXT NOT NULL, 
	device_id TEXT NOT NULL, 
	size BIGINT NOT NULL, 
	records BIGINT NOT NULL, 
	turns BIGINT NOT NULL, 
	claimed_turns BIGINT NOT NULL, 
	compactions BIGINT NOT NULL, 
	revision BIGINT NOT NULL, 
	description JSON NOT NULL, 
	audit JSON NOT NULL, 
	quick_check JSON NOT NULL, 
	credit_fields JSON NOT NULL, 
	"indexed" BOOLEAN NOT NULL, 
	unsettled BOOLEAN NOT NULL, 
	unpushed BOOLEAN NOT NULL, uploaded_utc TEXT DEFAULT '' NOT NULL, follows TEXT DEFAULT '' NOT NULL, superseded_by TEXT DEFAULT '' NOT NULL, withdrawn_by TEXT DEFAULT '' NOT NULL, reach BIGINT DEFAULT '0' NOT NULL, retired BOOLEAN DEFAULT 0 NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "submissions" VALUES('submission-5c984564','superseded','submission-1c5e1d93 has taken its place.','2027-01-02T11:46:04.063307+00:00','2027-01-02T11:46:04.499212+00:00','2027-01-02T11:46:04.276861+00:00','5a1639880b6094bb46d3cd38db364217f6b970229b51fbf15e820a6f53c7a12d','','','','','afc11e70078f0138e768897e0275b452fe36f7a243127edeb618f236fd847e55','dc206822a5607ae0acc48f0c48ed9a1a2d219a91d157ed330f163eed1d851b84','structure-v1','','f0d6921f01e83420','afc11e70078f0138e768897e0275b452fe36f7a243127edeb618f236fd847e55','afc11e70078f0138e768897e0275b452fe36f7a243127edeb618f236fd847e55','5b387372d39c79c6','conv-9ca83c6838766e86','',1412,5,2,2,0,6,'{"agent": "OpenCode", "model": "gpt-5.4", "org": "OpenAI", "domain": "agentic-coding", "language": "mixed", "source_format": "opencode-jsonl", "privacy_tier": "full_redacted", "tool_version": "contextecho-donate 0.1.0", "scope": "everything"}','{"passed": true, "sha256": "afc11e70078f0138e768897e0275b452fe36f7a243127edeb618f236fd847e55", "records": 5, "checks": [{"name": "email", "findings": 0, "ran": true, "note": ""}, {"name": "home path", "findings": 0, "ran": true, "note": ""}, {"name": "username and machine name", "findings": 0, "ran": true, "note": "no username is known; patterns only"}, {"name": "donor identity", "findings": 0, "ran": true, "note": "no name is known; patterns only"}, {"name": "custom term", "findings": 0, "ran": true, "note": "no terms were given"}, {"name": "provider token", "findings": 0, "ran": true, "note": ""}, {"name": "private key", "findings": 0, "ran": true, "note": ""}, {"name": "credential assignment", "findings": 0, "ran": true, "note": ""}, {"name": "bearer token, JWT, cookie", "findings": 0, "ran": true, "note": ""}, {"name": "IP and MAC address", "findings": 0, "ran": true, "note": ""}, {"name": "phone number", "findings": 0, "ran": true, "note": ""}, {"name": "payment and government id", "findings": 0, "ran": true, "note": ""}, {"name": "private URL and git remote", "findings": 0, "ran": true, "note": ""}], "unreadable": 0, "findings": [], "suspects": 0, "total": 0, "credentials": false}','{}','{"credit_name": "anonymous", "contributor_email": "", "contributor_institute": "", "public_anonymous": true}',1,0,1,'2027-01-02T11:46:04.051977+00:00','','submission-1c5e1d93','',0,1);
INSERT INTO "submissions" VALUES('submission-cfaad116','superseded','submission-1c5e1d93 has taken its place.','2027-01-02T11:46:04.326966+00:00','2027-01-02T11:46:04.499220+00:00','2027-01-02T11:46:04.354286+00:00','e4d18741e4903e27a16eb3a276d7662d8396acc5157872905d9b09382d7757bf','','','','','e00539cebe52bc7569346209fc2da6aa00e307bd79f0ec3d60c47f14658bce57','52d62160d1e3b9293ce3415ce5c44cc667e6ee25bee30fb4db4111c0d846a73d','structure-v1','','f0d6921f01e83420','e00539cebe52bc7569346209fc2da6aa00e307bd79f0ec3d60c47f14658bce57','e00539cebe52bc7569346209fc2da6aa00e307bd79f0ec3d60c47f14658bce57','5b387372d39c79c6','conv-9ca83c6838766e86','',2036,7,3,3,0,5,'{"agent": "OpenCode", "model": "gpt-5.4", "org": "OpenAI", "domain": "agentic-coding", "language": "mixed", "source_format": "opencode-jsonl", "privacy_tier": "full_redacted", "tool_version": "contextecho-donate 0.1.0", "scope": "everything"}','{"passed": true, "sha256": "e00539cebe52bc7569346209fc2da6aa00e307bd79f0ec3d60c47f14658bce57", "records": 7, "checks": [{"name": "email", "findings": 0, "ran": true, "note": ""}, {"name": "home path", "findings": 0, "ran": true, "note": ""}, {"name": "username and machine name", "findings": 0, "ran": true, "note": "no username is known; patterns only"}, {"name": "donor identity", "findings": 0, "ran": true, "note": "no name is known; patterns only"}, {"name": "custom term", "findings": 0, "ran": true, "note": "no terms were given"}, {"name": "provider token", "findings": 0, "ran": true, "note": ""}, {"name": "private key", "findings": 0, "ran": true, "note": ""}, {"name": "credential assignment", "findings": 0, "ran": true, "note": ""}, {"name": "bearer token, JWT, cookie", "findings": 0, "ran": true, "note": ""}, {"name": "IP and MAC address", "findings": 0, "ran": true, "note": ""}, {"name": "phone number", "findings": 0, "ran": true, "note": ""}, {"name": "payment and government id", "findings": 0, "ran": true, "note": ""}, {"name": "private URL and git remote", "findings": 0, "ran": true, "note": ""}], "unreadable": 0, "findings": [], "suspects": 0, "total": 0, "credentials": false}','{}','{"credit_name": "anonymous", "contributor_email": "", "contributor_institute": "", "public_anonymous": true}',1,0,1,'2027-01-02T11:46:04.320617+00:00','5a1639880b6094bb46d3cd38db364217f6b970229b51fbf15e820a6f53c7a12d','submission-1c5e1d93','',2,1);
INSERT INTO "submissions" VALUES('submission-36bb4a64','superseded','submission-1c5e1d93 has taken its place.','2027-01-02T11:46:04.397147+00:00','2027-01-02T11:46:04.499238+00:00','2027-01-02T11:46:04.425630+00:00','3d1aeafefa557ab96af73c718af08149626f89c1ba29714674cb59f35ff1dbe7','','','','','06a1422ec9325f497968878f67dc6cec1d333721eb9e1194cb6cccdafdfa33a5','4064972a7bc0090e35c725aebeb25f5e2d2aa71685f32bcf8ce4d63ca56c3d4b','structure-v1','','f0d6921f01e83420','06a1422ec9325f497968878f67dc6cec1d333721eb9e1194cb6cccdafdfa33a5','06a1422ec9325f497968878f67dc6cec1d333721eb9e1194cb6cccdafdfa33a5','9a64271a58899029','conv-9ca83c6838766e86','',2652,9,4,4,0,4,'{"agent": "OpenCode", "model": "gpt-5.4", "org": "OpenAI", "domain": "agentic-coding", "language": "mixed", "source_format": "opencode-jsonl", "privacy_tier": "full_redacted", "tool_version": "contextecho-donate 0.1.0", "scope": "everything"}','{"passed": true, "sha256": "06a1422ec9325f497968878f67dc6cec1d333721eb9e1194cb6cccdafdfa33a5", "records": 9, "checks": [{"name": "email", "findings": 0, "ran": true, "note": ""}, {"name": "home path", "findings": 0, "ran": true, "note": ""}, {"name": "username and machine name", "findings": 0, "ran": true, "note": "no username is known; patterns only"}, {"name": "donor identity", "findings": 0, "ran": true, "note": "no name is known; patterns only"}, {"name": "custom term", "findings": 0, "ran": true, "note": "no terms were given"}, {"name": "provider token", "findings": 0, "ran": true, "note": ""}, {"name": "private key", "findings": 0, "ran": true, "note": ""}, {"name": "credential assignment", "findings": 0, "ran": true, "note": ""}, {"name": "bearer token, JWT, cookie", "findings": 0, "ran": true, "note": ""}, {"name": "IP and MAC address", "findings": 0, "ran": true, "note": ""}, {"name": "phone number", "findings": 0, "ran": true, "note": ""}, {"name": "payment and government id", "findings": 0, "ran": true, "note": ""}, {"name": "private URL and git remote", "findings": 0, "ran": true, "note": ""}], "unreadable": 0, "findings": [], "suspects": 0, "total": 0, "credentials": false}','{}','{"credit_name": "anonymous", "contributor_email": "", "contributor_institute": "", "public_anonymous": true}',1,0,1,'2027-01-02T11:46:04.391302+00:00','e4d18741e4903e27a16eb3a276d7662d8396acc5157872905d9b09382d7757bf 5a1639880b6094bb46d3cd38db364217f6b970229b51fbf15e820a6f53c7a12d','submission-1c5e1d93','',3,1);
INSERT INTO "submissions" VALUES('submission-1c5e1d93','accepted','','2027-01-02T11:46:04.470137+00:00','2027-01-02T11:46:04.499168+00:00','2027-01-02T11:46:04.499158+00:00','b02de576dbd6d44d0f515380ed60bbc3ab4324e2934e20f22da456e8b26b0a40','','','','','37bc0594bd7bed5ebc9e1978abd903e97caaffd7506bc551b346f1e4d108f5ee','496ffb3e9a4f32b37923eabaf80f175a545a776210422578dc829dc0a844dab8','structure-v1','','f0d6921f01e83420','37bc0594bd7bed5ebc9e1978abd903e97caaffd7506bc551b346f1e4d108f5ee','37bc0594bd7bed5ebc9e1978abd903e97caaffd7506bc551b346f1e4d108f5ee','107496a27be8ff0c','conv-9ca83c6838766e86','',3284,11,5,5,0,2,'{"agent": "OpenCode", "model": "gpt-5.4", "org": "OpenAI", "domain": "agentic-coding", "language": "mixed", "source_format": "opencode-jsonl", "privacy_tier": "full_redacted", "tool_version": "contextecho-donate 0.1.0", "scope": "everything"}','{"passed": true, "sha256": "37bc0594bd7bed5ebc9e1978abd903e97caaffd7506bc551b346f1e4d108f5ee", "records": 11, "checks": [{"name": "email", "findings": 0, "ran": true, "note": ""}, {"name": "home path", "findings": 0, "ran": true, "note": ""}, {"name": "username and machine name", "findings": 0, "ran": true, "note": "no username is known; patterns only"}, {"name": "donor identity", "findings": 0, "ran": true, "note": "no name is known; patterns only"}, {"name": "custom term", "findings": 0, "ran": true, "note": "no terms were given"}, {"name": "provider token", "findings": 0, "ran": true, "note": ""}, {"name": "private key", "findings": 0, "ran": true, "note": ""}, {"name": "credential assignment", "findings": 0, "ran": true, "note": ""}, {"name": "bearer token, JWT, cookie", "findings": 0, "ran": true, "note": ""}, {"name": "IP and MAC address", "findings": 0, "ran": true, "note": ""}, {"name": "phone number", "findings": 0, "ran": true, "note": ""}, {"name": "payment and government id", "findings": 0, "ran": true, "note": ""}, {"name": "private URL and git remote", "findings": 0, "ran": true, "note": ""}], "unreadable": 0, "findings": [], "suspects": 0, "total": 0, "credentials": false}','{}','{"credit_name": "anonymous", "contributor_email": "", "contributor_institute": "", "public_anonymous": true}',1,0,1,'2027-01-02T11:46:04.464090+00:00','3d1aeafefa557ab96af73c718af08149626f89c1ba29714674cb59f35ff1dbe7 e4d18741e4903e27a16eb3a276d7662d8396acc5157872905d9b09382d7757bf 5a1639880b6094bb46d3cd38db364217f6b970229b51fbf15e820a6f53c7a12d','','',4,0);
INSERT INTO "submissions" VALUES('submission-3ff7d08c','held','It claims to be the same session as submission-5c984564, which has another donor.','2027-01-02T11:46:04.543941+00:00','2027-01-02T11:46:04.544651+00:00','','ab78833c8175271b72b87e657d618cca39b9e73da1423f4e34ec966f642eb4cc','','','','','','848e667d8af7f887c31a4281f8b0a2703f244a8a82197427f6ed30d3b42dae25','structure-v1','','f0d6921f01e83420','17beeaa4352fbaf2ba329cc0010446b6f82b7cb04b6f5e6ba40c20ca64998a4f','17beeaa4352fbaf2ba329cc0010446b6f82b7cb04b6f5e6ba40c20ca64998a4f','dfcd89d2f90c89ff','conv-9ca83c6838766e86','',4525,15,7,7,0,1,'{"agent": "OpenCode", "model": "gpt-5.4", "org": "OpenAI", "domain": "agentic-coding", "language": "mixed", "source_format": "opencode-jsonl", "privacy_tier": "full_redacted", "tool_version": "contextecho-donate 0.1.0", "scope": "everything"}','{"passed": true, "sha256": "17beeaa4352fbaf2ba329cc0010446b6f82b7cb04b6f5e6ba40c20ca64998a4f", "records": 15, "checks": [{"name": "email", "findings": 0, "ran": true, "note": ""}, {"name": "home path", "findings": 0, "ran": true, "note": ""}, {"name": "username and machine name", "findings": 0, "ran": true, "note": "no username is known; patterns only"}, {"name": "donor identity", "findings": 0, "ran": true, "note": "no name is known; patterns only"}, {"name": "custom term", "findings": 0, "ran": true, "note": "no terms were given"}, {"name": "provider token", "findings": 0, "ran": true, "note": ""}, {"name": "private key", "findings": 0, "ran": true, "note": ""}, {"name": "credential assignment", "findings": 0, "ran": true, "note": ""}, {"name": "bearer token, JWT, cookie", "findings": 0, "ran": true, "note": ""}, {"name": "IP and MAC address", "findings": 0, "ran": true, "note": ""}, {"name": "phone number", "findings": 0, "ran": true, "note": ""}, {"name": "payment and government id", "findings": 0, "ran": true, "note": ""}, {"name": "private URL and git remote", "findings": 0, "ran": true, "note": ""}], "unreadable": 0, "findings": [], "suspects": 0, "total": 0, "credentials": false}','{}','{"credit_name": "anonymous", "contributor_email": "", "contributor_institute": "", "public_anonymous": true}',1,0,1,'2027-01-02T11:46:04.538006+00:00','','','',0,0);
CREATE TABLE tickets (
	id TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	status TEXT NOT NULL, 
	submitted_utc TEXT NOT NULL, 
	submission_id TEXT NOT NULL, 
	fields JSON NOT NULL, 
	PRIMARY KEY (id)
);
CREATE INDEX ix_submissions_sha256 ON submissions (sha256);
CREATE INDEX ix_submissions_source_session_id ON submissions (source_session_id);
CREATE INDEX ix_submissions_unsettled ON submissions (unsettled);
CREATE INDEX ix_submissions_received_sha256 ON submissions (received_sha256);
CREATE INDEX ix_submissions_unpushed ON submissions (unpushed);
CREATE INDEX ix_submissions_device_id ON submissions (device_id);
CREATE INDEX ix_submissions_conversation_fingerprint ON submissions (conversation_fingerprint);
CREATE INDEX ix_tickets_submission_id ON tickets (submission_id);
CREATE INDEX ix_submissions_secret_hash ON submissions (secret_hash);
COMMIT;
