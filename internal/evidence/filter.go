package evidence

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/i18n"
	"github.com/aval-gateway/aval/internal/store"
)

// A Filter selects the events that match all of its fields. The zero Filter selects every event.
type Filter struct {
	Since    time.Time // inclusive
	Until    time.Time // exclusive
	Tenant   string
	Tool     string
	Decision action.Decision
	Status   action.Status
	Kind     audit.Kind
	User     string // the app's id for a user, or their pseudonym
	Action   string
}

// ParseFilter reads a filter as people type it. get returns the text of since, until, tenant, tool, decision, status,
// kind, user or action. A date is a whole day in now's time zone, so until includes it.
func ParseFilter(get func(name string) string, now time.Time) (Filter, error) {
	word := func(name string) string { return strings.TrimSpace(get(name)) }
	f := Filter{
		Tenant: get("tenant"), User: get("user"), Tool: word("tool"), Action: word("action"), Kind: audit.Kind(word("kind")),
		Decision: action.Decision(word("decision")), Status: action.Status(word("status")),
	}
	var badSince, badUntil error
	f.Since, badSince = parseMoment("since", word("since"), now, 0)
	f.Until, badUntil = parseMoment("until", word("until"), now, 1)
	return f, cmp.Or(badSince, badUntil, f.check())
}

func parseMoment(field, text string, now time.Time, addDays int) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	if day, err := time.ParseInLocation(time.DateOnly, text, now.Location()); err == nil {
		return day.AddDate(0, 0, addDays), nil
	}
	if ago, ok := i18n.Duration(text); ok {
		return now.Add(-ago), nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04"} {
		if t, err := time.ParseInLocation(layout, strings.Replace(text, " ", "T", 1), now.Location()); err == nil {
			return t, nil
		}
	}
	return time.Time{}, &gate.InputError{Field: field, Must: "be like 2027-01-31, 2027-01-31T09:00:00Z or, for so long ago, 24h"}
}

var kindForm = regexp.MustCompile(`^[a-z_]{0,64}$`)

func (f *Filter) check() error {
	refuse := func(field, must string) error { return &gate.InputError{Field: field, Must: must} }
	switch {
	case !f.Until.IsZero() && !f.Since.Before(f.Until):
		return refuse("until", "be later than since")
	case f.Decision != "" && !f.Decision.Stricter(""):
		return refuse("decision", "be allow, warn, confirm, approve, handoff, suspend or block")
	case f.Status != "" && !slices.Contains(action.Statuses, f.Status):
		return refuse("status", "be an action's status, such as succeeded, blocked or unknown")
	case !kindForm.MatchString(string(f.Kind)):
		return refuse("kind", "be a kind of event, such as proposed or confirmed")
	case f.Action != "" && !action.IsID(f.Action):
		return refuse("action", "be an action's id")
	case len(f.Tenant) > 256, len(f.Tool) > 256, len(f.User) > 256:
		return refuse("tenant, tool and user", "each have at most 256 bytes")
	}
	return nil
}

// describe tells f for the log, which must not learn a user's id from it.
func (f *Filter) describe(s *store.Store) (query []string) {
	add := func(name, value string) {
		if value != "" {
			query = append(query, name+"="+value)
		}
	}
	if !f.Since.IsZero() {
		add("since", f.Since.UTC().Format(time.RFC3339))
	}
	if !f.Until.IsZero() {
		add("until", f.Until.UTC().Format(time.RFC3339))
	}
	add("tool", strings.ToValidUTF8(f.Tool, "?"))
	add("decision", string(f.Decision))
	add("status", string(f.Status))
	add("kind", string(f.Kind))
	add("action", f.Action)
	if f.User != "" {
		add("user", s.Pseudonym(cmp.Or(f.Tenant, gate.DefaultTenant), f.User))
	}
	return query
}

// A selection is a filter for one reader, ready to be tried on events and on blocks of them.
type selection struct {
	Filter
	tenants   []string // none for all
	terms     []term
	pseudonym func(tenant string) string // of the filter's user
}

// A term is a field that must have a value.
type term struct {
	field audit.Field
	value string
}

func (l *Log) selection(p *store.Principal, f Filter) *selection {
	s := &selection{Filter: f, tenants: p.Tenants}
	if f.Tenant != "" {
		s.tenants = []string{f.Tenant}
	}
	s.terms = slices.DeleteFunc([]term{
		{audit.ToolField, f.Tool}, {audit.DecisionField, string(f.Decision)},
		{audit.StatusField, string(f.Status)}, {audit.KindField, string(f.Kind)},
	}, func(t term) bool { return t.value == "" })
	known := map[string]string{}
	s.pseudonym = func(tenant string) string {
		if known[tenant] == "" {
			known[tenant] = l.store.Pseudonym(tenant, f.User)
		}
		return known[tenant]
	}
	return s
}

func (s *selection) everything() bool { return s.Filter == Filter{} && len(s.tenants) == 0 }

func (s *selection) covers(tenant string) bool {
	return len(s.tenants) == 0 || slices.Contains(s.tenants, tenant)
}

func (s *selection) overlaps(earliest, latest time.Time) bool {
	return !latest.Before(s.Since) && (s.Until.IsZero() || earliest.Before(s.Until))
}

func (s *selection) matches(row *audit.Row) bool {
	for _, t := range s.terms {
		if string(t.field.In(row.Body)) != t.value {
			return false
		}
	}
	tenant, at := string(audit.TenantField.In(row.Body)), time.UnixMicro(row.At)
	if s.User != "" {
		if user := string(audit.UserField.In(row.Body)); user != s.User && user != s.pseudonym(tenant) {
			return false
		}
	}
	return s.covers(tenant) && s.overlaps(at, at)
}

// mayMatch is false only if no event of the block matches.
func (s *selection) mayMatch(b *summary) bool {
	lacks := func(t term) bool { return !b.mayHold(t.field, []byte(t.value)) }
	if !s.overlaps(b.Earliest, b.Latest) || slices.ContainsFunc(s.terms, lacks) {
		return false
	}
	return slices.ContainsFunc(b.Tenants, func(tenant string) bool {
		return s.covers(tenant) &&
			(s.User == "" || !lacks(term{audit.UserField, s.User}) || !lacks(term{audit.UserField, s.pseudonym(tenant)}))
	})
}
