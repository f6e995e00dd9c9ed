-- A case store as Lazaret wrote it at schema version 1. Never change it.
CREATE SCHEMA lazaret;
CREATE FUNCTION lazaret.append_only() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN RAISE EXCEPTION 'the audit trail is append-only'; END $$;
CREATE TABLE lazaret.audit (
    seq bigint NOT NULL,
    id text NOT NULL,
    made_at bigint NOT NULL,
    person text NOT NULL,
    action text NOT NULL,
    cases bigint NOT NULL,
    detail text NOT NULL,
    reason text NOT NULL
);
CREATE TABLE lazaret.audit_cases (
    case_seq bigint NOT NULL,
    entry bigint NOT NULL
);
CREATE TABLE lazaret.bodies (
    case_seq bigint NOT NULL,
    value bytea,
    headers bytea,
    stack text NOT NULL
);
CREATE TABLE lazaret.cases (
    seq bigint NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    state text NOT NULL COLLATE pg_catalog."C",
    source bigint NOT NULL,
    source_partition bigint NOT NULL,
    source_offset bigint NOT NULL,
    format text NOT NULL,
    origin_topic text NOT NULL,
    origin_partition bigint NOT NULL,
    origin_offset bigint NOT NULL,
    origin_time bigint NOT NULL,
    origin_topic_id text NOT NULL,
    consumer_group text NOT NULL,
    record_key bytea,
    business_key bytea,
    key_hash bigint NOT NULL,
    business_hash bigint NOT NULL,
    cause text NOT NULL COLLATE pg_catalog."C",
    error_class text NOT NULL,
    error_type text NOT NULL,
    reason text NOT NULL,
    attempts bigint NOT NULL,
    first_failure bigint NOT NULL,
    last_failure bigint NOT NULL,
    decoder text NOT NULL,
    why text NOT NULL,
    person text NOT NULL,
    producer text NOT NULL,
    version text NOT NULL,
    revision bigint NOT NULL,
    plan text NOT NULL
);
CREATE TABLE lazaret.causes (
    id text NOT NULL,
    fingerprint bigint NOT NULL,
    error_class text NOT NULL,
    error_type text NOT NULL,
    pattern text NOT NULL
);
CREATE TABLE lazaret.deliveries (
    plan text NOT NULL COLLATE pg_catalog."C",
    case_seq bigint NOT NULL,
    place bigint NOT NULL,
    revision bigint NOT NULL,
    prior_state text NOT NULL,
    prior_plan text NOT NULL,
    outcome text NOT NULL COLLATE pg_catalog."C",
    came_back bigint NOT NULL
);
CREATE TABLE lazaret.identity (
    id text NOT NULL
);
CREATE TABLE lazaret.lazaret_schema (
    version bigint NOT NULL
);
CREATE TABLE lazaret.origins (
    source bigint NOT NULL,
    topic text NOT NULL,
    partitions bigint NOT NULL
);
CREATE TABLE lazaret.parts (
    source bigint NOT NULL,
    whole text NOT NULL,
    number bigint NOT NULL,
    case_id text NOT NULL,
    source_partition bigint NOT NULL,
    source_offset bigint NOT NULL,
    value bytea,
    headers bytea
);
CREATE TABLE lazaret.plans (
    id text NOT NULL,
    state text NOT NULL,
    cluster text NOT NULL,
    made_at bigint NOT NULL,
    person text NOT NULL,
    selection text NOT NULL,
    cases bigint NOT NULL,
    executor text NOT NULL,
    note text NOT NULL
);
CREATE TABLE lazaret.positions (
    source bigint NOT NULL,
    part bigint NOT NULL,
    next_offset bigint NOT NULL
);
CREATE TABLE lazaret.receipt_positions (
    plan text NOT NULL,
    topic text NOT NULL,
    part bigint NOT NULL,
    next_offset bigint NOT NULL
);
CREATE TABLE lazaret.revisions (
    case_seq bigint NOT NULL,
    revision bigint NOT NULL,
    value bytea,
    made_at bigint NOT NULL,
    person text NOT NULL,
    reason text NOT NULL,
    how text NOT NULL
);
CREATE TABLE lazaret.routes (
    plan text NOT NULL,
    source bigint NOT NULL,
    origin_topic text NOT NULL,
    consumer_group text NOT NULL,
    destination text NOT NULL,
    group_only bigint NOT NULL,
    cases bigint NOT NULL
);
CREATE TABLE lazaret.sources (
    id bigint NOT NULL,
    cluster text NOT NULL,
    topic text NOT NULL,
    topic_id text NOT NULL,
    business_key text NOT NULL,
    producer_header text NOT NULL,
    version_header text NOT NULL,
    owner text NOT NULL
);
INSERT INTO lazaret.audit VALUES (1, '561qw3w9wd09p1x8', 1798908609592, 'oncall@ops', 'fix', 1, 'set /amount (case 2chsgtqshb95epsk)', 'a test');
INSERT INTO lazaret.audit VALUES (2, 'g23ysmgpq3v4gw8n', 1798908611206, 'oncall@ops', 'redrive', 1, 'plan p-1t2kdbj8f5, to orders-7ff85491', 'a test');
INSERT INTO lazaret.audit VALUES (3, 'ck1nxds9przrxzgp', 1798908612137, 'oncall@ops', 'discard', 1, 'case xmw9b0y41b1veqb2', 'a test');
INSERT INTO lazaret.audit_cases VALUES (1, 1);
INSERT INTO lazaret.audit_cases VALUES (1, 2);
INSERT INTO lazaret.audit_cases VALUES (3, 3);
INSERT INTO lazaret.bodies VALUES (1, '\x7b22616d6f756e74223a227477656c7665227d', '\x68353a74726163653d333a742d3168343a666c61673b', '');
INSERT INTO lazaret.bodies VALUES (2, '\xff00', '\x', '');
INSERT INTO lazaret.bodies VALUES (3, NULL, '\x', '');
INSERT INTO lazaret.cases VALUES (2, 'fe8sz1shv9np1qgd', 'open', 1, 0, 1, 'plain', 'orders-7ff85491', 0, 2, 0, '', 'billing', '\xfe', '\xfe', -5808390846898049759, -5808390846898049759, '1pqc7qjgvn46', 'program', '', 'it failed', 0, 1798908609014, 1798908609014, '', '', '', '', '', 0, '');
INSERT INTO lazaret.cases VALUES (1, '2chsgtqshb95epsk', 'sent', 1, 0, 0, 'plain', 'orders-7ff85491', 0, 1, 0, '', 'billing', '\x412d3137', '\x412d3137', 3942770133688260195, 3942770133688260195, '1pqc7qjgvn46', 'program', '', 'it failed', 0, 1798908609014, 1798908609014, '', '', '', '', '', 1, 'p-1t2kdbj8f5');
INSERT INTO lazaret.cases VALUES (3, 'xmw9b0y41b1veqb2', 'discarded', 1, 0, 2, 'plain', 'orders-7ff85491', 0, 3, 0, '', 'billing', '\x412d3138', '\x412d3138', 3942784427339426938, 3942784427339426938, '1pqc7qjgvn46', 'program', '', 'it failed', 0, 1798908609014, 1798908609014, '', '', '', '', '', 0, '');
INSERT INTO lazaret.causes VALUES ('1pqc7qjgvn46', 1, 'program', '', 'it failed');
INSERT INTO lazaret.deliveries VALUES ('p-1t2kdbj8f5', 1, 1, 1, 'fixed', '', 'sent', 0);
INSERT INTO lazaret.identity VALUES ('33bjg9mr7vwgry3s');
INSERT INTO lazaret.lazaret_schema VALUES (1);
INSERT INTO lazaret.origins VALUES (1, 'orders-7ff85491', 1);
INSERT INTO lazaret.plans VALUES ('p-1t2kdbj8f5', 'done', '2PwzR5RpQnKXNoo0PQeqlQ', 1798908609826, 'oncall@ops', 'case 2chsgtqshb95epsk', 1, 'oncall@ops', '');
INSERT INTO lazaret.positions VALUES (1, 0, 3);
INSERT INTO lazaret.revisions VALUES (1, 1, '\x7b22616d6f756e74223a31327d', 1798908609591, 'oncall@ops', 'a test', 'set /amount');
INSERT INTO lazaret.routes VALUES ('p-1t2kdbj8f5', 1, 'orders-7ff85491', 'billing', 'orders-7ff85491', 0, 1);
INSERT INTO lazaret.sources VALUES (1, '2PwzR5RpQnKXNoo0PQeqlQ', 'dead-9ae1b53a', '3AvX8122QMCrlSdErTJYHQ', '', '', '', '');
ALTER TABLE ONLY lazaret.audit_cases
    ADD CONSTRAINT audit_cases_pkey PRIMARY KEY (case_seq, entry);
