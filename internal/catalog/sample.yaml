# A fictitious catalogue that uses every key, in each of its shapes. `aval schema catalogue` is made from how the loader
# reads it. What follows ## describes the key to editors. A key is required if every map like its own here needs it.
version: 1 ## The version of the format: 1.
include: ["sample.*"] ## More files: paths or globs, from this file's folder.
locales: [en] ## The languages of your texts. The first serves readers of any other.
timezone: UTC ## The IANA zone of a conversation that names none.
origins: [https://shop.example] ## The sites whose pages may show the card.
site: https://shop.example ## Where the hosted page sends a visitor back to.
retention: ## How long what is finished is kept.
  payloads: 30d ## Arguments, summaries, results and messages.
  events: 400d ## The audit log. At least as long as payloads.
limits: ## The limits on execute proposals.
  within: 10m ## The period in which proposals are counted.
  proposals: 200 ## One user's proposals in each period.
  waiting: 50 ## One user's open actions.
  anonymous_proposals: 1000 ## The proposals of all a tenant's anonymous visitors.
  anonymous_waiting: 200 ## The open actions of all a tenant's anonymous visitors.
constants: {most: 100} ## Values that expressions use by name.
functions: ## Expressions with parameters, written name(a, b): expression.
  twice(x): x * 2
  half: {params: [x], body: x / 2}

backends: ## The systems that tools call, by name.
  shop:
    http: ## An HTTP API.
      url: https://shop.example ## The address to which each call's path is added.
      timeout: 5s ## For a whole call. At most 2m.
      headers: {Accept: application/json} ## Sent with every call; the place for credentials, as ${VARIABLES}.
      max_reply: 4 MiB ## The largest reply that is read.
      audience: shop ## The audience of the backend's grants.
  remote:
    mcp: ## An MCP server, at a url or started by a command.
      url: https://shop.example/mcp ## The server's MCP endpoint.
      headers: {X-Team: shop} ## Sent with every request.
      timeout: 5s ## For one call. At most 2m.
      relist: 30s ## The greatest age of the list of tools that a call goes by.
      max_reply: 4 MiB ## For one message.
      audience: shop ## The audience of the backend's grants.
  local:
    mcp:
      command: [server] ## The program and its arguments. No shell reads it.
      env: {LANG: C} ## The server's whole environment.
      dir: . ## Where the command runs.
  code:
    runner: {timeout: 5s, audience: shop} ## Functions in your own process.
  library:
    sources: ## A folder of sheets that staff validate.
      folder: sheets
      validated_by: desk
      review_every: 365d ## For a sheet that names no review date.
  by_hand:
    mail: {from: desk@shop.example} ## Sends drafts, by SMTP or by hand.
  post:
    mail:
      delivery: smtp ## Whether Aval sends the mail, or staff do.
      <<: &smtp
        host: smtp.shop.example
        port: 587
        tls: starttls ## The certificate is always verified.
        ca: ${CA} ## The PEM text of a private authority.
        username: aval
        password: ${PASSWORD}
        from: desk@shop.example
        reply_to: desk@shop.example ## Where answers go.
        timeout: 30s ## For one message.

tools: ## What an agent can ask for, by name.
  get_order:
    <<: &tool
      purpose: A sample. ## Tells the model what the tool is for.
      risk: low ## A high-risk effect always needs consent.
      data: personal ## The category of its data.
      owner: desk ## Who answers for the tool.
    effect: read ## read changes nothing, prepare makes a draft inside Aval, execute changes something outside.
    public: true ## Lets visitors use it without a verified identity.
    internal: true ## Hides it from agents; read() can still call it.
    untrusted: true ## Its result is outside content.
    input: &input {required: [id], properties: {id: {type: string}}} ## The JSON Schema of the arguments.
    call: ## How the tool reaches its backend.
      backend: shop
      method: GET
      path: /orders/{id} ## Added to the backend's url. {name} takes that argument.
      query: {id: args.id} ## Expressions, to send instead of the other arguments.
      headers: {X-Tenant: tenant} ## Expressions, to send as headers.
      <<: &reply
        succeeded_when: result.ok ## A condition that a 2xx reply must meet.
        not_found_when: result.gone ## On a read tool, a condition that means that there is no such object.
        errors: ## Replies which prove that nothing happened, with the words for each.
          - {when: result.closed, say: Closed.}
          - {status: 500, say: Closed.}
    returns: all ## What the model sees of the result: a list of fields, or all.
    fallback: human ## What to offer on failure.
  refund:
    <<: *tool
    effect: execute
    input: *input
    bind: {customer: user.id} ## Arguments that Aval fills in, each an expression. The model does not see them.
    target: args.id ## An expression for the object acted on.
    facts: {order: 'read("get_order", {"id": args.id})'} ## Named expressions, worked out when first used.
    remember: {order: args.id} ## The values that history() gives of each success.
    idempotent: true ## Lets Aval resend the call under the same Idempotency-Key.
    reconcile: {done: facts.order.refunded} ## How to learn that the effect happened, when its reply was lost.
    rules: &rules ## Every rule that matches counts, and the strictest wins. What no rule permits is blocked.
      - id: large
        when: tenant == "north" ## A condition. Without one, the rule always applies.
        then: approve ## The decision. A user confirms; staff approve.
        reason: A sample. ## Why the rule exists.
        by: desk ## A staff group, or groups that must each approve.
        quorum: 2 ## How many people of each group.
        answer_within: 4h ## The time that a person has to answer.
        valid_for: 5m ## The time from the last consent to the call.
        on_expiry: handoff ## What becomes of a request that nobody answers.
      - id: closed
        then: block
        say: Closed. ## A template for what the user is told.
        counts_as: contradiction ## The threshold that this refusal counts towards.
      - id: unusual
        then: handoff
        to: desk ## The staff group that gets the case.
    summary: &summary {what: A, object: B, consequences: C, undo: D} ## What a person reads before consenting.
    destinations: ## The only places that some values may name.
      - of: args.id ## Expressions that give mail addresses or URLs.
        addresses: desk@shop.example ## Mail addresses that are allowed.
        domains: shop.example ## Domains that are allowed. *.shop.example stands for those below it.
        urls: https://shop.example/hooks ## URLs that are allowed, each with the paths below it.
        user: user.attrs.email ## An expression for the user's own address.
    limits: ## Caps on calls or amounts, over a sliding window.
      - {id: often, per: user, within: 1d, count: 3, say: Enough.}
      - {id: much, per: user, within: 1d, sum: "1", max: 500}
    call: {backend: shop, method: POST, path: /refunds, body: {id: args.id}, errors: {409: Done already.}}
    returns: [id]
    fallback: {form: https://shop.example/help}
  beside: {<<: [*tool, *reply, &read {effect: read, input: *input, returns: all}], call: {backend: code}}
  by_status: {<<: [*tool, *read], call: {backend: code}, errors: {409: Closed.}, fallback: {callback: The desk.}}
  run: {<<: [*tool, *read], call: {<<: *reply, backend: code, tool: run, arguments: {id: args.id}}, fallback: {human: The desk.}}
  run_by_status: {<<: [*tool, *read], call: {backend: code, errors: {409: Closed.}}}
  ask:
    <<: [*tool, *read]
    call:
      <<: *reply
      backend: remote
      tool: ask ## The server's name for the tool.
      arguments: {id: args.id} ## Expressions, to send instead of the tool's arguments.
      pin: sha256:00000000000000000000000000000000 ## The digest of the tool's definition, from aval check --live.
  ask_by_status: {<<: [*tool, *read], call: {backend: remote, errors: {500: Closed.}}}
  note: {<<: *tool, effect: prepare, input: *input, summary: {what: A}}
  search: {<<: *tool, effect: read, call: {backend: library, do: search, unvalidated: true}}
  send: {<<: *tool, effect: execute, call: {backend: post}, summary: *summary, rules: *rules}

rules: ## Rules for all tools, or for those listed. They can tighten an execute tool but never permit it.
  - id: all-large
    tools: [refund] ## The tools that the rule is for; all by default.
    <<: {when: "true", then: approve, reason: A., by: desk, quorum: 2, answer_within: 4h, valid_for: 5m, on_expiry: expire}
  - {id: all-closed, then: block, say: Closed., counts_as: contradiction}
  - {id: all-unusual, then: handoff, to: desk}

handoff: ## When a conversation is passed to staff.
  to: desk ## The queue of a case that names none.
  thresholds: ## What opens a case by happening too often. Each can be off.
    failed_verification: &often {count: 3, within: 10m, to: desk}
    contradiction: *often
    outside_catalogue: *often
    insisting: *often
forbidden: ## What the agent must never do, and who deals with a request for it.
  pay: {what: pay, to: desk, say: Ask the desk.}
  lend: {what: lend, to: desk}

notifications: ## Mail and webhooks that tell staff what waits, by name.
  desk:
    mail: {<<: *smtp, to: desk@shop.example} ## An SMTP server, and the addresses to notify.
    events: [approval.needed] ## What to tell.
    groups: [desk] ## Only what is for these staff groups.
    tenants: [north] ## Only what concerns these tenants.
    locale: en ## The language of the messages.
  plain:
    mail: {host: localhost, from: desk@shop.example, to: desk@shop.example}
  hook:
    webhook: {url: https://shop.example/hook, secret: "${SECRET}", payload: standard} ## An address to post to.
  chat:
    webhook: {url: https://shop.example/chat, payload: chat}

governance: ## What the team says of its project, for aval sheet. It changes no decision.
  name: A sample ## The project's name.
  provider: A sample. ## Where the data goes, and what the model's provider does with it.
  traces: A sample. ## Who may read the audit log, and why.
  <<: &duties
    use: A sample. ## What it is for, and for whom.
    responsible: The desk ## The person or role who answers for it.
    on_error: A sample. ## What the team does when something goes wrong.
    suspend: A sample. ## Who may suspend, and how the work goes on by hand.
    kept_elsewhere: A sample. ## What other systems keep, and for how long.
    review: 2027-06-30 ## The day by which it is to be reviewed.
  tools: {refund: *duties} ## What differs for one tool.
  checklist: ## The points to check before a first trial.
    purpose: &signed ## The purpose and the allowed actions are described.
      by: The desk ## Who checked the point.
      date: 2027-01-04 ## On which day.
      note: A sample. ## What was found.
    forbidden: *signed ## The forbidden actions are explicit.
    sources: *signed ## Sources, data and destinations are identified.
    rights: *signed ## The tools' rights match the scope.
    provider: *signed ## The path of the data, and the provider's reuse of it, have been examined.
    reviewer: *signed ## The reviewer can see, correct and refuse.
    new_consent: *signed ## A change needs new consent.
    no_consent: *signed ## Missing or expired consent stops execution.
    suspension: *signed ## The team can suspend, and go on by hand.
    traces: *signed ## Access to traces and their retention are defined.
