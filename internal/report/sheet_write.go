package report

import (
	"bytes"
	_ "embed"
	"fmt"
	"html/template"
	"regexp"
	"strings"
	"sync"
	"unicode"
)

//go:embed sheet.html
var sheetSource string

var sheetTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Parse(sheetSource))
})

// HTML returns a page to print. It is one file, with no script.
func (s *Sheet) HTML() ([]byte, error) { return s.draw("page") }

// Body returns the sheet less its heading, for a page that has its own frame and style.
func (s *Sheet) Body() (template.HTML, error) {
	body, err := s.draw("body")
	return template.HTML(body), err
}

func (s *Sheet) draw(name string) ([]byte, error) {
	var b bytes.Buffer
	err := sheetTemplate().ExecuteTemplate(&b, name, s)
	return b.Bytes(), err
}

// Markdown returns the sheet as CommonMark.
func (s *Sheet) Markdown() []byte {
	b := fmt.Appendf(nil, "# %s\n\n%s\n\n> %s\n\n## %s\n\n", asText(s.Title), asText(s.Made), asText(s.Disclaimer), s.AttentionTitle)
	for _, line := range s.Attention {
		b = fmt.Appendf(b, "- %s\n", line.markdown())
	}
	if len(s.Attention) == 0 {
		b = fmt.Appendf(b, "%s\n", s.AllClear)
	}
	for _, part := range s.Parts {
		b = fmt.Appendf(b, "\n## %s\n", asText(part.Title))
		if part.Lead != "" {
			b = fmt.Appendf(b, "\n%s\n", asText(part.Lead))
		}
		for _, group := range part.Groups {
			b = fmt.Appendf(b, "\n### %s\n\n", group.Title)
			for _, row := range group.Rows {
				b = fmt.Appendf(b, "- **%s**\n", row.Label)
				for _, line := range row.Lines {
					b = fmt.Appendf(b, "  - %s\n", line.markdown())
				}
			}
		}
	}
	return b
}

func (l Line) markdown() string {
	text := asText(l.Text)
	if l.Word != "" {
		text = "**" + l.Word + "** · " + text
	}
	if l.Code != "" {
		text += " " + asCode(l.Code)
	}
	return text
}

var (
	// markup is what can start emphasis, code, a link, a tag, an entity, a heading or a formula, or a list or a rule
	// at the start of a line. Its last character is the one to escape.
	markup    = regexp.MustCompile("[\\\\`*_\\[\\]<>&|~#$@]|^[-+=]|^\\d+[.)]|(?i:www\\.|(https?|ftp):)")
	backticks = regexp.MustCompile("`+")
)

func asText(text string) string {
	return markup.ReplaceAllStringFunc(oneLine(text), func(m string) string { return m[:len(m)-1] + `\` + m[len(m)-1:] })
}

func asCode(code string) string {
	fence, pad := "`", ""
	for _, run := range backticks.FindAllString(code, -1) {
		fence, pad = max(fence, run+"`"), " "
	}
	return fence + pad + oneLine(code) + pad + fence
}

func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || unicode.IsControl(r) }), " ")
}
