package golden

import (
	"fmt"
	"slices"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/mail"
	"github.com/aval-gateway/aval/internal/store"
)

// latestDraft stands in a case for the id of the draft that was written last.
const latestDraft = "latest"

// standInForHands lets the desk take the mail that staff would send by hand, so that a case sees what would go out.
func standInForHands(cat *catalog.Catalog) {
	for _, b := range cat.Backends {
		if b.Mail != nil && b.Mail.SMTP == nil {
			b.Mail.SMTP = new(mail.Server) // a rehearsal never dials it
		}
	}
}

// validateSheets validates, in the scene's store alone, every sheet but those that the scene leaves out.
func (p *play) validateSheets(unvalidated []string) error {
	validator := &auth.Caller{Party: auth.Operator, Principal: &store.Principal{Name: "trial"}}
	unmatched := slices.Clone(unvalidated)
	for _, source := range p.catalog.SourceNames() {
		sheets, err := p.gate.Sheets(validator, source)
		if err != nil {
			return err
		}
		st, err := sheets.All(p.ctx)
		if err != nil {
			return err
		}
		var versions []gate.SheetVersion
		for _, s := range st.Sheets() {
			unmatched = slices.DeleteFunc(unmatched, func(name string) bool { return name == s.Name })
			overdue := s.Review != "" && s.Review < p.store.Now().Format("2006-01-02")
			if !overdue && !slices.Contains(unvalidated, s.Name) {
				versions = append(versions, gate.SheetVersion{Sheet: s.Name, Digest: s.Digest})
			}
		}
		if err := sheets.Validate(p.ctx, "", versions...); err != nil {
			return err
		}
	}
	if len(unmatched) > 0 {
		return fmt.Errorf("`unvalidated` names %s, which is not a sheet", unmatched[0])
	}
	return nil
}

// withDraft fills in the draft that a send means.
func (p *play) withDraft(tool string, arguments any) any {
	given, _ := arguments.(map[string]any)
	if t := p.catalog.Tools[tool]; t == nil || !t.Does(catalog.SendDraft) || given["draft"] != latestDraft || len(given) > 1 {
		return arguments
	}
	return map[string]any{"draft": p.draft}
}

func (p *play) noteDraft(v *gate.View) {
	if v.Status == action.Drafted {
		p.draft = v.ID
	}
}
