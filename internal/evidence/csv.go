package evidence

import (
	"cmp"
	"context"
	"encoding/csv"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/aval-gateway/aval/internal/audit"
)

var columns = []struct {
	name string
	of   func(*audit.Event) string
}{
	{"time_utc", func(e *audit.Event) string { return e.Time.UTC().Format("2006-01-02 15:04:05") }},
	{"seq", func(e *audit.Event) string { return number(e.Seq) }},
	{"kind", func(e *audit.Event) string { return text(e.Kind) }},
	{"tenant", func(e *audit.Event) string { return text(e.Tenant) }},
	{"action", func(e *audit.Event) string { return text(e.Action) }},
	{"tool", func(e *audit.Event) string { return text(e.Tool) }},
	{"effect", func(e *audit.Event) string { return text(e.Effect) }},
	{"decision", func(e *audit.Event) string { return text(e.Decision) }},
	{"rules", func(e *audit.Event) string { return text(e.Rules...) }},
	{"undecided", func(e *audit.Event) string { return text(e.Undecided...) }},
	{"status", func(e *audit.Event) string { return text(e.Status) }},
	{"code", func(e *audit.Event) string { return text(e.Code) }},
	{"attempt", func(e *audit.Event) string { return number(int64(e.Attempt)) }},
	{"by_party", func(e *audit.Event) string { return text(e.By.Party) }},
	{"by_name", func(e *audit.Event) string { return text(e.By.Name) }},
	{"by_id", func(e *audit.Event) string { return text(e.By.ID) }},
	{"by_groups", func(e *audit.Event) string { return text(e.By.Groups...) }},
	{"user", func(e *audit.Event) string { return text(e.User) }},
	{"conversation", func(e *audit.Event) string { return text(e.Conversation) }},
	{"data", func(e *audit.Event) string { return text(e.Data...) }},
	{"hash", func(e *audit.Event) string { return text(e.Hash) }},
	{"catalog", func(e *audit.Event) string { return text(e.Catalog) }},
	{"request", func(e *audit.Event) string { return text(e.Request) }},
	{"replaces", func(e *audit.Event) string { return text(e.Replaces) }},
	{"replaced_by", func(e *audit.Event) string { return text(e.ReplacedBy) }},
	{"repeat_of", func(e *audit.Event) string { return text(e.RepeatOf) }},
	{"key", func(e *audit.Event) string { return text(e.Key) }},
	{"query", func(e *audit.Event) string { return text(e.Query...) }},
	{"count", func(e *audit.Event) string { return number(e.Count) }},
}

func (l *Log) exportCSV(ctx context.Context, s *selection, to io.Writer) error {
	// Without a byte order mark, Excel reads UTF-8 as the local code page.
	if _, err := io.WriteString(to, "\uFEFF"); err != nil {
		return err
	}
	out, cells := csv.NewWriter(to), make([]string, len(columns))
	out.UseCRLF = true
	for i, column := range columns {
		cells[i] = column.name
	}
	err := cmp.Or(out.Write(cells), l.scan(ctx, s, 0, true, func(rec *audit.Record) error {
		ev, err := Decode(rec)
		if err != nil {
			return err
		}
		for i, column := range columns {
			cells[i] = column.of(&ev)
		}
		return out.Write(cells)
	}))
	out.Flush()
	return cmp.Or(err, out.Error())
}

func number(n int64) string {
	if n == 0 {
		return ""
	}
	return strconv.FormatInt(n, 10)
}

var (
	// A cell can also start after a semicolon, a tab or a line end, in a spreadsheet that splits on those.
	formulaStart = regexp.MustCompile(`(^|[;\t\r\n])([\s\p{Z}"]*[=+\-@＝＋－＠])`)
	// What a spreadsheet would take for a number or a date, and so lose digits of.
	numeric = regexp.MustCompile(`^[\d.,/: -]+([eE][+-]?\d+)?%?$`)
)

// text makes a cell that a spreadsheet keeps as text: it puts an apostrophe before what it would evaluate.
func text[T ~string](words ...T) string {
	var cell string
	for i, word := range words {
		if i > 0 {
			cell += " "
		}
		cell += string(word)
	}
	if numeric.MatchString(cell) {
		return "'" + cell
	}
	if !strings.ContainsAny(cell, "=+-@＝＋－＠") {
		return cell
	}
	return formulaStart.ReplaceAllString(cell, "$1'$2")
}
