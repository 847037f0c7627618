package console

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/evidence"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/i18n"
	"github.com/aval-gateway/aval/internal/report"
)

// A reviewPage is one action, whatever its status, and all that this person can do with it.
type reviewPage struct {
	*gate.View
	Seen     string // what a decision must name besides the hash
	Deciding bool   // nothing on the page may then change under her eyes
	Purpose  string // the tool's, in her language, if the summary is in another
	Details  []detail
	Changes  []action.Difference
	Reasons  []action.Reason
	History  bool // she may open its timeline

	Verb  gate.Verb // of an answer that was not accepted,
	Typed string    // and what she had written
}

func (c *Console) reviewRoutes() {
	c.page("GET /console/actions/{id}", c.showReview)
	c.page("POST /console/actions/{id}", c.answer)
}

func actionPath(id string) string { return root + "actions/" + id }

func (c *Console) showReview(v *visit) error {
	view, err := c.Gate.Get(v.Context(), v.caller, v.PathValue("id"))
	auditor := evidence.MayRead(v.caller)
	if errors.Is(err, gate.ErrForbidden) && auditor && v.notice == "" {
		return v.redirect(root + "log/" + v.PathValue("id"))
	} else if err != nil {
		return err
	}
	page := reviewPage{
		View: view, Seen: seen(view), Deciding: view.Allows(gate.VerbReject), History: auditor,
		Verb: gate.Verb(v.field("verb")), Typed: v.field("comment"), Reasons: slices.Clone(view.Review.Asked),
	}
	if v.notice == "" {
		page.Verb, page.Typed = "", "" // a link must not put words in her mouth
	}
	input := c.schemaOf(view.Tool)
	page.Details, page.Changes = details(v.language, input, view.Arguments), changes(v, input, view.Differences)
	if view.Letter != nil { // it shows every argument, as it would be sent
		page.Details = nil
	}
	c.translate(&page, v.language)
	title := i18n.Visible(c.speaker(v.language).title(view))
	return v.show("review", heading{Title: title, Section: "inbox", Live: true}, page)
}

// translate adds what the catalogue says in the reviewer's language. The summary stays as the user saw it.
func (c *Console) translate(page *reviewPage, language string) {
	tool := c.Gate.Catalog().Tools[page.Tool]
	if tool == nil {
		return
	}
	if page.Summary != nil && tool.Purpose.In(language) != tool.Purpose.In(page.Review.Locale) {
		page.Purpose = tool.Purpose.In(language)
	}
	for i, reason := range page.Reasons {
		for _, rule := range tool.Rules {
			if rule.ID == reason.Rule && rule.Reason.In(page.Review.Locale) == reason.Why {
				page.Reasons[i].Why = rule.Reason.In(language)
			}
		}
	}
}

// seen stands for what can change on an action while its hash does not: who has answered, and what was written.
func seen(v *gate.View) string {
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, v.Status, v.Review.Approvers, v.Review.Quorums, len(v.Messages))))
}

func changes(v *visit, input schema, differences []action.Difference) []action.Difference {
	named := slices.Clone(differences)
	for i, d := range named {
		if name, ok := strings.CutPrefix(d.Field, "arguments."); ok {
			named[i].Field = input.property(name).label(name)
		} else {
			named[i].Field = v.console.speaker(v.language).word("review.field", d.Field)
		}
	}
	return named
}

// A detail is one value of the arguments, at any depth.
type detail struct {
	Label string
	Text  string
	Aside string // in place of Text, for a value that would show as nothing
	Parts []detail
}

// details lists every argument, so that nothing is sent that was not shown.
func details(language string, s schema, object map[string]any) (list []detail) {
	for _, name := range s.names(object) {
		if value, ok := object[name]; ok {
			list = append(list, detailOf(language, s.property(name), s.property(name).label(name), value))
		}
	}
	return list
}

func detailOf(language string, s schema, label string, value any) detail {
	d := detail{Label: label}
	switch value := value.(type) {
	case map[string]any:
		d.Parts = details(language, s, value)
	case []any:
		for i, item := range value {
			d.Parts = append(d.Parts, detailOf(language, s.item(), fmt.Sprint(i+1), item))
		}
	default:
		d.Text = report.Value(language, value)
	}
	if d.Text == "" && d.Parts == nil {
		d.Aside = i18n.Say(language, "review.empty")
	}
	return d
}
