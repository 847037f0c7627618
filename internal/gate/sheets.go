package gate

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/backend"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/i18n"
	"github.com/aval-gateway/aval/internal/sources"
	"github.com/aval-gateway/aval/internal/store"
)

// open returns a backend. Sheets are the gate's own, since their validations are in its store.
func (g *Gate) open(config *catalog.Backend) backend.Backend {
	if config.Sheets != nil {
		return sources.New(config, g.store)
	}
	return g.connect(config)
}

func (ed *edition) library(name string) (*sources.Library, error) {
	if library, ok := ed.connected[name].(*sources.Library); ok {
		return library, nil
	}
	return nil, errNoBackend
}

// Sheets is one folder of sheets, for one request of one member of staff.
type Sheets struct {
	gate    *Gate
	library *sources.Library
	caller  *auth.Caller
}

// Sources returns the names of the catalogue's folders of sheets.
func (g *Gate) Sources(c *auth.Caller) ([]string, error) {
	if c.Party != auth.Staff && c.Party != auth.Operator {
		return nil, ErrForbidden
	}
	return g.Catalog().SourceNames(), nil
}

// Sheets opens a folder of the catalogue in force. Any member of staff may look.
func (g *Gate) Sheets(c *auth.Caller, source string) (*Sheets, error) {
	if _, err := g.Sources(c); err != nil {
		return nil, err
	}
	library, err := g.edition.Load().library(source)
	if err != nil {
		return nil, ErrNotFound
	}
	return &Sheets{g, library, c}, nil
}

// OperatorSheets opens a folder for a command, without putting its catalogue in force. name is who runs the command.
func (g *Gate) OperatorSheets(config *catalog.Backend, name string) *Sheets {
	c := auth.AsOperator()
	c.Principal.Name = strings.TrimSpace(name)
	return &Sheets{g, sources.New(config, g.store), c}
}

// Validators returns the group that validates the sheets.
func (s *Sheets) Validators() string { return s.library.ValidatedBy }

// MayEdit reports whether the caller can add and edit sheets. They serve all tenants, so the caller must too.
func (s *Sheets) MayEdit() bool { return s.caller.Can("", store.Approver, store.Administrator) }

// MayValidate reports whether the caller can validate sheets.
func (s *Sheets) MayValidate() bool {
	c := s.caller
	return c.Party == auth.Operator || c.Can("", store.Approver) && slices.Contains(c.Principal.Groups, s.Validators())
}

// All returns the whole folder as it is now.
func (s *Sheets) All(ctx context.Context) (*sources.State, error) { return s.library.Scan(ctx) }

// Get returns one sheet, with its text.
func (s *Sheets) Get(ctx context.Context, name string) (*sources.Entry, error) {
	st, err := s.library.Look(ctx, name)
	if err != nil {
		return nil, err
	}
	sheet := st.Sheet(name)
	if sheet == nil {
		return nil, ErrNotFound
	}
	entry := st.Entry(sheet)
	entry.Text = sheet.Text
	return entry, nil
}

// Attachment returns a file of a sheet, so that it can be opened before it is validated with the sheet.
func (s *Sheets) Attachment(ctx context.Context, name, digest string) (file string, data []byte, err error) {
	entry, err := s.Get(ctx, name)
	if err != nil {
		return "", nil, err
	}
	return openAttachment(s.library, entry.Attachments, digest)
}

func openAttachment(library *sources.Library, among []action.Attachment, digest string) (string, []byte, error) {
	i := slices.IndexFunc(among, func(a action.Attachment) bool { return a.Digest == digest })
	if i < 0 {
		return "", nil, ErrNotFound
	}
	data, err := library.Attachment(among[i])
	return among[i].File, data, err
}

// A SheetVersion names a sheet as a person saw it.
type SheetVersion struct {
	Sheet  string `json:"sheet"`
	Digest string `json:"digest" doc:"Of the version that was seen."`
}

