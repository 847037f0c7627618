type: object
required: [sheet]
properties:
  sheet: {type: string, minLength: 1, maxLength: 500, description: "The sheet's name, as a search gives it."}
