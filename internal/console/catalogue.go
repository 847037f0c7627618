package console

import "github.com/aval-gateway/aval/internal/report"

func (c *Console) catalogueRoutes() {
	c.page("GET /console/catalogue", func(v *visit) error {
		cat, err := c.Gate.CatalogFor(v.caller)
		if err != nil {
			return err
		}
		page := report.InPlainWords(cat, v.language)
		return v.show("catalogue", heading{Title: v.say("console.menu.catalogue"), Section: "catalogue"}, page)
	})
}
