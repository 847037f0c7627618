package catalog

import (
	"regexp"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/expr"
	"github.com/aval-gateway/aval/internal/yamlfile"
)

// A Tool is one thing that an agent can ask for.
type Tool struct {
	Name       string
	Purpose    Text
	Effect     action.Effect
	Risk       string
	Data       string
	Owner      string
	Public     bool
	Internal   bool
	Idempotent bool
	Untrusted  bool // its result is outside content
	Remembered bool // some expression asks for its history

	Input        map[string]any     // the JSON Schema that agents are shown, without bound arguments
	Schema       *jsonschema.Schema // Input, compiled; it does not itself refuse arguments that it does not name
	ArgumentData map[string]string  // the data category of each top-level argument, bound ones too
	Bind         map[string]*expr.Expr
	Target       *expr.Expr // nil for the default

	Facts     map[string]*expr.Expr
	Reads     []string // the tools that its expressions call with read()
	ReadAhead []string // the facts that every evaluation needs, and that can be read side by side
	Rules     []*Rule  // its own, then the top-level ones that apply
	Concealed Words    // what a read tool says both when it finds nothing and when a rule blocks its result
	Summary   *Summary // nil on a read tool, and optional on a prepare tool

	Destinations []*Destinations
	Limits       []*Limit
	Remember     map[string]*expr.Expr // the values that history() gives of each success

	Call     *Call      // nil on a prepare tool that cites no sheets
	Returns  *Returns   // nil if the model sees nothing of the result
	Done     *expr.Expr // reconcile.done, or nil
	Fallback *Fallback
}

// A Summary is the four answers that a person reads before consenting.
type Summary struct{ What, Object, Consequences, Undo Words }

// A Fallback is what to offer when a tool fails.
type Fallback struct {
	Next action.Next // form, callback or human
	Say  Text        // the form's address, the number to call or the person to ask for
}