// Validate records that the caller vouches for exactly these versions, all or none. They count to the end of the day
// review; if that is "", to the sheet's own review date, or else for the source's review_every.
func (s *Sheets) Validate(ctx context.Context, review string, seen ...SheetVersion) error {
	by := s.caller.Principal.Name
	switch {
	case !s.MayValidate():
		return ErrForbidden
	case by == "":
		return &InputError{"name", "be that of the person who validates"}
	}
	if err := checkName("name", by); err != nil {
		return err
	}
	var names []string
	for _, version := range seen {
		names = append(names, version.Sheet)
	}
	st, err := s.library.Look(ctx, names...)
	if err != nil {
		return err
	}
	return s.gate.store.Write(func(tx *store.Tx) error {
		for _, version := range seen {
			sheet := st.Sheet(version.Sheet)
			switch {
			case sheet == nil:
				return ErrNotFound
			case sheet.Digest != version.Digest:
				return sources.ErrChanged
			case sheet.Problems != nil:
				return sheet.Problems
			}
			v := store.Validation{Sheet: sheet.Name, Digest: sheet.Digest, By: by}
			if v.Review, v.Until, err = s.reviewOf(sheet, review, tx.Now); err != nil {
				return err
			}
			if err := s.record(ctx, tx, audit.SheetValidated, v, sheet.Digest); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *Sheets) reviewOf(sheet *sources.Sheet, asked string, now time.Time) (day string, end time.Time, err error) {
	zone, err := i18n.Zone(s.library.Timezone)
	if err != nil {
		return "", end, err
	}
	day = cmp.Or(strings.TrimSpace(asked), sheet.Review, now.Add(s.library.ReviewEvery).In(zone).Format(time.DateOnly))
	start, err := time.ParseInLocation(time.DateOnly, day, zone)
	switch end = start.AddDate(0, 0, 1); {
	case err != nil:
		err = &InputError{"review", "be a date such as 2027-06-30"}
	case !end.After(now):
		err = &InputError{"review", "not be in the past; if " + sheet.Name + " sets it, edit that sheet"}
	case sheet.Review != "" && day > sheet.Review:
		err = &InputError{"review", "not be later than the one that " + sheet.Name + " sets"}
	}
	return day, end, err
}

// Withdraw takes back a sheet's validation, on every node at once.
func (s *Sheets) Withdraw(ctx context.Context, name string) error {
	if !s.MayEdit() {
		return ErrForbidden
	}
	entry, err := s.Get(ctx, name)
	if err != nil {
		return err
	}
	return s.gate.store.Write(func(tx *store.Tx) error {
		return s.record(ctx, tx, audit.SheetWithdrawn, store.Validation{Sheet: entry.Sheet}, entry.Digest)
	})
}

// Save writes a new text in place of the version that was seen, or adds a sheet if that has no digest. It withdraws the
// validation first, so that a node with another copy of the folder stops using the old text.
func (s *Sheets) Save(ctx context.Context, seen SheetVersion, text string) error {
	switch {
	case !s.MayEdit():
		return ErrForbidden
	case !sources.IsName(seen.Sheet):
		return &InputError{"sheet", "be a path within the folder that ends in .md or .txt"}
	}
	return s.library.Save(seen.Sheet, text, seen.Digest, func(next *sources.Sheet) error {
		return s.gate.store.Write(func(tx *store.Tx) error {
			return s.record(ctx, tx, audit.SheetEdited, store.Validation{Sheet: next.Name}, next.Digest)
		})
	})
}

func (s *Sheets) record(ctx context.Context, tx *store.Tx, kind audit.Kind, v store.Validation, digest string) error {
	ev := s.caller.Event(ctx, kind)
	ev.Sheet = &audit.Sheet{Source: s.library.Name, Name: v.Sheet, Digest: digest, Review: v.Review}
	return tx.SetValidation(s.library.Name, v, ev)
}
