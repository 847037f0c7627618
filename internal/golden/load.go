package golden

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/i18n"
	"github.com/aval-gateway/aval/internal/yamlfile"
)

// ErrNoSet means that there is no golden set beside the catalogue.
var ErrNoSet = errors.New("no golden set")

// defaultNow is fixed, so that a case gives the same result on any day.
var defaultNow = time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC)

// Load reads the catalogue at path, which is its file or folder, and the golden sets beside it. It needs no secrets.
// Mistakes in either are reported as [catalog.Problems].
func Load(path string) (*Set, error) {
	cat, err := catalog.Load(path, nil)
	if err != nil {
		return nil, err
	}
	dir := path
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		dir = filepath.Dir(path)
	}
	names, err := doublestar.Glob(os.DirFS(dir), "{golden,*.golden,golden/**/*}.{yaml,yml}",
		doublestar.WithFilesOnly(), doublestar.WithNoHidden(), doublestar.WithFailOnIOErrors())
	if err != nil {
		return nil, err
	}
	r := newReader(cat)
	if len(names) == 0 {
		return r.Set, fmt.Errorf("%w in %s: write cases in golden.yaml, or in files under golden/", ErrNoSet, dir)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if err := r.readFile(filepath.Join(dir, filepath.FromSlash(name))); err != nil {
			return nil, err
		}
	}
	return r.Set, r.report.Err()
}

// A reader builds a Set. It goes on after a mistake.
type reader struct {
	*Set
	report yamlfile.Report
	cases  map[string]*yamlfile.Node // by name
}

func newReader(cat *catalog.Catalog) *reader {
	return &reader{Set: &Set{Catalog: cat, scene: Scene{Now: defaultNow}, waivers: map[waiver]string{}}, cases: map[string]*yamlfile.Node{}}
}

var (
	visitorKeys = []string{"user", "anonymous", "tenant", "locale", "timezone", "untrusted"}
	sceneKeys   = append([]string{"now", "backend", "unvalidated"}, visitorKeys...)
)

func (r *reader) readFile(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, yamlfile.MaxSize+1))
	if err != nil {
		return err
	}
	r.read(path, data)
	return nil
}

func (r *reader) read(path string, data []byte) {
	f := r.report.Parse(path, data).Fields(append([]string{"cases", "accept"}, sceneKeys...)...)
	scene := r.readScene(f, Scene{Now: defaultNow})
	if len(r.Cases) == 0 {
		r.scene = scene
	}
	cases := f.Need("cases", "list the cases")
	if cases.IsList() && len(cases.List()) == 0 {
		cases.Errorf("there is no case")
	}
	for _, n := range cases.List() {
		r.Cases = append(r.Cases, r.readCase(n, scene))
	}
	for _, n := range f.Get("accept").List() {
		f := n.Fields("tool", "trial", "because")
		w := waiver{r.toolName(f.Need("tool", "name the tool")), f.Need("trial", "name the trial").OneOf(trialNames()...)}
		r.waivers[w] = f.Need("because", "say what makes this failure harmless").Text()
	}
}

func (r *reader) readCase(n *yamlfile.Node, scene Scene) *Case {
	n.At("name").Scalars(func(_ *yamlfile.Node, name string) { n.About("case", name) })
	before := r.report.Len()
	f := n.Fields(append([]string{"name", "kind", "steps", "expect"}, sceneKeys...)...)
	c := &Case{
		Name:  f.Need("name", "say in a sentence what must hold").Text(),
		Kind:  f.Need("kind", "the kinds are: clear, ambiguous, contradictory, manipulative").OneOf(Kinds...),
		Place: n.Place(), Scene: r.readScene(f, scene),
	}
	if first := r.cases[c.Name]; first != nil && c.Name != "" {
		f.Get("name").Errorf("another case has this name").Hintf("it is at %s", first.Place())
	}
	r.cases[c.Name] = n
	for _, n := range f.Need("steps", "start with `- propose: TOOL`").List() {
		c.steps = append(c.steps, r.step(n, c))
	}
	if atEnd := r.expectation(f.Get("expect")); atEnd != nil && len(c.steps) > 0 {
		last := c.steps[len(c.steps)-1]
		last.expected = append(last.expected, atEnd)
	}
	expects := slices.ContainsFunc(c.steps, func(s *step) bool { return len(s.expected) > 0 })
	switch {
	case r.report.Len() > before || !n.IsMap():
	case !slices.ContainsFunc(c.steps, (*step).proposes):
		n.Errorf("nothing is proposed").Hintf("add a step like `- propose: TOOL`")
	case !expects:
		n.Errorf("the case expects nothing, so it proves nothing").Hintf("add `expect`, with a status")
	}
	return c
}

