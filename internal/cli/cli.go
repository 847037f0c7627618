// Package cli is the aval command. Each command has a file of its own.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"
	"github.com/willabides/kongplete"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/catalog"
)

type commands struct {
	Demo   demoCommand   `cmd:"" help:"See the whole product on example data, with no set-up."`
	Serve  serveCommand  `cmd:"" help:"Run the gateway."`
	Doctor doctorCommand `cmd:"" help:"Check the catalogue, store, keys, backends and mail, without causing an effect."`
	MCP    mcpCommand    `cmd:"" name:"mcp" help:"Serve a desktop or coding agent, on standard input and output."`
	Class  classCommand  `cmd:"" help:"Say which tools of a server behind aval mcp need no confirmation."`
	Nodes  nodesCommand  `cmd:"" help:"List the running servers. Fails if their catalogues differ."`

	Init   initCommand   `cmd:"" help:"Write a starter catalogue with its golden set."`
	Import importCommand `cmd:"" help:"Write a catalogue from an MCP server, an OpenAPI document or function definitions."`

	Check   checkCommand   `cmd:"" help:"Report every mistake in a catalogue."`
	Test    testCommand    `cmd:"" help:"Run the golden sets of a catalogue."`
	Drill   drillCommand   `cmd:"" help:"Run the standard trials on every execute tool."`
	Explain explainCommand `cmd:"" help:"Show how one proposal is judged, rule by rule."`
	Replay  replayCommand  `cmd:"" help:"List the stored decisions that a new catalogue would change."`
	Sheet   sheetCommand   `cmd:"" help:"Write the team's sheet: each action, its trials, and the checklist before a first trial."`
	Schema  schemaCommand  `cmd:"" help:"Print the JSON Schema of catalogues or of golden sets, for editors."`

	Sheets sheetsCommand `cmd:"" help:"List and validate the sheets that drafts can cite."`

	Keys keysCommand `cmd:"" help:"Create, list and revoke the keys of apps and staff."`

	Audit auditCommand `cmd:"" help:"List, explain, verify and export the audit log."`
	Erase eraseCommand `cmd:"" help:"Delete what is kept about one user."`

	Backup   backupCommand   `cmd:"" help:"Copy the data to one file, also while the server runs."`
	Restore  restoreCommand  `cmd:"" help:"Make a data directory from a backup."`
	Restored restoredCommand `cmd:"" help:"Make data safe to serve after PostgreSQL, or a disk snapshot, was restored."`
	Users    usersCommand    `cmd:"" help:"Manage the people who log in to the console."`

	Inbox   inboxCommand   `cmd:"" help:"List what waits for you, on a running server."`
	Show    showCommand    `cmd:"" help:"Show an action as its reviewer sees it."`
	Approve approveCommand `cmd:"" help:"Show an action, and approve exactly that."`
	Reject  rejectCommand  `cmd:"" help:"Show an action, and reject it."`

	Link linkCommand `cmd:"" help:"Print a one-time link on which the user of an action can answer it."`

	Suspend suspendCommand `cmd:"" help:"Pull the stop switch."`
	Resume  resumeCommand  `cmd:"" help:"Lift the stop switch."`
	Resolve resolveCommand `cmd:"" help:"End an action whose outcome is unknown."`

	Version    versionCommand    `cmd:"" help:"Print the version."`
	Completion completionCommand `cmd:"" help:"Print the line that gives a shell completion."`
}

// The exit codes.
const (
	exitFailed     = 1 // the command could not do its job, or what it checks does not hold
	exitUsage      = 2 // the command line is wrong
	exitBadCatalog = 3 // the catalogue has mistakes
)

// A terminal is where a command writes: its result to out, and all else to err.
type terminal struct{ out, err io.Writer }

func (t *terminal) printf(format string, args ...any) {
	_, _ = fmt.Fprintf(t.out, format+"\n", args...)
}
func (t *terminal) notef(format string, args ...any) { _, _ = fmt.Fprintf(t.err, format+"\n", args...) }

// Main runs the command line, and returns the exit code.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	term := &terminal{os.Stdout, os.Stderr}

	parser := kong.Must(new(commands),
		kong.Name("aval"), kong.Vars{"queues": commas(action.Queues, "")},
		kong.Description("The model proposes, Aval decides, a person consents, the effect happens once, the log proves it."),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}),
		kong.BindTo(ctx, (*context.Context)(nil)), kong.Bind(term), kong.Resolvers(fromFiles))
	kongplete.Complete(parser) // if a shell is asking, this answers and exits
	args := os.Args[1:]
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	if err != nil {
		term.notef("aval: %v\n  hint: add --help to see what the command takes", err)
		return exitUsage
	}
	if err = command.Run(); err == nil {
		return 0
	}
	if problems, ok := errors.AsType[catalog.Problems](err); ok {
		term.notef("%v", problems)
		return exitBadCatalog
	}
	term.notef("aval: %v", err)
	return exitFailed
}
