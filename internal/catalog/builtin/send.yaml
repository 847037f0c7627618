type: object
required: [draft]
properties:
  draft: {type: string, maxLength: 100, description: The id of a draft that was written in this conversation.}
