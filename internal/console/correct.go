package console

import (
	"bytes"
	"net/http"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/gate"
)

type correctPage struct {
	*gate.View
	Seen    string
	Form    *field
	Comment string
	Refusal *gate.View // what the rules made of her last correction
}

func (c *Console) correctRoutes() {
	c.page("GET /console/actions/{id}/correct", func(v *visit) error {
		page, err := c.correctPage(v)
		if err != nil {
			return err
		}
		if !page.Allows(gate.VerbCorrect) {
			return v.redirect(actionPath(page.ID))
		}
		return page.show(v)
	})
	c.page("POST /console/actions/{id}/correct", c.correct)
}

func (c *Console) correctPage(v *visit) (*correctPage, error) {
	view, err := c.Gate.Get(v.Context(), v.caller, v.PathValue("id"))
	if err != nil {
		return nil, err
	}
	form := &field{Name: "f", Required: true, value: map[string]any(view.Review.Given), present: true}
	version := seen(view) + c.Gate.Catalog().Digest // the controls are named by their place in today's schema
	return &correctPage{View: view, Seen: version, Form: form.fill(v.language, c.schemaOf(view.Tool), spareDepth)}, nil
}

func (p *correctPage) show(v *visit) error {
	return v.show("correct", heading{Title: v.say("review.correct_title"), Section: "inbox"}, p)
}

func (c *Console) correct(v *visit) error {
	page, err := c.correctPage(v)
	if err != nil {
		return err
	}
	if page.Seen != v.field("seen") {
		v.tooLate(gate.ErrMovedOn)
		return c.showReview(v)
	}
	page.Comment = v.field("comment")
	arguments, _ := page.Form.read(v.PostForm)
	switch {
	case page.Form.hasMistake():
		v.object(http.StatusUnprocessableEntity, v.say("review.check_fields"))
		return page.show(v)
	case bytes.Equal(exact.ByValue(arguments), exact.ByValue(page.Form.value)):
		v.object(http.StatusUnprocessableEntity, v.say("review.unchanged"))
		return page.show(v)
	}
	result, err := c.Gate.Correct(v.Context(), v.caller, v.answered(), arguments)
	if err == nil && result.ID == page.ID && !result.Status.WithStaff() { // a colleague was quicker
		err = gate.ErrMovedOn
	}
	switch {
	case v.objects(err):
		return page.show(v)
	case v.tooLate(err):
		return c.showReview(v)
	case err != nil:
		return err
	}
	return c.afterCorrection(v, page, result)
}

func (c *Console) afterCorrection(v *visit, page *correctPage, result *gate.View) error {
	original, err := c.Gate.Get(v.Context(), v.caller, page.ID)
	if err != nil {
		return err
	}
	if original.Status != action.Superseded {
		page.Refusal = result
		v.object(http.StatusUnprocessableEntity, v.say("review.correction_refused"))
		return page.show(v)
	}
	if _, err := c.Gate.Get(v.Context(), v.caller, result.ID); err != nil { // it can be for another group
		return v.redirect(actionPath(page.ID))
	}
	return v.redirect(actionPath(result.ID))
}
