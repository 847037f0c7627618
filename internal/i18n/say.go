// Package i18n puts words, dates and money in a person's language: English, French or Portuguese.
//
// Sentences live in messages/<area>.<language>.yaml, under keys that begin with their area. The bare tag "pt" means the
// Portuguese of Portugal.
package i18n

import (
	"embed"
	"fmt"
	"io/fs"
	"strings"
	"sync"

	goi18n "github.com/nicksnyder/go-i18n/v2/i18n"
	"go.yaml.in/yaml/v4"
	"golang.org/x/text/language"
)

//go:embed messages/*.yaml
var messageFiles embed.FS

// languages are those that Aval speaks. The first is the fallback.
var languages = []string{"en", "fr", "pt"}

// phrasebooks follow the order of languages. Each is read on first use, so that a command starts at once.
var phrasebooks = []func() *phrasebook{
	lazyPhrasebook(messageFiles, "en", language.English),
	lazyPhrasebook(messageFiles, "fr", language.French),
	lazyPhrasebook(messageFiles, "pt", language.EuropeanPortuguese), // unlike Brazil's, its zero is plural
}

type phrasebook struct {
	localizer *goi18n.Localizer
	fixed     map[string]string // the messages that have nothing to fill in
}

// Say returns the message of key as plain text, which the caller must escape for a page. Pairs are a placeholder's name
// and then its value; the value of "Count" also picks the plural form. A message that locale lacks is said in English,
// and an unknown key is returned as it is.
func Say(locale, key string, pairs ...any) string {
	if text := phrasebooks[Pick(locale, languages)]().say(key, pairs); text != "" {
		return text
	}
	if text := phrasebooks[0]().say(key, pairs); text != "" {
		return text
	}
	return key
}

func (p *phrasebook) say(key string, pairs []any) string {
	if text, ok := p.fixed[key]; ok {
		return text
	}
	values := make(map[string]any, len(pairs)/2)
	for i := 0; i+1 < len(pairs); i += 2 {
		name, _ := pairs[i].(string)
		values[name] = pairs[i+1]
	}
	// Where a plural form is absent, the error comes with the general form, which is what we want.
	text, _ := p.localizer.Localize(&goi18n.LocalizeConfig{MessageID: key, TemplateData: values, PluralCount: values["Count"]})
	return text
}

func lazyPhrasebook(files fs.FS, lang string, tag language.Tag) func() *phrasebook {
	return sync.OnceValue(func() *phrasebook {
		bundle := goi18n.NewBundle(tag)
		book := &phrasebook{localizer: goi18n.NewLocalizer(bundle, tag.String()), fixed: map[string]string{}}
		names, _ := fs.Glob(files, "messages/*."+lang+".yaml") // the pattern is well-formed
		for _, name := range names {
			messages, err := readMessages(files, name)
			if err != nil {
				panic(fmt.Sprintf("i18n: %s: %v", name, err)) // the files are part of the program, and tested
			}
			bundle.MustAddMessages(tag, messages...)
			for _, m := range messages {
				if m.One == "" && !strings.Contains(m.Other, "{{") {
					book.fixed[m.ID] = m.Other
				}
			}
		}
		return book
	})
}

func readMessages(files fs.FS, name string) ([]*goi18n.Message, error) {
	data, err := fs.ReadFile(files, name)
	if err != nil {
		return nil, err
	}
	file, err := goi18n.ParseMessageFileBytes(data, name, map[string]goi18n.UnmarshalFunc{"yaml": yaml.Unmarshal})
	if err != nil {
		return nil, err
	}
	return file.Messages, nil
}
