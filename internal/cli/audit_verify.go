package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/evidence"
)

type auditVerifyCommand struct {
	dataFlags
	Checkpoint []string `sep:"none" placeholder:"PATH" help:"A file or folder of checkpoints that were kept elsewhere."`
	Export     string   `placeholder:"FILE" help:"Check this export instead of the database. Needs --key."`
	Key        string   `placeholder:"FILE" help:"The public keys, from 'aval audit key'."`
	listFlags
}

func (c *auditVerifyCommand) Run(ctx context.Context, term *terminal) error {
	verdict, err := c.verify(ctx)
	switch {
	case err != nil:
		return err
	case c.JSON:
		err = printList(term, c.listFlags, []*evidence.Verdict{verdict}, "", nil)
	case verdict.Intact:
		printReport(term, verdict.Report)
	}
	if !verdict.Intact {
		return fmt.Errorf("the log is not intact: %w", verdict.Fault)
	}
	return err
}

func (c *auditVerifyCommand) verify(ctx context.Context) (verdict *evidence.Verdict, err error) {
	if (c.Export == "") != (c.Key == "") {
		return nil, errors.New("--export and --key go together\n  hint: `aval audit key` prints the public keys")
	}
	if c.Export != "" {
		return c.verifyExport()
	}
	err = c.withLog(ctx, func(log *evidence.Log) error {
		_, outside, err := c.outside(log.PublicKeys())
		if err == nil {
			verdict, err = log.Verify(ctx, auth.AsOperator(), outside...)
		}
		return err
	})
	return verdict, err
}

func (c *auditVerifyCommand) verifyExport() (*evidence.Verdict, error) {
	text, err := evidence.ReadText(c.Key)
	if err != nil {
		return nil, err
	}
	keys, outside, err := c.outside(strings.Fields(text))
	if err != nil {
		return nil, err
	}
	file, err := os.Open(c.Export)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return evidence.VerifyExport(file, keys, outside...)
}

func (c *auditVerifyCommand) outside(publicKeys []string) (audit.PublicKeys, []audit.Statement, error) {
	keys, err := audit.ParsePublicKeys(publicKeys)
	if err != nil {
		return keys, nil, fmt.Errorf("%s: %w", c.Key, err)
	}
	checkpoints, err := evidence.ReadCheckpoints(keys, c.Checkpoint...)
	return keys, checkpoints, err
}

func printReport(term *terminal, r audit.Report) {
	term.printf("The log is intact. Events: %d.", r.Last-r.First+1)
	if r.First > 1 {
		term.printf("Retention removed events 1 to %d, and signed for it.", r.First-1)
	}
	if r.Signed == 0 {
		term.printf("There is no checkpoint, so a chain that was recomputed would not show.")
	} else {
		term.printf("The last checkpoint covers event %d and was signed at %s. Events after it: %d.",
			r.Signed, r.SignedAt.Format(time.RFC3339), r.Unsigned)
	}
	if r.Matched+r.Outlived > 0 {
		term.printf("Checkpoints from outside that match: %d. Older than what is kept: %d.", r.Matched, r.Outlived)
	}
}

type auditCheckpointCommand struct {
	dataFlags
	Output string `short:"o" placeholder:"PATH" help:"A file to add it to, or a folder to put it in. Default: standard output."`
}

func (c *auditCheckpointCommand) Run(ctx context.Context, term *terminal) error {
	return c.withLog(ctx, func(log *evidence.Log) error {
		note, err := log.Checkpoint(ctx)
		switch {
		case err != nil:
			return fmt.Errorf("nothing was signed: %w", err)
		case c.Output != "":
			return evidence.WriteCheckpoint(c.Output, note)
		}
		_, err = fmt.Fprint(term.out, note.Text)
		return err
	})
}

type auditKeyCommand struct{ dataFlags }

func (c *auditKeyCommand) Run(ctx context.Context, term *terminal) error {
	return c.withLog(ctx, func(log *evidence.Log) error {
		term.printf("%s", strings.Join(log.PublicKeys(), "\n"))
		return nil
	})
}
