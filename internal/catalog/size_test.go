package catalog_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aval-gateway/aval/internal/catalog"
)

func TestACatalogueIsBoundedInFilesAndBytes(t *testing.T) {
	for _, c := range []struct {
		included, size int
		refused        bool
	}{{4999, 0, false}, {5000, 0, true}, {3, 6 << 20, true}} {
		main, files := "version: 1\ntools: {t: {purpose: p, effect: prepare, risk: low, data: public, owner: o, input: {type: object}, rules: [{id: ok, then: allow}]}}\ninclude:\n", map[string][]byte{}
		var names strings.Builder
		for i := range c.included {
			fmt.Fprintf(&names, "  - f%d.yaml\n", i)
			files[fmt.Sprintf("f%d.yaml", i)] = []byte("constants: {}\n#" + strings.Repeat("x", c.size))
		}
		files["aval.yaml"] = []byte(main + names.String())
		_, err := catalog.FromSources(catalog.Sources{Main: "aval.yaml", Files: files}, nil)
		if (err != nil) != c.refused || c.refused && !strings.Contains(err.Error(), "the catalogue is too large") {
			t.Errorf("%+v: got %.300v", c, err)
		}
	}
}
