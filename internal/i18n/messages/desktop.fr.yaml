desktop.asked_on_page: "L’utilisateur répond sur une page qu’Aval ouvre dans son navigateur. S’il ne l’a pas, refaites le même appel dans une minute pour l’ouvrir."
desktop.asked_in_client: "L’utilisateur n’a pas répondu. S’il veut que la question lui soit reposée, refaites le même appel."
desktop.not_asked: "La question n’a pas pu être posée à l’utilisateur : sa réponse est nécessaire, et Aval n’a pas pu ouvrir de navigateur sur cette machine. Rien n’a été fait. Dites-le-lui, et qu’il peut définir BROWSER pour aval mcp."
desktop.page_note: "Les outils de ce serveur sont décrits dans {{.Folder}}\nPour ne plus confirmer un outil qui ne fait que lire, lancez :\n{{.Command}}"
