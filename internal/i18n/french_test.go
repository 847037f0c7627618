package i18n

import (
	"io/fs"
	"regexp"
	"testing"
)

// badFrench finds punctuation that a line could begin or end with, and the typewriter's apostrophe.
var badFrench = regexp.MustCompile(` [:;?!»]|« |[\pL}][:;?!]( |$)|\pL'\pL`)

func TestFrenchPunctuationStaysWithItsWord(t *testing.T) {
	names, _ := fs.Glob(messageFiles, "messages/*.fr.yaml")
	if len(names) == 0 {
		t.Fatal("found no French")
	}
	for _, name := range names {
		messages, err := readMessages(messageFiles, name)
		if err != nil {
			t.Fatal(err)
		}
		for _, m := range messages {
			if m.ID == "sheets.sample" { // a file to copy, whose colons are YAML's
				continue
			}
			for _, form := range []string{m.One, m.Many, m.Other} {
				if found := badFrench.FindString(form); found != "" {
					t.Errorf("%s: %s has %q: use a no-break space (U+00A0), or ’", name, m.ID, found)
				}
			}
		}
	}
}