var (
	toolKeys = []string{
		"purpose", "effect", "risk", "data", "owner", "public", "internal", "input", "bind", "target", "facts", "rules",
		"summary", "call", "errors", "succeeded_when", "not_found_when", "returns", "idempotent", "reconcile", "fallback",
		"untrusted", "destinations", "limits", "remember",
	}
	// keysRefusedOn lists the keys that mean nothing on each class of tool.
	keysRefusedOn = map[action.Effect][]string{
		action.Read:    {"summary", "idempotent", "reconcile"},
		action.Prepare: {"call", "errors", "succeeded_when", "not_found_when", "returns", "idempotent", "reconcile", "untrusted", "remember"},
	}
	formAddress = regexp.MustCompile(`^(https?:/)?/\S*$`)
	dataClasses = action.DataClasses
	namePattern = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_-]{0,63}$`)
)

// A draft is a tool that is being read. Its Effect is empty, and its Schema nil, if that part is broken.
type draft struct {
	reader
	tool   *Tool
	fields yamlfile.Fields
	facts  map[string]*fact
	ruleAt map[string]*yamlfile.Node // by id
}

func (l *loader) readTools(key string) {
	for name, n := range l.definitions(key, "tool") {
		if checkName(n.Key(), name) {
			checkNotReserved(n.Key(), name)
		}
		d := &draft{reader: reader{loader: l}, tool: &Tool{Name: name}, fields: n.Fields(toolKeys...)}
		d.read()
		l.drafts[name], l.Tools[name] = d, d.tool
		l.ToolNames = append(l.ToolNames, name)
	}
	for _, name := range l.ToolNames {
		d := l.drafts[name]
		for _, s := range d.snippets {
			l.checkUses(s, d)
		}
	}
	l.checkReadCycles()
}

func checkName(n *yamlfile.Node, name string) bool {
	ok := namePattern.MatchString(name)
	if !ok {
		n.Errorf("%q cannot be a name", name).Hintf("use up to 64 letters, digits, _ and -, and start with a letter")
	}
	return ok
}

func checkNotReserved(n *yamlfile.Node, name string) {
	if strings.HasPrefix(strings.ToLower(name), "aval_") {
		n.Errorf("the name %q is reserved", name).Hintf("names that start with aval_ are Aval's own")
	}
}

func (d *draft) read() {
	t, f := d.tool, d.fields
	t.Purpose = d.text(f.Need("purpose", "tell the model, in a sentence, what the tool is for"))
	t.Effect = action.Effect(choose(f, "effect", string(action.Read), string(action.Prepare), string(action.Execute)))
	t.Risk = choose(f, "risk", "low", "medium", "high")
	t.Data = choose(f, "data", dataClasses...)
	t.Owner = f.Need("owner", "name the team that answers for the tool").Text()
	d.refuseIdleKeys()
	t.Public = f.Get("public").Bool()
	t.Internal = f.Get("internal").Bool()
	t.Idempotent = f.Get("idempotent").Bool()

	d.readArguments()
	t.Target = d.value(f.Get("target"), place{name: "`target`", settled: true})
	d.readFacts()
	d.readOwnRules()
	d.findReadAhead()
	d.readDestinations()
	d.readLimits()
	d.readSummary()
	d.readCall()
	d.checkRecipientCovered()
	d.readReturns()
	t.Untrusted = f.Get("untrusted").Bool()
	t.Remember = d.values(f.Get("remember"), f.Get("remember").Pairs(), place{name: "`remember`", result: true})
	done := f.Get("reconcile").Fields("done").Need("done", "write a condition that proves that the effect happened")
	t.Done = d.condition(done, place{name: "`reconcile`"})
	t.Fallback = d.fallback(f.Get("fallback"))
}

// choose reads a key that is required, and whose value is one of a few words.
func choose(f yamlfile.Fields, key string, choices ...string) string {
	return f.Need(key, "the choices are: "+strings.Join(choices, ", ")).OneOf(choices...)
}

func (d *draft) readSummary() {
	n := d.fields.Get("summary")
	if d.tool.Effect == action.Execute {
		n = d.fields.Need("summary", "give its `what`, `object`, `consequences` and `undo`")
	}
	if n == nil {
		return
	}
	f := n.Fields("what", "object", "consequences", "undo")
	answer := func(key, hint string) Words {
		if d.tool.Effect == action.Execute {
			f.Need(key, hint)
		}
		return d.words(f.Get(key), place{name: "a summary", hashed: true})
	}
	d.tool.Summary = &Summary{
		What:         answer("what", "say what will be done"),
		Object:       answer("object", "say what it will be done to, with its id and date"),
		Consequences: answer("consequences", "say what follows from it, such as a fee"),
		Undo:         answer("undo", "say how to undo it, or that it cannot be undone"),
	}
}

func (l *loader) fallback(n *yamlfile.Node) *Fallback {
	kinds := []string{string(action.NextForm), string(action.NextCallback), string(action.NextHuman)}
	if n == nil {
		return nil
	}
	if !n.IsMap() {
		switch text := n.Text(); {
		case formAddress.MatchString(text):
			return &Fallback{Next: action.NextForm, Say: l.text(n)}
		case strings.Contains(text, " "): // one word is more likely a misspelt kind
			return &Fallback{Next: action.NextHuman, Say: l.text(n)}
		case text == "":
			return nil
		}
		return &Fallback{Next: action.Next(n.OneOf(kinds...))}
	}
	before := l.report.Len()
	f := n.Fields(kinds...)
	given := slices.DeleteFunc(slices.Clone(kinds), func(kind string) bool { return f.Get(kind) == nil })
	if len(given) == 1 {
		return &Fallback{Next: action.Next(given[0]), Say: l.text(f.Get(given[0]))}
	}
	if l.report.Len() == before {
		n.Key().Errorf("`fallback` needs exactly one of: %s", strings.Join(kinds, ", "))
	}
	return nil
}
