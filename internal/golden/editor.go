package golden

import (
	_ "embed"

	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/yamlfile"
)

//go:embed sample.yaml
var sample []byte

// userIDForm is a user given by id alone, or null for none.
var userIDForm = &yamlfile.Form{Name: "user-id", Besides: true, Schema: func() yamlfile.Schema {
	return yamlfile.Schema{"type": []string{"string", "number", "null"}}
}}

// EditorSchema returns the JSON Schema of a golden set, from how the loader reads the sample. Gaps are the keys that
// the sample lacks.
func EditorSchema() (schema yamlfile.Schema, gaps []string, err error) {
	cat, err := catalog.Sample(nil)
	if err != nil {
		return nil, nil, err
	}
	r := newReader(cat)
	r.report.Recording = new(yamlfile.Recording)
	r.read("sample.yaml", sample)
	schema, gaps = r.report.Recording.Schema("Aval golden set")
	return schema, gaps, r.report.Err()
}
