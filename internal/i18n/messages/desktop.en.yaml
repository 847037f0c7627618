desktop.asked_on_page: "The user answers on a page that Aval opens in their browser. If they do not have it, make the same call again in a minute to open it."
desktop.asked_in_client: "The user has not answered. If they want to be asked again, make the same call again."
desktop.not_asked: "The user could not be asked: this needs their answer, and Aval could not open a browser on this machine. Nothing was done. Tell them so, and that setting BROWSER for aval mcp mends it."
desktop.page_note: "The tools of this server are described in {{.Folder}}\nTo stop being asked about one that only reads, run:\n{{.Command}}"
