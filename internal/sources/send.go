package sources

import (
	"context"
	"slices"
	"strings"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/i18n"
)

// ErrAlreadySent refuses to send a draft a second time.
var ErrAlreadySent error = &Refusal{Code: action.AlreadySent, key: "sources.already_sent"}

// CheckSendable refuses a letter that is nil, or lacks what mail needs.
func CheckSendable(letter *action.Letter) error {
	switch {
	case letter == nil:
		return invalid("sources.no_draft", "")
	case letter.To == "" || letter.Subject == "":
		return invalid("sources.not_addressed", "")
	}
	return nil
}

// Recheck returns a draft's letter as it stands today, with the data of its attachments. If a sheet that it cites is no
// longer validated as it was read, the error is a [*Refusal].
func (l *Library) Recheck(ctx context.Context, letter action.Letter) (*action.Letter, error) {
	var names []string
	for _, c := range letter.Citations {
		names = append(names, c.Sheet)
	}
	st, err := l.Look(ctx, names...)
	if err != nil {
		return nil, err
	}
	for _, c := range letter.Citations {
		if s := st.Sheet(c.Sheet); s == nil || s.Digest != c.Digest || st.Status(s) != Validated {
			return nil, &Refusal{action.SourceChanged, "sources.changed", c.Sheet}
		}
	}
	letter.Attachments = slices.Clone(letter.Attachments)
	for i, a := range letter.Attachments {
		if letter.Attachments[i].Data, err = l.Attachment(a); err != nil {
			return nil, err
		}
	}
	st.examine(&letter)
	return &letter, nil
}

// Warnings puts what a reviewer must check into words.
func Warnings(letter *action.Letter, locale string) []string {
	var warnings []string
	for _, c := range letter.Conflicts {
		var claims []string
		for _, claim := range c.Claims {
			claims = append(claims, claim.Value+" ("+claim.Sheet+")")
		}
		warnings = append(warnings, i18n.Say(locale, "sources.conflict", "Key", c.Key, "Claims", strings.Join(claims, " · ")))
	}
	if len(letter.Unsupported) > 0 {
		warnings = append(warnings, i18n.Say(locale, "sources.unsupported", "Figures", strings.Join(letter.Unsupported, " · ")))
	}
	if len(letter.Citations) == 0 && len(letter.Asks) == 0 {
		warnings = append(warnings, i18n.Say(locale, "sources.no_source"))
	}
	return warnings
}