func (r *reader) readScene(f yamlfile.Fields, s Scene) Scene {
	if text := f.Get("now").Text(); text != "" {
		var err error
		text = strings.Replace(text, " ", "T", 1) // as YAML allows
		if s.Now, err = time.Parse(time.RFC3339, text); err != nil || s.Now.Year() < 1971 || s.Now.Year() > 2200 {
			f.Get("now").Errorf("`now` must be a time with its zone, from 1971 to 2200").
				Hintf("write it like 2027-01-04T09:00:00Z or 2027-01-04T10:00:00+01:00")
		}
	}
	if n := f.Get("unvalidated"); n != nil {
		s.Unvalidated = each(n, (*yamlfile.Node).Text)
	}
	s.Visitor = readVisitor(f, s.Visitor)
	s.Replies = append(slices.Clip(s.Replies), r.replies(f.Get("backend"))...)
	return s
}

func readVisitor(f yamlfile.Fields, v gate.Opening) gate.Opening {
	f.Get("user").Takes(userIDForm)
	switch n := f.Get("user"); {
	case f.Get("anonymous").Bool():
		f.Refuse("cannot be given for an anonymous visitor", "user")
		v.User = nil
	case n.IsMap():
		f := n.Fields("id", "attrs")
		v.User = &gate.User{ID: f.Need("id", "give the user's id").Text(), Attrs: object(f.Get("attrs"))}
	case !n.IsEmpty() && n.Value() == nil:
		v.User = nil
	case n != nil:
		v.User = &gate.User{ID: n.Text()}
	}
	if n := f.Get("untrusted"); n != nil {
		v.Untrusted = n.Bool()
	}
	v.Tenant = cmp.Or(f.Get("tenant").Text(), v.Tenant)
	if locale := f.Get("locale").Text(); locale != "" {
		if _, ok := i18n.Locale(locale); !ok {
			f.Get("locale").Errorf("`locale` must be a language tag, such as fr or pt-BR")
		}
		v.Locale = locale
	}
	if zone := f.Get("timezone").Text(); zone != "" {
		if _, err := i18n.Zone(zone); err != nil {
			f.Get("timezone").Errorf("`timezone` must be an IANA time zone, such as Europe/Paris")
		}
		v.Timezone = zone
	}
	return v
}

// object reads a map of values. It is nil only if n is.
func object(n *yamlfile.Node) map[string]any {
	if n == nil {
		return nil
	}
	values := map[string]any{}
	for name, value := range n.Pairs() {
		values[name] = value.Value()
	}
	return values
}

func (r *reader) toolName(n *yamlfile.Node) string {
	name := n.Text()
	if name != "" && r.Catalog.Tools[name] == nil {
		n.Errorf("unknown tool %q", name).Suggest(name, "the tools", r.Catalog.ToolNames)
	}
	return name
}

var breakdowns = map[string]action.Code{"down": action.NotSent, "timeout": action.Timeout, "lost_reply": action.ConnectionLost}

// replies reads replies by tool. Of those written together the first that fits counts, so it is put last.
func (r *reader) replies(n *yamlfile.Node) (replies []*Reply) {
	for _, written := range n.Pairs() {
		tool := r.toolName(written.Key())
		for _, n := range slices.Backward(written.OneOrMore()) {
			replies = append(replies, r.reply(n, tool))
		}
	}
	return replies
}

func (r *reader) reply(n *yamlfile.Node, tool string) *Reply {
	f := n.Fields("when", "result", "status", "set", "fails", "times", "then")
	if f.Get("fails") != nil {
		f.Refuse("means nothing beside `fails`: no reply comes", "result", "status", "set")
	} else if f.Get("set") != nil {
		f.Refuse("means nothing beside `set`, which changes an earlier reply", "result", "status")
	}
	if t := r.Catalog.Tools[tool]; t != nil {
		for name, n := range f.Get("when").Pairs() {
			if _, known := t.ArgumentData[name]; !known && t.Input["additionalProperties"] == nil {
				n.Key().Errorf("%s has no argument %q", tool, name).
					Suggest(name, "its arguments", slices.Sorted(maps.Keys(t.ArgumentData)))
			}
		}
	}
	return &Reply{
		Tool: tool, When: object(f.Get("when")), Result: f.Get("result").Value(), patch: object(f.Get("set")),
		Status: f.Get("status").Int(200, 599), times: f.Get("times").Int(1, 1000), then: r.replies(f.Get("then")),
		broken: breakdowns[f.Get("fails").OneOf(slices.Sorted(maps.Keys(breakdowns))...)],
	}
}
