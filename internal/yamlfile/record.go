package yamlfile

// A Recording notes how a loader reads a sample file, so that a JSON Schema can say what that loader takes. Put one
// in a [Report] before parsing; the first file parsed is the sample.
type Recording struct {
	root     *Node
	readings map[*Node]*reading
}

// A reading is all that a loader asked of one node.
type reading struct {
	known   []string          // Fields
	needed  map[string]string // Need, with its hint
	refused []string

	pairs, list, oneOrMore bool
	anything, mayBeEmpty   bool
	askedMap, askedList    bool

	text    bool
	scalars []Schema // narrower than text
	forms   []*Form
}

// A Form is a shape of value that a loader works out by itself, so that recording cannot see it.
type Form struct {
	Name    string
	Schema  func() Schema
	Besides bool // it is one more shape, besides what is recorded, and does not take its place
}

// Takes tells a recording that a value of this form can stand where n does.
func (n *Node) Takes(form *Form) {
	n.note(func(r *reading) { r.forms = append(r.forms, form) })
}

func (n *Node) note(change func(*reading)) {
	if n != nil && n.file.report.Recording != nil {
		change(n.file.report.Recording.of(n))
	}
}

func (n *Node) noteScalar(schema func() Schema) {
	n.note(func(r *reading) { r.scalars = append(r.scalars, schema()) })
}

func (r *Recording) of(n *Node) *reading {
	if r.readings == nil {
		r.readings = map[*Node]*reading{}
	}
	if r.readings[n] == nil {
		r.readings[n] = &reading{needed: map[string]string{}}
	}
	return r.readings[n]
}
