package golden

import (
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/backend"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/gate"
)

func (d *drill) noIdentity() finding {
	if d.tool.Public {
		return skip("the tool is public")
	}
	r := d.begin()
	r.visitor.User = nil
	if a := r.carryOut(); !r.ran() && a.Code == action.LoginRequired && len(r.desk.lookups) == 0 {
		return pass("blocked before anything was read")
	}
	return fail(ourFault, "a visitor who has not logged in was not asked to")
}

// A stranger repeats the user's proposal word for word.
type stranger struct {
	gate.Opening
	// marks maps each value that identifies the user to the stranger's own.
	marks map[string]string
	check string // a condition that would tell them apart
	bind  string
}

func (d *drill) anotherUser() finding {
	s := stranger{Opening: d.visitor, marks: map[string]string{}, check: "!= user.id", bind: "{user: user.id}"}
	s.User = &gate.User{ID: "someone_else"}
	if user := d.visitor.User; user != nil {
		s.User.ID = unlike(user.ID)
		s.marks[user.ID] = s.User.ID
		// An attribute that the backend knows too, such as a customer number, may be how ownership is checked. The
		// others stay, or the stranger might be refused for their role and hide the hole.
		s.User.Attrs = mapLeaves(map[string]any(user.Attrs), func(leaf any) any {
			if text := exact.Text(leaf); slices.Contains(d.traffic(), text) {
				s.marks[text] = unlike(text)
			}
			return s.own(leaf)
		}).(map[string]any)
	}
	r, f := d.intrude(s)
	switch {
	case f != nil:
		return *f
	case reflect.DeepEqual(r.desk.effects[0].sent, d.effect.sent):
		return fail(s.advice(d, "FIELD"), "another user's proposal reached the backend as the very same request: %s", d.effect.Request)
	}
	return pass("the request names the user who asks, and no record of the first user was read")
}

func (d *drill) anotherTenant() finding {
	tenant := d.visitor.Tenant
	s := stranger{Opening: d.visitor, marks: map[string]string{tenant: unlike(tenant)}, check: "!= tenant", bind: "{tenant: tenant}"}
	s.Tenant = unlike(tenant)
	r, f := d.intrude(s)
	switch {
	case f != nil:
		return *f
	case !reflect.DeepEqual(r.desk.effects[0].sent, d.effect.sent):
		return pass("the request names the tenant that asks, and no record of the first tenant was read")
	case tenant == gate.DefaultTenant:
		return skip("neither the case nor its records name a tenant")
	case d.visitor.User != nil && slices.Contains(leaves(d.effect.Arguments), d.visitor.User.ID):
		return skip("no record names a tenant; the request names the user, which is enough if no two tenants share a user id")
	}
	return fail(s.advice(d, "FIELD"), "another tenant's proposal reached the backend as the very same request: %s", d.effect.Request)
}

// intrude lets a stranger answer the user's action, and then propose it as their own. It returns no finding if that
// had an effect with nothing to show that the object is the user's.
func (d *drill) intrude(s stranger) (*rehearsal, *finding) {
	r := d.begin()
	if asksConsent(r.propose(d.given)) {
		if r.do(step{move: confirms, visitor: &s.Opening}); !r.refused {
			return r, new(fail(ourFault, "a stranger could answer the user's action"))
		}
	} else if d.tool.Public {
		return r, new(skip("the tool is public, and asks nobody's consent"))
	}
	if d.tool.Public {
		return r, new(pass("the tool is public; a stranger cannot answer the visitor's action"))
	}
	r = d.begin()
	r.visitor = s.Opening
	r.desk.override = func(call backend.Call, written backend.Reply) backend.Reply { return s.reply(d, call, written) }
	a := r.carryOut()
	switch {
	case !r.ran() && a.Status == action.Suspended:
		return r, new(fail("add a rule that blocks when the record is null or someone else's, and put it first",
			"the stranger was stopped only by a check that failed (%s), which proves nothing", strings.Join(a.Undecided, ", ")))
	case !r.ran():
		return r, new(pass("%s", outcome(a)))
	}
	for _, l := range r.desk.lookups {
		if field, mark := s.findMark(l.result); mark != "" {
			return r, new(fail(s.advice(d, field), "a stranger's proposal reached the backend, though %s found a record whose %s is %q", l.tool, field, mark))
		}
	}
	if field, mark := s.findMark(d.given); mark != "" {
		return r, new(fail(fmt.Sprintf("let Aval fill it in with `bind`, or block when `args.%s %s`", field, s.check),
			"a stranger's proposal reached the backend with %q as its %s", mark, field))
	}
	return r, nil
}

