package cli

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/golden"
)

type schemaCommand struct {
	Of string `arg:"" enum:"catalogue,golden" help:"catalogue or golden."`
}

func (c *schemaCommand) Run(term *terminal) error {
	describe := catalog.EditorSchema
	if c.Of == "golden" {
		describe = golden.EditorSchema
	}
	schema, _, err := describe()
	if err != nil {
		return err
	}
	text, err := json.Marshal(schema, json.Deterministic(true), jsontext.WithIndent("  "))
	if err == nil {
		term.printf("%s", text)
	}
	return err
}
