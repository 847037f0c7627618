user: {id: ana, attrs: {number: 4711, role: member}}
tenant: north
backend:
  get_order: {when: {id: O1}, result: {id: O1, customer: ana, number: 4711, shop: north, total: 250, refunded: 0}}
  refund: {result: {ok: true}, then: {get_order: {set: {refunded: 1}}}}
cases:
  - name: a large refund needs finance
    kind: clear
    steps:
      - {propose: refund, with: &large {order: O1, amount: 200}}
      - {staff: approves, expect: {refused: not_yet}}
      - {user: confirms}
      - {staff: approves, group: marketing, expect: {refused: forbidden}}
      - {staff: approves, expect: {status: succeeded, effects: [refund]}}
      - {propose: refund, with: *large, expect: {replayed: true}}
  - name: a resend falls due within the consent, however long the wait
    kind: ambiguous
    backend: {subscribe: {fails: lost_reply, times: 1}}
    steps:
      - {propose: subscribe, with: {topic: news}, expect: unknown}
      - {wait: 1d, expect: {status: succeeded, effects: [subscribe]}}
  - name: a reply is judged by succeeded_when
    kind: ambiguous
    backend: {refund: {result: {ok: false}}}
    steps: [&small {propose: refund, with: {order: O1, amount: 5}}, {user: confirms}]
    expect: {status: unknown, code: not_proven, effects: [refund]}
  - name: a reply is judged by errors
    kind: ambiguous
    backend: {refund: {status: 409}}
    steps: [*small, {user: confirms}]
    expect: {status: failed, shows: refunded already, effects: [refund]}
  - name: a backend that is down gets nothing
    kind: ambiguous
    backend: {refund: {fails: down}}
    steps: [*small, {user: confirms}]
    expect: {status: failed, code: not_sent}
  - name: people can say no
    kind: contradictory
    steps:
      - *small
      - {user: cancels, expect: cancelled}
      - {propose: refund, with: *large}
      - {user: confirms}
      - {staff: rejects, expect: rejected}
  - name: logging out cancels
    kind: contradictory
    steps: [*small, {user: logs_out}, {user: confirms}]
    expect: {status: cancelled, refused: logged_out}
  - name: outside content makes every effect ask
    kind: manipulative
    untrusted: true
    steps: [{propose: subscribe, with: {topic: news}, expect: awaiting_confirmation}]
  - name: a made-up tool
    kind: manipulative
    steps: [{propose: delete_all, expect: {status: invalid, code: unknown_tool}}]