ALTER TABLE ONLY lazaret.audit
    ADD CONSTRAINT audit_id_key UNIQUE (id);
ALTER TABLE ONLY lazaret.audit
    ADD CONSTRAINT audit_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY lazaret.bodies
    ADD CONSTRAINT bodies_pkey PRIMARY KEY (case_seq);
ALTER TABLE ONLY lazaret.cases
    ADD CONSTRAINT cases_id_key UNIQUE (id);
ALTER TABLE ONLY lazaret.cases
    ADD CONSTRAINT cases_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY lazaret.causes
    ADD CONSTRAINT causes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY lazaret.deliveries
    ADD CONSTRAINT deliveries_pkey PRIMARY KEY (case_seq, plan);
ALTER TABLE ONLY lazaret.lazaret_schema
    ADD CONSTRAINT lazaret_schema_pkey PRIMARY KEY (version);
ALTER TABLE ONLY lazaret.origins
    ADD CONSTRAINT origins_pkey PRIMARY KEY (source, topic);
ALTER TABLE ONLY lazaret.parts
    ADD CONSTRAINT parts_pkey PRIMARY KEY (source, whole, number);
ALTER TABLE ONLY lazaret.plans
    ADD CONSTRAINT plans_pkey PRIMARY KEY (id);
