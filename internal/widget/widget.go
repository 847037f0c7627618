// Package widget is the visitor's door: the confirmation card, as a web component for the team's site and as a page
// that Aval hosts. The server writes every word of a card, and the script only draws it, as text.
package widget

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"embed"
	"fmt"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/aval-gateway/aval/internal/door"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/oidc"
	"github.com/aval-gateway/aval/internal/store"
)

//go:embed card static page.html
var files embed.FS

// A Widget serves /widget.js, the stream that it draws, and the pages under /actions/.
type Widget struct {
	Gate      *gate.Gate
	Store     *store.Store
	OIDC      *oidc.Provider // nil if there is none
	PublicURL string
	Log       *slog.Logger
	Note      func(locale string) string // words under the card on its page; may be nil
}

// Register adds the routes to mux.
func (wd *Widget) Register(mux *http.ServeMux) {
	mux.HandleFunc("GET /widget.js", serveScript)
	mux.Handle("GET /widget/cards", &door.Stream{Gate: wd.Gate, Log: wd.Log, Action: wd.cardEvent, Ready: readyEvent})
	for _, name := range []string{"page.css", "link.js"} {
		mux.HandleFunc("GET /widget/"+name, func(w http.ResponseWriter, r *http.Request) {
			http.ServeFileFS(w, r, files, "static/"+name)
		})
	}
	newPages(wd).register(mux)
}

type script struct {
	plain, gzipped []byte
	digest         string
}

// widgetScript is the files of card/ as they are written, in one function so that they share a scope and leak none.
var widgetScript = sync.OnceValue(func() script {
	read := func(name string) []byte {
		text, _ := files.ReadFile("card/" + name) // it is embedded
		return text
	}
	plain := fmt.Appendf(nil, "(() => {\n\"use strict\";\nconst STYLE = `\n%s`;\n\n%s\n%s\n%s})();\n",
		read("card.css"), read("feed.js"), read("draw.js"), read("element.js"))
	var gzipped bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&gzipped, gzip.BestCompression)
	_, _ = packer.Write(plain) // a buffer takes all
	_ = packer.Close()
	return script{plain, gzipped.Bytes(), fmt.Sprintf("%.8x", sha256.Sum256(plain))}
})

func serveScript(w http.ResponseWriter, r *http.Request) {
	s, h := widgetScript(), w.Header()
	body, tag := s.plain, s.digest
	if strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
		body, tag = s.gzipped, tag+"-gzip"
		h.Set("Content-Encoding", "gzip")
	}
	h.Set("Content-Type", "text/javascript; charset=utf-8")
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Cache-Control", "no-cache") // the script must match the server that writes its cards
	h.Set("ETag", strconv.Quote(tag))
	h.Set("Vary", "Accept-Encoding")
	h.Set("Access-Control-Allow-Origin", "*") // it is public; the stream is not
	h.Set("Cross-Origin-Resource-Policy", "cross-origin")
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(body))
}
