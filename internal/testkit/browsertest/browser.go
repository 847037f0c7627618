// Package browsertest drives pages in a real Chromium. A test fails on any script error, and on anything that a
// content security policy refuses.
package browsertest

import (
	"context"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/aval-gateway/aval/internal/testkit"
)

// patience bounds each step. It is long because a loaded machine is slow, and costs nothing when all goes well.
const patience = 60 * time.Second

// A Page is one tab, with cookies of its own. Selectors are CSS.
type Page struct {
	// Context is for calling chromedp directly.
	Context context.Context

	t testing.TB
}

// New starts Chromium for the length of the test. It resolves no name but localhost.
func New(t testing.TB) *Page {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testkit.Program(t, "chromium")), chromedp.DisableGPU, chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("no-proxy-server", true), chromedp.Flag("hide-scrollbars", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.WindowSize(1200, 900))
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	return open(allocator, t)
}

// Another opens a page in the same Chromium for another person: it shares no cookies.
func (p *Page) Another() *Page {
	p.t.Helper()
	return open(p.Context, p.t, chromedp.WithNewBrowserContext())
}

func open(parent context.Context, t testing.TB, options ...chromedp.ContextOption) *Page {
	t.Helper()
	ctx, stop := chromedp.NewContext(parent, options...)
	var listening sync.WaitGroup
	t.Cleanup(func() { stop(); listening.Wait() })
	testkit.Check(t, chromedp.Do(ctx)) // the first call owns the tab, so it can have no deadline
	messages := chromedp.Console(ctx)
	listening.Go(func() {
		for m, err := range messages {
			if err != nil {
				return
			}
			// A reply such as 409 is logged as a network error, and tests ask for those on purpose.
			if m.IsException() || m.Type == chromedp.ConsoleError && m.Source != "network" {
				t.Errorf("the browser reports, at %s: %s", m.URL, m)
			}
		}
	})
	return &Page{Context: ctx, t: t}
}

// Run runs a chromedp action, and ends the test if it fails.
func Run[T any](p *Page, what string, action chromedp.Action[T]) T {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.Context, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		p.t.Fatalf("%s: %v", what, err)
	}
	return result
}

// Eval returns the value of a JavaScript expression, once any promise is settled.
func Eval[T any](p *Page, expression string) T {
	p.t.Helper()
	what, _, _ := strings.Cut(expression, "\n")
	return Run(p, what, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
}

// Resize sets the size of the window, in CSS pixels.
func (p *Page) Resize(width, height int64) {
	p.t.Helper()
	Run(p, "resizing", chromedp.EmulateViewport(width, height))
}

// Scheme makes the person prefer "dark" or "light" pages.
func (p *Page) Scheme(scheme string) {
	p.t.Helper()
	_, err := chromedp.Call(p.Context, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	testkit.Check(p.t, err)
}

// Language sets the language that the browser asks for.
func (p *Page) Language(tag string) {
	p.t.Helper()
	_, err := chromedp.Call(p.Context, emulation.SetUserAgentOverride,
		emulation.SetUserAgentOverrideParams{UserAgent: "browsertest", AcceptLanguage: tag})
	testkit.Check(p.t, err)
}

// WithoutScript stops the pages' own scripts from running. Audit needs them on.
func (p *Page) WithoutScript() {
	p.t.Helper()
	_, err := chromedp.Call(p.Context, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	testkit.Check(p.t, err)
}

// For is Another for a subtest.
func (p *Page) For(t testing.TB) *Page {
	t.Helper()
	return open(p.Context, t, chromedp.WithNewBrowserContext())
}
