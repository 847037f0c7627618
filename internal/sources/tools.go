package sources

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/backend"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/expr"
	"github.com/aval-gateway/aval/internal/i18n"
)

// A Finding is a sheet as the agent is told of it: with an excerpt by a search, and with its text by a read.
type Finding struct {
	Sheet       string            `json:"sheet"`
	Title       string            `json:"title"`
	Validated   bool              `json:"validated"`
	Review      string            `json:"review,omitempty"`
	Excerpt     string            `json:"excerpt,omitempty"`
	Text        string            `json:"text,omitempty"`
	Facts       []Fact            `json:"facts,omitempty"`
	Attachments []string          `json:"attachments,omitempty"`
	Requires    []Requirement     `json:"requires"`
	Conflicts   []action.Conflict `json:"conflicts"`
	Notice      string            `json:"notice,omitempty"`
}

// Resolve names the call. That of a read also names the version of the sheet, which is how a draft's citations are
// checked later.
func (l *Library) Resolve(tool *catalog.Tool, scope *expr.Scope) (action.Request, error) {
	r := action.Request{Backend: l.Name, Method: string(tool.Call.BuiltIn)}
	if !tool.Does(catalog.ReadSheet) {
		return r, nil
	}
	name := exact.Text(scope.Args["sheet"])
	st, err := l.Look(scope.Context, name)
	if err != nil {
		return r, err
	}
	if s := st.Sheet(name); s != nil {
		r.Path, r.Body = s.Name, s.Digest
	}
	return r, nil
}

// Send answers a search or a read.
func (l *Library) Send(ctx context.Context, call backend.Call) backend.Outcome {
	if call.Tool.Does(catalog.SearchSheets) {
		return l.search(ctx, call)
	}
	st := l.state.Load()
	switch s := st.Sheet(call.Request.Path); {
	case s == nil || !st.shows(call.Tool, s):
		return backend.Outcome{Kind: backend.NotFound, Code: action.NotFound}
	case s.Digest != call.Request.Body:
		return backend.Outcome{Kind: backend.Failed, Code: action.SourceChanged}
	default:
		found := st.finding(s, call.Scope.Subject.Locale)
		found.Text, found.Facts = s.Body, s.Facts
		for _, a := range s.Attachments {
			found.Attachments = append(found.Attachments, a.File)
		}
		return backend.Outcome{Kind: backend.Succeeded, Result: Value(found), Untrusted: !found.Validated}
	}
}

// Close does nothing: a library keeps no file open.
func (*Library) Close() {}

func (st *State) shows(tool *catalog.Tool, s *Sheet) bool {
	status := st.Status(s)
	return status == Validated || tool.Call.Unvalidated && status != Broken
}

func (l *Library) search(ctx context.Context, call backend.Call) backend.Outcome {
	q := parseQuery(exact.Text(call.Scope.Args["query"]))
	limit, _ := strconv.ParseFloat(exact.Text(call.Scope.Args["limit"]), 64) // the schema has checked it
	find := func(st *State) []*Sheet {
		return st.index().search(q, int(limit), func(s *Sheet) bool { return st.shows(call.Tool, s) })
	}
	st, err := l.Look(ctx)
	var hits []*Sheet
	if err == nil {
		if hits = find(st); !l.stillHolds(hits) {
			if st, err = l.Scan(ctx); err == nil {
				hits = find(st)
			}
		}
	}
	if err != nil {
		return backend.Outcome{Kind: backend.Failed, Code: action.BackendError}
	}
	outcome, findings := backend.Outcome{Kind: backend.Succeeded}, make([]Finding, len(hits))
	for i, s := range hits {
		if findings[i] = st.finding(s, call.Scope.Subject.Locale); s.Requires == nil { // else it must be read, which binds the draft
			findings[i].Excerpt = excerpt(s, q)
		}
		outcome.Untrusted = outcome.Untrusted || !findings[i].Validated
	}
	outcome.Result = Value(findings)
	return outcome
}

func (l *Library) stillHolds(sheets []*Sheet) bool {
	f, err := openFolder(l.Folder)
	if err != nil {
		return false
	}
	defer f.Close()
	return !slices.ContainsFunc(sheets, func(s *Sheet) bool { return !f.stillHolds(s) })
}

func (st *State) finding(s *Sheet, locale string) Finding {
	f := Finding{Sheet: s.Name, Title: s.Title, Validated: st.Status(s) == Validated, Requires: s.Requires, Conflicts: st.ConflictsOf(s)}
	if !f.Validated {
		f.Notice = i18n.Say(locale, "sources.notice_unvalidated")
		return f
	}
	var notices []string
	if f.Conflicts != nil {
		notices = append(notices, i18n.Say(locale, "sources.notice_conflict"))
	}
	if f.Requires != nil {
		notices = append(notices, i18n.Say(locale, "sources.notice_requires"))
	}
	f.Review, f.Notice = st.Validation(s).Review, strings.Join(notices, " ")
	return f
}

// Value returns one of this package's results, or a letter, as a value of package exact.
func Value(v any) any {
	text, _ := json.Marshal(v) // they hold only lists, numbers and clean text
	value, _ := exact.Parse(text)
	return value
}
