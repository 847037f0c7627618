package console

import (
	"errors"
	"net/http"
	"path"

	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/i18n"
	"github.com/aval-gateway/aval/internal/sources"
	"github.com/aval-gateway/aval/internal/yamlfile"
)

// A sheetPage is one sheet, to read or to edit.
type sheetPage struct {
	*sources.Entry
	Folder *gate.Sheets
	Source string
	Theirs string // the text that a colleague saved while she was editing
}

func (c *Console) showSheet(v *visit, s *gate.Sheets) error {
	entry, err := s.Get(v.Context(), v.field("sheet"))
	if err != nil {
		return err
	}
	page := sheetPage{Entry: entry, Folder: s, Source: v.PathValue("source")}
	return v.show("sheet", heading{Title: i18n.Visible(entry.Title), Section: "sheets"}, page)
}

func (c *Console) answerSheet(v *visit, s *gate.Sheets) (err error) {
	seen := gate.SheetVersion{Sheet: v.field("sheet"), Digest: v.field("digest")}
	if v.field("verb") == "withdraw" {
		err = s.Withdraw(v.Context(), seen.Sheet)
	} else {
		err = s.Validate(v.Context(), v.field("review"), seen)
	}
	switch input, _ := errors.AsType[*gate.InputError](err); {
	case err == nil:
		return v.redirect(sheetPath(v.PathValue("source"), seen.Sheet))
	case errors.Is(err, sources.ErrChanged):
		v.object(http.StatusConflict, v.say("sheets.changed"))
	case input != nil && input.Field == "review":
		v.object(http.StatusUnprocessableEntity, v.say("sheets.bad_review"))
	default:
		return err
	}
	return c.showSheet(v, s)
}

func (c *Console) editSheet(v *visit, s *gate.Sheets) (err error) {
	page := sheetPage{Entry: new(sources.Entry), Source: v.PathValue("source")}
	if !s.MayEdit() {
		return gate.ErrForbidden
	}
	if name := v.field("sheet"); name != "" {
		if page.Entry, err = s.Get(v.Context(), name); err != nil {
			return err
		}
	}
	return page.edit(v)
}

func (p sheetPage) edit(v *visit) error {
	title := v.say("sheets.edit")
	if p.Digest == "" {
		title = v.say("sheets.add")
	}
	return v.show("sheet-edit", heading{Title: title, Section: "sheets"}, p)
}

// saveSheet keeps what she typed if it is not accepted.
func (c *Console) saveSheet(v *visit, s *gate.Sheets) error {
	typed := &sources.Entry{Sheet: v.field("sheet"), Digest: v.field("digest"), Text: asBrowsersSend.Replace(v.Form.Get("text"))}
	if path.Ext(typed.Sheet) == "" {
		typed.Sheet += ".md"
	}
	page := sheetPage{Entry: typed, Source: v.PathValue("source")}
	err := s.Save(v.Context(), gate.SheetVersion{Sheet: typed.Sheet, Digest: typed.Digest}, typed.Text)
	_, badName := errors.AsType[*gate.InputError](err)
	switch problems, _ := errors.AsType[yamlfile.Problems](err); {
	case err == nil:
		return v.redirect(sheetPath(page.Source, typed.Sheet))
	case problems != nil:
		typed.Mistakes = sources.Mistakes(problems)
		v.object(http.StatusUnprocessableEntity, v.say("sheets.has_mistakes"))
	case badName:
		v.object(http.StatusUnprocessableEntity, v.say("sheets.bad_name"))
	case errors.Is(err, sources.ErrReadOnly):
		v.object(http.StatusConflict, v.say("sheets.read_only"))
	case errors.Is(err, sources.ErrChanged) && typed.Digest == "":
		v.object(http.StatusConflict, v.say("sheets.name_taken"))
	case errors.Is(err, sources.ErrChanged):
		typed.Digest = "" // if it has gone, saving adds it again
		if current, err := s.Get(v.Context(), typed.Sheet); err == nil {
			typed.Digest, page.Theirs = current.Digest, current.Text
		}
		v.object(http.StatusConflict, v.say("sheets.edited_meanwhile"))
	default:
		return err
	}
	return page.edit(v)
}
