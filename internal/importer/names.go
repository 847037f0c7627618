package importer

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

const maxName = 64

var (
	notInName       = regexp.MustCompile(`[^A-Za-z0-9_-]+`)
	notInIdentifier = regexp.MustCompile(`[^A-Za-z0-9_]+`)
)

// giveNames names all the operations, chosen or not, so that a name depends neither on the choice nor on their order.
// A name that is valid as it stands is kept. Of the others, one that is too long or not alone ends in a digest.
func giveNames(operations []*operation, prefix string) {
	wanted, given := map[string]int{}, map[string]int{}
	for _, op := range operations {
		op.name = validName(prefix+op.id, notInName)
		wanted[op.name]++
		given[op.id]++
	}
	for _, op := range operations {
		asGiven := op.name == prefix+op.id && given[op.id] == 1
		if len(op.name) > maxName || wanted[op.name] > 1 && !asGiven {
			op.name = withDigest(op.name, op.label())
		}
	}
}

// validName makes a name, of any length, that starts as names must and is not reserved.
func validName(text string, invalid *regexp.Regexp) string {
	name := text
	if invalid.MatchString(text) {
		name = strings.Trim(invalid.ReplaceAllString(text, "_"), "_")
	}
	if name == "" || name[0] == '-' || unicode.IsDigit(rune(name[0])) || strings.HasPrefix(strings.ToLower(name), "aval_") {
		return "_" + name
	}
	return name
}

func withDigest(name, of string) string {
	sum := sha256.Sum256([]byte(of))
	return fmt.Sprintf("%.*s_%x", maxName-9, name, sum[:4])
}

// variable returns the name of an environment variable.
func variable(words ...string) string {
	return strings.ToUpper(notInIdentifier.ReplaceAllString(strings.Join(words, "_"), "_"))
}

// literal keeps text under `backends` from being read as a variable.
func literal(text string) string { return strings.ReplaceAll(text, "${", "$${") }

// oneLine makes text safe in a comment and on a terminal.
func oneLine(text string) string {
	return strings.Join(strings.Fields(strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) && !unicode.IsSpace(r) {
			return -1
		}
		return r
	}, text)), " ")
}

// prose makes a source's words one line of at most so many characters, in which nothing reads as a variable.
func prose(text string, most int) string {
	text = strings.ReplaceAll(oneLine(text), "${", "$ {")
	if runes := []rune(text); len(runes) > most {
		text = string(runes[:most-1])
		if end := strings.LastIndex(text, ". "); end > len(text)/2 {
			return text[:end+1]
		}
		return text + "…"
	}
	return text
}

// fixedWords is prose in which no two braces open an expression.
func fixedWords(text string, most int) string {
	text = prose(text, most)
	for strings.Contains(text, "{{") {
		text = strings.ReplaceAll(text, "{{", "{ {")
	}
	return text
}
