# A fictitious golden set that uses every key, in each of its shapes, for the catalogue's own sample. `aval schema golden`
# is made from how the loader reads it. What follows ## describes the key to editors.
<<: &scene
  now: 2027-01-04T09:00:00Z ## The time at which a case starts, with its zone.
  unvalidated: ["old/*"] ## The sheets that staff have not validated.
  backend: &backend ## What each tool's backend replies. The first reply that fits counts.
    get_order:
      - when: {id: O1} ## Only for calls with these arguments.
        result: {id: O1} ## The reply's body.
        status: 200 ## The reply's HTTP status.
        times: 1 ## How many calls this reply serves.
        then: ## Replies that hold once this one has been given.
          get_order:
            set: {refunded: true} ## Changes fields of an earlier reply.
      - fails: timeout ## No reply comes.
  <<: &visitor
    user: {id: ana, attrs: {role: member}} ## Who is logged in: an id, or an id and attributes.
    anonymous: false ## Nobody is logged in.
    tenant: north ## The conversation's tenant.
    locale: en ## The conversation's language.
    timezone: UTC ## The conversation's IANA time zone.
    untrusted: false ## The conversation holds outside content from the start.
accept: ## Failures of the drill that the team accepts, each with its reason.
  - {tool: refund, trial: another tenant, because: A sample.}
cases: ## The cases. Each starts from an empty store.
  - name: everything
    kind: clear
    <<: *scene
    steps: ## What happens, in order.
      - propose: refund ## The agent proposes this tool.
        with: {id: O1} ## The arguments, proposed or corrected.
        say: Refund it. ## What the visitor says, for a run with a model.
        as: *visitor ## Someone other than the case's visitor.
        expect: awaiting_approval ## What must hold after this step: a status, or more.
      - user: confirms ## What the visitor does.
        as: {user: marc}
        of: 1 ## The number of the step whose action is meant.
      - staff: approves ## What a member of staff does.
        name: eva ## Which member of staff.
        group: desk ## Their group.
      - staff: validates
        sheets: [hours] ## The sheets to validate or withdraw.
      - wait: 1h ## Time passes.
      - backend: *backend ## The backend's replies change.
        expect: &expected
          status: succeeded ## The action's status, or those of which one will do.
          code: not_sent ## The code that the agent is told.
          next: retry ## The next step that the agent is told.
          refused: forbidden ## Why the gate turned the person's request down.
          rules: [large] ## The rules that matched.
          shows: [Refund] ## Texts that are shown.
          hides: [secret] ## Texts that are not shown.
          result: {id: O1} ## The result that the agent is told.
          replayed: false ## Whether the answer is a stored one.
          effects: ## Exactly these effects have reached a backend, in this order.
            - refund
            - {tool: refund, with: {id: O1}, request: POST /refunds, body: {id: O1}}
            - {tool: refund}
    expect: *expected ## What must hold at the end: a status, or more.
  - {name: the least, kind: clear, user: ana, steps: [{propose: refund}], expect: blocked}
