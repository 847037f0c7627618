package console

import (
	"slices"
	"strings"

	"github.com/aval-gateway/aval/internal/account"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/report"
	"github.com/aval-gateway/aval/internal/store"
)

// A personPage adds a person, or changes one.
type personPage struct {
	store.Principal // with no ID if they are new
	RoleBoxes       []box
	GroupBoxes      []box
	Link            string // shown once
	Self            bool
}

type box struct {
	Value   string
	Checked bool
}

func (c *Console) peopleRoutes() {
	c.page("GET /console/people", func(v *visit) error {
		people, err := account.List(v.Context(), c.Store, v.caller)
		if err != nil {
			return err
		}
		return v.show("people", heading{Title: v.say("console.menu.people"), Section: "people"}, people)
	})
	c.page("GET /console/people/{id}", func(v *visit) error { return c.showPerson(v, v.PathValue("id"), personPage{}) })
	c.page("POST /console/people/{id}", c.changePerson)
}

const newPerson = "new"

func (c *Console) changePerson(v *visit) (err error) {
	id, page := v.PathValue("id"), personPage{}
	switch verb := v.field("verb"); {
	case id == newPerson:
		var added *store.Principal
		if added, page.Link, err = account.Add(v.Context(), c.Store, v.caller, v.field("name"), v.rights()); err == nil {
			id = added.ID
		}
	case verb == "reset":
		page.Link, err = account.Reset(v.Context(), c.Store, v.caller, id)
	case verb == "remove":
		err = account.Remove(v.Context(), c.Store, v.caller, id)
	default:
		_, err = account.SetRights(v.Context(), c.Store, v.caller, id, v.rights())
	}
	switch {
	case v.objects(err):
		page.Link = ""
	case err != nil:
		return err
	case page.Link == "":
		return v.redirect(root + "people")
	default:
		page.Link = account.LinkURL(c.Gate.PublicURL(), page.Link)
	}
	return c.showPerson(v, id, page)
}

func (v *visit) rights() (r account.Rights) {
	for _, role := range v.PostForm["role"] {
		r.Roles = append(r.Roles, store.Role(role))
	}
	if slices.Contains(r.Roles, store.Approver) {
		r.Groups = commaList(append(v.PostForm["group"], v.field("other_groups"))...)
	}
	r.Tenants = commaList(v.field("tenants"))
	return r
}

func commaList(lists ...string) (items []string) {
	for item := range strings.SplitSeq(strings.Join(lists, ","), ",") {
		if item = strings.TrimSpace(item); item != "" && !slices.Contains(items, item) {
			items = append(items, item)
		}
	}
	return items
}

func (c *Console) showPerson(v *visit, id string, page personPage) error {
	people, err := account.List(v.Context(), c.Store, v.caller)
	if err != nil {
		return err
	}
	title := v.say("console.add_person")
	if at := slices.IndexFunc(people, func(p *store.Principal) bool { return p.ID == id }); at >= 0 {
		page.Principal, title = *people[at], people[at].Name
	} else if id == newPerson {
		page.Name, page.Roles, page.Tenants = v.field("name"), []store.Role{store.Approver}, v.caller.Principal.Tenants
	} else {
		return gate.ErrNotFound
	}
	if typed := v.rights(); v.notice != "" && v.PostForm.Has("tenants") {
		page.Roles, page.Groups, page.Tenants = typed.Roles, typed.Groups, typed.Tenants
	}
	page.Self = page.ID == v.caller.Principal.ID
	for _, role := range account.Roles {
		page.RoleBoxes = append(page.RoleBoxes, box{string(role), slices.Contains(page.Roles, role)})
	}
	for _, group := range commaList(append(report.Groups(c.Gate.Catalog()), page.Groups...)...) {
		page.GroupBoxes = append(page.GroupBoxes, box{group, slices.Contains(page.Groups, group)})
	}
	return v.show("person", heading{Title: title, Section: "people"}, page)
}