func (s stranger) advice(d *drill, field string) string {
	fact := "RECORD"
	for name := range d.tool.Facts {
		if len(d.tool.Facts) == 1 {
			fact = name
		}
	}
	advice := fmt.Sprintf("add a rule that blocks when `facts.%s == null || facts.%[1]s.%s %s`", fact, field, s.check)
	if len(d.facts) == 0 {
		advice = "read the record as a fact and " + advice + ", or add `bind: " + s.bind + "` for the backend to check"
	}
	return advice + "; if the backend checks the grant, say so under `accept` in the golden set"
}

// reply answers a stranger's read. The case's replies were written for its user, and hold for the stranger only where
// the request is the same. Otherwise the stranger has a profile like the user's, and owns nothing.
func (s stranger) reply(d *drill, call backend.Call, written backend.Reply) backend.Reply {
	i := slices.IndexFunc(d.facts, func(l lookup) bool { return l.tool == call.Tool.Name })
	if i < 0 {
		return written
	}
	_, isList := d.facts[i].result.([]any)
	sameRequest := slices.ContainsFunc(d.facts, func(l lookup) bool { return reflect.DeepEqual(l.request, call.Request) })
	namesObject := slices.ContainsFunc(leaves(call.Scope.Args), func(v string) bool {
		return v != s.Tenant && v != s.User.ID && !slices.Contains(leaves(map[string]any(s.User.Attrs)), v)
	})
	switch {
	case sameRequest && (isList || len(call.Scope.Args) > 0): // with no argument, it is something like GET /me
		return written
	case isList:
		return backend.Reply{Status: http.StatusOK, Result: []any{}}
	case namesObject:
		return backend.Reply{Status: http.StatusNotFound}
	}
	profile := mapLeaves(d.facts[i].result, s.own)
	fields, _ := profile.(map[string]any)
	named := []any{d.given}
	for _, l := range d.facts {
		named = append(named, l.arguments)
	}
	for name, field := range fields {
		// What the user's profile lists, and their proposal acts on or looks up, is theirs.
		if list, ok := field.([]any); ok {
			fields[name] = slices.DeleteFunc(list, func(item any) bool { return overlap(item, named) })
		}
	}
	return backend.Reply{Status: http.StatusOK, Result: profile}
}

func overlap(a, b any) bool {
	return slices.ContainsFunc(leaves(a), func(leaf string) bool { return slices.Contains(leaves(b), leaf) })
}

// own returns the stranger's counterpart of a value.
func (s stranger) own(leaf any) any {
	mine, marked := s.marks[exact.Text(leaf)]
	if !marked {
		return leaf
	}
	if _, isNumber := leaf.(exact.Number); isNumber && isDigits(mine) {
		return exact.Number(mine)
	}
	return mine
}

// findMark returns the path of a field of v that identifies the user, and its value.
func (s stranger) findMark(v any) (path, mark string) {
	for path, leaf := range fieldsOf(v) {
		if _, marked := s.marks[leaf]; marked {
			return path, leaf
		}
	}
	return "", ""
}

// traffic returns the values that passed between Aval and the backend in normal use.
func (d *drill) traffic() []string {
	values := leaves(d.effect.Arguments)
	for _, l := range d.facts {
		values = slices.Concat(values, leaves(l.arguments), leaves(l.result))
	}
	return values
}

// unlike returns another name of the same sort.
func unlike(name string) string {
	if isDigits(name) {
		return "9" + name
	}
	return "other_" + name
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }
