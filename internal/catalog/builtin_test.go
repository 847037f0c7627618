package catalog_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/testkit"
)

func TestMistakesAroundSheetsAndMail(t *testing.T) {
	const sound = `version: 1
backends:
  sheets: {sources: {folder: ., validated_by: heads}}
  post: {mail: {from: desk@town.example}}
tools:
  find: {purpose: p, effect: read, risk: low, data: public, owner: o, call: {backend: sheets, do: search}, rules: [{id: a, then: allow}]}
  send: {purpose: p, effect: execute, risk: low, data: public, owner: o, call: {backend: post},
    rules: [{id: b, then: confirm}], summary: {what: w, object: "{{ draft.to }}", consequences: c, undo: u}}
`
	for _, c := range [][3]string{
		{"folder: .", "folder: elsewhere", "its `folder` is not there"},
		{"from: desk", "host: smtp.example, from: desk", "`delivery` is missing"},
		{"from: desk@town.example", "from: desk", "not a mail address"},
		{"do: search", "do: serch", "did you mean `search`"},
		{"do: search", "do: draft", "must have `effect: prepare`"},
		{"{backend: post}", "{backend: post}, idempotent: true", "`idempotent` is for Aval to define"},
		{"{backend: post}", "{backend: post}, input: {type: object}", "`input` is for Aval to define"},
		{"{backend: post}", "{backend: post}, target: draft.to", "cannot use `draft`"},
		{"{id: a,", "{id: a, when: draft.to == 'x',", "cannot use `draft`"},
	} {
		path := filepath.Join(t.TempDir(), "aval.yaml")
		testkit.Check(t, os.WriteFile(path, []byte(strings.Replace(sound, c[0], c[1], 1)), 0o600))
		if _, err := catalog.Load(path, nil); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s: %v; want %s", c[1], err, c[2])
		}
	}
}
