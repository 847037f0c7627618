package catalog

import (
	"slices"

	"github.com/aval-gateway/aval/internal/destination"
	"github.com/aval-gateway/aval/internal/expr"
)

// Destinations are the only places that some values of a call may name.
type Destinations struct {
	Of      []*expr.Expr // each gives an address or URL, a list of them, or null
	Allowed destination.List
	Written []string   // the entries of Allowed, for people to read
	User    *expr.Expr // gives the user's own address, if that is allowed
}

func (d *draft) readDestinations() {
	for _, n := range d.fields.Get("destinations").OneOrMore() {
		f := n.Fields("of", "addresses", "domains", "urls", "user")
		at := place{name: "`destinations`"}
		to := &Destinations{User: d.value(f.Get("user"), place{name: "`user`", settled: true})}
		if to.User != nil && len(to.User.Uses().Args) > 0 {
			f.Get("user").Errorf("the user's own address cannot come from an argument").Hintf("write it like user.attrs.email")
		}
		for _, of := range f.Need("of", "say which value is the destination, such as args.to").OneOrMore() {
			to.Of = append(to.Of, d.value(of, at))
		}
		for _, kind := range []struct {
			key, example string
			add          func(string) bool
		}{
			{"addresses", "desk@town.example", to.Allowed.AddAddress},
			{"domains", "town.example or *.town.example", to.Allowed.AddDomain},
			{"urls", "https://town.example/hooks, with no query", to.Allowed.AddURL},
		} {
			for _, entry := range f.Get(kind.key).OneOrMore() {
				text := entry.Text()
				if text != "" && !kind.add(text) {
					entry.Errorf("%q cannot be in `%s`", text, kind.key).Hintf("write it like %s", kind.example)
				}
				to.Written = append(to.Written, text)
			}
		}
		if n.IsMap() && to.Written == nil && f.Get("user") == nil {
			n.Errorf("no destination is allowed").Hintf("give `addresses`, `domains`, `urls` or `user`")
		}
		d.tool.Destinations = append(d.tool.Destinations, to)
	}
}

// checkRecipientCovered refuses destinations that look like a guard on a letter's recipient, and are none.
func (d *draft) checkRecipientCovered() {
	if !d.tool.Does(SendDraft) || len(d.tool.Destinations) == 0 {
		return
	}
	for _, to := range d.tool.Destinations {
		// One that is nil has a mistake, which is reported already.
		if slices.ContainsFunc(to.Of, func(of *expr.Expr) bool { return of == nil || of.Uses().Draft }) {
			return
		}
	}
	d.fields.Get("destinations").Errorf("the destinations do not cover the recipient of the letter").Hintf("write `of: draft.to`")
}
