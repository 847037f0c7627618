package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/golden"
	"github.com/aval-gateway/aval/internal/i18n"
	"github.com/aval-gateway/aval/internal/report"
)

type sheetCommand struct {
	Path     string   `arg:"" default:"." help:"The catalogue, or its folder."`
	Output   string   `short:"o" placeholder:"FILE" help:"Write to this file, not to standard output."`
	Format   string   `enum:"html,markdown," default:"" placeholder:"html|markdown" help:"Default: html for a file named .html, or else markdown."`
	Locale   string   `placeholder:"en|fr|pt" help:"Default: the catalogue's first."`
	Report   []string `sep:"none" placeholder:"FILE" help:"A saved report of test or drill, besides those in reports/ beside the catalogue."`
	NoRun    bool     `help:"Run no trial now: show only the saved reports."`
	Complete bool     `help:"Fail if anything is missing, overdue, failed or tried on another catalogue."`
}

func (c *sheetCommand) Validate() error {
	locale, _ := i18n.Locale(c.Locale)
	if language, _, _ := strings.Cut(locale, "-"); c.Locale != "" && !slices.Contains([]string{"en", "fr", "pt"}, language) {
		return errors.New("--locale must be en, fr or pt")
	}
	c.Locale = locale
	return nil
}

func (c *sheetCommand) Run(ctx context.Context, term *terminal) error {
	cat, err := catalog.Load(c.Path, nil)
	if err != nil {
		return err
	}
	reports, err := c.reports(ctx, term, cat)
	if err != nil {
		return err
	}
	sheet := report.NewSheet(cat, cmp.Or(c.Locale, cat.Locales[0]), time.Now(), reports)
	text := sheet.Markdown()
	if c.Format == "html" || c.Format == "" && strings.HasPrefix(strings.ToLower(filepath.Ext(c.Output)), ".htm") {
		if text, err = sheet.HTML(); err != nil {
			return err
		}
	}
	if c.Output == "" {
		_, err = term.out.Write(text)
	} else {
		err = writeReport(c.Output, text)
	}
	if err == nil && c.Complete && len(sheet.Attention) > 0 {
		return fmt.Errorf("the sheet is not complete: see %q at its top", sheet.AttentionTitle)
	}
	return err
}

func (c *sheetCommand) reports(ctx context.Context, term *terminal, cat *catalog.Catalog) ([]*golden.Report, error) {
	reports, err := golden.Saved(cat)
	if err != nil {
		return nil, err
	}
	for _, path := range c.Report {
		saved, err := golden.ReadReport(path)
		if err != nil {
			return nil, err
		}
		reports = append(reports, saved)
	}
	if c.NoRun {
		return reports, nil
	}
	fresh, err := golden.Try(ctx, c.Path)
	if errors.Is(err, golden.ErrNoSet) {
		term.notef("No trial was run: %v", err)
		return reports, nil
	}
	return append(reports, fresh...), err
}
