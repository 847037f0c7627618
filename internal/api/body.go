package api

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/aval-gateway/aval/internal/door"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/i18n"
)

var knownFieldsOnly = json.RejectUnknownMembers(true)

// readBody reads a JSON object into a struct. No body is an empty object.
func readBody(w http.ResponseWriter, r *http.Request, into any) error {
	body, err := door.Body(w, r)
	if err != nil || len(bytes.TrimSpace(body)) == 0 {
		return err
	}
	if err = json.Unmarshal(body, into, knownFieldsOnly); err == nil {
		return nil
	}
	// The decoder's own message quotes the body.
	if _, err := exact.Parse(body); err != nil {
		return door.BadRequest("the body is not usable JSON: " + err.Error())
	}
	fields := "; its fields are " + strings.Join(fieldNames(reflect.TypeOf(into).Elem()), ", ")
	wrong, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case !ok || wrong.JSONPointer == "":
		return door.BadRequest("the body must be one JSON object" + fields)
	case errors.Is(err, json.ErrUnknownName):
		return door.BadRequest(fmt.Sprintf("the body has an unknown field at byte %d%s", wrong.ByteOffset, fields))
	}
	// Up to here the pointer holds only the names of known fields.
	return door.BadRequest(fmt.Sprintf("the field %s has the wrong type: see /openapi.json", wrong.JSONPointer))
}

func fieldNames(t reflect.Type) []string {
	var names []string
	for _, field := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// An exactValue is any JSON value, with its numbers as they were written.
type exactValue struct{ value any }

func (v *exactValue) UnmarshalJSON(data []byte) (err error) {
	v.value, err = exact.Parse(data)
	return err
}

// duration reads the value of a field such as "10m". An absent one is zero.
func duration(field, text string) (time.Duration, error) {
	d, ok := i18n.Duration(text)
	if text != "" && !ok {
		return 0, &gate.InputError{Field: field, Must: "be a duration such as 20s, 10m or 2d"}
	}
	return d, nil
}
