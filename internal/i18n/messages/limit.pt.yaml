limit.untrusted: "O assistente leu conteúdo externo, que pode ter influenciado este pedido. Uma pessoa tem de o verificar."
limit.over: "Foi atingido o limite para este tipo de pedido. Nada foi feito."
limit.too_many: "Há demasiados pedidos neste momento, pelo que este não foi aceite e nada foi feito."
limit.destination: "Este destinatário ou endereço não é permitido. Nada foi enviado."
