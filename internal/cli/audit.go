package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/evidence"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/i18n"
	"github.com/aval-gateway/aval/internal/store"
)

type auditCommand struct {
	List       auditListCommand       `cmd:"" help:"List events, oldest first."`
	Explain    auditExplainCommand    `cmd:"" help:"Say in plain words what became of one action."`
	Verify     auditVerifyCommand     `cmd:"" help:"Check that the log, or an export of it, is intact."`
	Export     auditExportCommand     `cmd:"" help:"Write events as JSON Lines or CSV."`
	Checkpoint auditCheckpointCommand `cmd:"" help:"Sign the log as it stands, and print the checkpoint to keep elsewhere."`
	Key        auditKeyCommand        `cmd:"" help:"Print the public keys that check exports and checkpoints."`
}

// withLog is withStore for the audit log.
func (f dataFlags) withLog(ctx context.Context, use func(*evidence.Log) error) error {
	return f.withStore(ctx, func(s *store.Store) error { return use(evidence.New(s)) })
}

// nameFlag puts a name to what an operator does.
type nameFlag struct {
	Name string `env:"USER" help:"Your name, for the log."`
}

func (f nameFlag) operator() *auth.Caller {
	c := auth.AsOperator()
	c.Principal.Name = f.Name
	return c
}

type filterFlags struct {
	Since    string `placeholder:"WHEN" help:"From this date (UTC), time, or so long ago: 2027-01-31, 2027-01-31T09:00:00Z, 24h."`
	Until    string `placeholder:"WHEN" help:"Up to this time, or to the end of this date."`
	Tenant   string `help:"Only this tenant."`
	Tool     string `help:"Only this tool."`
	Decision string `help:"allow, warn, confirm, approve, handoff, suspend or block."`
	Status   string `help:"Only events that left an action with this status."`
	Kind     string `help:"Only this kind of event, such as confirmed."`
	User     string `help:"The app's id for a user, or their pseudonym."`
	Action   string `placeholder:"ID" help:"Only this action."`
}

func (f filterFlags) filter() (evidence.Filter, error) {
	values := map[string]string{
		"since": f.Since, "until": f.Until, "tenant": f.Tenant, "tool": f.Tool, "decision": f.Decision,
		"status": f.Status, "kind": f.Kind, "user": f.User, "action": f.Action,
	}
	return evidence.ParseFilter(func(name string) string { return values[name] }, time.Now().UTC())
}

type auditListCommand struct {
	dataFlags
	filterFlags
	listFlags
	nameFlag
}

// Run prints each event as it comes, so its columns have fixed widths.
func (c *auditListCommand) Run(ctx context.Context, term *terminal) error {
	filter, err := c.filter()
	if err != nil {
		return err
	}
	const row = "%-7v  %-19s  %-20s  %-30s  %-22s  %-8s  %-21s  %s\n"
	out := bufio.NewWriter(term.out)
	show := func(rec *audit.Record) error {
		if c.JSON {
			_, err := fmt.Fprintf(out, "%s\n", rec.Body)
			return err
		}
		ev, err := evidence.Decode(rec)
		if err == nil {
			_, err = fmt.Fprintf(out, row, ev.Seq, ev.Time.Format(time.DateTime), ev.Kind, cmp.Or(ev.Action, "-"), cmp.Or(ev.Tool, "-"),
				cmp.Or(ev.Decision, "-"), cmp.Or(ev.Status, "-"), cmp.Or(ev.By.Name, ev.By.Party, "-"))
		}
		return err
	}
	return c.withLog(ctx, func(log *evidence.Log) error {
		if !c.JSON {
			_, _ = fmt.Fprintf(out, row, "SEQ", "TIME (UTC)", "KIND", "ACTION", "TOOL", "DECISION", "STATUS", "BY")
		}
		return cmp.Or(log.List(ctx, c.operator(), filter, show), out.Flush())
	})
}

type auditExplainCommand struct {
	dataFlags
	ID     string `arg:"" help:"The action's id."`
	Locale string `default:"en" help:"The language: en, fr or pt."`
	listFlags
	nameFlag
}

func (c *auditExplainCommand) Run(ctx context.Context, term *terminal) error {
	return c.withLog(ctx, func(log *evidence.Log) error {
		story, err := log.Explain(ctx, c.operator(), strings.TrimSpace(c.ID), c.Locale)
		switch {
		case errors.Is(err, gate.ErrNotFound):
			return errors.New("the log has no action with that id\n  hint: `aval audit list` shows the ids")
		case err != nil:
			return err
		case c.JSON:
			return printList(term, c.listFlags, []*evidence.Story{story}, "", nil)
		}
		term.printf("%s  %s  (%s)\n", story.Action, cmp.Or(story.Tool, "-"), story.Tenant)
		term.printf("%s\n  %s", i18n.Say(c.Locale, "audit.question.outcome"), story.Outcome)
		term.printf("%s\n  %s", i18n.Say(c.Locale, "audit.question.permission"), story.Permission)
		term.printf("%s\n  %s\n", i18n.Say(c.Locale, "audit.question.consent"), story.Consent)
		for _, step := range story.Steps {
			term.printf("%s  #%d  %s", step.Time.Format(time.RFC3339), step.Seq, step.Text)
		}
		return nil
	})
}

type auditExportCommand struct {
	dataFlags
	filterFlags
	Format evidence.Format `default:"jsonl" enum:"jsonl,csv" help:"One of: ${enum}."`
	Output string          `short:"o" placeholder:"FILE" help:"A new file to write. Default: standard output."`
	nameFlag
}

func (c *auditExportCommand) Run(ctx context.Context, term *terminal) error {
	filter, err := c.filter()
	if err != nil {
		return err
	}
	return c.withLog(ctx, func(log *evidence.Log) error {
		if c.Output == "" {
			return log.Export(ctx, c.operator(), filter, c.Format, term.out)
		}
		file, err := os.OpenFile(c.Output, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		if err = errors.Join(log.Export(ctx, c.operator(), filter, c.Format, file), file.Close()); err != nil {
			_ = os.Remove(c.Output) // half an export would pass for a whole one
		}
		return err
	})
}
