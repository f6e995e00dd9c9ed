openapi: 3.1.0
info:
  title: Lazaret
  version: '1'
  description: 'The REST API of `lazaret serve`. Parameters are the command line''s options, with `_` for `-`. `x-role`
    is the least role of an operation. A POST has `Content-Type: application/json`. Durations in replies are seconds.
    docs/api.md has the limits.'
servers:
- {url: /api/v1}
security:
- {bearer: []}
- {cookie: []}
paths:
  /session:
    get:
      operationId: getSession
      summary: Who is signed in, and what the server is
      x-role: viewer
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Session'}}}
        default: {$ref: '#/components/responses/Refused'}
    post:
      operationId: signIn
      summary: Sign a browser in
      description: Sets an HttpOnly cookie that lasts 12 hours.
      x-role: none
      security: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [secret]
              properties: {secret: {type: string, description: 'A token, or what follows `#link=` in a one-time link.'}}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Session'}}}
        default: {$ref: '#/components/responses/Refused'}
    delete:
      operationId: signOut
      summary: Sign out
      x-role: viewer
      responses:
        '200': {description: OK, content: {application/json: {schema: {type: object}}}}
        default: {$ref: '#/components/responses/Refused'}
  /overview:
    get:
      operationId: getOverview
      summary: What needs a person now
      x-role: viewer
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Overview'}}}
        default: {$ref: '#/components/responses/Refused'}
  /series:
    get:
      operationId: getSeries
      summary: Lag, waiting records and cases over time
      description: Summed over the subscriptions that match.
      x-role: viewer
      parameters:
      - {name: group, in: query, schema: {type: string}}
      - {name: topic, in: query, schema: {type: string}}
      - {$ref: '#/components/parameters/span'}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [points, failures]
                properties:
                  points:
                    type: array
                    items:
                      type: object
                      required: [at, lag, waiting, open]
                      properties:
                        at: {type: string, format: date-time}
                        lag: {type: integer}
                        waiting: {type: [integer, 'null']}
                        open: {type: [integer, 'null']}
                    description: Oldest first, at most 360. This server has them since its start, for up to 24 hours.
                  failures: {$ref: '#/components/schemas/Trend'}
        default: {$ref: '#/components/responses/Refused'}
  /partitions:
    get:
      operationId: listPartitions
      summary: Each partition as last seen
      x-role: viewer
      parameters:
      - {name: group, in: query, schema: {type: string}}
      - {name: topic, in: query, schema: {type: string}}
      - {name: partition, in: query, schema: {type: integer}}
      - {$ref: '#/components/parameters/limit'}
      - {$ref: '#/components/parameters/after'}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [items, next, command]
                properties:
                  items: {type: array, items: {$ref: '#/components/schemas/Partition'}}
                  next: {type: [string, 'null'], description: Give it as `after` for the next page. Null on the last.}
                  command: {type: string, description: 'The same on the command line, quoted for a POSIX shell.'}
        default: {$ref: '#/components/responses/Refused'}
  /alerts:
    get:
      operationId: listAlerts
      summary: Alerts that fire, then those resolved in the last week
      x-role: viewer
      parameters:
      - {$ref: '#/components/parameters/limit'}
      - {$ref: '#/components/parameters/after'}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  items: {type: array, items: {$ref: '#/components/schemas/Alert'}}
                  next: {type: [string, 'null'], description: Give it as `after` for the next page. Null on the last.}
        default: {$ref: '#/components/responses/Refused'}
  /causes:
    get:
      operationId: listCauses
      summary: Cases by what went wrong, the most open first
      description: For one cause, give `cause`.
      x-role: viewer
      parameters:
      - {$ref: '#/components/parameters/filter'}
      - {$ref: '#/components/parameters/span'}
      - {$ref: '#/components/parameters/limit'}
      - {$ref: '#/components/parameters/after'}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [items, total, next, as_of, command]
                properties:
                  items: {type: array, items: {$ref: '#/components/schemas/Cause'}}
                  total: {type: integer}
                  next: {type: [string, 'null'], description: Give it as `after` for the next page. Null on the last.}
                  as_of:
                    type: string
                    format: date-time
                    description: When it was counted. In a large store that may be some seconds ago.
                  command: {type: string, description: 'The same on the command line, quoted for a POSIX shell.'}
        default: {$ref: '#/components/responses/Refused'}
  /cases:
    get:
      operationId: listCases
      summary: A page of cases, in the order of collecting
      x-role: viewer
      parameters:
      - {$ref: '#/components/parameters/filter'}
      - {name: newest, in: query, schema: {type: boolean}, description: The last collected first.}
      - {$ref: '#/components/parameters/limit'}
      - {$ref: '#/components/parameters/after'}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [items, next, command]
                properties:
                  items: {type: array, items: {$ref: '#/components/schemas/Case'}}
                  next: {type: [string, 'null'], description: Give it as `after` for the next page. Null on the last.}
                  command: {type: string, description: 'The same on the command line, quoted for a POSIX shell.'}
        default: {$ref: '#/components/responses/Refused'}
  /counts:
    get:
      operationId: countCases
      summary: How many cases match
      x-role: viewer
      parameters:
      - {$ref: '#/components/parameters/filter'}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [total, states, as_of]
                properties:
                  total: {type: integer}
                  states: {$ref: '#/components/schemas/Counts', description: As if `state` had not been given.}
                  as_of:
                    type: string
                    format: date-time
                    description: When it was counted. In a large store that may be some seconds ago.
        default: {$ref: '#/components/responses/Refused'}
  /cases/{id}:
    get:
      operationId: getCase
      summary: A case and its history, without its bytes
      x-role: viewer
      parameters:
      - {$ref: '#/components/parameters/id'}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [case, timeline, revisions, redrives, command]
                properties:
                  case: {$ref: '#/components/schemas/Case'}
                  timeline: {type: array, items: {$ref: '#/components/schemas/Event'}, description: Oldest first.}
                  revisions:
                    type: array
                    items:
                      type: object
                      required: [revision, at, person, reason, how]
                      properties:
                        revision: {type: integer}
                        at: {type: string, format: date-time}
                        person: {type: string}
                        reason: {type: string}
                        how: {type: string}
                  redrives:
                    type: array
                    items:
                      type: object
                      required: [plan, revision, outcome]
                      properties:
                        plan: {type: string}
                        revision: {type: integer}
                        outcome: {type: string, enum: [sending, sent, handled, failed, skipped]}
                  command: {type: string, description: 'The same on the command line, quoted for a POSIX shell.'}
        default: {$ref: '#/components/responses/Refused'}
  /cases/{id}/payload:
    get:
      operationId: getPayload
      summary: A case's key, headers, stack and value
      description: 404 for a purged case.
      x-role: operator
      parameters:
      - {$ref: '#/components/parameters/id'}
      - {$ref: '#/components/parameters/revision'}
      - {$ref: '#/components/parameters/unmask'}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Payload'}}}
        default: {$ref: '#/components/responses/Refused'}
  /cases/{id}/value:
    get:
      operationId: getValue
      summary: A value's exact bytes, as a download
      x-role: operator
      parameters:
      - {$ref: '#/components/parameters/id'}
      - {$ref: '#/components/parameters/revision'}
      - {$ref: '#/components/parameters/unmask'}
      responses:
        '200': {description: OK, content: {application/octet-stream: {schema: {type: string}}}}
        default: {$ref: '#/components/responses/Refused'}
  /export:
    get:
      operationId: exportCases
      summary: A lossless archive, or a list for a spreadsheet
      description: Streamed, and audited. While fields are masked, an archive needs `unmask`.
      x-role: operator
      parameters:
      - {$ref: '#/components/parameters/filter'}
      - {name: csv, in: query, schema: {type: boolean}}
      - {$ref: '#/components/parameters/unmask'}
      responses:
        '200':
          description: OK
          content: {application/x-ndjson: {schema: {type: string}}, text/csv: {schema: {type: string}}}
        default: {$ref: '#/components/responses/Refused'}
  /fix:
    post:
      operationId: fixCases
      summary: Give one case or many a new value
      x-role: operator
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
              - {$ref: '#/components/schemas/Target'}
              - {$ref: '#/components/schemas/Change'}
              - {$ref: '#/components/schemas/Background'}
              - {$ref: '#/components/schemas/Unmask'}
              - type: object
                description: One kind of change.
                properties:
                  set:
                    type: array
                    items: {type: string}
                    description: '`/pointer=JSON`. The JSON is spliced in as it is written.'
                  remove: {type: array, items: {type: string}, description: JSON pointers.}
                  value: {type: string}
                  value_base64: {type: string, description: Exact bytes.}
                  'null': {type: boolean}
                  revert: {type: boolean}
                  revision:
                    type: integer
                    description: 'With one `case`: fail with `stale_revision` unless it is at this revision.'
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/FixReportReply'}}}
        '202': {$ref: '#/components/responses/Started'}
        default: {$ref: '#/components/responses/Refused'}
  /discard:
    post:
      operationId: discardCases
      summary: Set open or fixed cases aside, or bring them back
      x-role: operator
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
              - {$ref: '#/components/schemas/Target'}
              - {$ref: '#/components/schemas/Change'}
              - {$ref: '#/components/schemas/Background'}
              - type: object
                properties: {undo: {type: boolean, description: Reopen such cases.}}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/StateChangeReply'}}}
        '202': {$ref: '#/components/responses/Started'}
        default: {$ref: '#/components/responses/Refused'}
  /close:
    post:
      operationId: closeCases
      summary: Mark cases as finished, or reopen them
      description: A filter without `state` takes the handled ones.
      x-role: operator
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
              - {$ref: '#/components/schemas/Target'}
              - {$ref: '#/components/schemas/Change'}
              - {$ref: '#/components/schemas/Background'}
              - type: object
                properties: {undo: {type: boolean, description: Reopen such cases.}}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/StateChangeReply'}}}
        '202': {$ref: '#/components/responses/Started'}
        default: {$ref: '#/components/responses/Refused'}
  /purge:
    post:
      operationId: purgeCases
      summary: Erase closed cases' contents
      x-role: admin
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
              - {$ref: '#/components/schemas/Target'}
              - {$ref: '#/components/schemas/Change'}
              - {$ref: '#/components/schemas/Background'}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/StateChangeReply'}}}
        '202': {$ref: '#/components/responses/Started'}
        default: {$ref: '#/components/responses/Refused'}
  /plans:
    get:
      operationId: listPlans
      summary: Redrive plans, newest first
      x-role: viewer
      parameters:
      - {$ref: '#/components/parameters/limit'}
      - {$ref: '#/components/parameters/after'}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [items, next, command]
                properties:
                  items: {type: array, items: {$ref: '#/components/schemas/Plan'}}
                  next: {type: [string, 'null'], description: Give it as `after` for the next page. Null on the last.}
                  command: {type: string, description: 'The same on the command line, quoted for a POSIX shell.'}
        default: {$ref: '#/components/responses/Refused'}
    post:
      operationId: makePlan
      summary: Freeze cases into a plan, and give its dry run
      description: Nothing is sent.
      x-role: operator
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
              - {$ref: '#/components/schemas/Target'}
              - {$ref: '#/components/schemas/Background'}
              - {$ref: '#/components/schemas/Unmask'}
              - type: object
                properties:
                  again: {type: boolean, description: Also take cases that were sent or handled.}
                  to_origin: {type: boolean}
                  to_topic: {type: string}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/DryRunReply'}}}
        '202': {$ref: '#/components/responses/Started'}
        default: {$ref: '#/components/responses/Refused'}
  /plans/{id}:
    get:
      operationId: getPlan
      summary: How far a plan has come
      description: Verdicts go on arriving after the state is `done`, while `sent` is above 0.
      x-role: viewer
      parameters:
      - {$ref: '#/components/parameters/id'}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Plan'}}}}
        default: {$ref: '#/components/responses/Refused'}
  /plans/{id}/dry-run:
    get:
      operationId: getDryRun
      summary: What a plan has yet to send
      x-role: operator
      parameters:
      - {$ref: '#/components/parameters/id'}
      - {$ref: '#/components/parameters/unmask'}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/DryRunReply'}}}
        default: {$ref: '#/components/responses/Refused'}
  /plans/{id}/approve:
    post:
      operationId: approvePlan
      summary: Approve another person's plan
      description: Whoever approves neither made the plan nor executes it. The command line cannot approve.
      x-role: operator
      parameters:
      - {$ref: '#/components/parameters/id'}
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/Change'}}}}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [result, notes]
                properties: {result: {$ref: '#/components/schemas/Plan'}, notes: {$ref: '#/components/schemas/Notes'}}
        default: {$ref: '#/components/responses/Refused'}
  /plans/{id}/execute:
    post:
      operationId: executePlan
      summary: Start or resume a plan
      description: Answers at once, and a server sends it in the background.
      x-role: operator
      parameters:
      - {$ref: '#/components/parameters/id'}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
              - {$ref: '#/components/schemas/Change'}
              - type: object
                properties:
                  rate: {type: number, description: 'Records a second. Default: 100.'}
                  first: {type: integer, description: 'Sent ahead of the rest. Default: 5.'}
                  max_failures: {type: integer, description: 'Default: 10.'}
                  wait: {type: string, description: 'For verdicts on the first and the last. Default: `10s`.'}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/PlanReply'}}}
        default: {$ref: '#/components/responses/Refused'}
  /plans/{id}/pause:
    post:
      operationId: pausePlan
      summary: Stop a plan until it is executed again
      x-role: operator
      parameters:
      - {$ref: '#/components/parameters/id'}
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/Change'}}}}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/PlanReply'}}}
        default: {$ref: '#/components/responses/Refused'}
  /plans/{id}/cancel:
    post:
      operationId: cancelPlan
      summary: Stop a plan for good
      x-role: operator
      parameters:
      - {$ref: '#/components/parameters/id'}
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/Change'}}}}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/PlanReply'}}}
        default: {$ref: '#/components/responses/Refused'}
  /plans/{id}/verify:
    post:
      operationId: verifyPlan
      summary: Check that a plan's cases were handled
      x-role: operator
      parameters:
      - {$ref: '#/components/parameters/id'}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
              - {$ref: '#/components/schemas/Change'}
              - {$ref: '#/components/schemas/Background'}
              - type: object
                properties:
                  processed:
                    type: string
                    description: 'The business keys that the consumer has processed: one a line, or the text of a CSV.'
                  column: {type: string, description: The CSV's column.}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [result, command, notes]
                properties:
                  result: {$ref: '#/components/schemas/Verification'}
                  command: {$ref: '#/components/schemas/Command'}
                  notes: {$ref: '#/components/schemas/Notes'}
        '202': {$ref: '#/components/responses/Started'}
        default: {$ref: '#/components/responses/Refused'}
  /isolate:
    post:
      operationId: isolate
      summary: Save the record that a partition is stuck on, and commit past it
      x-role: operator
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
              - {$ref: '#/components/schemas/Change'}
              - {$ref: '#/components/schemas/Background'}
              - {$ref: '#/components/schemas/Unmask'}
              - type: object
                required: [group, topic, partition]
                properties:
                  group: {type: string}
                  topic: {type: string}
                  partition: {type: [integer, string], description: "Its number, or a RocketMQ queue's name."}
                  through: {$ref: '#/components/schemas/Offset', description: Save all from the commit to this offset.}
                  wait:
                    type: boolean
                    description: Save, then wait for the group's members to leave. Executing with it needs `background`.
                  wait_limit: {type: string, description: 'Default: `15m`.'}
                  for:
                    type: string
                    description: 'Without `through`, first see the commit stand still for this long. Default: `6s`.'
                  save_to: {type: string, enum: [topic, store]}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [result, command, notes]
                properties:
                  result: {$ref: '#/components/schemas/Isolation'}
                  command: {$ref: '#/components/schemas/Command'}
                  notes: {$ref: '#/components/schemas/Notes'}
        '202': {$ref: '#/components/responses/Started'}
        default: {$ref: '#/components/responses/Refused'}
  /waiting:
    get:
      operationId: listWaiting
      summary: Records that wait for a retry
      x-role: viewer
      parameters:
      - name: filter
        in: query
        schema: {$ref: '#/components/schemas/WaitingFilter'}
        required: true
        style: form
        explode: true
      - {$ref: '#/components/parameters/limit'}
      - {$ref: '#/components/parameters/after'}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [items, next, topics_without_log, command]
                properties:
                  items: {type: array, items: {$ref: '#/components/schemas/WaitingRecord'}}
                  next: {type: [string, 'null'], description: Give it as `after` for the next page. Null on the last.}
                  topics_without_log: {type: array, items: {type: string}, description: Lazaret has never run the group
                      on these.}
                  command: {type: string, description: 'The same on the command line, quoted for a POSIX shell.'}
        default: {$ref: '#/components/responses/Refused'}
    post:
      operationId: endWaiting
      summary: Retry or quarantine waiting records now
      x-role: operator
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
              - {$ref: '#/components/schemas/WaitingFilter'}
              - {$ref: '#/components/schemas/Change'}
              - {$ref: '#/components/schemas/Background'}
              - type: object
                description: One of the two.
                properties: {retry_now: {type: boolean}, quarantine_now: {type: boolean}}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [result, command, notes]
                properties:
                  result: {$ref: '#/components/schemas/WaitingSummary'}
                  command: {$ref: '#/components/schemas/Command'}
                  notes: {$ref: '#/components/schemas/Notes'}
        '202': {$ref: '#/components/responses/Started'}
        default: {$ref: '#/components/responses/Refused'}
  /jobs/{id}:
    get:
      operationId: getJob
      summary: A job of one's own
      x-role: operator
      parameters:
      - {$ref: '#/components/parameters/id'}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Job'}}}}
        default: {$ref: '#/components/responses/Refused'}
  /jobs/{id}/cancel:
    post:
      operationId: cancelJob
      summary: Stop an isolate that waits
      description: Other jobs run to their end.
      x-role: operator
      parameters:
      - {$ref: '#/components/parameters/id'}
      requestBody: {required: true, content: {application/json: {schema: {type: object}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Job'}}}}
        default: {$ref: '#/components/responses/Refused'}
  /audit:
    get:
      operationId: listAudit
      summary: Who did what, newest first
      x-role: viewer
      parameters:
      - {name: case, in: query, schema: {type: string}}
      - {name: person, in: query, schema: {type: string}, description: A part of the name.}
      - {name: action, in: query, schema: {type: string}}
      - {name: since, in: query, schema: {type: string}}
      - {$ref: '#/components/parameters/limit'}
      - {$ref: '#/components/parameters/after'}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [items, next, command]
                properties:
                  items: {type: array, items: {$ref: '#/components/schemas/AuditEntry'}}
                  next: {type: [string, 'null'], description: Give it as `after` for the next page. Null on the last.}
                  command: {type: string, description: 'The same on the command line, quoted for a POSIX shell.'}
        default: {$ref: '#/components/responses/Refused'}
  /tokens:
    get:
      operationId: listTokens
      summary: Tokens, by name
      x-role: admin
      parameters:
      - {$ref: '#/components/parameters/limit'}
      - {$ref: '#/components/parameters/after'}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [items, next, command]
                properties:
                  items: {type: array, items: {$ref: '#/components/schemas/Token'}}
                  next: {type: [string, 'null'], description: Give it as `after` for the next page. Null on the last.}
                  command: {type: string, description: 'The same on the command line, quoted for a POSIX shell.'}
        default: {$ref: '#/components/responses/Refused'}
    post:
      operationId: createToken
      summary: Make a token
      x-role: admin
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name, role]
              properties:
                name: {type: string, description: 'The person or the script, as the audit trail will name them.'}
                role: {$ref: '#/components/schemas/Role'}
                expires: {type: string, description: 'Such as `90d`. Default: never.'}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [result, command, notes]
                properties:
                  result:
                    type: object
                    required: [token, secret]
                    properties:
                      token: {$ref: '#/components/schemas/Token'}
                      secret: {type: string, description: Shown this once.}
                  command: {$ref: '#/components/schemas/Command'}
                  notes: {$ref: '#/components/schemas/Notes'}
        default: {$ref: '#/components/responses/Refused'}
  /tokens/{id}:
    delete:
      operationId: revokeToken
      summary: Revoke the token of this name, and end its sessions
      x-role: admin
      parameters:
      - {$ref: '#/components/parameters/id'}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [result, command, notes]
                properties:
                  result:
                    type: object
                    required: [name]
                    properties: {name: {type: string}}
                  command: {$ref: '#/components/schemas/Command'}
                  notes: {$ref: '#/components/schemas/Notes'}
        default: {$ref: '#/components/responses/Refused'}
components:
  securitySchemes:
    bearer: {type: http, scheme: bearer}
    cookie:
      type: apiKey
      in: cookie
      name: lazaret
      description: Its name ends in a part of the store's id.
  parameters:
    id: {name: id, in: path, required: true, schema: {type: string}}
    filter:
      name: filter
      in: query
      schema: {$ref: '#/components/schemas/Filter'}
      description: Each property is a parameter of its own. Repeat one for an array.
      style: form
      explode: true
    limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 50}}
    after: {name: after, in: query, schema: {type: string}, description: The `next` of the page before.}
    span:
      name: span
      in: query
      schema: {type: string}
      description: 'How far back a trend goes, from `1m` to `366d`. Default: `24h`.'
    unmask:
      name: unmask
      in: query
      schema: {type: boolean}
      description: Show masked fields. For an admin, and audited.
    revision:
      name: revision
      in: query
      schema: {type: integer}
      description: '0 is the original. Default: the latest.'
  responses:
    Started:
      description: With `background`. Poll the job.
      content: {application/json: {schema: {$ref: '#/components/schemas/Job'}}}
    Refused:
      description: An error.
      content: {application/json: {schema: {$ref: '#/components/schemas/Error'}}}
  schemas:
    Offset:
      type: string
      pattern: ^-?[0-9]+$
      description: A 64-bit offset in decimal, because a JavaScript number would round it.
    Role: {type: string, enum: [viewer, operator, admin]}
    State: {type: string, enum: [open, fixed, sent, handled, closed, discarded, purged]}
    PlanState:
      type: string
      enum: [planned, queued, running, interrupted, paused, stopped, cancelled, done]
      description: '`queued` waits for a server to take it up, or to take it up again. `interrupted` lost its command-line
        executor. `stopped` stopped by itself, and `note` says why.'
    Status:
      type: string
      enum: [ok, backlog, stuck, stopped, open-transaction, offsets-gone, paused, blocked, no-commit, unavailable, unknown]
    Problem:
      type: object
      required: [code, message]
      properties:
        code:
          type: string
          enum: [bad_request, unauthenticated, bad_credentials, forbidden, cross_site, bad_host, insecure_listener, not_found,
            method_not_allowed, failed, stale_revision, approval_required, same_person, too_large, unsupported_media_type,
            rate_limited, broker_denied, brokers_unavailable, store_unavailable, busy]
          description: Stable. docs/api.md has the status and the meaning of each.
        message: {type: string, description: 'What happened and what to do, in English.'}
    Error:
      type: object
      required: [error]
      properties: {error: {$ref: '#/components/schemas/Problem'}}
    Session:
      type: object
      required: [name, role, via, expires_at, server]
      properties:
        name: {type: string}
        role: {$ref: '#/components/schemas/Role'}
        via: {type: string, enum: [token, cookie, proxy]}
        expires_at: {type: [string, 'null'], format: date-time}
        server:
          type: object
          required: [version, broker, cluster, store, approval_required, masks, decodes, interval]
          properties:
            version: {type: string}
            broker: {type: string, enum: [kafka, rocketmq]}
            cluster: {type: string}
            store: {type: string, enum: [sqlite, postgresql]}
            approval_required: {type: boolean}
            masks:
              type: boolean
              description: Whether the server hides fields. An admin may then pass `unmask`.
            decodes: {type: boolean, description: Whether the server pipes values through a decoder before it shows them.}
            interval: {type: number, description: Seconds between looks at the brokers.}
    Token:
      type: object
      required: [name, role, created_at, created_by, expires_at, last_used_at]
      properties:
        name: {type: string}
        role: {$ref: '#/components/schemas/Role'}
        created_at: {type: string, format: date-time}
        created_by: {type: string}
        expires_at: {type: [string, 'null'], format: date-time}
        last_used_at: {type: [string, 'null'], format: date-time}
    Alert:
      type: object
      required: [id, kind, group, topic, cause, partitions, summary, action, status, started_at, ended_at]
      properties:
        id: {type: string}
        kind: {type: string, description: One of those in docs/alerts.md.}
        group: {type: string}
        topic: {type: string}
        cause: {type: string}
        partitions: {type: array, items: {type: integer}}
        queues: {type: array, items: {type: string}, description: 'Their names, on RocketMQ.'}
        summary: {type: string}
        action: {type: string}
        status: {type: string, enum: [firing, resolved]}
        started_at: {type: string, format: date-time}
        ended_at: {type: [string, 'null'], format: date-time}
    Counts:
      type: object
      required: [open, fixed, sent, handled, closed, discarded, purged]
      properties:
        open: {type: integer}
        fixed: {type: integer}
        sent: {type: integer}
        handled: {type: integer}
        closed: {type: integer}
        discarded: {type: integer}
        purged: {type: integer}
    Trend:
      type: object
      description: Cases by the time of their last failure, oldest first.
      required: [start, step, counts]
      properties:
        start: {type: string, format: date-time}
        step: {type: number, description: Seconds in a bucket.}
        counts: {type: array, items: {type: integer}}
    Subscription:
      type: object
      description: One group on one topic.
      required: [group, topic, status, lag, waiting, open, breaker, partitions]
      properties:
        group: {type: string}
        topic: {type: string}
        status: {$ref: '#/components/schemas/Status', description: The worst of its partitions.}
        lag: {type: integer}
        waiting:
          type: [integer, 'null']
          description: Records that wait for a retry. Null if the group does not run Lazaret, or before the first count.
        open: {type: integer, description: Cases that are open or fixed.}
        breaker:
          type: string
          enum: [closed, open, paused, unknown]
          description: From the group's commits. `paused` is `--pause-above`; `unknown` is a group with no running Lazaret
            member.
        partitions:
          type: array
          items:
            type: object
            required: [partition, status, lag]
            properties:
              partition: {type: integer}
              status: {$ref: '#/components/schemas/Status'}
              lag: {type: [integer, 'null']}
              queue: {type: string, description: 'Its name, on RocketMQ.'}
    Overview:
      type: object
      required: [watched_at, as_of, failing, alerts, plans, cases, open_causes, oldest_open, subscriptions, subscriptions_total,
        sources]
      properties:
        watched_at:
          type: [string, 'null']
          format: date-time
          description: The last look at the brokers that succeeded.
        as_of:
          type: string
          format: date-time
          description: When it was counted. In a large store that may be some seconds ago.
        failing:
          type: array
          items:
            type: object
            required: [duty, since, message]
            properties: {duty: {type: string}, since: {type: string, format: date-time}, message: {type: string}}
          description: What the server cannot do now, so that the rest may be out of date.
        alerts:
          type: array
          items: {$ref: '#/components/schemas/Alert'}
          description: Those that fire, newest first; at most 100.
        plans:
          type: array
          items: {$ref: '#/components/schemas/Plan'}
          description: Those that are queued, running, interrupted, paused or stopped, and those that wait for an approval;
            at most 20.
        cases: {$ref: '#/components/schemas/Counts'}
        open_causes: {type: integer}
        oldest_open:
          oneOf:
          - {$ref: '#/components/schemas/Case'}
          - {type: 'null'}
          description: The open or fixed case that first failed longest ago.
        subscriptions:
          type: array
          items: {$ref: '#/components/schemas/Subscription'}
          description: The worst first; at most 100.
        subscriptions_total: {type: integer}
        sources:
          type: array
          items:
            type: object
            required: [topic, owner]
            properties:
              topic: {type: string}
              owner: {type: string, description: 'Another store, or empty for this one.'}
          description: The dead-letter topics that are collected.
    Record:
      type: object
      required: [offset, timestamp, key, bytes, form, value]
      properties:
        offset: {$ref: '#/components/schemas/Offset'}
        timestamp: {type: string, format: date-time}
        key: {type: [string, 'null']}
        bytes: {type: integer}
        form: {type: string}
        value: {type: string, description: Its first thousand bytes or so.}
    Partition:
      type: object
      required: [group, topic, partition, committed, end, lag, status, for, delay, drain, consumed, produced, client,
        host, record, note]
      properties:
        group: {type: string}
        topic: {type: string}
        partition: {type: integer}
        queue: {type: string, description: 'On RocketMQ, the name of the partition, such as `broker-a:2`. Otherwise empty.'}
        committed: {oneOf: [{$ref: '#/components/schemas/Offset'}, {type: 'null'}]}
        end: {oneOf: [{$ref: '#/components/schemas/Offset'}, {type: 'null'}]}
        lag: {type: [integer, 'null']}
        status: {$ref: '#/components/schemas/Status'}
        for: {type: [number, 'null'], description: Seconds that the commit has stood still.}
        delay: {type: [number, 'null']}
        drain: {type: [number, 'null']}
        consumed: {type: [number, 'null'], description: Offsets a second.}
        produced: {type: [number, 'null']}
        client: {type: string}
        host: {type: string}
        record:
          oneOf:
          - {$ref: '#/components/schemas/Record'}
          - {type: 'null'}
          description: What a stuck or stopped partition stands before. Null for a viewer.
        note: {type: string}
    Cause:
      type: object
      required: [id, cases, open, first_seen, last_seen, topics, groups, producers, class, type, pattern, fingerprint,
        trend]
      properties:
        id: {type: string}
        cases: {type: integer}
        open: {type: integer, description: Open or fixed.}
        first_seen: {type: string, format: date-time}
        last_seen: {type: string, format: date-time}
        topics: {type: array, items: {type: string}}
        groups: {type: array, items: {type: string}}
        producers: {type: array, items: {type: string}, description: Each with its version.}
        class: {type: string}
        type: {type: string}
        pattern:
          type: [string, 'null']
          description: The message with ids and numbers masked. Null for a viewer.
        fingerprint: {type: integer, description: The version of the grouping rule.}
        trend: {$ref: '#/components/schemas/Trend'}
    Case:
      type: object
      required: [id, state, topic, partition, offset, group, key, business_key, cause, class, type, reason, attempts,
        first_failure, last_failure, timestamp, producer, version, decoder, why, operator, revision, plan, format, from,
        from_partition, from_offset]
      properties:
        id: {type: string}
        state: {$ref: '#/components/schemas/State'}
        topic: {type: [string, 'null']}
        partition: {type: [integer, 'null']}
        queue: {type: [string, 'null'], description: 'On RocketMQ, the name of the partition, such as `broker-a:2`.'}
        message_id: {type: [string, 'null'], description: 'On RocketMQ, the id that its producer gave it.'}
        offset: {oneOf: [{$ref: '#/components/schemas/Offset'}, {type: 'null'}]}
        group: {type: [string, 'null']}
        key:
          type: [string, 'null']
          description: Bytes that are not text are spelled `\xNN`. Null for a viewer.
        business_key: {type: [string, 'null'], description: Null for a viewer.}
        cause: {type: string}
        class: {type: string}
        type: {type: string}
        reason: {type: [string, 'null'], description: Null for a viewer.}
        attempts: {type: integer}
        first_failure: {type: string, format: date-time}
        last_failure: {type: string, format: date-time}
        timestamp: {type: [string, 'null'], format: date-time, description: The record's own.}
        producer: {type: string}
        version: {type: string}
        decoder: {type: string}
        why: {type: string}
        operator: {type: string}
        revision: {type: integer, description: 0 is the original.}
        plan: {type: string, description: 'The latest that took it, or empty.'}
        format: {type: string}
        from: {type: string, description: The dead-letter topic.}
        from_partition: {type: integer}
        from_offset: {$ref: '#/components/schemas/Offset'}
    Event:
      type: object
      required: [at, action, person, detail, reason]
      properties:
        at: {type: string, format: date-time}
        action:
          type: string
          description: '`produced`, `first-failure`, `last-failure`, or an audit entry''s action. Attempts between the
            first and the last are counted, not timed.'
        person: {type: string}
        detail: {type: string}
        reason: {type: string, description: The person's.}
    Bytes:
      type: object
      required: [form, size, shown, base64]
      properties:
        form: {type: string, enum: ['null', empty, json, text, hex, masked]}
        size: {type: integer}
        shown: {type: string, description: 'For reading: decoded, masked, and indented or dumped as hex.'}
        base64:
          type: [string, 'null']
          description: The exact bytes, for editing. Null for a null value, and while fields are masked.
    Payload:
      type: object
      required: [revision, key, key_base64, headers, stack, value, command]
      properties:
        revision: {type: integer}
        key: {type: [string, 'null']}
        key_base64: {type: [string, 'null']}
        headers:
          type: array
          items:
            type: object
            required: [name, value, value_base64]
            properties:
              name: {type: string}
              value: {type: [string, 'null']}
              value_base64: {type: [string, 'null']}
        stack: {type: string}
        value: {$ref: '#/components/schemas/Bytes'}
        command: {type: string, description: 'The same on the command line, quoted for a POSIX shell.'}
    Difference:
      type: object
      description: Both sides are JSON text, or `(null)`, `(empty)`, `(absent)` and the like.
      required: [id, key, path, before, after]
      properties:
        id: {type: string}
        key: {type: [string, 'null']}
        path: {type: string, description: A JSON pointer. Empty for the whole value.}
        before: {type: string}
        after: {type: string}
    FixReport:
      type: object
      required: [how, cases, changed, unchanged, failed, up_to, executed, diffs, refusals]
      properties:
        how: {type: string}
        cases: {type: integer}
        changed: {type: integer}
        unchanged: {type: integer}
        failed: {type: integer}
        up_to: {type: integer}
        executed: {type: boolean}
        diffs:
          type: array
          items: {$ref: '#/components/schemas/Difference'}
          description: Of the first 10 cases.
        refusals:
          type: array
          items:
            type: object
            required: [id, why]
            properties: {id: {type: string}, why: {type: string}}
    StateChange:
      type: object
      required: [action, selection, cases, states, up_to, executed, remaining_copies]
      properties:
        action: {type: string}
        selection: {type: string}
        cases: {type: integer}
        states:
          type: object
          additionalProperties: {type: integer}
          description: How many of them were in each state.
        up_to: {type: integer}
        executed: {type: boolean}
        remaining_copies:
          type: array
          items:
            type: object
            required: [place, what]
            properties: {place: {type: string}, what: {type: string}}
          description: What a purge cannot reach.
    Plan:
      type: object
      required: [plan, state, note, cases, pending, sent, handled, failed, skipped, selection, planned_at, planned_by,
        executed_by, approved_by]
      properties:
        plan: {type: string}
        state: {$ref: '#/components/schemas/PlanState'}
        note: {type: string}
        cases: {type: integer}
        pending: {type: integer}
        sent: {type: integer, description: With no verdict yet.}
        handled: {type: integer}
        failed: {type: integer}
        skipped: {type: integer}
        selection: {type: string}
        planned_at: {type: string, format: date-time}
        planned_by: {type: string}
        executed_by: {type: string}
        approved_by: {type: string, description: Empty until it is approved.}
    DryRun:
      type: object
      required: [plan, state, cluster, selection, cases, fixed, keys, destinations, top_keys, diffs, warnings]
      properties:
        plan: {type: string}
        state: {$ref: '#/components/schemas/PlanState'}
        cluster: {type: string}
        selection: {type: string}
        cases: {type: integer, description: Still to be sent.}
        fixed: {type: integer}
        keys: {type: integer, description: Distinct keys.}
        destinations:
          type: array
          items:
            type: object
            required: [cases, topic, group, readers, other_groups]
            properties:
              cases: {type: integer}
              topic: {type: string}
              group: {type: string}
              readers: {type: string}
              other_groups: {type: array, items: {type: string}, description: Those that get the records too.}
        top_keys:
          type: array
          items:
            type: object
            required: [key, cases]
            properties: {key: {type: [string, 'null']}, cases: {type: integer}}
        diffs: {type: array, items: {$ref: '#/components/schemas/Difference'}}
        warnings: {type: array, items: {type: string}}
    Verification:
      type: object
      required: [plan, state, verified, cases, handled, failed, sent, missing, doubled, pending, skipped, confirmed, problems]
      properties:
        plan: {type: string}
        state: {$ref: '#/components/schemas/PlanState'}
        verified: {type: boolean}
        cases: {type: integer}
        handled: {type: integer}
        failed: {type: integer}
        sent: {type: integer}
        missing: {type: integer}
        doubled: {type: integer}
        pending: {type: integer}
        skipped: {type: integer}
        confirmed: {type: integer, description: 'Handled, as only `processed` shows. `execute` records it.'}
        problems:
          type: array
          items:
            type: object
            required: [id, business_key, verdict, reason]
            properties:
              id: {type: string}
              business_key: {type: [string, 'null']}
              verdict: {type: string}
              reason: {type: string}
    Isolation:
      type: object
      required: [group, topic, partition, committed, resume_at, records, saved_to, members, executed, first_records]
      properties:
        group: {type: string}
        topic: {type: string}
        partition: {type: integer}
        queue: {type: string, description: 'On RocketMQ, the name of the partition, such as `broker-a:2`. Otherwise empty.'}
        committed: {$ref: '#/components/schemas/Offset', description: Before.}
        resume_at: {$ref: '#/components/schemas/Offset'}
        records: {type: integer, description: 0 if the commit is past it already.}
        saved_to: {type: string}
        members:
          type: integer
          description: 'On Kafka they must stop once: execute with `wait` and `background`.'
        executed: {type: boolean}
        first_records: {type: array, items: {$ref: '#/components/schemas/Record'}}
    WaitingRecord:
      type: object
      required: [topic, partition, offset, key, state, due, attempts, class, reason, first_failure, plan, owned]
      properties:
        topic: {type: string}
        partition: {type: integer}
        offset: {$ref: '#/components/schemas/Offset'}
        key: {type: [string, 'null'], description: Null for a viewer.}
        state: {type: string, enum: [delayed, due, behind]}
        due: {type: [string, 'null'], format: date-time}
        attempts: {type: integer}
        class: {type: [string, 'null']}
        reason: {type: [string, 'null'], description: Null for a viewer.}
        first_failure: {type: [string, 'null'], format: date-time}
        plan: {type: string}
        owned: {type: boolean, description: Whether a Lazaret member holds its partition.}
    WaitingSummary:
      type: object
      required: [selected, unowned, topics_without_log]
      properties:
        selected: {type: integer}
        unowned: {type: integer}
        topics_without_log: {type: array, items: {type: string}}
    AuditEntry:
      type: object
      required: [id, at, person, action, cases, detail, reason]
      properties:
        id: {type: string}
        at: {type: string, format: date-time}
        person: {type: string}
        action: {type: string}
        cases: {type: integer}
        detail: {type: string}
        reason: {type: string}
    Job:
      type: object
      description: An action that runs in the background. It is kept for 10 minutes after its end.
      required: [id, state, what, done, total, notes, reply, error]
      properties:
        id: {type: string}
        state: {type: string, enum: [running, done, failed, interrupted]}
        what:
          type: string
          description: The step that is under way. An isolate has `waiting for members` when they must be stopped, and
            `waiting for the consumer` while a running RocketMQ consumer has yet to take the new offset.
        done: {type: integer}
        total: {type: integer, description: 0 while it is not known.}
        notes:
          type: array
          items: {type: string}
          description: What it has said so far, such as when to stop the consumers.
        reply:
          type: [object, 'null']
          description: 'Once done: what the action answers without `background`.'
        error: {oneOf: [{$ref: '#/components/schemas/Problem'}, {type: 'null'}]}
    Filter:
      type: object
      description: Each part narrows the selection. `key`, `business`, `header`, `text` and `error` need the role operator.
      properties:
        case: {type: array, items: {type: string}, description: 'Ids, or their beginnings. At most 1,000.'}
        state:
          type: array
          items: {$ref: '#/components/schemas/State'}
          description: By default all but `purged`, or those that the action applies to.
        cause: {type: string}
        topic: {type: string}
        group: {type: string}
        from: {type: array, items: {type: string}, description: Dead-letter topics.}
        since: {type: string, description: 'RFC 3339, a date, or how long ago: `2h`.'}
        until: {type: string}
        key: {type: string}
        business: {type: string, description: A business key.}
        header: {type: array, items: {type: string}, description: '`NAME` or `NAME=VALUE`.'}
        text: {type: string, description: A part of the value.}
        error: {type: string, description: A part of the reason or the error's type.}
        producer: {type: string}
        producer_version: {type: string}
        in_plan: {type: string}
    Target:
      allOf:
      - {$ref: '#/components/schemas/Filter'}
      - type: object
        properties:
          all: {type: boolean, description: Needed when no filter is given.}
          up_to: {type: integer, description: 'As a preview gave it, to leave out the cases that were collected since.'}
    Change:
      type: object
      properties:
        execute: {type: boolean, description: 'Without it the reply is a preview, and nothing changes.'}
        reason: {type: string, description: Needed with `execute`.}
    Background:
      type: object
      properties: {background: {type: boolean, description: Answer 202 with a job at once.}}
    Unmask:
      type: object
      properties:
        unmask:
          type: boolean
          description: Show the fields that the server masks. For an admin, and audited.
    WaitingFilter:
      type: object
      required: [group, topic]
      properties:
        group: {type: string}
        topic: {type: array, items: {type: string}}
        partition: {type: integer}
        offset: {$ref: '#/components/schemas/Offset'}
        key: {type: string, description: Needs the role operator.}
        error: {type: string, description: Needs the role operator.}
    Command:
      type: string
      description: The command line that makes this change, quoted for a POSIX shell. A preview's has `--execute` too,
        and `TEXT` if no reason was given.
    Notes: {type: array, items: {type: string}, description: 'Warnings and remarks, in English.'}
    FixReportReply:
      type: object
      required: [result, command, notes]
      properties:
        result: {$ref: '#/components/schemas/FixReport'}
        command: {$ref: '#/components/schemas/Command'}
        notes: {$ref: '#/components/schemas/Notes'}
    StateChangeReply:
      type: object
      required: [result, command, notes]
      properties:
        result: {$ref: '#/components/schemas/StateChange'}
        command: {$ref: '#/components/schemas/Command'}
        notes: {$ref: '#/components/schemas/Notes'}
    PlanReply:
      type: object
      required: [result, command, notes]
      properties:
        result: {$ref: '#/components/schemas/Plan'}
        command: {$ref: '#/components/schemas/Command'}
        notes: {$ref: '#/components/schemas/Notes'}
    DryRunReply:
      type: object
      required: [result, command, notes]
      properties:
        result: {$ref: '#/components/schemas/DryRun'}
        command: {$ref: '#/components/schemas/Command'}
        notes: {$ref: '#/components/schemas/Notes'}
