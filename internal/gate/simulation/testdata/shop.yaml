# A fictitious shop. The model restates these rules in Go: change both together.
version: 1
constants:
  limit: 100
backends:
  shop:
    http: {url: "http://127.0.0.1:1", timeout: 10s} # never dialled
tools:
  get_order:
    purpose: Show an order.
    effect: read
    risk: low
    data: personal
    owner: shop
    input: {required: [order], properties: {order: {type: string}}}
    call: {backend: shop, method: GET, path: "/orders/{order}"}
    returns: [fee]
    rules:
      - {id: own, when: result.owner == user.id, then: allow}

  tag: &effect
    purpose: Change an order.
    effect: execute
    risk: medium
    data: personal
    owner: shop
    input: {required: [order, amount], properties: {order: {type: string}, amount: {type: number}}}
    target: args.order
    facts:
      order: 'read("get_order", {"order": args.order})'
    rules:
      - {id: own, when: facts.order.owner == user.id, then: allow, reason: A tag is harmless.}
    summary: {what: Change, object: "{{ args.order }}", consequences: "fee {{ facts.order.fee }}", undo: None}
    call: {backend: shop, method: POST, path: /tag}

  refund:
    <<: *effect
    rules:
      - &ask {id: ask, when: facts.order.owner == user.id, then: confirm, answer_within: 10m, valid_for: 2m}
      - id: large
        when: facts.order.owner == user.id && (args.amount > limit || facts.order.flagged)
        then: approve
        by: finance
        answer_within: 1h
        valid_for: 2m
        reason: It is much money.
    call: {backend: shop, method: POST, path: /refund}
    reconcile:
      done: '[read("get_order", {"order": args.order})].all(o, o.last == "refund" && o.amount == args.amount)'

  ship:
    <<: *effect
    rules: [*ask]
    idempotent: true
    call: {backend: shop, method: POST, path: /ship}

rules:
  - {id: frozen, tools: [tag, refund, ship], when: facts.order.frozen, then: block}
