# A made-up guild that builds a tide-table service. Each key is a file of the content root.
# `{t-5}` is the time five hours before the demo starts, and `{d-5}` its date.
guild.config.yaml:
  host_names: [harbour, mika]
members/mika.yaml: {name: mika, category: core, active: true, display_name: Mika (you)}
members/wren.yaml: {name: wren, category: professional, active: true, display_name: Builder}
members/sora.yaml: {name: sora, category: professional, active: true, display_name: 文書担当}
members/flint.yaml: {name: flint, category: professional, active: true, display_name: Critic}
members/juno.yaml: {name: juno, category: trial, active: true, display_name: Tester}
members/otto.yaml: {name: otto, category: assignee, active: false}

requests/pending/{d-52}-0001.yaml:
  id: "{d-52}-0001"
  from: flint
  action: Serve yesterday's table, marked as old, when the gauge feed is down
  reason: >-
    The feed dropped three times last month, and each time the page showed a blank chart.
    An old table with a clear date is more use on a pier than no table.
  state: pending
  created_at: "{t-52}"
  status_log: [{state: pending, by: flint, at: "{t-52}", note: created}]
  reviews: []
  executors: [wren]
requests/pending/{d-7}-0011.yaml:
  id: "{d-7}-0011"
  from: wren
  action: "Fix issue i-{d-30}-0003: high water is an hour late on the night the clocks change"
  reason: >-
    Predictions are stored in local time, so the repeated hour folds two readings into one.
    I would store UTC and convert when a page is rendered. The migration touches 14 months
    of tables and can be run again safely.
  state: pending
  created_at: "{t-7}"
  status_log: [{state: pending, by: wren, at: "{t-7}", note: created}]
  reviews:
    - {by: flint, lense: layer, verdict: ok, comment: Conversion at the edge is the right place., at: "{t-6}"}
    - by: juno
      lense: devil
      verdict: concern
      comment: |-
        Harbours that saved a CSV export will see every row shift by an hour.
        Could the export name its time zone in the header?
      at: "{t-5}"
  executors: [wren]
  auto_review: mika
  target: src/tables.py
  promoted_from: i-{d-30}-0003
requests/pending/{d-6}-0012.yaml:
  id: "{d-6}-0012"
  from: juno
  action: Delete the tables from before 2020 to speed up the test suite
  reason: Loading them takes 40 seconds of every run. Nobody has opened one this year.
  state: pending
  created_at: "{t-6}"
  status_log: [{state: pending, by: juno, at: "{t-6}", note: created}]
  reviews:
    - {by: flint, lense: user, verdict: reject, comment: The flood insurers cite them., at: "{t-4}"}
  executors: [juno]
requests/pending/{d-4}-0013.yaml:
  id: "{d-4}-0013"
  from: sora
  action: 潮見表の凡例を日本語でも表示する
  reason: 漁協から「大潮」と「小潮」の印が分かりにくいと連絡がありました。i-{d-20}-0005と合わせて直します。
  state: pending
  created_at: "{t-4}"
  status_log: [{state: pending, by: sora, at: "{t-4}", note: created}]
  reviews: []
  executors: [sora]
requests/approved/{d-9}-0009.yaml:
  id: "{d-9}-0009"
  from: flint
  action: Limit each API key to 60 calls a minute
  reason: One dashboard polls every 200 ms. See rev-{d-8}-001.
  state: approved
  created_at: "{t-9}"
  status_log:
    - {state: pending, by: flint, at: "{t-9}", note: created}
    - {state: approved, by: harbour, at: "{t-8}"}
  reviews: []
  executors: [wren]
  claimed_by: wren
  claimed_at: "{t-3}"
  claim_note: after the time zone fix
  witnesses: [flint, wren]
  witness_updated_at: {wren: "{t-0}"}
  mutation_seq: 3
