argument.invalid: "Os argumentos não são válidos, pelo que nada foi feito. Corrija-os e repita a chamada."
