-- A case store as Lazaret wrote it at schema version 1. Never change it.
BEGIN TRANSACTION;
CREATE TABLE audit (
  seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, made_at BIGINT NOT NULL, person TEXT NOT NULL, action TEXT NOT NULL,
  cases BIGINT NOT NULL, detail TEXT NOT NULL, reason TEXT NOT NULL);
INSERT INTO "audit" VALUES(1,'k9r18jta7yrv20xd',1798908606508,'oncall@ops','fix',1,'set /amount (case v6gf00qa9z21t9fp)','a test');
INSERT INTO "audit" VALUES(2,'hg5sktwwy09bq6jp',1798908607600,'oncall@ops','redrive',1,'plan p-k9nw41rpx4, to orders-bac13b7a','a test');
INSERT INTO "audit" VALUES(3,'t59wpez1ma754yxn',1798908608549,'oncall@ops','discard',1,'case 5kmavynavqrwnnpx','a test');
CREATE TABLE audit_cases (case_seq BIGINT, entry BIGINT, PRIMARY KEY (case_seq, entry)) WITHOUT ROWID;
INSERT INTO "audit_cases" VALUES(1,1);
INSERT INTO "audit_cases" VALUES(1,2);
INSERT INTO "audit_cases" VALUES(3,3);
CREATE TABLE bodies (case_seq INTEGER PRIMARY KEY, value BLOB, headers BLOB, stack TEXT NOT NULL);
INSERT INTO "bodies" VALUES(1,X'7B22616D6F756E74223A227477656C7665227D',X'68353A74726163653D333A742D3168343A666C61673B','');
INSERT INTO "bodies" VALUES(2,X'FF00',X'','');
INSERT INTO "bodies" VALUES(3,NULL,X'','');
CREATE TABLE cases (
  seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, state TEXT NOT NULL, source BIGINT NOT NULL, source_partition BIGINT NOT NULL,
  source_offset BIGINT NOT NULL, format TEXT NOT NULL, origin_topic TEXT NOT NULL, origin_partition BIGINT NOT NULL,
  origin_offset BIGINT NOT NULL, origin_time BIGINT NOT NULL, origin_topic_id TEXT NOT NULL,
  consumer_group TEXT NOT NULL, record_key BLOB, business_key BLOB, key_hash BIGINT NOT NULL,
  business_hash BIGINT NOT NULL, cause TEXT NOT NULL, error_class TEXT NOT NULL, error_type TEXT NOT NULL,
  reason TEXT NOT NULL, attempts BIGINT NOT NULL, first_failure BIGINT NOT NULL, last_failure BIGINT NOT NULL,
  decoder TEXT NOT NULL, why TEXT NOT NULL, person TEXT NOT NULL, producer TEXT NOT NULL, version TEXT NOT NULL,
  revision BIGINT NOT NULL, plan TEXT NOT NULL);
INSERT INTO "cases" VALUES(1,'v6gf00qa9z21t9fp','sent',1,0,0,'plain','orders-bac13b7a',0,1,0,'','billing',X'412D3137',X'412D3137',3942770133688260195,3942770133688260195,'1pqc7qjgvn46','program','','it failed',0,1798908606344,1798908606344,'','','','','',1,'p-k9nw41rpx4');
INSERT INTO "cases" VALUES(2,'pq5nbmv40nq3n1b2','open',1,0,1,'plain','orders-bac13b7a',0,2,0,'','billing',X'FE',X'FE',-5808390846898049759,-5808390846898049759,'1pqc7qjgvn46','program','','it failed',0,1798908606344,1798908606344,'','','','','',0,'');
INSERT INTO "cases" VALUES(3,'5kmavynavqrwnnpx','discarded',1,0,2,'plain','orders-bac13b7a',0,3,0,'','billing',X'412D3138',X'412D3138',3942784427339426938,3942784427339426938,'1pqc7qjgvn46','program','','it failed',0,1798908606344,1798908606344,'','','','','',0,'');
CREATE TABLE causes (
  id TEXT PRIMARY KEY, fingerprint BIGINT NOT NULL, error_class TEXT NOT NULL, error_type TEXT NOT NULL,
  pattern TEXT NOT NULL);
INSERT INTO "causes" VALUES('1pqc7qjgvn46',1,'program','','it failed');
CREATE TABLE deliveries (
  plan TEXT, case_seq BIGINT, place BIGINT NOT NULL, revision BIGINT NOT NULL, prior_state TEXT NOT NULL,
  prior_plan TEXT NOT NULL, outcome TEXT NOT NULL, came_back BIGINT NOT NULL, PRIMARY KEY (case_seq, plan)) WITHOUT ROWID;
