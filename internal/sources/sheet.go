// Package sources keeps a folder of reference sheets: what they say, who has validated them, where they disagree, and
// whether a draft is true to them. It keeps the promise that a sheet counts only while a named person's validation of
// that exact content holds. It compares stated facts and figures; it does not understand prose.
package sources

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/spelling"
	"github.com/aval-gateway/aval/internal/yamlfile"
)

// A Sheet is one version of one file. It never changes.
type Sheet struct {
	Name        string // its path in the folder
	Digest      string // of its text and its attachments
	Text        string // the whole file, as clean UTF-8
	Title       string
	Body        string // the text after the front matter
	Review      string // the review date that it sets itself, if any
	Keywords    []string
	Facts       []Fact
	Requires    []Requirement
	Attachments []action.Attachment
	Problems    yamlfile.Problems // a sheet with problems can be neither validated nor read

	stamps []stamp // of its file, then of its attachments
	terms  []term
}

// A Fact is something that a sheet states under a key, so that it can be compared with other sheets.
type Fact struct {
	Key   string `json:"key"`
	Value string `json:"value"`

	meaning string // the same for values that differ only in how they are written
}

// A Requirement is something that must be known before a sheet is used.
type Requirement struct {
	Name     string   `json:"name"`
	Question string   `json:"question,omitempty"`
	OneOf    []string `json:"one_of,omitempty" doc:"The answers for which the sheet holds. Default: any."`
}

// MaxSheet is the size of the largest sheet, in bytes.
const MaxSheet = 512 << 10

var (
	frontMatter = regexp.MustCompile(`^\s*---[ \t]*\n`)
	frontEnd    = regexp.MustCompile(`(?m)^(---|\.\.\.)[ \t]*$`)
	heading     = regexp.MustCompile(`(?m)^#{1,6}[ \t]+(.*\S)`)
	frontKeys   = []string{"title", "review", "keywords", "facts", "requires", "attachments"}
)

// clean gives the same text for a file however an editor saved it.
func clean(data []byte) string { return norm.NFC.String(string(yamlfile.Clean(data))) }

// parse reads all of a sheet but the content of its attachments.
func parse(name string, data []byte) *Sheet {
	s := &Sheet{Name: name, Text: clean(data)}
	s.Body = s.Text
	switch start := frontMatter.FindStringIndex(s.Text); {
	case len(data) > MaxSheet:
		s.refuse("the sheet is larger than 512 KiB", "split it")
	case !utf8.ValidString(s.Text) || strings.ContainsRune(s.Text, 0):
		s.refuse("the file is not UTF-8 text", "save it as UTF-8")
	case start != nil:
		if end := frontEnd.FindStringIndex(s.Text[start[1]:]); end == nil {
			s.refuse("the front matter has no end", "close it with a line of ---")
		} else {
			s.Body = s.Text[start[1]+end[1]:]
			s.readFrontMatter(s.Text[:start[1]+end[0]])
		}
	}
	s.Body = strings.TrimSpace(s.Body)
	if m := heading.FindStringSubmatch(s.Body); m != nil {
		s.Title = cmp.Or(s.Title, m[1])
	}
	s.Title = cmp.Or(s.Title, strings.TrimSuffix(path.Base(name), path.Ext(name)))
	return s
}

func (s *Sheet) refuse(message, hint string) {
	s.Problems = append(s.Problems, &yamlfile.Problem{File: s.Name, Line: 1, Column: 1, Message: message, Hint: hint})
}

func (s *Sheet) readFrontMatter(text string) {
	var report yamlfile.Report
	if root := report.Parse(s.Name, []byte(text)); !root.IsEmpty() {
		for key, n := range root.Pairs() {
			if !n.IsEmpty() {
				s.readKey(strings.ToLower(key), n)
			}
		}
	}
	if err := report.Err(); err != nil {
		s.Problems = err.(yamlfile.Problems) //nolint:errorlint // Err returns nothing else
	}
}

func (s *Sheet) readKey(key string, n *yamlfile.Node) {
	switch key {
	case "title":
		s.Title = strings.TrimSpace(n.Text())
	case "review":
		s.Review = n.Text()
		if _, err := time.Parse(time.DateOnly, s.Review); err != nil && s.Review != "" {
			n.Errorf("`review` must be a date").Hintf("write it like 2027-06-30: year, month, day")
		}
	case "keywords":
		s.Keywords = texts(n)
	case "facts":
		for name, value := range n.Pairs() {
			s.readFact(name, value)
		}
	case "requires":
		s.readRequirements(n)
	case "attachments":
		s.readAttachments(n)
	default:
		// Other tools keep their own keys here, such as author or tags. What may be meant for Aval is never ignored.
		if strings.Contains(key, ".") {
			s.readFact(key, n)
		} else if n.IsMap() || spelling.Closest(key, frontKeys) != "" {
			n.Key().Errorf("unknown key %q", key).Suggest(key, "the keys here", frontKeys)
		}
	}
}

func (s *Sheet) readFact(key string, n *yamlfile.Node) {
	if n.IsMap() {
		for name, value := range n.Pairs() {
			s.readFact(key+"."+name, value)
		}
		return
	}
	key = strings.ToLower(strings.TrimSpace(key))
	if slices.ContainsFunc(s.Facts, func(f Fact) bool { return sameName(f.Key, key) }) {
		n.Key().Errorf("the fact %q is stated twice", key)
	}
	values := texts(n)
	s.Facts = append(s.Facts, Fact{Key: key, Value: strings.Join(values, ", "), meaning: meaning(values)})
}

func (s *Sheet) readRequirements(n *yamlfile.Node) {
	if !n.IsMap() {
		for _, name := range texts(n) {
			s.Requires = append(s.Requires, Requirement{Name: name})
		}
		return
	}
	for name, value := range n.Pairs() {
		if value.IsList() {
			s.Requires = append(s.Requires, Requirement{Name: name, OneOf: texts(value)})
		} else {
			s.Requires = append(s.Requires, Requirement{Name: name, Question: value.Text()})
		}
	}
}

func (s *Sheet) readAttachments(n *yamlfile.Node) {
	for _, item := range n.OneOrMore() {
		file := path.Clean(strings.ReplaceAll(item.Text(), `\`, "/"))
		if !isVisible(file) {
			item.Errorf("%q is not a file in the folder of sheets", file).Hintf("write its path from that folder, like forms/passport.pdf")
			continue
		}
		s.Attachments = append(s.Attachments, action.Attachment{File: file})
	}
}

func texts(n *yamlfile.Node) []string {
	var all []string
	for _, item := range n.OneOrMore() {
		all = append(all, strings.TrimSpace(item.Text()))
	}
	return all
}

// isVisible reports whether a path stays in the folder, and goes through nothing hidden.
func isVisible(file string) bool { return fs.ValidPath(file) && !strings.Contains("/"+file, "/.") }

// wording is all that a sheet tells its reader.
func (s *Sheet) wording() string {
	var b strings.Builder
	b.WriteString(s.Title + "\n" + s.Body)
	for _, f := range s.Facts {
		fmt.Fprintf(&b, "\n%s: %s", f.Key, f.Value)
	}
	return b.String()
}
