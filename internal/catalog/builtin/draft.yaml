type: object
required: [body]
properties:
  to: {type: string, maxLength: 500, description: One mail address. It is needed to send the draft.}
  subject: {type: string, maxLength: 250}
  body: {type: string, minLength: 1, maxLength: 50000, description: Plain text.}
  sources:
    type: array
    maxItems: 20
    description: The validated sheets that the text rests on. Read each of them first.
    items:
      type: object
      required: [sheet]
      properties:
        sheet: {type: string, maxLength: 500}
        quote: {type: string, maxLength: 2000, description: "A passage of the sheet, word for word."}
  attachments:
    type: array
    maxItems: 10
    description: Files that the cited sheets list under attachments.
    items: {type: string, maxLength: 500}
  known:
    type: array
    maxItems: 20
    description: What the person has told you of the things that a sheet requires. Never guess.
    items:
      type: object
      required: [name, value]
      properties:
        name: {type: string, maxLength: 100}
        value: {type: string, maxLength: 500}
  asks:
    type: array
    maxItems: 20
    description: The names of the things that a sheet requires, that you do not know, and that the text asks for.
    items: {type: string, maxLength: 100}
