// Package exact reads and writes JSON without changing a digit. It keeps the promise that what was shown is what was
// hashed is what is sent.
//
// A value is nil, a bool, a string, a [Number], a []any or a map[string]any.
package exact

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// MaxDepth is how deeply arrays and objects may nest.
const MaxDepth = 64

// A Fault is a reason to refuse JSON. It quotes nothing of the input.
type Fault string

// The faults that Parse reports.
const (
	Malformed    Fault = "malformed JSON or invalid UTF-8"
	DuplicateKey Fault = "a key appears twice in one object"
	TooDeep      Fault = "nested deeper than 64 levels"
	NumberRange  Fault = "a number has over 40 digits or an exponent beyond 400"
)

// An Error gives a fault and its place.
type Error struct {
	Fault  Fault
	Offset int64
}

func (e *Error) Error() string { return fmt.Sprintf("%s, at byte %d", e.Fault, e.Offset) }

// Parse reads one JSON value. Its error is an [*Error].
func Parse(data []byte) (any, error) {
	p := parsers.Get().(*parser)
	defer parsers.Put(p)
	p.input = *bytes.NewBuffer(data)
	p.Reset(&p.input)
	v, err := p.value()
	if err != nil {
		return nil, err
	}
	if _, err := p.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, p.fail(Malformed)
	}
	return v, nil
}

type parser struct {
	jsontext.Decoder
	input bytes.Buffer
}

var parsers = sync.Pool{New: func() any { return new(parser) }}

func (p *parser) fail(f Fault) error { return &Error{f, p.InputOffset()} }

func (p *parser) token() (jsontext.Token, error) {
	tok, err := p.ReadToken()
	switch {
	case err != nil:
		return tok, p.refusal(err)
	case p.StackDepth() > MaxDepth:
		return tok, p.fail(TooDeep)
	}
	return tok, nil
}

// refusal keeps the kind and place of the decoder's error, and drops its text.
func (p *parser) refusal(err error) error {
	refusal := &Error{Malformed, p.InputOffset()}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		refusal.Offset = syntax.ByteOffset
	}
	if errors.Is(err, jsontext.ErrDuplicateName) {
		refusal.Fault = DuplicateKey
	}
	return refusal
}

func (p *parser) value() (any, error) {
	tok, err := p.token()
	if err != nil {
		return nil, err
	}
	switch tok.Kind() {
	case '{':
		return p.object()
	case '[':
		return p.array()
	case '"':
		return tok.String(), nil
	case '0':
		n := Number(tok.String())
		if !InRange(n) {
			return nil, p.fail(NumberRange)
		}
		return n, nil
	case 't', 'f':
		return tok.Bool(), nil
	default:
		return nil, nil
	}
}

func (p *parser) object() (any, error) {
	object := map[string]any{}
	for {
		tok, err := p.token()
		if err != nil || tok.Kind() == '}' {
			return object, err
		}
		key := tok.String()
		if object[key], err = p.value(); err != nil {
			return nil, err
		}
	}
}

func (p *parser) array() (any, error) {
	array := []any{}
	for p.PeekKind() != ']' {
		v, err := p.value()
		if err != nil {
			return nil, err
		}
		array = append(array, v)
	}
	_, err := p.token()
	return array, err
}
