package console

import (
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/i18n"
	"github.com/aval-gateway/aval/internal/testkit"
)

// Package i18n checks that every English message is translated. This checks that all that a page can say has one.
func TestAllThatAPageSaysHasWords(t *testing.T) {
	var keys []string
	collect := func(pattern, prefix string, globs ...string) {
		before := len(keys)
		for _, glob := range globs {
			names, _ := filepath.Glob(glob)
			for _, name := range names {
				source, err := os.ReadFile(name)
				testkit.Check(t, err)
				for _, match := range regexp.MustCompile(pattern).FindAllSubmatch(source, -1) {
					keys = append(keys, prefix+string(match[1]))
				}
			}
		}
		if len(keys) == before {
			t.Errorf("nothing matches %s", pattern)
		}
	}
	collect(`\bt "([^"]+)"`, "", "templates/*.html", "templates/parts/*.html")
	collect(`"((?:console|review|logbook|charts|plain|team)\.[a-z_.]*[a-z])"(?:\)|, "|$|\n)`, "", "*.go", "../report/*.go")
	collect(`\bRefusal += "(\w+)"`, "account.", "../account/*.go")
	collect(`\bKind += "(\w+)"`, "audit.kind.", "../audit/*.go")
	collect(`\bCode += "(\w+)"`, "audit.code.", "../action/*.go")
	for _, status := range action.Statuses {
		keys = append(keys, "review.status."+string(status))
	}
	for _, queue := range action.Queues {
		keys = append(keys, "console.queue."+string(queue), "console.about."+string(queue))
	}
	for _, s := range sections {
		keys = append(keys, "console.menu."+s.Name)
	}
	for _, key := range keys {
		if i18n.Say("en", key, "Count", 2) == key {
			t.Errorf("%s has no words", key)
		}
	}
}

func TestEveryPageIsDrawnInEveryLanguage(t *testing.T) {
	s := newShop(t)
	ana, leftOver := s.hire("Ana", boss), regexp.MustCompile(`(console|review|logbook|charts|plain|audit|team)\.[a-z_]+\.[a-z_]+|no value|ZgotmplZ`)
	for name, path := range s.fill() {
		for header, language := range map[string]string{"de, en;q=0.5": "en", "fr-CA": "fr", "es,pt-PT;q=0.8": "pt"} {
			got := ana.send(path, nil, "Accept-Language", header)
			got.want(t, map[bool]int{false: http.StatusOK, true: http.StatusNotFound}[name == "missing"], `<html lang="`+language+`">`)
			if raw := leftOver.FindString(got.body); raw != "" {
				t.Errorf("%s in %s shows %q", name, language, raw)
			}
		}
	}
}

func TestNothingIsLoadedFromElsewhere(t *testing.T) {
	elsewhere := regexp.MustCompile(`(src=|href=|url\(|import |fetch\()["']?(https?:)?//`)
	testkit.Check(t, fs.WalkDir(files, ".", func(name string, _ fs.DirEntry, err error) error {
		if content, _ := files.ReadFile(name); elsewhere.Match(content) {
			t.Errorf("%s names another site", name)
		}
		return err
	}))
}
