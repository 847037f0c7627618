package demo

import (
	"bytes"
	"context"
	"embed"
	"html/template"
	"net"
	"net/http"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/aval-gateway/aval/examples/clinic"
	"github.com/aval-gateway/aval/internal/door"
	"github.com/aval-gateway/aval/internal/i18n"
)

//go:embed page
var pageFiles embed.FS

const pagePolicy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; base-uri 'none'; " +
	"form-action 'none'; frame-ancestors 'none'"

// A site is the fictitious clinic's website, with the server side of its chatbot. That holds the app key and the agent
// tokens, and reaches Aval over HTTP as any app does.
type site struct {
	*demo
	ctx     context.Context
	backend *clinic.Backend
	line    *badLine
	page    *template.Template

	mu     sync.Mutex
	visits []*visit // the latest few
	begun  int
}

func (s *site) register(mux *http.ServeMux) {
	s.page = template.Must(template.ParseFS(pageFiles, "page/page.html"))
	mux.HandleFunc("GET /{$}", s.servePage)
	for _, name := range []string{"page.css", "page.js"} {
		mux.HandleFunc("GET /demo/"+name, func(w http.ResponseWriter, r *http.Request) {
			http.ServeFileFS(w, r, pageFiles, "page/"+name)
		})
	}
	s.route(mux, "POST /demo/visits", s.begin)
	s.route(mux, "GET /demo/visits/{id}", s.visitOf)
	s.route(mux, "POST /demo/visits/{id}/say", s.hear)
	s.route(mux, "POST /demo/visits/{id}/approve", s.approve)
}

// route answers with the state of the visit that handle returns.
func (s *site) route(mux *http.ServeMux, pattern string, handle func(*http.Request) (*visit, error)) {
	serve := func(r *http.Request) ([]byte, error) {
		if s.Model != nil && !byAddress(r.Host) {
			return nil, door.BadRequest("with a model, open the demo by its IP address or as localhost")
		}
		v, err := handle(r)
		if err != nil {
			return nil, err
		}
		state, err := v.state(r.Context())
		if err != nil {
			return nil, err
		}
		return json.Marshal(state)
	}
	mux.Handle(pattern, http.NewCrossOriginProtection().Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, 16<<10)
		if reply, err := serve(r); err != nil {
			door.Explain(r, s.Log, err).Write(w)
		} else {
			door.WriteJSON(w, reply)
		}
	})))
}

// byAddress keeps a site that points its own name at this machine from chatting at the expense of the model's key.
func byAddress(host string) bool {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	return host == "localhost" || net.ParseIP(strings.Trim(host, "[]")) != nil
}

type pageContent struct {
	Locale  string
	Scenes  []string
	Model   bool
	Console string
}

// Say returns the words of a name under "demo.".
func (p pageContent) Say(name string) string { return i18n.Say(p.Locale, "demo."+name) }

func localeOf(r *http.Request) string {
	spoken := []string{"en", "fr", "pt"}
	if chosen := r.FormValue("lang"); chosen != "" {
		return spoken[i18n.Pick(chosen, spoken)]
	}
	return door.Language(r, spoken[0])
}

func (s *site) servePage(w http.ResponseWriter, r *http.Request) {
	content := pageContent{Locale: localeOf(r), Model: s.Model != nil, Console: s.consoleLink}
	for _, scene := range scenes {
		content.Scenes = append(content.Scenes, scene.name)
	}
	var html bytes.Buffer
	if err := s.page.Execute(&html, content); err != nil {
		door.Explain(r, s.Log, err).Write(w)
		return
	}
	w.Header().Set("Content-Security-Policy", pagePolicy)
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = html.WriteTo(w)
}
