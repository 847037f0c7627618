package console

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"embed"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"sync"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/store"
)

//go:embed templates static
var files embed.FS

// A heading is what a page tells its frame.
type heading struct {
	Title   string
	Section string // of the menu
	Live    bool   // the page has parts marked data-live, and is cheap to draw again
}

// A frame is what surrounds every page.
type frame struct {
	heading
	Page any

	Language string
	Tongues  []tongue
	Address  string
	Notice   string

	Person   *store.Principal
	Sections []section
	Waiting  int
	Stops    store.Stops
	Differ   bool // the nodes have more than one catalogue among them
}

// show draws a page whole before it sends any of it.
func (v *visit) show(name string, h heading, page any) error {
	f := frame{heading: h, Page: page, Language: v.language, Tongues: tongues, Address: v.URL.RequestURI(), Notice: v.notice}
	if v.caller != nil {
		if err := v.furnish(&f); err != nil {
			return err
		}
	}
	t, err := v.console.template(v.language, name)
	if err != nil {
		return err
	}
	var drawn bytes.Buffer
	if err := t.ExecuteTemplate(&drawn, "frame", f); err != nil {
		return fmt.Errorf("drawing the page %s: %w", name, err)
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(cmp.Or(v.status, http.StatusOK))
	_, _ = drawn.WriteTo(v.w) // if the browser has gone there is no one to tell
	return nil
}

func (v *visit) furnish(f *frame) (err error) {
	f.Person = v.caller.Principal
	for _, s := range sections {
		if f.Person.Has(s.roles...) && (s.Name != "sheets" || len(v.console.Gate.Catalog().SourceNames()) > 0) {
			f.Sections = append(f.Sections, s)
		}
	}
	if f.Person.Has(store.Administrator) || f.Section == "catalogue" { // who can mend it, and who would be misled
		nodes, err := v.console.Store.Read(v.Context()).Nodes()
		if err != nil {
			return err
		}
		f.Differ = nodes.Differ()
	}
	if f.Stops, err = v.console.Gate.Stops(v.Context(), v.caller); err != nil || !v.hasInbox() {
		return err
	}
	counts, err := v.console.Gate.InboxCounts(v.Context(), v.caller, gate.InboxFilter{})
	for queue, n := range counts {
		if queue != action.Drafts { // nobody is waiting on a draft
			f.Waiting += n
		}
	}
	return err
}

func (v *visit) hasInbox() bool { return v.caller.Principal.Has(store.Approver, store.Administrator) }

// template parses a page on its first use in a language, so that no command waits for pages that it never draws.
func (c *Console) template(language, name string) (*template.Template, error) {
	key := language + " " + name
	if t, ok := c.templates.Load(key); ok {
		return t.(*template.Template), nil
	}
	t, err := template.New("").Funcs(c.speaker(language).functions()).ParseFS(files, "templates/parts/*.html", "templates/"+name+".html")
	if err == nil {
		c.templates.Store(key, t)
	}
	return t, err
}

// staticVersion is in the address of every static file, so browsers can keep those for good.
var staticVersion = sync.OnceValue(func() string {
	sum := sha256.New()
	names, _ := fs.Glob(files, "static/*") // the files are part of the program
	for _, name := range names {
		content, _ := files.ReadFile(name)
		sum.Write(content)
	}
	return fmt.Sprintf("%.6x", sum.Sum(nil))
})

func (c *Console) staticRoutes() {
	c.open("GET /console/static/{file}", func(v *visit) error {
		if v.field("v") == staticVersion() {
			v.w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
		}
		http.ServeFileFS(v.w, v.Request, files, "static/"+path.Base(v.PathValue("file")))
		return nil
	})
}
