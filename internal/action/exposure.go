package action

// DataClasses are the classes of data, from the least guarded to the most.
var DataClasses = []string{"public", "internal", "personal", "sensitive"}

// An Exposure is what a model has been given to read: which classes of data, and whether any outside content. It is a
// set of bits that are stored, so their values never change.
type Exposure int64

// Untrusted is outside content, which can hold instructions that the model then follows.
const Untrusted Exposure = 1

// ExposureTo returns the exposure of reading one class of data.
func ExposureTo(class string) Exposure {
	for i, known := range DataClasses {
		if known == class {
			return 2 << i
		}
	}
	return 0
}

// Includes reports whether all of other is in e.
func (e Exposure) Includes(other Exposure) bool { return e&other == other }

// Classes returns the names of the classes in e, as a value of package exact.
func (e Exposure) Classes() []any {
	classes := []any{}
	for _, class := range DataClasses {
		if e.Includes(ExposureTo(class)) {
			classes = append(classes, class)
		}
	}
	return classes
}
