package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/aval-gateway/aval/internal/golden"
	"github.com/aval-gateway/aval/internal/yamlfile"
)

// trialFlags are those of test and drill.
type trialFlags struct {
	Path    string `arg:"" default:"." help:"The catalogue, or its folder. The golden sets lie beside it."`
	JSON    bool   `name:"json" help:"Print the report as JSON."`
	Report  string `placeholder:"FILE" help:"Also write the JSON report to this file."`
	JUnit   string `name:"junit" placeholder:"FILE" help:"Also write a JUnit report to this file."`
	Verbose bool   `short:"v" help:"List what passed too."`
}

type testCommand struct {
	trialFlags
	Only     string `placeholder:"TEXT" xor:"some" help:"Run only the cases whose name holds this."`
	Complete bool   `xor:"some" help:"Fail if a tool, a rule or a kind of case is not reached."`

	Model     string  `group:"With a model" placeholder:"URL" and:"model" help:"An OpenAI-compatible endpoint. Its key is read from AVAL_MODEL_KEY."`
	Prompt    string  `group:"With a model" placeholder:"FILE" and:"model" help:"The system prompt."`
	ModelName string  `group:"With a model" placeholder:"NAME" help:"The model to ask the endpoint for."`
	Runs      int     `group:"With a model" default:"5" help:"How many times to run each case."`
	MinRate   float64 `group:"With a model" default:"1" help:"The share of runs that must end as expected."`
}

func (c *testCommand) Validate() error {
	if c.Runs < 1 || c.Runs > 1000 || !(c.MinRate >= 0 && c.MinRate <= 1) {
		return errors.New("--runs must be from 1 to 1000, and --min-rate from 0 to 1")
	}
	return nil
}

func (c *testCommand) Run(ctx context.Context, term *terminal) error {
	set, err := golden.Load(c.Path)
	if err != nil {
		return err
	}
	opts := golden.Options{Only: c.Only, Runs: c.Runs, MinRate: c.MinRate}
	if c.Model != "" {
		prompt, err := os.ReadFile(c.Prompt)
		if err != nil {
			return err
		}
		opts.Model = &golden.Model{
			URL: c.Model, Name: c.ModelName, Key: os.Getenv("AVAL_MODEL_KEY"), Prompt: string(yamlfile.Clean(prompt)),
		}
	}
	report, err := set.Test(ctx, opts)
	if err == nil {
		err = c.deliver(term, report)
	}
	switch {
	case err != nil:
		return err
	case report.Count(golden.Passed) == 0:
		return errors.New("no case was run")
	case c.Complete && report.Unreached.Any():
		return errors.New("the golden set is not complete")
	}
	return nil
}

// deliver prints and writes a report, and fails if a trial did.
func (f trialFlags) deliver(term *terminal, report *golden.Report) error {
	asJSON, err := report.JSON()
	if err != nil {
		return err
	}
	if f.JSON {
		_, _ = term.out.Write(asJSON)
	} else {
		term.printf("%s", report.Text(f.Verbose))
	}
	asJUnit, err := report.JUnit()
	if err = errors.Join(err, writeReport(f.Report, asJSON), writeReport(f.JUnit, asJUnit)); err != nil {
		return err
	}
	if report.Count(golden.Failed) > 0 {
		return errors.New("the " + report.Command + " failed")
	}
	return nil
}

func writeReport(path string, text []byte) error {
	if path == "" {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o644)
}
