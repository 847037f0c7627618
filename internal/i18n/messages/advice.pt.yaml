advice.wait: "Não diga que está feito e não volte a chamar a ferramenta: o pedido avança por si."
advice.unknown: "Não diga que resultou nem que falhou."
advice.stop: "Pare e não o volte a propor."
