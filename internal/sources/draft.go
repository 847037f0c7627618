package sources

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/i18n"
	"github.com/aval-gateway/aval/internal/mail"
)

// A Refusal is why a draft cannot stand, in words for the agent.
type Refusal struct {
	Code action.Code
	key  string
	name string // of the sheet, file or premise at fault
}

func (r *Refusal) Error() string { return r.key }

// Say puts r into words.
func (r *Refusal) Say(locale string) string { return i18n.Say(locale, r.key, "Name", r.name) }

func invalid(key, name string) error { return &Refusal{action.InvalidDraft, key, name} }

// maxAttached is the most bytes in the attachments of one letter. Encoded, they stay under the 25 MB of most servers.
const maxAttached = 17 << 20

// draftArguments are those of the built-in draft tool.
type draftArguments struct {
	To          string            `json:"to"`
	Subject     string            `json:"subject"`
	Body        string            `json:"body"`
	Sources     []action.Citation `json:"sources"`
	Attachments []string          `json:"attachments"`
	Known       []action.Premise  `json:"known"`
	Asks        []string          `json:"asks"`
}

// Draft checks a draft's arguments against the sheets, and returns its letter. read holds the digest of each sheet as
// the conversation last read it. An error that is the agent's to correct is a [*Refusal].
func (l *Library) Draft(ctx context.Context, arguments map[string]any, read map[string]string) (*action.Letter, error) {
	var args draftArguments
	if json.Unmarshal(exact.Marshal(arguments), &args) != nil {
		return nil, errors.New("a bound argument of the draft has the wrong type")
	}
	letter, err := args.letter()
	if err != nil {
		return nil, err
	}
	names := slices.Sorted(maps.Keys(read))
	st, err := l.Look(ctx, names...)
	if err != nil {
		return nil, err
	}
	letter.Source = l.Name
	for _, c := range args.Sources {
		if c, err = st.cite(c, read, letter); err != nil {
			return nil, err
		}
		if !slices.Contains(letter.Citations, c) {
			letter.Citations = append(letter.Citations, c)
		}
	}
	// Sheets that were read bind the draft too, or leaving out a citation would get round them.
	for _, name := range names {
		if s := st.Sheet(name); s != nil && st.Status(s) == Validated {
			if err := checkAsked(s, letter); err != nil {
				return nil, err
			}
		}
	}
	if err := st.attach(letter, args.Attachments); err != nil {
		return nil, err
	}
	st.examine(letter)
	return letter, nil
}

func (args *draftArguments) letter() (*action.Letter, error) {
	letter := &action.Letter{Subject: strings.TrimSpace(clean([]byte(args.Subject))), Body: clean([]byte(args.Body)), Asks: args.Asks}
	letter.Known = slices.DeleteFunc(args.Known, func(p action.Premise) bool { return nameKey(p.Value) == "" })
	if strings.TrimSpace(args.To) != "" {
		to, err := mail.ParseAddress(args.To)
		if err != nil {
			return nil, invalid("sources.bad_recipient", "")
		}
		letter.To = to.Email // a display name could pass for another address
	}
	switch {
	case mail.CheckSubject(letter.Subject) != nil:
		return nil, invalid("sources.bad_subject", "")
	case strings.TrimSpace(letter.Body) == "", hides(letter.Subject), hides(letter.Body):
		return nil, invalid("sources.bad_body", "")
	case len(letter.Asks) > 0 && !strings.Contains(letter.Body, "?"):
		return nil, invalid("sources.no_question", "")
	}
	return letter, nil
}

// hides reports whether a text could read otherwise for the reviewer than for its recipient.
func hides(text string) bool { return i18n.Visible(text) != text }

func (st *State) cite(c action.Citation, read map[string]string, letter *action.Letter) (action.Citation, error) {
	s := st.Sheet(c.Sheet)
	c.Quote = strings.TrimSpace(clean([]byte(c.Quote)))
	switch {
	case s == nil || read[s.Name] == "": // told alike, so that hidden sheets cannot be probed
		return c, invalid("sources.not_read", c.Sheet)
	case st.Status(s) != Validated:
		return c, invalid("sources.not_validated", s.Name)
	case read[s.Name] != s.Digest:
		return c, invalid("sources.read_again", s.Name)
	case c.Quote != "" && !quotes(s, c.Quote):
		return c, invalid("sources.misquoted", s.Name)
	}
	for _, r := range s.Requires {
		value, known := valueOf(r, letter)
		if !known && c.Quote != "" {
			return c, invalid("sources.must_ask", r.Name)
		}
		if known && r.OneOf != nil && !slices.ContainsFunc(r.OneOf, func(v string) bool { return sameName(v, value) }) {
			return c, invalid("sources.other_case", s.Name)
		}
	}
	return action.Citation{Sheet: s.Name, Title: s.Title, Digest: s.Digest, Quote: c.Quote}, nil
}

func valueOf(r Requirement, letter *action.Letter) (value string, known bool) {
	for _, p := range letter.Known {
		if sameName(p.Name, r.Name) {
			return p.Value, true
		}
	}
	return "", false
}

func checkAsked(s *Sheet, letter *action.Letter) error {
	for _, r := range s.Requires {
		asked := slices.ContainsFunc(letter.Asks, func(name string) bool { return sameName(name, r.Name) })
		if _, known := valueOf(r, letter); !known && !asked {
			return invalid("sources.must_ask", r.Name)
		}
	}
	return nil
}

// cited returns the sheets that a letter cites, and those among them whose requirements it meets.
func (st *State) cited(letter *action.Letter) (all, usable []*Sheet) {
	for _, c := range letter.Citations {
		s := st.Sheet(c.Sheet)
		unknown := func(r Requirement) bool { _, known := valueOf(r, letter); return !known }
		if all = append(all, s); !slices.ContainsFunc(s.Requires, unknown) {
			usable = append(usable, s)
		}
	}
	return all, usable
}

func (st *State) attach(letter *action.Letter, files []string) error {
	offered := map[string]action.Attachment{}
	_, usable := st.cited(letter)
	for _, s := range usable {
		for _, a := range s.Attachments {
			offered[a.File] = a
		}
	}
	size := 0
	for i, file := range files {
		a, ok := offered[clean([]byte(file))]
		if !ok {
			return invalid("sources.not_attachable", file)
		}
		if !slices.Contains(files[:i], file) {
			letter.Attachments, size = append(letter.Attachments, a), size+a.Size
		}
	}
	if size > maxAttached {
		return invalid("sources.too_heavy", "")
	}
	return nil
}

// examine notes what a reviewer must check.
func (st *State) examine(letter *action.Letter) {
	all, usable := st.cited(letter)
	letter.Conflicts = st.ConflictsOf(all...)
	letter.Unsupported = unsupported(letter.Subject+"\n"+letter.Body, usable)
}
