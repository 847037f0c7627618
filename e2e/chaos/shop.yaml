# A fictitious shop. The clocks are short, so that a run does not wait long for what is left open.
version: 1
backends:
  shop:
    http: {url: "${SHOP_URL}", timeout: 1s}
tools:
  get_order:
    purpose: Show an order.
    effect: read
    risk: low
    data: personal
    owner: shop
    input: {required: [order], properties: {order: {type: string}}}
    call: {backend: shop, method: GET, path: "/orders/{order}"}
    returns: [done]
    rules:
      - {id: any, then: allow}

  refund: &effect
    purpose: Change an order.
    effect: execute
    risk: medium
    data: personal
    owner: shop
    input: {required: [order, amount], properties: {order: {type: string}, amount: {type: integer}}}
    target: args.order
    facts:
      order: 'read("get_order", {"order": args.order})'
    rules: # none looks at `done`: only Aval stands between a repeat and a second effect
      - {id: ask, when: facts.order.open, then: confirm, answer_within: 6s, valid_for: 8s}
      - {id: large, when: args.amount > 100, then: approve, by: finance, answer_within: 6s, valid_for: 8s, reason: It is much money.}
    summary: {what: Change, object: "{{ args.order }}", consequences: "{{ args.amount }}", undo: None}
    call: {backend: shop, method: POST, path: /refund}
    reconcile:
      done: 'read("get_order", {"order": args.order}).done'

  ship:
    <<: *effect
    idempotent: true
    call: {backend: shop, method: POST, path: /ship}
