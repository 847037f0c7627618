package console

import "github.com/aval-gateway/aval/internal/report"

func (c *Console) catalogueRoutes() {
	c.page("GET /console/catalogue", func(v *visit) error {
		page := report.InPlainWords(c.Gate.Catalog(), v.language)
		return v.show("catalogue", heading{Title: v.say("console.menu.catalogue"), Section: "catalogue"}, page)
	})
}
