package yamlfile

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

// ErrorAt reports a problem within the text of the scalar n, at an offset that counts runes.
func (n *Node) ErrorAt(offset int, format string, args ...any) *Problem {
	p := n.Errorf(format, args...)
	p.Line, p.Column = n.locate(offset)
	return p
}

// locate finds an offset in the file. Folding and indentation change only white space, so it counts all else.
func (n *Node) locate(offset int) (line, column int) {
	text := []rune(n.text)
	offset = min(max(offset, 0), len(text))
	ahead := 0
	for _, c := range text[:offset] {
		if !unicode.IsSpace(c) {
			ahead++
		}
	}
	atEnd := strings.TrimSpace(string(text[offset:])) == ""
	line, column = n.start()
	for ; line <= len(n.file.lines); line, column = line+1, 1 {
		for rest := n.file.from(line, column); ; {
			size, visible := n.firstCharacter(rest)
			if ahead == 0 && (visible || atEnd) {
				return line, column
			}
			if rest == "" {
				break
			}
			if visible {
				ahead--
			}
			column += utf8.RuneCountInString(rest[:size])
			rest = rest[size:]
		}
	}
	return n.line, n.column
}

// start returns where a scalar's text starts, after any anchor, tag, opening quote or block header.
func (n *Node) start() (line, column int) {
	line, column = n.line, n.column
	for line <= len(n.file.lines) {
		rest := n.file.from(line, column)
		switch {
		case rest == "" || rest[0] == '#':
			line, column = line+1, 1
		case rest[0] == ' ' || rest[0] == '\t':
			column++
		case rest[0] == '&' || rest[0] == '!':
			column += utf8.RuneCountInString(strings.Fields(rest)[0])
		case n.style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
			return line + 1, 1
		case n.style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
			return line, column + 1
		default:
			return line, column
		}
	}
	return line, column
}

var escapeSizes = map[byte]int{'x': 4, 'u': 6, 'U': 10}

// firstCharacter says how many bytes of source spell its first character, and whether that is other than white space.
func (n *Node) firstCharacter(source string) (size int, visible bool) {
	switch {
	case source == "":
		return 0, false
	case n.style&yaml.SingleQuotedStyle != 0 && strings.HasPrefix(source, "''"):
		return 2, true
	case n.style&yaml.DoubleQuotedStyle != 0 && source[0] == '\\':
		if len(source) == 1 {
			return 1, false
		}
		return min(max(escapeSizes[source[1]], 2), len(source)), !strings.ContainsRune("ntrvfN_LP \t", rune(source[1]))
	}
	c, size := utf8.DecodeRuneInString(source)
	return size, !unicode.IsSpace(c)
}
