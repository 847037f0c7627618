# A fictitious API, with what real documents hold.
openapi: 3.0.3
info: {title: Shop, version: 1.10}
servers: [{url: "https://{region}.shop.example/v1", variables: {region: {default: eu}}}]
security: [{token: []}]
paths:
  /orders:
    get:
      operationId: orders/list
      tags: [orders]
      parameters:
        - {name: ids, in: query, explode: false, schema: {type: array, items: {type: integer}}}
        - {name: filter, in: query, style: deepObject, schema: {type: object, properties: {state: {type: string}}}}
        - {name: $top, in: query, schema: {type: integer, default: 20}}
        - {name: in, in: query, schema: &choice {type: string, enum: [1.10, 2027-01-04, no, 007]}}
        - {name: X-Tenant, in: header, schema: {<<: *choice}}
    post:
      operationId: createOrder
      tags: [orders]
      summary: "Order {{ user.id }} for ${SECRET}"
      requestBody: {$ref: "#/components/requestBodies/order"}
  /orders/{order-id}:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getOrder
      parameters: [{name: X-Shop, in: header, required: true, schema: {type: string}}]
    patch:
      operationId: changeOrder
      parameters: [{name: notify, in: query, schema: {type: boolean}}]
      requestBody:
        required: true
        content: {application/merge-patch+json: {schema: {$ref: "#/components/schemas/Order"}}}
    delete: {tags: [Orders]}
    head: {operationId: probe}
  /orders/{order-id}#touch:
    post: {operationId: touchOrder, security: [{query: []}, {key: []}]}
  /upload:
    post: {operationId: upload, requestBody: {content: {multipart/form-data: {}}}}
    put: {operationId: remote, requestBody: {$ref: "https://elsewhere.example/a.yaml#/b"}}
    patch: {operationId: dangling, parameters: [{name: a, in: query, required: true, schema: {$ref: "#/nothing"}}]}
    get: {operationId: keyed, security: [{query: []}]}
    delete: {operationId: odd, parameters: [{name: a, in: query, schema: {type: file}}]}
components:
  parameters:
    id: {name: order-id, in: path, required: true, schema: {type: string, readOnly: true}}
  requestBodies:
    order: {content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}}
  schemas:
    Order:
      allOf:
        - {type: object, required: [id], properties: {id: {type: string, readOnly: true}}}
        - properties:
            price: {type: number}
            note: {type: string, nullable: true}
            gift: {type: boolean, default: false}
            parent: {nullable: true, allOf: [{$ref: "#/components/schemas/Order"}]}
  securitySchemes:
    token: {type: http, scheme: bearer}
    key: {type: apiKey, in: header, name: X-Key}
    query: {type: apiKey, in: query, name: key}
