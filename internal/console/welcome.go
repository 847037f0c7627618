package console

import (
	"errors"
	"net/http"

	"github.com/aval-gateway/aval/internal/account"
)

// A welcomePage is where a one-time link leads.
type welcomePage struct {
	Name  string
	First bool // it makes the first administrator, who chooses a name too
}

func (c *Console) welcomeRoutes() {
	c.open("GET /console/welcome", c.showWelcome)
	c.open("POST /console/welcome", func(v *visit) error {
		session, err := account.Accept(v.Context(), c.Store, v.field("link"), v.field("name"), v.PostForm.Get("new_password"))
		if v.objects(err) {
			return c.showWelcome(v)
		}
		return c.finishLogin(v, session, err, root)
	})
}

func (c *Console) showWelcome(v *visit) error {
	invited, err := account.Invited(c.Store.Read(v.Context()), v.field("link"))
	if errors.Is(err, account.ErrBadLink) {
		v.object(http.StatusGone, account.ErrBadLink.In(v.language))
		return c.showLogin(v, root)
	} else if err != nil {
		return err
	}
	page := welcomePage{Name: v.field("name"), First: invited == nil}
	if invited != nil {
		page.Name = invited.Name
	}
	return v.show("welcome", heading{Title: v.say("console.welcome")}, page)
}
