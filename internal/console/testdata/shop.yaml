# A fictitious shop.
version: 1
locales: [en, fr, pt]
timezone: Europe/Paris
backends:
  shop: {http: {url: "${SHOP_URL}"}}
forbidden:
  give_legal_advice: {what: Give legal advice, to: desk}
tools:
  refund:
    purpose: {en: Refund an order., fr: Rembourser une commande., pt: Reembolsar uma encomenda.}
    effect: execute
    risk: medium
    data: personal
    owner: desk
    input:
      type: object
      required: [order, amount]
      properties:
        order: {type: string, maxLength: 40}
        amount: {type: number, description: In euros.}
        receipt_to: {type: string, title: Send the receipt to}
        note: {type: string}
        method: {enum: [card, voucher]}
        urgent: {type: boolean}
        items: {type: array, items: {$ref: "#/$defs/item"}}
      $defs:
        item: {type: object, properties: {sku: {type: string}, serial: {type: integer}}}
    bind: {customer: user.id}
    target: args.order
    rules:
      - id: own-domain
        when: has(args.receipt_to) && !args.receipt_to.endsWith("@shop.example")
        then: block
        say: Receipts go only to the shop's own addresses.
      - {id: ask-customer, then: confirm}
      - id: over-twenty
        when: args.amount > 20
        then: approve
        by: desk
        answer_within: 4h
        reason: {en: Refunds over €20 are checked., fr: Les remboursements de plus de 20 € sont vérifiés., pt: Os reembolsos acima de 20 € são verificados.}
      - {id: very-large, when: args.amount > 1000, then: approve, by: desk, quorum: 2, answer_within: 10m, reason: Two people check a large refund.}
    summary:
      what: Refund your order
      object: "Order {{ args.order }}"
      consequences: "{{ money(args.amount, 'EUR') }} goes back to you within five days."
      undo: A refund cannot be taken back.
    call: {backend: shop, method: POST, path: "/orders/{order}/refund"}
  draft_reply:
    purpose: {en: Draft a reply., fr: Préparer une réponse., pt: Preparar uma resposta.}
    effect: prepare
    risk: low
    data: personal
    owner: desk
    input: {type: object, required: [text], properties: {text: {type: string}}}
    rules:
      - {id: any-draft, then: allow}
