package browsertest

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/chromedp/chromedp"
)

// Go loads a page.
func (p *Page) Go(url string) {
	p.t.Helper()
	Run(p, "loading "+url, chromedp.Navigate(url))
}

// URL returns the address of the page.
func (p *Page) URL() string {
	p.t.Helper()
	return Run(p, "reading the address", chromedp.Location())
}

// Click clicks on something that leaves the page in place.
func (p *Page) Click(selector string) {
	p.t.Helper()
	Run(p, "clicking "+selector, chromedp.Click(chromedp.CSS(selector)))
}

// Follow clicks on a link or a form's button, and waits for the next page.
func (p *Page) Follow(selector string) {
	p.t.Helper()
	p.leave(func() { p.Click(selector) })
}

// Enter presses the Enter key on what has the focus, and waits for the next page.
func (p *Page) Enter() {
	p.t.Helper()
	p.leave(func() { p.Press("\r") })
}

func (p *Page) leave(act func()) {
	p.t.Helper()
	Eval[bool](p, `window.leaving = true`)
	act()
	p.Until(`!window.leaving && document.readyState === "complete"`)
}

// Fill types text into a field, in place of what it held.
func (p *Page) Fill(selector, text string) {
	p.t.Helper()
	Run(p, "finding "+selector, chromedp.Focus(chromedp.CSS(selector)))
	Eval[string](p, `document.activeElement.value = ""`)
	p.Press(text)
}

// Press presses keys: characters, or those of chromedp's package kb.
func (p *Page) Press(keys string) {
	p.t.Helper()
	Run(p, "pressing keys", chromedp.KeyEvent(keys))
}

// TabTo presses the Tab key until what matches selector has the focus.
func (p *Page) TabTo(selector string) {
	p.t.Helper()
	for range 80 {
		if p.Press("\t"); Eval[bool](p, fmt.Sprintf(`document.activeElement.matches(%q)`, selector)) {
			return
		}
	}
	p.t.Fatalf("the keyboard does not reach %s", selector)
}

// Text returns what the page shows.
func (p *Page) Text() string {
	p.t.Helper()
	return Eval[string](p, `document.body.innerText`)
}

// Has reports whether anything matches selector now.
func (p *Page) Has(selector string) bool {
	p.t.Helper()
	return Eval[bool](p, fmt.Sprintf(`document.querySelector(%q) !== null`, selector))
}

// Shows waits until the page shows each of the texts.
func (p *Page) Shows(texts ...string) {
	p.t.Helper()
	for _, text := range texts {
		p.Until(fmt.Sprintf(`document.body.innerText.includes(%q)`, text))
	}
}

// Lacks fails if the page shows one of the texts now.
func (p *Page) Lacks(texts ...string) {
	p.t.Helper()
	shown := p.Text()
	for _, text := range texts {
		if strings.Contains(shown, text) {
			p.t.Errorf("the page shows %q:\n%s", text, shown)
		}
	}
}

// Until waits until a JavaScript condition holds, on this page or one that follows it.
func (p *Page) Until(condition string) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.Context, patience)
	defer cancel()
	for ; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		if holds, _ := chromedp.Run(ctx, chromedp.Evaluate[bool]("Boolean("+condition+")")); holds { // it fails between pages
			return
		}
	}
	p.t.Fatalf("%s never held. %s shows:\n%s", condition, p.URL(), p.Text())
}
