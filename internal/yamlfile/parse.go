package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSize is the size of the largest file, in bytes.
const MaxSize = 8 << 20

const quoteHint = "put the whole value in quotes"

// A file is what nodes need to report a problem.
type file struct {
	name   string
	lines  []string
	report *Report
	cursor struct { // where from last read
		line, column int
		rest         string
	}
}

// Clean returns a file's text as UTF-8, with no byte-order mark and with plain line ends.
func Clean(data []byte) []byte {
	if text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data); err == nil {
		data = text
	}
	return bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
}

// Parse reads a file of one YAML document, with its aliases and merge keys expanded. An empty file is an empty value.
// If the file cannot be read, Parse reports why and returns nil.
func (r *Report) Parse(name string, data []byte) *Node {
	if len(data) > MaxSize {
		r.add(name, 1, 1, fmt.Sprintf("the file is larger than %d MiB", MaxSize>>20)).Hintf("split it")
		return nil
	}
	text := string(Clean(data))
	f := &file{name: name, lines: strings.Split(text, "\n"), report: r}
	if !f.checkEncoding() {
		return nil
	}
	root := f.document(text)
	if root == nil {
		return nil
	}
	e := expander{file: f}
	if n := e.expand(root, nil, 0); !e.stopped {
		if r.Recording != nil && r.Recording.root == nil {
			r.Recording.root = n
		}
		return n
	}
	return nil
}

func (f *file) checkEncoding() bool {
	for i, line := range f.lines {
		column := 0
		for at, c := range line {
			column++
			if c == 0 || c == utf8.RuneError && !strings.HasPrefix(line[at:], string(utf8.RuneError)) {
				f.report.add(f.name, i+1, column, "the file is not UTF-8 text").Hintf("save it as UTF-8")
				return false
			}
			if c < ' ' && c != '\t' || c >= 0x7f && c < 0xa0 { // the parser would not say where
				f.report.add(f.name, i+1, column, fmt.Sprintf("the control character %U cannot be in YAML", c)).
					Hintf("remove it")
				return false
			}
		}
	}
	return true
}

// document returns the one document of text that is not empty.
func (f *file) document(text string) *yaml.Node {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var root *yaml.Node
	for {
		var doc yaml.Node
		switch err := decoder.Decode(&doc); {
		case errors.Is(err, io.EOF) && root == nil:
			return &yaml.Node{Kind: yaml.ScalarNode, Line: 1, Column: 1}
		case errors.Is(err, io.EOF):
			return root
		case err != nil:
			f.syntaxProblem(err)
			return nil
		case len(doc.Content) == 0 || doc.Content[0].Kind == yaml.ScalarNode && doc.Content[0].Value == "":
		case root != nil:
			f.report.add(f.name, doc.Line, doc.Column, "a second YAML document starts here").Hintf("remove the `---`")
			return nil
		default:
			root = doc.Content[0]
		}
	}
}

func (f *file) syntaxProblem(err error) {
	cause, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		f.report.add(f.name, 1, 1, "not valid YAML: "+err.Error())
		return
	}
	line := max(cause.Mark.Line, 1)
	p := f.report.add(f.name, line, max(cause.Mark.Column, 1), "not valid YAML: "+cause.Message)
	source := f.from(line, 1)
	switch {
	case strings.HasPrefix(strings.TrimLeft(source, " "), "\t"):
		p.Hintf("indent with spaces, not tabs")
	case strings.Contains(cause.Message, "mapping values"):
		p.Hintf("check the indentation; if the value holds `: `, " + quoteHint)
	case strings.Contains(cause.ContextMsg, "flow") && strings.Count(source, "{") > 1:
		p.Hintf("inside { } and [ ], a value that holds braces, brackets or commas needs quotes")
	case cause.ContextMark.Line > 0 && cause.ContextMark.Line != line:
		p.Hintf("check the indentation, quotes and brackets from line %d on", cause.ContextMark.Line)
	}
}

// from returns the rest of a line from a column on. Reading along one line costs no more than its length.
func (f *file) from(line, column int) string {
	if line < 1 || line > len(f.lines) {
		return ""
	}
	c := &f.cursor
	if c.line != line || c.column > column {
		c.line, c.column, c.rest = line, 1, f.lines[line-1]
	}
	for ; c.column < column && c.rest != ""; c.column++ {
		_, size := utf8.DecodeRuneInString(c.rest)
		c.rest = c.rest[size:]
	}
	return c.rest
}
