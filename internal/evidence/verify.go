package evidence

import (
	"cmp"
	"context"
	"errors"

	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/store"
)

// A Verdict is what recomputing a log found. If there is a fault, the report is of what comes before it.
type Verdict struct {
	Intact bool `json:"intact"`
	audit.Report
	Fault *audit.Fault `json:"fault,omitempty"`
}

// judge tells a fault in the log from a failure to read it.
func judge(report audit.Report, err error) (*Verdict, error) {
	if fault, ok := errors.AsType[*audit.Fault](err); ok || err == nil {
		return &Verdict{Intact: !ok, Report: report, Fault: fault}, nil
	}
	return nil, err
}

// State says how far the log reaches and how much of it is signed. It is quick, and recomputes nothing.
func (l *Log) State(ctx context.Context, c *auth.Caller) (audit.Report, error) {
	if !MayRead(c) {
		return audit.Report{}, gate.ErrForbidden
	}
	r := l.store.Read(ctx)
	latest, err := r.LastNote()
	if err != nil {
		return audit.Report{}, err
	}
	signed, _ := l.keys().Open(latest.Text) // one that does not open covers nothing
	first, last, err := extent(r)
	return audit.Report{First: first, Last: last, Signed: signed.Seq, SignedAt: signed.Time, Unsigned: last - signed.Seq}, err
}

// Verify recomputes the whole chain, and holds it against the stored checkpoints and those kept outside. It shows no
// event and writes nothing, so that a damaged log stays as it was found.
func (l *Log) Verify(ctx context.Context, c *auth.Caller, outside ...audit.Statement) (*Verdict, error) {
	if !MayRead(c) {
		return nil, gate.ErrForbidden
	}
	return judge(l.verifyRest(ctx, audit.NewVerifier(l.keys(), outside...)))
}

// verifyRest takes v from where it stands to the head of the log.
func (l *Log) verifyRest(ctx context.Context, v *audit.Verifier) (audit.Report, error) {
	r := l.store.Read(ctx)
	// In this order a checkpoint lies past the head only if the head was moved back.
	latest, noNote := r.LastNote()
	head, noHead := r.Head()
	strays, noStrays := r.Strays()
	if err := cmp.Or(noNote, noHead, noStrays); err != nil {
		return audit.Report{}, err
	}
	err := walk(ctx, r, v.Head().Seq, head.Seq, notesTo(v), v.Row)
	report, fault := v.Finish(max(head.Seq, latest.Seq))
	switch {
	case err != nil:
		return report, err
	case len(strays) > 0 && strays[0] < report.First:
		return report, &audit.Fault{Kind: audit.Inserted, Seq: strays[0]}
	case report.Last == head.Seq && (len(strays) > 0 || v.Head() != head):
		return report, &audit.Fault{Kind: audit.WrongHead, Seq: head.Seq}
	}
	return report, fault
}

func notesTo(v *audit.Verifier) func(string) error {
	return func(signed string) error {
		_, err := v.Note(signed)
		return err
	}
}

// walk visits, in order, the events that follow after, up to last, and the signed notes among them. Where retention
// has removed events, before the walk or during it, it visits the note of the trim instead.
func walk(ctx context.Context, r store.Reader, after, last int64, note func(string) error, row func(*audit.Row) error) error {
	for after < last && ctx.Err() == nil {
		rows, noRows := r.Rows(after, last)
		trim, noTrim := r.Trimmed() // read second, so that it accounts for whatever the rows lack
		if err := cmp.Or(noRows, noTrim); err != nil {
			return err
		}
		if trim.Seq > after {
			if err := note(trim.Text); err != nil {
				return err
			}
			after = trim.Seq
			continue
		}
		if len(rows) == 0 {
			break
		}
		checkpoints, err := r.Checkpoints(after, rows[len(rows)-1].Seq)
		for i := 0; err == nil && i < len(rows); i++ {
			after, err = rows[i].Seq, row(rows[i])
			for ; err == nil && len(checkpoints) > 0 && checkpoints[0].Seq <= after; checkpoints = checkpoints[1:] {
				err = note(checkpoints[0].Text)
			}
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}
