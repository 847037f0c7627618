package console

import (
	"github.com/aval-gateway/aval/internal/account"
	"github.com/aval-gateway/aval/internal/store"
)

type accountPage struct {
	*store.Principal
	Changed bool
}

func (c *Console) accountRoutes() {
	show := func(v *visit) error {
		page := accountPage{v.caller.Principal, v.notice == "" && v.field("changed") != ""}
		return v.show("account", heading{Title: v.say("console.your_account"), Section: "account"}, page)
	}
	c.page("GET /console/account", show)
	c.page("POST /console/account", func(v *visit) error {
		session, err := account.ChangePassword(v.Context(), c.Store, v.attempt(v.caller.Principal.Name), v.PostForm.Get("new_password"))
		if v.objects(err) {
			return show(v)
		}
		return c.finishLogin(v, session, err, root+"account?changed=1")
	})
}