requests/executing/{d-40}-0002.yaml:
  id: "{d-40}-0002"
  from: wren
  action: Add the six river stations to the prediction model
  reason: Each needs a year of readings fitted, and a page.
  state: executing
  created_at: "{t-40}"
  status_log:
    - {state: pending, by: wren, at: "{t-40}", note: created}
    - {state: approved, by: mika, at: "{t-38}"}
    - {state: executing, by: otto, at: "{t-37}"}
    - {state: executing, by: sora, at: "{t-31}", note: pages are written}
  reviews: []
  executors:
    - {name: otto, status: pending}
    - {name: sora, status: completed, completed_at: "{t-31}", note: pages are written}
requests/completed/{d-10}-0008.yaml:
  id: "{d-10}-0008"
  from: wren
  action: Retry the gauge download with a growing delay
  reason: A single timeout at 03:00 left the morning table empty.
  state: completed
  created_at: "{t-10}"
  status_log:
    - {state: pending, by: wren, at: "{t-10}", note: created}
    - {state: approved, by: flint, at: "{t-9}"}
    - {state: executing, by: wren, at: "{t-8}"}
    - {state: completed, by: wren, at: "{t-3}", note: Five tries over ten minutes.}
  reviews: []
  executors: [wren]
  auto_review: mika
  completion_note: Five tries over ten minutes.
