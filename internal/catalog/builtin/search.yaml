type: object
required: [query]
properties:
  query: {type: string, minLength: 1, maxLength: 1000, description: "A few words, in the language of the sheets."}
  limit: {type: integer, minimum: 1, maximum: 20, default: 5}
