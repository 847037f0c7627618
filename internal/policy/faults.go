package policy

import (
	"errors"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/aval-gateway/aval/internal/exact"
)

const maxAlternatives = 8

// schemaFaults turns the validator's error, whose own text quotes values, into at least one fault.
func schemaFaults(err error) []fault {
	if failure, ok := errors.AsType[*jsonschema.ValidationError](err); ok {
		if faults := faultsOf(failure); faults != nil {
			return faults
		}
	}
	return []fault{{key: "argument.mismatch"}}
}

func faultsOf(e *jsonschema.ValidationError) []fault {
	switch k := e.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		return faultsOfAll(e.Causes)
	case *kind.AnyOf, *kind.OneOf:
		if len(e.Causes) > 0 {
			return faultsOfNearest(e)
		}
	case *kind.Required:
		return faultsOfMembers(e, k.Missing, "argument.required", "")
	case *kind.Dependency:
		return faultsOfMembers(e, k.Missing, "argument.required_with", k.Prop)
	case *kind.DependentRequired:
		return faultsOfMembers(e, k.Missing, "argument.required_with", k.Prop)
	case *kind.AdditionalProperties:
		return faultsOfMembers(e, k.Properties, "argument.forbidden", "")
	case *kind.PropertyNames: // the validator's location for this kind is unreliable
		return []fault{{path: pathOf(nil, k.Property), key: "argument.bad_name"}}
	}
	key, want := expectation(e.ErrorKind)
	return []fault{{path: pathOf(e.InstanceLocation), key: key, want: want}}
}

// faultsOfAll keeps only the faults that can be told, and one to show that there are more.
func faultsOfAll(causes []*jsonschema.ValidationError) []fault {
	var faults []fault
	for _, cause := range causes {
		if faults = append(faults, faultsOf(cause)...); len(faults) > 8*maxFaults {
			faults = ordered(faults)
			faults = faults[:min(len(faults), maxFaults+1)]
		}
	}
	return faults
}

func faultsOfMembers(e *jsonschema.ValidationError, names []string, key, want string) []fault {
	faults := make([]fault, len(names))
	for i, name := range names {
		faults[i] = fault{path: pathOf(e.InstanceLocation, name), key: key, want: want}
	}
	return faults
}

// faultsOfNearest tells a value that fits no alternative how to fit those that it most likely meant.
func faultsOfNearest(e *jsonschema.ValidationError) []fault {
	path := pathOf(e.InstanceLocation)
	var nearest [][]fault
	least := wrongType
	for _, cause := range e.Causes {
		faults := ordered(faultsOf(cause))
		if len(faults) == 0 {
			continue
		}
		far, telling := distance(faults, path)
		if far < least {
			least, nearest = far, nil
		}
		if far == least {
			nearest = append(nearest, telling)
		}
	}
	if len(nearest) == 1 {
		return nearest[0]
	}
	var either []fault
	for _, faults := range nearest {
		if first := faults[0]; first.either != nil {
			either = append(either, first.either...)
		} else {
			either = append(either, first)
		}
	}
	either = ordered(either)
	return []fault{{path: path, key: "argument.mismatch", either: either[:min(len(either), maxAlternatives)]}}
}

// How far a value is from an alternative.
const (
	wrongDetail = iota
	wrongVariant
	wrongType
)

// distance judges an alternative by its faults, and returns them from the most telling on.
func distance(faults []fault, path string) (int, []fault) {
	if faults[0].key == "argument.type" && faults[0].path == path {
		return wrongType, faults
	}
	if i := slices.IndexFunc(faults, func(f fault) bool { return f.key == "argument.const" }); i >= 0 {
		return wrongVariant, slices.Concat(faults[i:], faults[:i])
	}
	return wrongDetail, faults
}

// expectation returns the message for one failed keyword, and what the keyword asks for.
func expectation(failed jsonschema.ErrorKind) (key, want string) {
	switch k := failed.(type) {
	case *kind.Type:
		return "argument.type", strings.Join(k.Want, " | ")
	case *kind.Const:
		return "argument.const", string(exact.Marshal(k.Want))
	case *kind.Enum:
		if len(k.Want) == 1 {
			return "argument.const", string(exact.Marshal(k.Want[0]))
		}
		return "argument.enum", string(exact.Marshal(k.Want))
	case *kind.Format:
		return "argument.format", k.Want + formatExamples[k.Want]
	case *kind.Pattern:
		return "argument.pattern", k.Want
	case *kind.Minimum:
		return "argument.range", ">= " + decimal(k.Want)
	case *kind.Maximum:
		return "argument.range", "<= " + decimal(k.Want)
	case *kind.ExclusiveMinimum:
		return "argument.range", "> " + decimal(k.Want)
	case *kind.ExclusiveMaximum:
		return "argument.range", "< " + decimal(k.Want)
	case *kind.MultipleOf:
		return "argument.multiple", decimal(k.Want)
	case *kind.MinLength:
		return "argument.length", ">= " + strconv.Itoa(k.Want)
	case *kind.MaxLength:
		return "argument.length", "<= " + strconv.Itoa(k.Want)
	case *kind.MinItems:
		return "argument.size", ">= " + strconv.Itoa(k.Want)
	case *kind.MaxItems:
		return "argument.size", "<= " + strconv.Itoa(k.Want)
	case *kind.MinProperties:
		return "argument.size", ">= " + strconv.Itoa(k.Want)
	case *kind.MaxProperties:
		return "argument.size", "<= " + strconv.Itoa(k.Want)
	case *kind.UniqueItems:
		return "argument.unique", ""
	case *kind.FalseSchema:
		return "argument.forbidden", ""
	case *kind.OneOf:
		return "argument.ambiguous", ""
	}
	return "argument.mismatch", strings.Join(failed.KeywordPath(), ".")
}

// formatExamples show the formats that models most often get wrong.
var formatExamples = map[string]string{
	"date":      " (2030-12-31)",
	"date-time": " (2030-12-31T09:30:00+01:00)",
	"time":      " (09:30:00+01:00)",
	"duration":  " (PT1H30M)",
}

func decimal(r *big.Rat) string {
	digits, _ := r.FloatPrec() // it was read from a decimal, so this is exact
	return r.FloatString(digits)
}
