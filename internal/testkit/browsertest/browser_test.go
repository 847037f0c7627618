package browsertest

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// A listener takes the errors that would have failed a test.
type listener struct {
	testing.TB
	errors chan string
}

func (l listener) Errorf(format string, args ...any) { l.errors <- fmt.Sprintf(format, args...) }

func TestABadPageIsFoundOut(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Security-Policy", "script-src 'none'")
		_, _ = io.WriteString(w, `<!doctype html><html lang="en"><title>Bad</title><input><p style="width:200vw">Wide<script>1</script>`)
	}))
	defer site.Close()
	heard := listener{t, make(chan string, 10)}
	page := New(heard).Another()
	page.Go(site.URL)
	if found := strings.Join(page.Violations(), "\n"); !strings.Contains(found, "label at input") || !strings.Contains(found, "sideways") {
		t.Errorf("violations:\n%s", found)
	}
	if report := <-heard.errors; !strings.Contains(report, "Content Security Policy") {
		t.Error(report)
	}
}
