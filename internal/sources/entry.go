package sources

import (
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/yamlfile"
)

// An Entry is a sheet as staff see it.
type Entry struct {
	Sheet       string              `json:"sheet"`
	Title       string              `json:"title"`
	Digest      string              `json:"digest" doc:"What a validation or an edit must name."`
	Status      Status              `json:"status" enum:"validated,unvalidated,edited,overdue,broken"`
	ValidatedBy string              `json:"validated_by,omitempty" doc:"Of the last validation, which may be of another version."`
	ValidatedAt time.Time           `json:"validated_at,omitzero"`
	Review      string              `json:"review,omitempty" doc:"The last day of that validation."`
	Facts       []Fact              `json:"facts,omitempty"`
	Requires    []Requirement       `json:"requires,omitempty"`
	Attachments []action.Attachment `json:"attachments,omitempty"`
	Conflicts   []action.Conflict   `json:"conflicts,omitempty"`
	Mistakes    []Mistake           `json:"mistakes,omitempty"`
	Text        string              `json:"text,omitempty" doc:"The whole file. A listing leaves it out."`
}

// A Mistake is something wrong in a sheet, and its place.
type Mistake yamlfile.Problem

// Mistakes returns problems as an Entry tells them.
func Mistakes(problems yamlfile.Problems) (all []Mistake) {
	for _, p := range problems {
		all = append(all, Mistake(*p))
	}
	return all
}

// Entry describes s, without its text.
func (st *State) Entry(s *Sheet) *Entry {
	e := &Entry{
		Sheet: s.Name, Title: s.Title, Digest: s.Digest, Status: st.Status(s), Facts: s.Facts, Requires: s.Requires,
		Attachments: s.Attachments, Conflicts: st.ConflictsOf(s), Mistakes: Mistakes(s.Problems),
	}
	if v := st.Validation(s); v != nil {
		e.ValidatedBy, e.ValidatedAt, e.Review = v.By, v.At, v.Review
	}
	return e
}

// Entries describes sheets.
func (st *State) Entries(sheets []*Sheet) []*Entry {
	entries := make([]*Entry, len(sheets))
	for i, s := range sheets {
		entries[i] = st.Entry(s)
	}
	return entries
}
