version: 1
backends:
  api: {http: {url: "http://127.0.0.1:1"}}
tools:
  get: &read
    purpose: Show an order.
    effect: read
    risk: low
    data: personal
    owner: shop
    input: {required: [id], properties: {id: {type: string}}}
    call: {backend: api, method: GET, path: "/orders/{id}"}
    returns: all
  put: &execute
    purpose: Change an order.
    effect: execute
    risk: medium
    data: personal
    owner: shop
    input: {required: [id], properties: {id: {type: string}, to: {properties: {city: {type: string}}}}}
    call: {backend: api, method: POST, path: "/orders/{id}"}
    summary: {what: a, object: b, consequences: c, undo: d}
    rules: [{id: ask, then: confirm}]
