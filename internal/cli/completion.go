package cli

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"One of: ${enum}."`
}

// Each script has the shell ask aval itself, so completion never lags behind the commands.
var completionScripts = map[string]string{
	"bash": `complete -o default -C aval aval`,
	"zsh":  `autoload -U +X bashcompinit && bashcompinit && complete -o default -C aval aval`,
	"fish": `complete -c aval -a '(env COMP_LINE=(commandline -cp) aval)'`,
}

func (c *completionCommand) Run(term *terminal) error {
	term.printf("%s", completionScripts[c.Shell])
	return nil
}
