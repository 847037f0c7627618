package toolformat

import (
	"slices"
	"strings"

	"github.com/aval-gateway/aval/internal/exact"
)

// A dialect is the part of JSON Schema that a provider takes.
type dialect struct {
	keywords []string // besides those that give a value's shape, which all take
	formats  []string

	closed       bool // every object names all its keys
	allRequired  bool // null stands for an argument that is not given
	smallMinimum bool // minItems is 0 or 1
	wordsOnly    bool // an enum holds only text and numbers
}

var (
	shapeKeywords = strings.Fields(`type description properties required additionalProperties items anyOf enum`)

	openAIStrict = &dialect{
		keywords: strings.Fields(`pattern format multipleOf minimum maximum exclusiveMinimum exclusiveMaximum minItems maxItems`),
		formats:  strings.Fields(`date-time time date duration email hostname ipv4 ipv6 uuid`),
		closed:   true, allRequired: true,
	}
	anthropicStrict = &dialect{
		keywords: strings.Fields(`format minItems`),
		formats:  strings.Fields(`date-time time date email uri uuid ipv4 ipv6`),
		closed:   true, smallMinimum: true,
	}
	gemini = &dialect{
		keywords:  strings.Fields(`format prefixItems minItems maxItems minimum maximum`),
		formats:   strings.Fields(`date-time date time`),
		wordsOnly: true,
	}
)

func (d *dialect) takes(keyword string, value any) bool {
	switch keyword {
	case "format":
		return slices.Contains(d.formats, exact.Text(value))
	case "minItems":
		return !d.smallMinimum || exact.Text(value) == "0" || exact.Text(value) == "1"
	case "enum":
		choices, _ := value.([]any)
		return !slices.ContainsFunc(choices, func(choice any) bool {
			kind := typeOf(choice)
			return kind == "object" || kind == "array" || d.wordsOnly && kind != "string" && kind != "number"
		})
	}
	return slices.Contains(shapeKeywords, keyword) || slices.Contains(d.keywords, keyword)
}

func typeOf(v any) string {
	switch v.(type) {
	case string:
		return "string"
	case exact.Number:
		return "number"
	case bool:
		return "boolean"
	case []any:
		return "array"
	case object:
		return "object"
	}
	return "null"
}

// A cost is what strict tools use of Anthropic's allowance, which is for a whole request.
type cost struct{ tools, optional, unions int }

var anthropicAllowance = cost{tools: 20, optional: 24, unions: 16}

// spend takes c from what is left, if there is enough.
func (left *cost) spend(c cost) bool {
	after := cost{left.tools - c.tools, left.optional - c.optional, left.unions - c.unions}
	if min(after.tools, after.optional, after.unions) < 0 {
		return false
	}
	*left = after
	return true
}

// A size is what OpenAI limits in one strict schema.
type size struct {
	properties, depth, choices, characters int
	longEnum                               bool // over 250 choices and 15,000 characters
}

func (s size) withinOpenAILimits() bool {
	return s.properties <= 5000 && s.depth <= 10 && s.choices <= 1000 && s.characters <= 120_000 && !s.longEnum
}

func (s *size) addChoices(choices []any) {
	characters := 0
	for _, choice := range choices {
		characters += len(exact.Text(choice))
	}
	s.choices, s.characters = s.choices+len(choices), s.characters+characters
	s.longEnum = s.longEnum || len(choices) > 250 && characters > 15_000
}