INSERT INTO "deliveries" VALUES('p-k9nw41rpx4',1,1,1,'fixed','','sent',0);
CREATE TABLE identity (id TEXT NOT NULL);
INSERT INTO "identity" VALUES('6e3056k1ratbv2rs');
CREATE TABLE lazaret_schema (version BIGINT PRIMARY KEY);
INSERT INTO "lazaret_schema" VALUES(1);
CREATE TABLE origins (source BIGINT, topic TEXT, partitions BIGINT NOT NULL, PRIMARY KEY (source, topic));
INSERT INTO "origins" VALUES(1,'orders-bac13b7a',1);
CREATE TABLE parts (
  source BIGINT, whole TEXT, number BIGINT, case_id TEXT NOT NULL, source_partition BIGINT NOT NULL,
  source_offset BIGINT NOT NULL, value BLOB, headers BLOB, PRIMARY KEY (source, whole, number));
CREATE TABLE plans (
  id TEXT PRIMARY KEY, state TEXT NOT NULL, cluster TEXT NOT NULL, made_at BIGINT NOT NULL, person TEXT NOT NULL,
  selection TEXT NOT NULL, cases BIGINT NOT NULL, executor TEXT NOT NULL, note TEXT NOT NULL);
INSERT INTO "plans" VALUES('p-k9nw41rpx4','done','2PwzR5RpQnKXNoo0PQeqlQ',1798908606585,'oncall@ops','case v6gf00qa9z21t9fp',1,'oncall@ops','');
CREATE TABLE positions (source BIGINT, part BIGINT, next_offset BIGINT NOT NULL, PRIMARY KEY (source, part));
INSERT INTO "positions" VALUES(1,0,3);
CREATE TABLE receipt_positions (
  plan TEXT, topic TEXT, part BIGINT, next_offset BIGINT NOT NULL, PRIMARY KEY (plan, topic, part));
CREATE TABLE revisions (
  case_seq BIGINT, revision BIGINT, value BLOB, made_at BIGINT NOT NULL, person TEXT NOT NULL, reason TEXT NOT NULL,
  how TEXT NOT NULL, PRIMARY KEY (case_seq, revision));
INSERT INTO "revisions" VALUES(1,1,X'7B22616D6F756E74223A31327D',1798908606508,'oncall@ops','a test','set /amount');
CREATE TABLE routes (
  plan TEXT NOT NULL, source BIGINT NOT NULL, origin_topic TEXT NOT NULL, consumer_group TEXT NOT NULL,
  destination TEXT NOT NULL, group_only BIGINT NOT NULL, cases BIGINT NOT NULL);
INSERT INTO "routes" VALUES('p-k9nw41rpx4',1,'orders-bac13b7a','billing','orders-bac13b7a',0,1);
CREATE TABLE sources (
  id BIGINT PRIMARY KEY, cluster TEXT NOT NULL, topic TEXT NOT NULL, topic_id TEXT NOT NULL, business_key TEXT NOT NULL,
  producer_header TEXT NOT NULL, version_header TEXT NOT NULL, owner TEXT NOT NULL, UNIQUE (cluster, topic));
INSERT INTO "sources" VALUES(1,'2PwzR5RpQnKXNoo0PQeqlQ','dead-17d3acd7','sVuED2-LSF61QPQC4nLRNA','','','','');
CREATE INDEX cases_by_state ON cases (state, seq);
CREATE INDEX cases_by_cause ON cases (cause, seq);
CREATE INDEX cases_by_key ON cases (key_hash);
CREATE INDEX cases_by_business_key ON cases (business_hash);
CREATE INDEX deliveries_by_plan ON deliveries (plan, outcome, place);
CREATE TRIGGER audit_no_update BEFORE UPDATE ON audit BEGIN SELECT RAISE(ABORT, 'the audit trail is append-only'); END;
CREATE TRIGGER audit_no_delete BEFORE DELETE ON audit BEGIN SELECT RAISE(ABORT, 'the audit trail is append-only'); END;
CREATE TRIGGER audit_cases_no_update BEFORE UPDATE ON audit_cases BEGIN SELECT RAISE(ABORT, 'the audit trail is append-only'); END;
CREATE TRIGGER audit_cases_no_delete BEFORE DELETE ON audit_cases BEGIN SELECT RAISE(ABORT, 'the audit trail is append-only'); END;
COMMIT;
