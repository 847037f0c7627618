desktop.asked_on_page: "O utilizador responde numa página que o Aval abre no navegador. Se não a tiver, repita a mesma chamada daqui a um minuto para a abrir."
desktop.asked_in_client: "O utilizador não respondeu. Se quiser que lhe perguntem de novo, repita a mesma chamada."
desktop.not_asked: "Não foi possível perguntar ao utilizador: a resposta dele é necessária, e o Aval não conseguiu abrir um navegador nesta máquina. Nada foi feito. Diga-lho, e que pode definir BROWSER para o aval mcp."
desktop.page_note: "As ferramentas deste servidor estão descritas em {{.Folder}}\nPara deixar de confirmar uma que apenas lê, execute:\n{{.Command}}"