requests/completed/{d-76}-0001.yaml:
  id: "{d-76}-0001"
  from: sora
  action: Print a month on one A4 page
  reason: The harbour office pins it to the door.
  state: completed
  created_at: "{t-75}"
  status_log:
    - {state: pending, by: sora, at: "{t-75}", note: created}
    - {state: approved, by: mika, at: "{t-74}"}
    - {state: executing, by: sora, at: "{t-72}"}
    - {state: completed, by: sora, at: "{t-60}"}
  reviews: [{by: flint, lense: user, verdict: ok, comment: Legible at arm's length., at: "{t-58}"}]
  thanks: [{by: mika, to: sora, at: "{t-55}", reason: It is on the door already.}]
  executors: [sora]
requests/failed/{d-12}-0006.yaml:
  id: "{d-12}-0006"
  from: mika
  action: Renew the certificate of the gauge feed
  reason: It runs out on Monday, and the table stops with it.
  state: failed
  created_at: "{t-12}"
  status_log:
    - {state: pending, by: mika, at: "{t-12}", note: created}
    - {state: approved, by: harbour, at: "{t-11}"}
    - {state: executing, by: juno, at: "{t-9}"}
    - {state: failed, by: juno, at: "{t-8}", note: "no credentials, need a human"}
  reviews: []
  executor: juno
  failure_reason: "no credentials, need a human"
requests/completed/{d-15}-0004.yaml:
  id: "{d-15}-0004"
  from: juno
  action: Round every height to ten centimetres
  reason: The last digit is noise.
  state: completed
  created_at: "{t-15}"
  status_log:
    - {state: pending, by: juno, at: "{t-15}", note: created}
    - {state: approved, by: sora, at: "{t-13}"}
    - {state: executing, by: juno, at: "{t-12}"}
    - {state: completed, by: juno, at: "{t-10}"}
  reviews:
    - {by: flint, lense: user, verdict: reject, at: "{t-5}",
       comment: "rounds depths up, so boats will ground. Round down."}
  executors: [juno]
requests/completed/{d-50}-0005.yaml:
  id: "{d-50}-0005"
  from: wren
  action: Fix the spelling of two station names
  reason: The harbour office wrote in.
  state: completed
  created_at: "{t-50}"
  status_log:
    - {state: pending, by: wren, at: "{t-50}", note: created}
    - {state: approved, by: wren, at: "{t-50}", note: "fast-track: self-approved"}
    - {state: executing, by: wren, at: "{t-50}", note: "fast-track: self-executed"}
    - {state: completed, by: wren, at: "{t-50}"}
  reviews: []
  executor: wren
requests/denied/{d-100}-0001.yaml:
  id: "{d-100}-0001"
  from: otto
  action: Rewrite the fitter in another language
  reason: It might be faster.
  state: denied
  created_at: "{t-100}"
  status_log:
    - {state: pending, by: otto, at: "{t-100}", note: created}
    - {state: denied, by: mika, at: "{t-96}", note: It runs once a year. Measure first.}
  reviews: []
  deny_reason: It runs once a year. Measure first.

issues/i-{d-30}-0003.yaml:
  id: i-{d-30}-0003
  from: juno
  severity: high
  area: tables
  text: High water is an hour late on the night the clocks change.
  state: resolved
  created_at: "{t-30}"
  notes: [{by: wren, text: Seen at all nine stations., at: "{t-12}"}]
  state_log: [{state: resolved, by: wren, at: "{t-7}"}]
issues/i-{d-26}-0004.yaml:
  {id: "i-{d-26}-0004", from: flint, severity: high, area: api, state: open, created_at: "{t-26}",
   text: "An unknown station id answers 500 with a stack trace, where it should answer 404."}
issues/i-{d-20}-0005.yaml:
  {id: "i-{d-20}-0005", from: sora, severity: med, area: docs, state: open, created_at: "{t-20}",
   text: 月齢の記号が白黒印刷では区別できない。}
issues/i-{d-14}-0006.yaml:
  {id: "i-{d-14}-0006", from: juno, severity: low, area: charts, state: open, created_at: "{t-14}",
   text: The chart's last label is cut off on narrow phones.}
issues/i-{d-11}-0007.yaml:
  {id: "i-{d-11}-0007", from: wren, severity: low, area: build, state: open, created_at: "{t-11}",
   text: The build downloads the fonts twice.}
issues/i-{d-90}-0001.yaml:
  id: i-{d-90}-0001
  from: flint
  severity: med
  area: model
  text: Storm surge is not modelled, and the page does not say so.
  state: deferred
  created_at: "{t-90}"
  state_log: [{state: deferred, by: mika, at: "{t-80}"}]

inbox/mika.yaml:
  messages:
    - {from: wren, to: mika, type: message, at: "{t-7}", read: false,
       text: "{d-7}-0011 is ready for your decision. I can start within the hour."}
    - {from: juno, to: mika, type: message, at: "{t-6}", read: false,
       text: "The suite is slow. Please look at {d-6}-0012."}
    - {from: sora, to: mika, type: broadcast, at: "{t-4}", read: false, text: 今夜の作業はここまでです。続きは朝に。}
    - {from: wren, to: mika, type: message, at: "{t-3}", read: false,
       text: "{d-10}-0008 is done and waits for your review."}
    - {from: flint, to: mika, type: message, at: "{t-2}", read: false,
       text: I paused the play on warnings. The invitation is for you.}
  version: 5
inbox/wren.yaml:
  messages:
    - {from: flint, to: wren, type: message, at: "{t-9}", read: true, read_at: "{t-8}", read_by: wren,
       text: The limit should answer 429 with Retry-After.}
    - {from: sora, to: wren, type: broadcast, at: "{t-4}", read: false, text: 今夜の作業はここまでです。続きは朝に。}
  version: 3

agora/games/warnings.yaml:
  {slug: warnings, kind: quest, title: When should the page warn of a flood?, created_at: "{t-120}",
   created_by: mika, description: Find a rule that people will still believe after a year.}
agora/games/scratch.yaml: {slug: scratch, kind: sandbox, title: Loose ideas, created_at: "{t-200}", created_by: sora}
agora/plays/warnings/{d-16}-001.yaml:
  id: "{d-16}-001"
  game: warnings
  state: suspended
  started_at: "{t-16}"
  started_by: flint
  moves:
    - {id: "001", at: "{t-16}", by: flint, text: "A fixed height would have warned 41 times last year, and 38 were dry days."}
    - {id: "002", at: "{t-13}", by: wren, text: "Adding onshore wind brings it to 6, but i-{d-90}-0001 is still deferred."}
  suspensions:
    - at: "{t-2}"
      by: flint
      cliff: Both rules catch the three real floods. One cries wolf; the other needs a wind feed.
      invitation: Decide whether we may depend on a second feed, then resume.
agora/plays/scratch/{d-28}-001.yaml:
  id: "{d-28}-001"
  game: scratch
  state: playing
  started_at: "{t-28}"
  started_by: sora
  moves: [{id: "001", at: "{t-28}", by: sora, text: What if the table could be read aloud over the harbour radio?}]

devil/lenses/offline.yaml:
  {name: offline, title: With no signal, description: What does a boat see when it has no connection?}
devil/reviews/rev-{d-8}-001.yaml:
  id: rev-{d-8}-001
  target: {type: file, ref: src/api.py}
  state: open
  opened_at: "{t-8}"
  opened_by: flint
  entries:
    - {id: e-001, at: "{t-8}", by: flint, persona: red-team, lense: injection, kind: finding, status: open,
       text: The station name reaches the CSV export unquoted, severity: high,
       severity_rationale: A name that starts with = runs as a formula.}
    - {id: e-002, at: "{t-7}", by: wren, persona: author-defender, lense: injection, kind: resistance,
       text: Only harbour masters can name a station., addresses: e-001}
    - {id: e-003, at: "{t-6}", by: flint, persona: red-team, lense: temporal, kind: finding, status: open,
       text: A cached table outlives the correction that replaces it, severity: medium,
       severity_rationale: Wrong for at most six hours.}
    - {id: e-004, at: "{t-6}", by: flint, persona: mirror, lense: crypto, kind: skip, text: Nothing here is secret.}
    - {id: e-005, at: "{t-6}", by: flint, persona: mirror, lense: memory-safety, kind: skip, text: No native code.}
devil/reviews/rev-{d-70}-001.yaml:
  id: rev-{d-70}-001
  target: {type: pr, ref: print layout}
  state: concluded
  opened_at: "{t-70}"
  opened_by: flint
  entries:
    - {id: e-001, at: "{t-70}", by: flint, persona: red-team, lense: coherence, kind: finding, status: open,
       text: The printed page does not say when it was printed, severity: low,
       severity_rationale: A door keeps an old page for months.}
  conclusion: {at: "{t-62}", by: flint, synthesis: Fit to ship., unresolved: [e-001]}

ctx/ctx-{d-150}-001.yaml:
  {id: "ctx-{d-150}-001", created_at: "{t-150}", created_by: wren, tags: ["topic:datum"],
   fact: Heights are above mean sea level.}
ctx/ctx-{d-45}-001.yaml:
  {id: "ctx-{d-45}-001", created_at: "{t-45}", created_by: flint, tags: ["topic:datum", "kind:correction"],
   fact: "Heights are above chart datum, not mean sea level.", supersedes: "ctx-{d-150}-001"}

sessions/{d-3}-002.yaml: {id: "{d-3}-002", kind: rest, by: sora, at: "{t-3}", note: 朝まで休みます。}
observations/o-{d-3}-0001.yaml:
  id: o-{d-3}-0001
  kind: rom
  by: wren
  at: "{t-3}"
  subject: "{d-10}-0008"
  source: retry-test
  envelope:
    v: 1
    engine: {windows: 1, names: [clock], feat: base}
    cost: {instrs: 48210, hostcalls: 5, mempeak_pages: 17, mode: metered}
    io: {out_bytes: 64, out_fnv1a: 9c1f02ab}
    capabilities: {declared: 1, used: 1, used_names: [{name: clock, count: 5}]}
delta/delta-{d-13}-001.yaml:
  {id: "delta-{d-13}-001", created_at: "{t-13}", created_by: flint, candidate: the README,
   text: A warning that is wrong twice a month is ignored by the third.}
