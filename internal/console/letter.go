package console

import (
	"errors"
	"mime"
	"net/http"
	"path"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/sources"
)

func (c *Console) letterRoutes() {
	c.page("POST /console/actions/{id}/take", c.takeLetter)
	c.page("GET /console/actions/{id}/amend", c.amendLetter)
	c.page("POST /console/actions/{id}/amend", c.amendLetter)
	c.page("GET /console/actions/{id}/attachments/{digest}", func(v *visit) error {
		err := v.download(c.Gate.Attachment(v.Context(), v.caller, v.PathValue("id"), v.PathValue("digest")))
		if errors.Is(err, sources.ErrChanged) {
			v.object(http.StatusConflict, v.say("letter.file_changed"))
			return c.showReview(v)
		}
		return err
	})
}

// download sends a file to be saved or opened in another program. It is never shown as a page of the console.
func (v *visit) download(name string, data []byte, err error) error {
	if err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "application/octet-stream")
	v.w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": path.Base(name)}))
	_, _ = v.w.Write(data) // if the browser has gone there is no one to tell
	return nil
}

// takeLetter gives the text to copy, or the .eml file, only if the action passes its checks at this moment.
func (c *Console) takeLetter(v *visit) error {
	view, eml, err := c.Gate.Take(v.Context(), v.caller, v.answered())
	switch {
	case v.tooLate(err):
		return c.showReview(v)
	case err != nil:
		return err
	case eml == nil:
		v.object(http.StatusConflict, v.say("letter.do_not_send"))
		return c.showReview(v)
	case v.field("as") == "eml":
		return v.download(view.Letter.Draft+".eml", eml, nil)
	}
	return v.show("letter-copy", heading{Title: v.say("letter.copy"), Section: "inbox"}, reviewPage{View: view, Seen: seen(view)})
}

type amendPage struct {
	*correctPage
	Typed action.Letter
}

func (c *Console) amendLetter(v *visit) error {
	view, err := c.Gate.Get(v.Context(), v.caller, v.PathValue("id"))
	if err != nil {
		return err
	}
	posted := v.Method == http.MethodPost
	if !view.Allows(gate.VerbCorrect) || view.Letter == nil || posted && seen(view) != v.field("seen") {
		v.tooLate(gate.ErrMovedOn)
		return c.showReview(v)
	}
	page := amendPage{&correctPage{View: view, Seen: seen(view)}, *view.Letter}
	if posted {
		typed := &page.Typed
		typed.To, typed.Subject, typed.Body, page.Comment = v.field("to"), v.field("subject"), v.field("body"), v.field("comment")
		change := gate.Amendment{To: &typed.To, Subject: &typed.Subject, Body: &typed.Body}
		result, err := c.Gate.Amend(v.Context(), v.caller, v.answered(), change)
		switch {
		case v.objects(err):
		case v.tooLate(err):
			return c.showReview(v)
		case err != nil:
			return err
		case result.Replaces == view.ID && result.Allows(gate.VerbReject):
			return v.redirect(actionPath(result.ID))
		case result.Replaces == view.ID, result.ID == view.ID: // it is for another group, or a colleague was quicker
			return v.redirect(actionPath(view.ID))
		default:
			page.Refusal = result
			v.object(http.StatusUnprocessableEntity, v.say("review.correction_refused"))
		}
	}
	return v.show("letter-amend", heading{Title: v.say("review.correct_title"), Section: "inbox"}, page)
}
