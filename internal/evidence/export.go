package evidence

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"io"

	"github.com/go-json-experiment/json"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/gate"
)

// A Format is how an export is written.
type Format string

// The formats.
const (
	JSONLines Format = "jsonl"
	CSV       Format = "csv"
)

// ContentType is the format's media type.
func (f Format) ContentType() string {
	if f == CSV {
		return "text/csv; charset=utf-8"
	}
	return "application/jsonl"
}

// Export writes the events that match, oldest first. It writes nothing if it refuses. The whole log as JSON Lines
// comes with its signed notes, so that [VerifyExport] needs only the public keys.
func (l *Log) Export(ctx context.Context, c *auth.Caller, f Filter, format Format, to io.Writer) error {
	if format != JSONLines && format != CSV {
		return &gate.InputError{Field: "format", Must: "be jsonl or csv"}
	}
	if err := l.recordReading(ctx, c, audit.LogExported, &f); err != nil {
		return err
	}
	out, s := lineWriter{bufio.NewWriterSize(to, 64<<10)}, l.selection(c.Principal, f)
	var err error
	switch {
	case format == CSV:
		err = l.exportCSV(ctx, s, out.Writer)
	case s.everything():
		err = l.exportChain(ctx, out)
	default:
		err = l.scan(ctx, s, 0, true, out.record)
	}
	if err != nil {
		return err
	}
	return out.Flush()
}

func (l *Log) exportChain(ctx context.Context, out lineWriter) error {
	r := l.store.Read(ctx)
	head, err := r.Head()
	if err != nil {
		return err
	}
	var written int64
	err = walk(ctx, r, 0, head.Seq, out.note, func(row *audit.Row) error {
		written = row.Seq
		return out.record(&row.Record)
	})
	if err == nil && written != head.Seq {
		err = errors.New("the last events went missing during the export: run `aval audit verify`")
	}
	end, unsigned := l.sign(audit.ExportEnd, head)
	if err = cmp.Or(err, unsigned); err != nil {
		return err
	}
	return out.note(end.Text)
}

// An event's line is its body with one more member, the chain's hash. A note's line has only the member "note".
const (
	chainMember = `,"chain":"`
	noteStart   = `{"note":`
)

type noteLine struct {
	Note string `json:"note"`
}

type lineWriter struct{ *bufio.Writer }

func (w lineWriter) record(rec *audit.Record) error {
	line := append(w.AvailableBuffer(), bytes.TrimSuffix(rec.Body, []byte("}"))...)
	line = hex.AppendEncode(append(line, chainMember...), rec.Hash[:])
	_, err := w.Write(append(line, "\"}\n"...))
	return err
}

func (w lineWriter) note(signed string) error {
	return cmp.Or(json.MarshalWrite(w, noteLine{signed}), w.WriteByte('\n'))
}

// recordOf undoes lineWriter.record, in place. A line of any other form gives a record that fits no chain.
func recordOf(line []byte) *audit.Record {
	rec := &audit.Record{Body: line}
	if i := bytes.LastIndex(line, []byte(chainMember)); i >= 0 {
		digits, closed := bytes.CutSuffix(line[i+len(chainMember):], []byte(`"}`))
		if hash, err := hex.AppendDecode(nil, digits); closed && err == nil && len(hash) == len(rec.Hash) {
			rec.Hash, rec.Body = audit.Hash(hash), append(line[:i], '}')
		}
	}
	return rec
}

// maxLine is far above the size of any event.
const maxLine = 4 << 20

// ErrNotAnExport means that a file is something other than events as JSON Lines.
var ErrNotAnExport = errors.New("this is not what `aval audit export` writes as JSON Lines")

// VerifyExport recomputes an export of a whole log. It needs no database and no secret.
func VerifyExport(export io.Reader, keys audit.PublicKeys, outside ...audit.Statement) (*Verdict, error) {
	lines := bufio.NewScanner(transform.NewReader(export, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(make([]byte, 64<<10), maxLine)
	var (
		v       = audit.NewVerifier(keys, outside...)
		last    audit.Claim
		chained bool // some line has had the form of an export's
		fault   error
	)
	for fault == nil && lines.Scan() {
		switch line := bytes.TrimSpace(lines.Bytes()); {
		case len(line) == 0:
		case bytes.HasPrefix(line, []byte(noteStart)):
			var n noteLine
			if json.Unmarshal(line, &n, json.RejectUnknownMembers(true)) != nil {
				n.Note = "" // which has no signature
			}
			chained = true
			last, fault = v.Note(n.Note)
		default:
			rec := recordOf(line)
			chained = chained || rec.Hash != audit.Hash{}
			last, fault = "", v.Record(rec)
		}
	}
	if err := lines.Err(); err != nil && !errors.Is(err, bufio.ErrTooLong) {
		return nil, err
	} else if err != nil || !chained {
		return nil, ErrNotAnExport
	}
	report, atEnd := v.Finish(0)
	if fault = cmp.Or(fault, atEnd); fault == nil && last != audit.ExportEnd {
		fault = &audit.Fault{Kind: audit.Unfinished, Seq: report.Last}
	}
	return judge(report, fault)
}
