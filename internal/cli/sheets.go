package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/i18n"
	"github.com/aval-gateway/aval/internal/sources"
	"github.com/aval-gateway/aval/internal/store"
)

type sheetsCommand struct {
	List      sheetsListCommand      `cmd:"" help:"List the sheets, and whether each counts."`
	Validate  sheetsValidateCommand  `cmd:"" help:"Vouch for sheets as they are now."`
	Withdraw  sheetsWithdrawCommand  `cmd:"" help:"Take back the validation of sheets."`
	Conflicts sheetsConflictsCommand `cmd:"" help:"List the facts on which validated sheets disagree. Fails if there is one."`
}

type sheetFlags struct {
	Config string `default:"aval.yaml" env:"AVAL_CONFIG" placeholder:"PATH" help:"The catalogue, or its folder (default: ${default})."`
	Source string `placeholder:"NAME" help:"Which backend, if the catalogue has several folders of sheets."`
	dataFlags

	mayStart bool // the command works before the first serve; the others must not pass on a mistyped --data
}

// backend needs none of the catalogue's secrets, unless a variable names the folder.
func (f sheetFlags) backend(env catalog.Env) (*catalog.Backend, error) {
	cat, err := catalog.Load(f.Config, env)
	if err != nil {
		return nil, err
	}
	names := cat.SourceNames()
	if len(names) == 1 && f.Source == "" {
		f.Source = names[0]
	}
	switch b := cat.Backends[f.Source]; {
	case len(names) == 0:
		return nil, errors.New("the catalogue has no sheets\n  hint: add a backend of the kind `sources`")
	case !slices.Contains(names, f.Source):
		return nil, fmt.Errorf("which folder of sheets?\n  hint: add --source, with one of: %s", strings.Join(names, ", "))
	case b.Sheets.Folder == "" && env == nil:
		return f.backend(os.LookupEnv)
	default:
		return b, nil
	}
}

// A desk is a folder of sheets, open for one command.
type desk struct {
	*gate.Sheets
	*sources.State
	folder string
}

func (f sheetFlags) withSheets(ctx context.Context, by string, use func(desk) error) error {
	config, err := f.backend(nil)
	if err != nil {
		return err
	}
	opts := f.options()
	opts.Existing = !f.mayStart
	return withStore(ctx, opts, func(s *store.Store) error {
		sheets := gate.New(gate.Options{Store: s}).OperatorSheets(config, by)
		st, err := sheets.All(ctx)
		if err != nil {
			return err
		}
		return use(desk{sheets, st, config.Sheets.Folder})
	})
}

// find takes names in the folder, and also paths as a shell completes them.
func (d desk) find(names []string) (found []*sources.Sheet, err error) {
	folder, _ := filepath.Abs(d.folder) // if that fails, only names are understood
	for _, name := range names {
		sheet := d.Sheet(name)
		if path, err := filepath.Abs(name); sheet == nil && err == nil {
			within, _ := filepath.Rel(folder, path)
			sheet = d.Sheet(filepath.ToSlash(within))
		}
		if sheet == nil {
			return nil, fmt.Errorf("there is no sheet %q\n  hint: `aval sheets list` gives their names", name)
		}
		found = append(found, sheet)
	}
	return found, nil
}

type sheetsListCommand struct {
	sheetFlags
	listFlags
}

func (c *sheetsListCommand) Run(ctx context.Context, term *terminal) error {
	return c.withSheets(ctx, "", func(d desk) error { return printSheets(term, c.listFlags, d.Entries(d.State.Sheets())) })
}

func printSheets(term *terminal, flags listFlags, entries []*sources.Entry) error {
	return printList(term, flags, entries, "SHEET\tSTATUS\tBY\tREVIEW\tCONFLICTS", func(e *sources.Entry) []string {
		var keys []string
		for _, c := range e.Conflicts {
			keys = append(keys, i18n.Visible(c.Key))
		}
		return []string{e.Sheet, string(e.Status), e.ValidatedBy, e.Review, strings.Join(keys, ", ")}
	})
}

type sheetsValidateCommand struct {
	Sheets []string `arg:"" optional:"" help:"Their names in the folder, or their paths."`
	All    bool     `help:"Every sheet of the folder."`
	By     string   `required:"" placeholder:"NAME" help:"The person who has read them and vouches for them."`
	Review string   `placeholder:"DATE" help:"The last day on which they count, as 2027-06-30."`
	sheetFlags
}

func (c *sheetsValidateCommand) Run(ctx context.Context, term *terminal) error {
	if c.mayStart = true; c.All == (len(c.Sheets) > 0) {
		return errors.New("name the sheets, or else add --all")
	}
	return c.withSheets(ctx, c.By, func(d desk) error {
		sheets, err := d.find(c.Sheets)
		if err != nil {
			return err
		}
		if c.All {
			sheets = d.State.Sheets()
		}
		var seen []gate.SheetVersion
		for _, s := range sheets {
			seen = append(seen, gate.SheetVersion{Sheet: s.Name, Digest: s.Digest})
		}
		if err := d.Validate(ctx, c.Review, seen...); err != nil {
			return err
		}
		st, err := d.All(ctx)
		if err != nil {
			return err
		}
		return printSheets(term, listFlags{}, st.Entries(sheets))
	})
}

type sheetsWithdrawCommand struct {
	Sheets []string `arg:"" help:"Their names in the folder, or their paths."`
	By     string   `placeholder:"NAME" help:"Who withdraws it, for the log."`
	sheetFlags
}

func (c *sheetsWithdrawCommand) Run(ctx context.Context, term *terminal) error {
	return c.withSheets(ctx, c.By, func(d desk) error {
		sheets, err := d.find(c.Sheets)
		for _, s := range sheets {
			if err := d.Withdraw(ctx, s.Name); err != nil {
				return err
			}
			term.printf("%s no longer counts.", s.Name)
		}
		return err
	})
}

type sheetsConflictsCommand struct{ sheetFlags }

func (c *sheetsConflictsCommand) Run(ctx context.Context, term *terminal) error {
	return c.withSheets(ctx, "", func(d desk) error {
		conflicts := d.Conflicts()
		for _, conflict := range conflicts {
			term.printf("%s", i18n.Visible(conflict.Key))
			for _, claim := range conflict.Claims {
				term.printf("  %s: %s", claim.Sheet, i18n.Visible(claim.Value))
			}
		}
		if len(conflicts) > 0 {
			return errors.New("validated sheets disagree\n  hint: edit one of them, or withdraw its validation")
		}
		term.printf("The facts of the validated sheets agree. Their prose is not compared.")
		return nil
	})
}

// checkSheets returns the mistakes in a catalogue's sheets, as [catalog.Problems].
func checkSheets(cat *catalog.Catalog) error {
	var all catalog.Problems
	for _, name := range cat.SourceNames() {
		folder := cat.Backends[name].Sheets.Folder
		if folder == "" { // a variable names it
			continue
		}
		problems, err := sources.Problems(folder)
		if err != nil {
			return err
		}
		for _, p := range problems {
			p.File = filepath.Join(folder, filepath.FromSlash(p.File))
		}
		all = append(all, problems...)
	}
	if all == nil {
		return nil
	}
	return all
}
