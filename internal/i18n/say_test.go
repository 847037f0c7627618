package i18n

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
	"text/template"

	goi18n "github.com/nicksnyder/go-i18n/v2/i18n"
	"golang.org/x/text/language"
)

func TestSay(t *testing.T) {
	for _, c := range []struct{ locale, key, want string }{
		{"en-GB", "argument.required", "<a> & b is required"},
		{"fr_FR", "argument.required", "<a> & b est obligatoire"},
		{"pt-BR", "argument.required", "<a> & b é obrigatório"},
		{"de", "argument.required", "<a> & b is required"},
		{"fr", "argument.more", "Il y a d’autres erreurs."},
		{"fr", "no.such.key", "no.such.key"},
	} {
		if got := Say(c.locale, c.key, "Path", "<a> & b"); got != c.want {
			t.Errorf("Say(%s, %s) = %q, want %q", c.locale, c.key, got, c.want)
		}
	}
	if allocs := testing.AllocsPerRun(10, func() { Say("fr", "argument.more") }); allocs > 0 {
		t.Errorf("a fixed message costs %v allocations", allocs)
	}
}

func TestCountPicksThePluralForm(t *testing.T) {
	files := fstest.MapFS{
		"messages/cart.fr.yaml": {Data: []byte(`cart.items: {one: "{{.Count}} article", other: "{{.Count}} articles"}`)},
		"messages/cart.pt.yaml": {Data: []byte(`cart.items: {one: "{{.Count}} artigo", other: "{{.Count}} artigos"}`)},
	}
	french, portuguese := lazyPhrasebook(files, "fr", language.French)(), lazyPhrasebook(files, "pt", language.EuropeanPortuguese)()
	for count, want := range map[int]string{
		0: "0 article, 0 artigos", 1: "1 article, 1 artigo", 2: "2 articles, 2 artigos", 1e6: "1000000 articles, 1000000 artigos",
	} {
		pairs := []any{"Count", count}
		if got := french.say("cart.items", pairs) + ", " + portuguese.say("cart.items", pairs); got != want {
			t.Errorf("%q, want %q", got, want)
		}
	}
}

func TestEveryMessageIsTranslated(t *testing.T) {
	_, problems := survey(messageFiles)
	for _, problem := range problems {
		t.Error(problem)
	}
}

func TestEverySaidKeyHasAMessage(t *testing.T) {
	english, _ := survey(messageFiles)
	calls, problems := surveyCalls(t, os.DirFS("../.."), english)
	if calls == 0 {
		t.Error("found no call of Say")
	}
	for _, problem := range problems {
		t.Error(problem)
	}
}

func TestTheSurveysFindEachKindOfMistake(t *testing.T) {
	files := fstest.MapFS{
		"messages/a.en.yaml": {Data: []byte("a.hi: Hi {{.Name}}\na.n: {one: item, other: items}\nb.stray: x")},
		"messages/a.fr.yaml": {Data: []byte("a.hi: Salut {{.Nom}}\na.n: articles\na.extra: x")},
		"messages/a.pt.yaml": {Data: []byte("a.hi: Olá {{.Name}\nb.stray: x")},
		"messages/a.de.yaml": {Data: []byte("a.hi: Hallo")},
		"main.go":            {Data: []byte(`package main; func f() { i18n.Say(l, "a.gone"); i18n.Say(l, "a.hi", "Nom", 1) }`)},
	}
	english, problems := survey(files)
	_, inCalls := surveyCalls(t, files, english)
	got := strings.Join(append(problems, inCalls...), "\n")
	for _, want := range []string{
		"fr: a.hi: placeholders", "fr: a.n: plural", "fr: a.extra: not in English", "fr: b.stray: missing", "pt: a.n: missing",
		"pt: a.hi: template", "b.stray does not begin with", "a.de.yaml: not a language", "a.gone has no message", "a.hi needs Name",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
}

// survey returns the English messages, and the mistakes in all message files.
func survey(files fs.FS) (english map[string]*goi18n.Message, problems []string) {
	note := func(format string, args ...any) { problems = append(problems, fmt.Sprintf(format, args...)) }
	books := map[string]map[string]*goi18n.Message{"en": {}, "fr": {}, "pt": {}}
	names, _ := fs.Glob(files, "messages/*")
	for _, name := range names {
		area, lang, _ := strings.Cut(strings.TrimSuffix(path.Base(name), ".yaml"), ".")
		messages, err := readMessages(files, name)
		if err != nil || books[lang] == nil {
			note("%s: not a language's messages: %v", name, err)
			continue
		}
		for _, m := range messages {
			if !strings.HasPrefix(m.ID, area+".") {
				note("%s: %s does not begin with %s.", name, m.ID, area)
			}
			books[lang][m.ID] = m
		}
	}
	english = books["en"]
	for lang, book := range books {
		for key := range english {
			if book[key] == nil {
				note("%s: %s: missing", lang, key)
			}
		}
		for key, m := range book {
			if problem := compare(m, english[key]); problem != "" {
				note("%s: %s: %s", lang, key, problem)
			}
		}
	}
	return english, problems
}

func compare(m, english *goi18n.Message) (problem string) {
	switch {
	case english == nil:
		return "not in English"
	case m.Other == "" || (m.One == "") != (english.One == ""):
		return "plural forms are missing, or differ from the English"
	}
	for _, form := range []string{m.Other, m.One, m.Many} {
		if _, err := template.New("").Parse(form); err != nil {
			return err.Error()
		}
		got, want := placeholders(form), placeholders(english.Other)
		if form != m.Other { // "one" may spell the count out
			delete(got, "Count")
			delete(want, "Count")
		}
		if form != "" && !maps.Equal(got, want) {
			return "placeholders differ from the English"
		}
	}
	return ""
}

var placeholder = regexp.MustCompile(`\{\{[^}.]*\.(\w+)`)

func placeholders(text string) map[string]bool {
	names := map[string]bool{}
	for _, match := range placeholder.FindAllStringSubmatch(text, -1) {
		names[match[1]] = true
	}
	return names
}

// surveyCalls checks each call of Say with a literal key in the Go source under root.
func surveyCalls(t *testing.T, root fs.FS, english map[string]*goi18n.Message) (calls int, problems []string) {
	t.Helper()
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", "node_modules", "testdata"}, entry.Name()):
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		source, err := fs.ReadFile(root, name)
		if err != nil {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			if call, ok := node.(*ast.CallExpr); ok && isSay(call) && literal(call.Args[1]) != "" {
				calls++
				if problem := checkCall(call, english); problem != "" {
					problems = append(problems, name+": "+problem)
				}
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return calls, problems
}

func isSay(call *ast.CallExpr) bool {
	function, ok := call.Fun.(*ast.SelectorExpr)
	return ok && function.Sel.Name == "Say" && fmt.Sprint(function.X) == "i18n" && len(call.Args) >= 2
}

func checkCall(call *ast.CallExpr, english map[string]*goi18n.Message) (problem string) {
	key := literal(call.Args[1])
	if english[key] == nil {
		return key + " has no message"
	}
	needed := placeholders(english[key].Other)
	for i := 2; i < len(call.Args); i += 2 {
		delete(needed, literal(call.Args[i]))
	}
	if len(needed) > 0 && !call.Ellipsis.IsValid() {
		return key + " needs " + strings.Join(slices.Sorted(maps.Keys(needed)), ", ")
	}
	return ""
}

func literal(x ast.Expr) (text string) {
	if lit, ok := x.(*ast.BasicLit); ok {
		text, _ = strconv.Unquote(lit.Value)
	}
	return text
}
