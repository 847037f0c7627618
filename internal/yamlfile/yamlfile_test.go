package yamlfile_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/yamlfile"
)

// asJSON returns a file's value, or else its problems.
func asJSON(data string) string {
	var r yamlfile.Report
	value := r.Parse("f", []byte(data)).Value()
	if err := r.Err(); err != nil {
		return err.Error()
	}
	return string(exact.Marshal(value))
}

func asUTF16(text string, low, high int) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = append(data, byte(unit>>low), byte(unit>>high))
	}
	return string(data)
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "é: |\n  a\n  b\nkept: [no, 1.10, 2027-01-04, 09:30, 9007199254740993, '007', True, ~]\n"
	const want = `{"kept":["no",1.10,"2027-01-04","09:30",9007199254740993,"007",true,null],"é":"a\nb\n"}`
	windows := "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n")
	for _, data := range []string{clean, windows, asUTF16(windows, 0, 8), asUTF16(windows, 8, 0), "---\n" + clean + "---\n"} {
		if got := asJSON(data); got != want {
			t.Errorf("%q: got %s", data, got)
		}
	}
}

func TestMergeKeys(t *testing.T) {
	got := asJSON("[&a {x: 1, y: 1}, &b {y: 2, z: 2}, {x: 3, <<: [*a, *b]}]")
	if want := `[{"x":1,"y":1},{"y":2,"z":2},{"x":3,"y":1,"z":2}]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestRefusals(t *testing.T) {
	laughs := "a0: &a0 [x, x]\n"
	for i := range 40 {
		laughs += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for data, want := range map[string]string{
		"a: caf\xe9":          "f:1:7: the file is not UTF-8",
		asUTF16("a: b", 0, 8): "f:1:2: the file is not UTF-8",
		"a: 1\nb: \x01":       "f:2:4: ",
		"a: 1\n---\nb: 2":     "f:2:1: a second YAML document",
		"a: 1\na: 2":          `f:2:1: duplicate key "a"`,
		"a: 007":              "f:1:4: 007 could be a number or text",
		"a: +33123456789":     "could be a number or text",
		"a: .inf":             "could be a number or text",
		"a: 1e999":            "too large an exponent",
		"a: !facts.paid && b": "f:1:4: ",
		"a: !paid":            "f:1:4: YAML reads a leading `!`",
		"é: &x ! paid":        "f:1:4: YAML reads a leading `!`",
		"a: {{ b }}":          "f:1:4: YAML reads a leading `{`",
		"a: {en: Sorry, no}":  `f:1:16: "no" has no value`,
		"a: b ? c : d":        "put the whole value in quotes",
		"a: {url: ${URL}}":    "needs quotes",
		"a: Order #{{ id }}":  "f:1:4: YAML takes the rest of the line",
		"a: *b":               "f:1:4: not valid YAML",
		"a: &a [*a]":          "f:1:8: values are nested too deeply",
		laughs:                "aliases expand to too much",
		strings.Repeat("[", 101) + "a" + strings.Repeat("]", 101): "nested too deeply",
		strings.Repeat("#", yamlfile.MaxSize+1):                   "larger than 8 MiB",
	} {
		if got := asJSON(data); !strings.Contains(got, want) {
			t.Errorf("%.40q: got %.200s, want %s", data, got, want)
		}
	}
}

func TestDurations(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"90s": 90 * time.Second, "1h30m": 90 * time.Minute, "1 h 30 m": 90 * time.Minute, "2d": 48 * time.Hour,
		"1.5d": 36 * time.Hour, "1d12h": 36 * time.Hour, "10": 0, "0s": 0, "-1h": 0, "1 0m": 0, "1M": 0, "999999d": 0,
	} {
		var r yamlfile.Report
		if got := r.Parse("f", []byte(text)).Duration(); got != want || (r.Err() != nil) != (want == 0) {
			t.Errorf("%s: got %v, %v; want %v", text, got, r.Err(), want)
		}
	}
}

func TestPlacesInsideScalars(t *testing.T) {
	for _, data := range []string{
		"a: é b X",
		"a: b\n  c\n\n  d X",
		"a: &anchor 'it''s\n  X'",
		`a: "\t\u00e9\"\\ \` + "\n" + `  b\nX"`,
		"a: | # note\n  b\n\n    # c X\n",
		"a: &anchor\n  >-\n  b\n  X",
	} {
		var r yamlfile.Report
		n := r.Parse("f", []byte(data)).At("a")
		before, _, _ := strings.Cut(n.Text(), "X")
		p := n.ErrorAt(utf8.RuneCountInString(before), "here")
		if line := []rune(strings.Split(data, "\n")[p.Line-1]); p.Column > len(line) || line[p.Column-1] != 'X' {
			t.Errorf("%q: X is not at %d:%d", data, p.Line, p.Column)
		}
	}
}