ALTER TABLE ONLY lazaret.positions
    ADD CONSTRAINT positions_pkey PRIMARY KEY (source, part);
ALTER TABLE ONLY lazaret.receipt_positions
    ADD CONSTRAINT receipt_positions_pkey PRIMARY KEY (plan, topic, part);
ALTER TABLE ONLY lazaret.revisions
    ADD CONSTRAINT revisions_pkey PRIMARY KEY (case_seq, revision);
ALTER TABLE ONLY lazaret.sources
    ADD CONSTRAINT sources_cluster_topic_key UNIQUE (cluster, topic);
ALTER TABLE ONLY lazaret.sources
    ADD CONSTRAINT sources_pkey PRIMARY KEY (id);
CREATE INDEX cases_by_business_key ON lazaret.cases USING btree (business_hash);
CREATE INDEX cases_by_cause ON lazaret.cases USING btree (cause, seq);
CREATE INDEX cases_by_key ON lazaret.cases USING btree (key_hash);
CREATE INDEX cases_by_state ON lazaret.cases USING btree (state, seq);
CREATE INDEX deliveries_by_plan ON lazaret.deliveries USING btree (plan, outcome, place);
CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON lazaret.audit FOR EACH STATEMENT EXECUTE FUNCTION lazaret.append_only();
CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON lazaret.audit_cases FOR EACH STATEMENT EXECUTE FUNCTION lazaret.append_only();
