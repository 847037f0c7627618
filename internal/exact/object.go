package exact

import "errors"

// An Object is a JSON object that keeps its numbers exact as a field of a struct that is stored or served.
type Object map[string]any

// MarshalJSON writes o as Marshal does.
func (o Object) MarshalJSON() ([]byte, error) { return Marshal(map[string]any(o)), nil }

// UnmarshalJSON reads an object, or null, as Parse does.
func (o *Object) UnmarshalJSON(data []byte) error {
	v, err := Parse(data)
	if err != nil {
		return err
	}
	object, ok := v.(map[string]any)
	if !ok && v != nil {
		return errors.New("not a JSON object")
	}
	*o = object
	return nil
}
