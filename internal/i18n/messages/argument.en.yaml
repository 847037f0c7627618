argument.invalid: "The arguments are not valid, so nothing was done. Correct them and call again."
